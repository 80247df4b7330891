"""The command line. Each command imports what it needs when it runs, so that help is instant."""

import logging
import os
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from scrubin.errors import ScrubinError

NOTICE = "For teaching and research, not for clinical decisions."

app = typer.Typer(
    help=f"Live commentary on surgical video, on your own machine. {NOTICE}",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


@app.command()
def watch(
    source: Annotated[Path, typer.Argument(help="A video file, or a folder of numbered images.")],
    pack: Annotated[
        str | None,
        typer.Option(metavar="NAME|DIR|HUB_ID", help="The procedure's pack. Default: the variable SCRUBIN_PACK."),
    ] = None,
    title: Annotated[str | None, typer.Option(help="Context for the narrator. Default: the procedure's title.")] = None,
    source_fps: Annotated[
        float | None, typer.Option(metavar="N", help="For a folder: a file's number divided by N is its time.")
    ] = None,
    events: Annotated[Path | None, typer.Option(metavar="FILE.jsonl", help="Write every event as JSON lines.")] = None,
    subtitles: Annotated[
        Path | None, typer.Option(metavar="FILE.vtt|.srt", help="Write the words as subtitles.")
    ] = None,
    reference: Annotated[bool, typer.Option("--reference", help="Run in PyTorch float32, not the tuned path.")] = False,
) -> None:
    """Narrate an operation: phase, step and words."""
    from rich.console import Console

    from scrubin import api
    from scrubin.output.terminal import show

    with api.watch(
        source, pack, title=title, source_fps=source_fps, events=events, subtitles=subtitles, reference=reference
    ) as run:
        print(NOTICE, file=sys.stderr)
        show(run, run.duration, Console(highlight=False))


@app.command()
def train(
    recipe: Annotated[Path, typer.Argument(help="A TOML file that describes the procedure and its labels.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the new pack.")],
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where the recipe's paths start. Default: the recipe's folder.")
    ] = None,
    work: Annotated[
        Path | None, typer.Option(metavar="DIR", help="For features and checkpoints. Default: the user's cache.")
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Replace a pack that is already in --out.")] = False,
) -> None:
    """Train and score a pack from labelled cases. Run it again to resume."""
    from scrubin.training.build import train as train_pack
    from scrubin.training.card import CARD

    print(f"Wrote the pack. Its scores are in {train_pack(recipe, out, data=data, work=work, replace=replace) / CARD}")


def main() -> None:
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    logger = logging.getLogger("scrubin")
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that it too ends the files properly.
    try:
        app(prog_name="scrubin")
    except (ScrubinError, OSError) as error:
        sys.exit(f"scrubin: {' '.join(str(error).split())}")
