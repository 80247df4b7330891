"""What a person can say is wrong, or right. The model's output is never changed: see `lanes`."""

from collections.abc import Iterable, Iterator
from typing import Literal

from scrubin.library.cases import Which
from scrubin.library.lanes import OVERLAPPING, readable
from scrubin.library.notes import add_note, clipped, remove_note
from scrubin.library.records import Advised, Correction, Lane, Review, Run, Span, Verdict
from scrubin.library.store import Library
from scrubin.tables import squeezed
from scrubin.times import format_time

_NEAR = 0.5  # Seconds by which a time may miss the boundary or the advice that it means.
_VIEWS = ("inside", "outside")


def _spelled(name: str, known: Iterable[str]) -> str:
    """As the pack or an earlier correction spells it, if either does."""
    if not squeezed(name):
        raise ValueError(f"{name[:40]!r} is no name: it needs a letter or a digit")
    return next((each for each in known if squeezed(each) == squeezed(name)), name.strip())


def _name(review: Review, lane: Lane, name: str) -> str:
    words = review.vocabulary
    if lane == "view" and name not in _VIEWS:
        raise ValueError(f"a view is {' or '.join(_VIEWS)}")
    if lane == "triplet":
        if len(parts := name.rstrip("/ ").split("/")) not in (2, 3):
            raise ValueError("write a triplet as instrument/action/target, or instrument/action")
        return "/".join(map(_spelled, parts, (words.instruments, words.actions, words.targets)))
    steps = [step for each in words.phases.values() for step in each]
    known = {"phase": list(words.phases), "step": steps, "instrument": words.instruments}.get(lane, [])
    return _spelled(name, [*known, *(run.name for run in review.lanes[lane])])


def _between(start: float, end: float) -> str:
    return f"{format_time(start)} to {format_time(end)}"


def relabel(library: Library, case: Which, lane: Lane, start: float, end: float, name: str | None) -> Correction:
    """Says which phase, step or view holds over a stretch. Any text may name a phase or a step."""

    def make(review: Review) -> Correction:
        if lane not in review.lanes or lane in OVERLAPPING:
            raise ValueError("a phase, a step or a view can be relabelled; the rest are for `fix`")
        first, last = clipped(review.case, start, end)
        span = Span(lane=lane, start=first, end=last, name=_name(review, lane, name) if name else None)
        return Correction(what=f"{lane} {_between(first, last)}: {readable(span.name or 'none')}", spans=[span])

    return add_note(library, case, make)


def _neighbours(runs: list[Run], at: float) -> tuple[Run | None, Run | None]:
    return next((run for run in runs if run.end == at), None), next((run for run in runs if run.start == at), None)


def _moved(review: Review, lane: Lane, at: float, to: float) -> Iterator[Span]:
    """Both runs are stated whole, or another model's boundary would show through beside the new one."""
    before, after = _neighbours(review.lanes[lane], at)
    if not (before or after):
        return
    start, end = before.start if before else at, after.end if after else at
    if start < to:
        yield Span(lane=lane, start=start, end=to, name=before.name if before else None)
    if to < end:
        yield Span(lane=lane, start=to, end=end, name=after.name if after else None)


def move_boundary(library: Library, case: Which, lane: Lane, at: float, to: float) -> Correction:
    """Moves the boundary that is at `at`. A phase's boundary takes a step's along."""

    def make(review: Review) -> Correction:
        if lane not in ("phase", "step"):
            raise ValueError("only the boundaries of phases and steps can be moved")
        edges = (edge for run in review.lanes[lane] for edge in (run.start, run.end) if abs(edge - at) <= _NEAR)
        if (edge := min(edges, key=lambda each: abs(each - at), default=None)) is None:
            raise ValueError(f"no {lane} starts or ends at {at:g} s")
        before, after = _neighbours(review.lanes[lane], edge)
        first, last = before.start if before else 0, after.end if after else review.case.length
        if not first <= to <= last:
            raise ValueError(f"this boundary can move from {_between(first, last)}")
        spans = list(_moved(review, lane, edge, to))
        if lane == "phase":
            spans += _moved(review, "step", edge, to)
        return Correction(what=f"{lane} boundary moved from {_between(edge, to)}", spans=spans)

    return add_note(library, case, make)


def fix(
    library: Library,
    case: Which,
    lane: Literal["triplet", "instrument"],
    start: float,
    end: float,
    wrong: str | None,
    right: str | None,
) -> Correction:
    """Over a stretch, takes `wrong` away and puts `right` in. A triplet is written `instrument/action/target`."""

    def make(review: Review) -> Correction:
        if lane not in OVERLAPPING or not (wrong or right):
            raise ValueError("name the triplet or the instrument that is wrong, the right one, or both")
        first, last = clipped(review.case, start, end)
        spans = [
            Span(lane=lane, start=first, end=last, name=_name(review, lane, name), holds=holds)
            for name, holds in ((wrong, False), (right, True))
            if name
        ]
        said = ", ".join(f"{'' if span.holds else 'not '}{readable(span.name or '')}" for span in spans)
        if lane == "triplet" and right:  # What does something is in view.
            instrument = (spans[-1].name or "").partition("/")[0]
            spans.append(Span(lane="instrument", start=first, end=last, name=instrument))
        return Correction(what=f"{lane} {_between(first, last)}: {said}", spans=spans)

    return add_note(library, case, make)


def judge_advice(library: Library, case: Which, start: float, verdict: Verdict | None) -> Correction:
    """Rejected advice leaves search, exports and the trainee's figures."""

    def make(review: Review) -> Correction:
        if not (near := [each for each in review.advice if abs(each.feedback.start - start) < _NEAR]):
            raise ValueError(f"no advice was given at {start:g} s")
        advised = Advised(feedback=near[0].feedback, verdict=verdict)
        return Correction(what=f"advice at {format_time(start)}: {verdict or 'no verdict'}", advised=advised)

    return add_note(library, case, make)


def confirm(library: Library, case: Which) -> Correction:
    """Says that the phases and steps are right as they stand."""

    def make(review: Review) -> Correction:
        if not review.lanes["phase"]:
            raise ValueError("it has no phases to confirm")
        spans = []
        for lane in ("phase", "step"):
            spans.append(Span(lane=lane, start=0, end=review.case.length, name=None))
            spans += [Span(lane=lane, start=run.start, end=run.end, name=run.name) for run in review.lanes[lane]]
        return Correction(what="phases and steps confirmed", spans=spans)

    return add_note(library, case, make)


def undo(library: Library, case: Which, correction_id: int) -> None:
    remove_note(library, case, Correction, correction_id)
