"""`scrubin teach`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from scrubin.cli.options import Ray


def teach(
    mined: Annotated[Path, Argument(help="The lines that `scrubin mine` wrote, with their cases and times.")],
    pack: Annotated[str, Option(metavar="NAME|DIR|HUB_ID", help="The procedure's pack. It is not changed.")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the taught copy of the pack.")],
    precision: Annotated[
        float, Option(metavar="P", help="The share of its advice that the trainer should have given too.")
    ] = 0.9,
    videos: Annotated[
        Path | None, Option(metavar="DIR", help="Recordings named after their cases. Default: the lines' own paths.")
    ] = None,
    test: Annotated[
        Path | None, Option(metavar="FILE.jsonl", help="Mined lines of other cases, to score and never learn from.")
    ] = None,
    ontology: Annotated[
        str | None, Option(metavar="NAME|FILE", help="Add its tags and mentions to the coach's lexicon.")
    ] = None,
    context: Annotated[
        Path | None, Option(metavar="FILE.toml", help="Definitions of the procedure and its tasks.")
    ] = None,
    model: Annotated[str, Option(metavar="default|paper", help="The heads.")] = "default",
    encoder: Annotated[
        str | None,
        Option(
            metavar="KIND:MODEL",
            help="dinov2, videomae, vjepa2, timm:NAME, or the non-commercial surgvlp:FILE, hecvl:FILE or "
            "peskavlp:FILE. Default: the pack's own.",
        ),
    ] = None,
    tracker: Annotated[
        str | None, Option(metavar="KIND:FILE", help="opencv, the default, or the slow and non-commercial cotracker.")
    ] = None,
    depth: Annotated[str | None, Option(metavar="DIR|HUB_ID", help="Depth Anything, for cotracker.")] = None,
    folds: Annotated[int, Option(metavar="N", help="Folds of whole cases.")] = 5,
    seed: Annotated[int, Option(metavar="N", help="For the heads' random choices.")] = 0,
    source_fps: Annotated[
        float | None, Option(metavar="N", help="For folders of images: a file's number divided by N is its time.")
    ] = None,
    device: Annotated[str | None, Option(metavar="NAME", help="cpu, cuda, cuda:N, mps or auto.")] = None,
    ray: Ray = None,
    replace: Annotated[bool, Option("--replace", help="Replace a pack that is already in --out.")] = False,
) -> None:
    """Teach a pack a trainer's advice, from mined lines and their videos."""
    options = dict(locals())  # The Python call takes the same names.

    from scrubin.publishing import CARD
    from scrubin.teaching import build

    folder, report = build.teach(**options)
    print(*report.caveats(), report.verdict(), f"Wrote the pack. Its scores are in {folder / CARD}", sep="\n")
