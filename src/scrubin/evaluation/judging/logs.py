"""`scrubin eval verdicts`: win rates from verdicts that were given elsewhere, as LiveCC logs them."""

from collections import Counter
from pathlib import Path

from pydantic import AliasChoices, BaseModel, Field

from scrubin.errors import reading
from scrubin.evaluation.cases import Systems, by_name, listed
from scrubin.evaluation.judging.contests import COLUMNS, NOTE, Outcome, tally
from scrubin.evaluation.report import Cell, Provenance, Report, Table
from scrubin.storage import fingerprint
from scrubin.textfiles import read_json_lines


class _Logged(BaseModel, coerce_numbers_to_str=True, str_strip_whitespace=True):
    item: str = Field(validation_alias=AliasChoices("video_event_id", "item"))
    case: str | None = None
    ab_winner: str | None
    """With the opponent shown second."""
    ba_winner: str | None

    @property
    def video(self) -> str:
        """LiveCC names an item VIDEO_EVENT."""
        return self.case or self.item.rpartition("_")[0] or self.item


def _read_log(path: Path, against: str) -> tuple[str, list[Outcome]]:
    """The narrator's name, and how it did."""
    with reading(path):
        if not (lines := list(read_json_lines(path, _Logged.model_validate_json))):
            raise ValueError("the file is empty")
        [((_, item), count)] = Counter((each.video, each.item) for each in lines).most_common(1)
        if count > 1:
            raise ValueError(f"the item {item!r} appears twice")
        winners = {winner for each in lines for winner in (each.ab_winner, each.ba_winner) if winner}
        signs: dict[str | None, int] = {name: 0 for name in winners if name.casefold() == "tie"}
        signs |= {name: -1 for name in winners if name.casefold() == against.casefold()}
        if len(others := sorted(name for name in winners if name not in signs)) > 1:
            raise ValueError(f"expected {against!r} and one other, but the winners are {listed(sorted(winners))}")
    ours = others[0] if others else path.stem
    signs.setdefault(ours, 1)
    return ours, [Outcome(each.video, signs.get(each.ab_winner), signs.get(each.ba_winner)) for each in lines]


def evaluate_verdicts(logs: Systems, against: str, *, seed: int = 0) -> Report:
    """A row for each log. `against` names the opponent."""
    rows: list[list[Cell]] = []
    inputs, notes = {}, []
    for name, path in by_name(logs).items():
        ours, found = _read_log(Path(path), against)
        rows.append([ours, *tally(found, seed)])
        inputs[name] = fingerprint(Path(path))
        if not any(-1 in (each.as_first, each.as_second) for each in found):
            notes.append(f"{against!r} never wins in {name}. Check that the log spells the opponent so.")
    return Report(
        "Logged verdicts",
        [Table(f"Win rate against {against}", ["Narrator", *COLUMNS], rows, note=NOTE)],
        protocol="Verdicts given elsewhere, by a judge that was not examined. Intervals are bootstrapped over videos.",
        notes=notes,
        provenance=Provenance(seed=seed, inputs=inputs),
    )
