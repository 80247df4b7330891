"""A pack's measured scores, as TOML and as a model card."""

from dataclasses import asdict, dataclass
from pathlib import Path

import tomli_w

from scrubin.description import Description
from scrubin.evaluation.scores import Scores
from scrubin.publishing import CARD, SCORES
from scrubin.tables import markdown

_TITLES = {
    "instrument_map": "Instrument mAP",
    "phase_accuracy": "Online phase accuracy",
    "step_accuracy": "Online step accuracy",
    "instrument_auc": "Triplet AUC, instrument",
    "action_auc": "Triplet AUC, action",
    "target_auc": "Triplet AUC, target",
    "inside": "Frames judged inside",
    "instrument_ece": "Calibration error, instruments",
    "phase_ece": "Calibration error, phase",
    "triplet_ece": "Calibration error, triplets of 0.1 or more",
    "named_precision": "Instruments named that are there",
    "appearances_named": "Appearances of 3 s or more that get named",
    "action_precision": "Actions named that are right",
    "target_precision": "Targets named that are right",
    "state_accuracy": "Frames whose latest state has the right phase",
}
_BY_CASE = ("instrument_map", "phase_accuracy", "instrument_auc", "action_auc", "target_auc", "inside")

_LIKELIEST = (
    "Online accuracy is that of each second's likeliest phase. `watch` announces a phase only once it is sure, so its "
    "states, which `eval phases` scores, come later."
)
_ORIGINS = {
    "labels": "The narration that it learned from was derived from these labels by rule. No surgeon wrote or spoke it, "
    "and the narrator says no more than the heads observe.",
    "speech": "Its narrator learned from what was said in the videos. See the limits for where the labels come from.",
}


@dataclass(frozen=True)
class Report:
    seed: int
    folds: list[list[str]]
    frames: dict[str, int]
    timelines: int
    tuned: Scores
    reference: Scores
    instruments: Scores
    cases: dict[str, Scores]
    narration: Scores


def _table(header: list[str], rows: list[list[str]]) -> str:
    return markdown.table(header, rows) if rows else ""


def _cell(scores: Scores, name: str) -> str:
    return f"{scores[name]:.3f}" if name in scores else ""


def _protocol(about: Description, report: Report) -> str:
    folds = "; ".join(", ".join(fold) for fold in report.folds)
    if about.narrator.learned_from == "speech":
        return (
            f"On the corpus's test videos ({folds}), which nothing was fitted on, through the pipeline that `watch` "
            f"runs, with seed {report.seed}. A frame that is not judged `inside` counts as a miss."
            if folds
            else "None: the corpus has no video on its test side."
        )
    return (
        f"Cross-validated by case, through the pipeline that `watch` runs, with seed {report.seed}. The folds are "
        f"{folds}. Heads, priors and calibration are fitted without the scored fold (though calibration uses the other "
        "folds' held-out scores, whose heads did see it), and a frame that is not judged `inside` counts as a miss. "
        "The weights here were then trained on every case."
    )


def _score_tables(report: Report) -> list[str]:
    paths = {"Tuned path": report.tuned} | ({"Reference path": report.reference} if report.reference else {})
    pooled = [
        [title, *(_cell(scores, name) for scores in paths.values())]
        for name, title in _TITLES.items()
        if name in report.tuned
    ]
    instruments = [[name, _cell(report.instruments, name)] for name in report.instruments]
    columns = [name for name in _BY_CASE if name in report.tuned]
    by_case = [
        [case, str(report.frames[case]), *(_cell(scores, name) for name in columns)]
        for case, scores in report.cases.items()
    ]
    words = [
        [title, _cell(report.narration, name), str(report.narration[f"{name}_count"])]
        for name, title in _TITLES.items()
        if name in report.narration
    ]
    return [
        _table(["Pooled over cases", *paths], pooled),
        _LIKELIEST if "phase_accuracy" in report.tuned else "",
        _table(["Instrument", "Average precision"], instruments),
        _table(["Case", "Frames", *(_TITLES[name] for name in columns)], by_case),
        f"Words, with {', '.join(report.folds[0])} held back from the heads and the narrator:" if words else "",
        _table(["Measure", "Share", "Out of"], words),
    ]


def _card(about: Description, report: Report) -> str:
    sections = [
        f"# {about.name}",
        f"A scrubin pack for: {about.procedure.title}. For teaching and research, not for clinical decisions.",
        "**Simulated.** It was trained and scored on drawn cases only." if about.simulated else "",
        f"Version {about.version}. Licence: {about.licence}. "
        f"Built on `{about.encoder.model}` and `{about.narrator.model}`.",
        "## Data",
        f"{sum(report.frames.values()):,} labelled frames of {len(report.frames)} cases, "
        f"and {report.timelines} phase timelines.",
        "\n".join(f"- {credit}" for credit in about.credits),
        _ORIGINS[about.narrator.learned_from],
        "## Scores",
        _protocol(about, report),
        *_score_tables(report),
        "## Limits" if about.limits else "",
        "\n".join(f"- {limit}" for limit in about.limits),
    ]
    return "\n\n".join(filter(None, sections)) + "\n"


def write_card(folder: Path, about: Description, report: Report) -> None:
    (folder / SCORES).write_text(tomli_w.dumps(asdict(report)), encoding="utf-8")
    (folder / CARD).write_text(_card(about, report), encoding="utf-8")
