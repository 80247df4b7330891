"""`scrubin eval feedback`."""

from collections.abc import Sequence
from pathlib import Path

from scrubin.coaching.config import CoachConfig
from scrubin.coaching.vocabulary import Vocabulary
from scrubin.coaching.wording.drafting import Drafter
from scrubin.errors import ScrubinError
from scrubin.evaluation.cases import Systems, by_name
from scrubin.evaluation.feedback.lines import Line, conditions_of, read_lines, read_mined_lines, write_lines
from scrubin.evaluation.feedback.live import read_runs, with_runs
from scrubin.evaluation.feedback.tables import Tabulator
from scrubin.evaluation.feedback.wording import advice_agreement, overlap
from scrubin.evaluation.judging.exam import Admission, AnyJudge
from scrubin.evaluation.judging.judge import Judge, spelt_out
from scrubin.evaluation.leaks import perception_leak
from scrubin.evaluation.report import Report, Table
from scrubin.evaluation.watched import traced
from scrubin.inflection import counted
from scrubin.language.model import TextModel, open_model
from scrubin.mining.ontology import Ontology
from scrubin.mining.reader import Reader
from scrubin.pack import Pack
from scrubin.storage import fingerprint


def _reader(ontology: str | Path | None, pack: Pack | None) -> Reader | None:
    if ontology:
        return Reader(Ontology.open(ontology))
    return Reader(Vocabulary(CoachConfig.of(pack).lexicon, pack.about.procedure).ontology) if pack else None


def _tables(tabulator: Tabulator, judge: Judge | None, reader: Reader | None) -> list[Table]:
    pairs = tabulator.pairs()
    measured = {pair: overlap(pair) | (advice_agreement(pair, reader) if reader else {}) for pair in pairs}
    measures = dict.fromkeys(name for each in measured.values() for name in each)
    values = {name: tabulator.values({pair: each.get(name) for pair, each in measured.items()}) for name in measures}
    tables = []
    if judge:
        levels = tabulator.values(dict(zip(pairs, judge.rate(pairs), strict=True)))
        tables += [tabulator.fidelity(levels), tabulator.tests(levels)]
    tables += [tabulator.without_judge(values), tabulator.differences(values)]
    return [table for table in tables if table.rows]  # A lone condition has nothing to be compared with.


def evaluate_feedback(
    lines: str | Path | Sequence[Line],
    events: Systems = (),
    *,
    judge: AnyJudge | None = None,
    judge_endpoint: str | None = None,
    baseline: str | None = None,
    pack: str | Path | None = None,
    ontology: str | Path | None = None,
    videos: str | Path | None = None,
    writer: TextModel | str | None = None,
    writer_endpoint: str | None = None,
    frames: int = 0,
    induce: bool = False,
    tolerance: float = 5,
    table: str | Path | None = None,
    seed: int = 0,
) -> Report:
    """Scores generated feedback against a trainer's.

    `lines` is a table that holds both, or a file that `mine` wrote: then `pack` predicts the advice, and words it
    itself and through `writer`. Each folder in `events` adds what `watch --coach` said. `table` keeps the texts.
    """
    path = Path(lines) if isinstance(lines, str | Path) else None
    mined = path if path and path.suffix.lower() == ".jsonl" else None
    if (writer or induce) and not (mined and pack):
        raise ScrubinError("--writer and --induce need a file that `mine` wrote, and --pack")
    if (writer_endpoint or frames) and not writer:
        raise ScrubinError("--writer-endpoint and --frames need --writer")
    if table and (Path(table).suffix.lower() != ".csv" or (path and Path(table).resolve() == path.resolve())):
        raise ScrubinError(f"{table}: the table is saved as a .csv file, and not over the input")
    if not 0 <= tolerance <= 600:
        raise ScrubinError("--tolerance takes from 0 to 600 seconds")
    opened = Pack.open(pack) if pack else None
    model = open_model(writer, writer_endpoint) if isinstance(writer, str) else writer
    reader, notes = _reader(ontology, opened), list[str]()

    if mined and opened:
        from scrubin.evaluation.feedback.conditions import Conditions  # It loads all that teaching needs.

        lines, notes = Conditions(opened, model, frames).lines(mined, videos, induce, seed)
    elif isinstance(lines, str | Path):
        lines = read_mined_lines(mined) if mined else read_lines(Path(lines))
    cases = dict.fromkeys(line.case for line in lines)
    runs = {name: read_runs(place, cases, opened) for name, place in by_name(events).items()}
    live: list[Table] = []
    if runs and lines:
        lines, advice_given = with_runs(lines, runs, tolerance)
        live.append(advice_given)
    conditions = conditions_of(lines)
    if baseline and baseline not in conditions:
        raise ScrubinError(f"the baseline {baseline!r} is unknown; the conditions are: {', '.join(conditions)}")
    if table:
        write_lines(Path(table), lines)

    record, data = traced({name: own.values() for name, own in runs.items()}, seed)
    record = record.adding(inputs={"lines": fingerprint(list(lines))})
    if opened:
        record = record.adding(pack_hashes={opened.about.name: opened.hash})
    if model:
        record = record.adding(models={"writer": model.name}, prompts={"writer": spelt_out(Drafter.prompt)})
    admission = Admission.of(judge, judge_endpoint, "fidelity")
    tabulator = Tabulator(lines, conditions, baseline or conditions[0], seed)
    return Report(
        "Feedback",
        [*_tables(tabulator, admission.judge, reader), *live, *admission.tables],
        "simulated" if opened and opened.about.simulated else data,
        f"{counted(len(lines), 'line')} of trainers in {counted(len(cases), 'case')}. "
        "Intervals are 95%, bootstrapped over cases.",
        notes=admission.notes + notes,
        provenance=admission.recorded_in(record),
        scores=admission.scores,
        leak=perception_leak(opened, cases) if mined and opened else "",
    )
