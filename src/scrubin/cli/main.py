"""The command line. Each command imports what it needs when it runs, so that help is instant."""

import logging
import os
import signal
import sys
from io import TextIOWrapper
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from scrubin.cli import cases, evaluate, packs
from scrubin.cli.add import add
from scrubin.cli.bench import bench
from scrubin.cli.curate import curate
from scrubin.cli.demo import demo, simulate
from scrubin.cli.doctor import doctor
from scrubin.cli.export import export
from scrubin.cli.mine import define, induce, mine
from scrubin.cli.options import NOTICE
from scrubin.cli.search import search
from scrubin.cli.serve import serve
from scrubin.cli.teach import teach
from scrubin.cli.train import train
from scrubin.cli.watch import watch
from scrubin.errors import ScrubinError

app = Typer(
    help=f"Live commentary on surgical video, on your own machine. {NOTICE}",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)

_USING = (demo, doctor, watch, serve, add, search, export)
_BUILDING = (curate, train, mine, induce, define, teach, simulate, bench)
for command in _USING + _BUILDING:
    app.command(short_help=str(command.__doc__).partition("\n")[0])(command)  # By default it would be cut short.
for name, group in {"packs": packs.app, "cases": cases.app, "eval": evaluate.app}.items():
    app.add_typer(group, name=name, short_help=group.info.help)


@app.command("help", hidden=True)
def _help(command: Annotated[list[str] | None, Argument()] = None) -> None:
    app([*(command or []), "--help"], prog_name="scrubin")


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"scrubin {version('scrubin')}")
        raise Exit


@app.callback()
def _options(
    version: Annotated[bool, Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


def main() -> None:
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    if isinstance(sys.stdout, TextIOWrapper):  # A name that the terminal cannot spell should not end a run.
        sys.stdout.reconfigure(errors="backslashreplace")
    logger = logging.getLogger("scrubin")
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that it too ends the files properly.
    try:
        app(prog_name="scrubin")
    except (ScrubinError, OSError) as error:
        sys.exit(f"scrubin: {error}")
