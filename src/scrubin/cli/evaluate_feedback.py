"""`scrubin eval feedback`, and the commands that check its judge."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from scrubin.cli.evaluate_options import (
    Data,
    Induce,
    Judge,
    JudgeEndpoint,
    Out,
    Seed,
    Videos,
    check_outputs,
    conclude,
)
from scrubin.cli.options import Json

Table = Annotated[Path, Argument(help="A table with case, reference and generated columns.")]


def feedback(
    lines: Annotated[Path, Argument(help="A table with case, reference and generated columns, or what `mine` wrote.")],
    events: Annotated[list[Path] | None, Argument(help="Folders of events from `watch --coach`.")] = None,
    judge: Judge = None,
    judge_endpoint: JudgeEndpoint = None,
    baseline: Annotated[str | None, Option(metavar="NAME", help="Default: the first condition.")] = None,
    pack: Annotated[
        str | None, Option(metavar="NAME|DIR|HUB_ID", help="Predicts the advice for mined lines, and names the terms.")
    ] = None,
    ontology: Annotated[str | None, Option(metavar="NAME|FILE", help="To compare the lines' triplets.")] = None,
    videos: Videos = None,
    writer: Annotated[str | None, Option(metavar="MODEL", help="A text model to word the paper's conditions.")] = None,
    writer_endpoint: Annotated[str | None, Option(metavar="URL", help="Send the writer's prompts here.")] = None,
    frames: Annotated[int, Option(min=0, max=10, help="Frames to send to the writer for the baseline.")] = 0,
    induce: Induce = False,
    tolerance: Annotated[float, Option(min=0, help="Seconds between live advice and the trainer's line.")] = 5,
    table: Annotated[Path | None, Option(metavar="FILE.csv", help="Save the texts that were scored.")] = None,
    seed: Seed = 0,
    data: Data = "unstated",
    json: Json = False,
    out: Out = None,
) -> None:
    """Score generated feedback against a trainer's."""
    from scrubin.evaluation.feedback.run import evaluate_feedback

    check_outputs(out, lines, table, *events or ())
    report = evaluate_feedback(
        lines,
        events or (),
        judge=judge,
        judge_endpoint=judge_endpoint,
        baseline=baseline,
        pack=pack,
        ontology=ontology,
        videos=videos,
        writer=writer,
        writer_endpoint=writer_endpoint,
        frames=frames,
        induce=induce,
        tolerance=tolerance,
        table=table,
        seed=seed,
    )
    conclude(report, data, json, out)


def exam(
    judge: Annotated[str, Argument(help="A text model, here or at --judge-endpoint, or nli:MODEL.")],
    judge_endpoint: JudgeEndpoint = None,
    json: Json = False,
    out: Out = None,
) -> None:
    """Try a judge on pairs with known answers."""
    from scrubin.evaluation.judging.exam import examine_judge

    check_outputs(out)
    conclude(examine_judge(judge, endpoint=judge_endpoint), "unstated", json, out)


def sheet(
    table: Table,
    out: Annotated[Path, Option(metavar="FILE.csv", help="The new sheet. Give each rater a copy.")],
    judge: Judge = None,
    judge_endpoint: JudgeEndpoint = None,
    size: Annotated[int, Option(min=2, help="How many pairs.")] = 30,
    seed: Seed = 0,
) -> None:
    """Write a blind, stratified sheet for people to rate."""
    from scrubin.evaluation.feedback.sheet import write_rating_sheet

    count = write_rating_sheet(table, out, judge=judge, judge_endpoint=judge_endpoint, size=size, seed=seed)
    print(f"Wrote {count} pairs to {out}")


def agreement(
    table: Table,
    sheets: Annotated[list[Path], Argument(help="The filled-in sheets, one for each rater.")],
    judge: Judge = None,
    judge_endpoint: JudgeEndpoint = None,
    seed: Seed = 0,
    data: Data = "unstated",
    json: Json = False,
    out: Out = None,
) -> None:
    """Compare people's ratings with each other and with the judge's."""
    from scrubin.evaluation.feedback.agreement import evaluate_agreement

    check_outputs(out, table, *sheets)
    conclude(evaluate_agreement(table, sheets, judge=judge, judge_endpoint=judge_endpoint, seed=seed), data, json, out)
