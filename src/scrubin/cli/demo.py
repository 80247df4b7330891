"""`scrubin demo` and `scrubin simulate`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from scrubin.cli.options import NOTICE
from scrubin.cli.serve import Port
from scrubin.cli.watch import present
from scrubin.errors import ScrubinError


def demo(
    seed: Annotated[int | None, Option(min=0, help="Which case to draw. Default: a fresh one.")] = None,
    realtime: Annotated[bool, Option("--realtime", help="Play it at its own pace.")] = False,
    events: Annotated[Path | None, Option(metavar="FILE.jsonl", help="Write every event as JSON lines.")] = None,
    video: Annotated[Path | None, Option(metavar="FILE.mp4", help="Write the case with its captions.")] = None,
    debrief: Annotated[Path | None, Option(metavar="FILE.html", help="Write the debrief.")] = None,
    serve: Annotated[bool, Option("--serve", help="Open the app on a few cases instead.")] = False,
    port: Port = None,
) -> None:
    """Narrate and coach a simulated box-trainer case."""
    options = dict(locals())  # The Python call takes the same names.
    del options["serve"], options["port"]
    if serve:
        if seed is not None or any(options.values()):
            raise ScrubinError("--serve takes no option but --port; export from the page")
        from scrubin.web.demo import serve_demo

        print(f"{NOTICE} Ctrl-C stops the server.", file=sys.stderr)
        return serve_demo(port, browser=sys.stdout.isatty())
    if port is not None:
        raise ScrubinError("--port is for --serve")

    from scrubin.demonstration import demo as run_demo

    print(f"This case is simulated. {NOTICE}", file=sys.stderr)
    return present(run_demo(**options))


def simulate(
    out: Annotated[Path, Argument(help="The folder for the videos.")],
    count: Annotated[int, Option(min=1, max=10_000, help="How many cases, of about 150 s each.")] = 1,
    first: Annotated[int, Option(min=0, help="The first one's seed.")] = 0,
    voiced: Annotated[bool, Option("--voiced", help="Add narration and a trainer's remarks. Needs espeak-ng.")] = False,
    truth: Annotated[Path | None, Option(metavar="DIR", help="Also write the true phases, words and mistakes.")] = None,
) -> None:
    """Draw simulated box-trainer cases."""
    from scrubin.simulation.recording import write_cases

    write_cases(out, range(first, first + count), voiced=voiced, truth=truth)
    print(f"Wrote {count} simulated case(s) in {out}")
