"""The command line. Each command imports what it needs when it runs, so that help is instant."""

import logging
import os
import signal
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from scrubin.errors import ScrubinError

NOTICE = "For teaching and research, not for clinical decisions."

app = Typer(
    help=f"Live commentary on surgical video, on your own machine. {NOTICE}",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


Pack = Annotated[
    str | None, Option(metavar="NAME|DIR|HUB_ID", help="The procedure's pack. Default: the variable SCRUBIN_PACK.")
]
Model = Annotated[
    str | None, Option(metavar="DIR|HUB_ID", help="A pretrained narrator. Without --pack its words are not grounded.")
]
Device = Annotated[
    str | None,
    Option(metavar="NAME", help="cpu, cuda, cuda:N, mps or auto. Default: cpu; auto for a pretrained model."),
]
Reference = Annotated[bool, Option("--reference", help="Run in PyTorch float32, not the tuned path.")]


@app.command()
def watch(
    source: Annotated[
        list[str],
        Argument(
            help="A video file, the files of one case in order, a folder of images, camera:N or a stream's address."
        ),
    ],
    pack: Pack = None,
    model: Model = None,
    title: Annotated[str | None, Option(help="Context for the narrator. Default: the procedure's title.")] = None,
    source_fps: Annotated[
        float | None, Option(metavar="N", help="For a folder: a file's number divided by N is its time.")
    ] = None,
    realtime: Annotated[
        bool, Option("--realtime", help="Play a recording at its own pace, as if it were live.")
    ] = False,
    reconnect: Annotated[float, Option(metavar="SECONDS", help="How long to keep trying after a stream is lost.")] = 60,
    events: Annotated[Path | None, Option(metavar="FILE.jsonl", help="Write every event as JSON lines.")] = None,
    subtitles: Annotated[Path | None, Option(metavar="FILE.vtt|.srt", help="Write the words as subtitles.")] = None,
    video: Annotated[
        Path | None, Option(metavar="FILE.mp4", help="Write a copy with captions and a phase bar.")
    ] = None,
    speak: Annotated[bool, Option("--speak", help="Read the words aloud. Implies --realtime.")] = False,
    device: Device = None,
    reference: Reference = False,
) -> None:
    """Narrate an operation: phase, step and words."""
    options = dict(locals())  # The Python call takes the same names.

    from rich.console import Console

    from scrubin import api
    from scrubin.output.terminal import show

    with api.watch(**options) as run:
        print(NOTICE, file=sys.stderr)
        show(run, run.duration, run.has_pack, Console(highlight=False))


@app.command()
def bench(
    video: Annotated[Path, Argument(help="A video file to time on.")],
    pack: Pack = None,
    model: Model = None,
    device: Device = None,
    reference: Reference = False,
    stock_seconds: Annotated[
        int, Option(min=0, max=50, help="Seconds of video for the stock loop; 0 leaves it out.")
    ] = 8,
    equal_work: Annotated[
        bool, Option("--equal-work", help="Also run the stock loop's model and tokens on our engine.")
    ] = False,
    as_json: Annotated[bool, Option("--json", help="Print JSON instead of a table.")] = False,
) -> None:
    """Time each stage, and the stock transformers loop beside them."""
    from rich.console import Console

    from scrubin.benchmark.run import bench as run_bench
    from scrubin.benchmark.table import table

    timings = run_bench(
        video, pack, model=model, device=device, reference=reference, stock_seconds=stock_seconds, equal_work=equal_work
    )
    if as_json:
        print(timings.model_dump_json(indent=2))
    else:
        Console().print(table(timings))


@app.command()
def train(
    recipe: Annotated[Path, Argument(help="A TOML file that describes the procedure and its labels.")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the new pack.")],
    data: Annotated[
        Path | None, Option(metavar="DIR", help="Where the recipe's paths start. Default: the recipe's folder.")
    ] = None,
    work: Annotated[
        Path | None, Option(metavar="DIR", help="For features and checkpoints. Default: the user's cache.")
    ] = None,
    replace: Annotated[bool, Option("--replace", help="Replace a pack that is already in --out.")] = False,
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
