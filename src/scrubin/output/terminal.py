"""Shows commentary: a live view on a terminal, and plain lines in a pipe."""

from collections.abc import Iterable

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn
from rich.text import Text

from scrubin.events import Event, Feedback, Gap, Observation, State, Summary, Words
from scrubin.output.wording import SIMULATED, Setting, caption, one_line, stage_name, timestamp
from scrubin.video.windows import NO_FRAMES

_VIEWS = {
    "inside": "the view is back",
    "outside": "not a view of the operative field",
    "blank": "no picture",
    "unfamiliar": "not a procedure that is recognised",
}
_SHORTEST_GAP_SHOWN = 5  # Seconds. A sparse source has shorter ones all the time.


def _clock(seconds: float) -> str:
    return timestamp(seconds).partition(".")[0].removeprefix("00:")


class _Lines:
    def __init__(self, has_pack: bool) -> None:
        self._usual = self._view = "inside" if has_pack else "unfamiliar"
        self._lost: str | None = None
        self._authorships: set[str] = set()

    def line(self, event: Event) -> Text | None:
        is_same_loss = isinstance(event, Gap) and event.reason == self._lost
        self._lost = event.reason if isinstance(event, Gap) else None
        note = ""
        match event:
            case Gap() if is_same_loss:
                return None
            case Words():
                text, style = caption(event), ""
            case Feedback():
                text = f">> {caption(event)}"
                style = "bold red" if event.triplet.criticality == "high" else "bold green"
                note = self._authorship_note(event)
            case State():
                text, style = f"== {stage_name(event)} ({event.confidence:.0%})", "bold cyan"
            case Observation() if event.view != self._view:
                self._view = event.view
                text, style = f"({_VIEWS['inside' if event.view == self._usual else event.view]})", "yellow"
            case Gap() if event.reason != NO_FRAMES or event.end - event.start >= _SHORTEST_GAP_SHOWN:
                text, style = f"(not seen: {event.reason})", "dim"
            case Summary():
                pace = event.video_seconds / max(event.compute_seconds, 1e-4)
                done = f"{event.video_seconds:.0f} s of video in {event.compute_seconds:.1f} s, {pace:.1f}x real time"
                return Text(done if event.complete else f"Stopped: {done}", "dim")
            case _:
                return None
        return Text.assemble((_clock(event.start), "dim"), "  ", (text, style), (note, "dim"))

    def _authorship_note(self, advice: Feedback) -> str:
        """A second line, under the first advice from each author."""
        if (authorship := advice.evidence.authorship) in self._authorships:
            return ""
        self._authorships.add(authorship)
        return f"\n{' ' * len(_clock(advice.start))}     ({one_line(authorship)})"


def show(events: Iterable[Event], setting: Setting, console: Console) -> None:
    lines, duration = _Lines(has_pack=bool(setting.phases)), setting.duration
    if setting.simulated:
        console.print(SIMULATED, style="yellow", soft_wrap=True)
    if not console.is_terminal:
        for event in events:
            if line := lines.line(event):
                print(line.plain, file=console.file, flush=True)
        return
    columns = TextColumn("{task.fields[clock]}"), BarColumn(), TextColumn("{task.description}", "cyan", markup=False)
    total = f" / {_clock(duration)}" if duration else ""
    with Progress(*columns, console=console, transient=True, refresh_per_second=4) as bar:
        task = bar.add_task("", total=duration, clock="")
        for event in events:
            if line := lines.line(event):
                console.print(line)
            bar.update(task, completed=event.end, clock=_clock(event.end) + total)
            if isinstance(event, State):
                bar.update(task, description=stage_name(event))
