"""What teaching measured, as TOML and as a section of the pack's model card."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import tomli_w

from scrubin.coaching.learned.adviser import Learned
from scrubin.procedure import Settings
from scrubin.publishing import CARD
from scrubin.tables import markdown
from scrubin.teaching.scores import Scores, Speaking

ADVICE_SCORES = "advice-scores.toml"
_HEADING = "\n## Advice\n"


class Report(Settings):
    simulated: bool
    pack_hash: str
    """Of the pack that was taught."""
    embedder: str
    seed: int
    folds: list[list[str]]
    remarks: int
    unseen_remarks: int
    """Those at a time with no view of the operation."""
    tasks: dict[str, str]
    """For a stage of the pack, the task that the lines gave, and that now defines it."""
    unused_tasks: list[str]
    """Given or defined, but no stage of the pack, and not the main task of any. Stages are all that is known live."""
    never_said: dict[str, str]
    """Advice that was learned, each with why the safety checks refuse it."""
    learned: Learned
    by_case: Scores
    tested: Scores | None

    @property
    def cases(self) -> str:
        return f"{len(self.learned.cases)} {'simulated ' * self.simulated}cases"

    def caveats(self) -> Iterator[str]:
        """What was not used as the user may expect."""
        if self.unseen_remarks:
            yield f"Remarks left out, as the pack sees no operation at their times: {self.unseen_remarks}."
        if self.unused_tasks:
            yield f"Tasks not learned from, as they fill no phase or step of the pack: {', '.join(self.unused_tasks)}."
        for text, reason in self.never_said.items():
            yield f"Learned, but never said: {text!r} ({reason})."

    def verdict(self) -> str:
        gate, found = self.learned.gate, self.by_case.gate
        if gate.threshold is None:
            return (
                f"No threshold reached a precision of {gate.precision} on held-out cases, so the learned advice stays "
                "silent. Teach it more cases, or choose a lower --precision from the curve on the model card."
            )
        return (
            f"The gate aims at a precision of {gate.precision}, and speaks from a confidence of {gate.threshold}. "
            f"On held-out {'simulated ' * self.simulated}cases it spoke {found.said} times, with a precision of "
            f"{_cell(found.precision)}, and covered {found.coverage:.0%} of the trainer's {found.remarks} remarks."
        )


def _cell(value: object) -> str:
    return "n/a" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return markdown.table(header, (list(map(_cell, row)) for row in rows))


def _speaking(first: str, rows: dict[str, Speaking]) -> str:
    cells = ([name, each.remarks, each.said, each.precision, each.coverage] for name, each in rows.items())
    return _table([first, "Remarks", "Said", "Precision", "Coverage"], cells)


def _scores(scores: Scores) -> list[str]:
    heads = ([name, each.auc, each.auc_advised, each.ece, each.ece_tempted] for name, each in scores.heads.items())
    rare = "; ".join(f"{name}: {', '.join(each.left_out)}" for name, each in scores.heads.items() if each.left_out)
    return [
        _table([f"Head ({scores.clips:,} clips)", "AUC", "AUC, advised clips", "ECE", "ECE, tempted clips"], heads),
        f"Left out of the AUC as too rare: {markdown.escaped(rare)}." if rare else "",
        f"ECE of the stated confidence, where it is 0.1 or more: {_cell(scores.confidence_ece)}.",
        _speaking("Threshold", scores.curve),
        _speaking("Case, at the gate", scores.cases | {"All cases": scores.gate}),
    ]


def _section(report: Report) -> str:
    learned, extractors = report.learned, report.learned.extractors
    parts = [
        f"Taught from {report.remarks} remarks in {report.cases}, and not reviewed by a clinician. "
        f"Model `{learned.kind}`, encoder `{extractors.encoder}`, tracker `{extractors.tracker}`, "
        f"seed {report.seed}. It can give {len(learned.candidates)} pieces of advice.",
        *map(markdown.escaped, report.caveats()),
        "The encoder or the tracker is licensed for non-commercial use only." if extractors.is_non_commercial else "",
        report.verdict(),
        "### Cross-validated by case",
        f"In {len(report.folds)} folds, with heads, calibration and threshold fitted without the scored fold. Silent "
        "clips count; a tempted clip is one whose chance of some advice is 0.1 or more. The pack's perception heads "
        "were not trained again: where they saw these cases, only the test cases are wholly new.",
        *_scores(report.by_case),
        *(["### Test cases", *_scores(report.tested)] if report.tested else []),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def write_card(folder: Path, report: Report) -> None:
    """Replaces the section of an earlier teaching, and keeps the rest of the card."""
    card = (folder / CARD).read_text(encoding="utf-8", errors="replace") if (folder / CARD).exists() else ""
    before, _, old = card.partition(_HEADING)
    _, mark, after = old.partition("\n## ")
    (folder / CARD).write_text(f"{before}{_HEADING}\n{_section(report)}{mark}{after}".lstrip(), encoding="utf-8")
    table = report.model_dump(exclude_none=True, exclude={"learned": {"classes"}})
    (folder / ADVICE_SCORES).write_text(tomli_w.dumps(table), encoding="utf-8")
