"""The phases and steps of an events file. Most lines are never parsed, since a whole operation has thousands."""

import math
import re
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from scrubin.corpus.marks import LEVELS, Marks, Span, case_of_file, sampled
from scrubin.errors import reading
from scrubin.tables import squeezed
from scrubin.textfiles import read_nonblank_text
from scrubin.times import within_a_case

_WINDOW = 1.0  # Seconds.
_TYPES = ("observation", "state", "words", "feedback", "gap", "summary")
_KNOWN_TYPE = re.compile(rf'"type": ?"({"|".join(_TYPES)})"')


class Line(BaseModel):
    """Only what scoring needs of an event, so that other programs' events can be scored too."""

    model_config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)

    type: str
    start: float
    end: float
    phase: str | None = None
    step: str | None = None
    phases: dict[str, float] = {}
    steps: dict[str, float] = {}
    case: str | None = None
    trained_on_case: bool = False
    pack: str | None = None
    pack_hash: str | None = None
    models: dict[str, str] = {}
    simulated: bool = False


class EventsFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        lines = read_nonblank_text(path).split("\n")
        self._lines = [(number, line) for number, line in enumerate(lines, 1) if line.strip()]
        for number, line in self._lines:  # Any that looks cut short or misspelt is parsed now, to be refused.
            if not (line.endswith("}") and _KNOWN_TYPE.search(line)):
                self._parsed(number, line)
        self.last = self._parsed(*self._lines[-1])

    def _parsed(self, number: int, line: str) -> Line:
        with reading(f"{self._path}, line {number}"):
            event = Line.model_validate_json(line)
            # Another program may add types of its own, but a misspelt one would be passed over unseen.
            if event.type not in _TYPES and (meant := squeezed(event.type)) in _TYPES:
                raise ValueError(f"the type {event.type!r} must be written {meant!r}")
            return event

    def _of_type(self, kind: str) -> Iterator[Line]:
        quoted = f'"{kind}"'
        suspects = (self._parsed(number, line) for number, line in self._lines if quoted in line)
        return (event for event in suspects if event.type == kind)

    def _announced(self) -> list[Span]:
        states = sorted(self._of_type("state"), key=lambda state: state.start)
        ends = [*(state.start for state in states[1:]), max([self.last.end, *(state.end for state in states)])]
        held = list(zip(states, ends, strict=False))
        return [Span(state.start, end, getattr(state, level) or "", level) for level in LEVELS for state, end in held]

    def _likeliest(self) -> Iterator[Span]:
        observations = list(self._of_type("observation"))
        for level in LEVELS:
            chances = [(each.start, getattr(each, f"{level}s")) for each in observations]
            yield from sampled([(time, max(each, key=each.get, default="")) for time, each in chances], level)[0]

    def marks(self, observed: bool = False) -> Marks:
        """What was announced; or, if `observed`, the likeliest of each window."""
        seen = next((each for each in self._of_type("observation") if each.phases), None)
        # A bare list of changes does not say how long the last state lasts.
        is_open = self.last.type in ("state", "words") and not any('"observation"' in line for _, line in self._lines)
        return Marks(
            case_of_file(self._path),
            self._path,
            list(self._likeliest()) if observed else self._announced(),
            period=_WINDOW,
            duration=math.inf if is_open else within_a_case(self.last.end),
            declared=[*seen.phases, *seen.steps] if seen else (),
        )
