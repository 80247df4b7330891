"""`scrubin cases`: looking after the library."""

import sys
from typing import Annotated

from typer import Argument, Exit, Option, Typer, confirm

from scrubin.cli import cases_packs
from scrubin.cli.library_options import (
    CaseName,
    Date,
    LibraryFolder,
    Procedure,
    ProgressBar,
    Tag,
    Tags,
    Trainee,
    details_of,
    opened,
    print_json,
    print_table,
)
from scrubin.cli.options import NOTICE, Device, Json

app = Typer(help="List, edit, record and delete the library's cases, and train from them.", no_args_is_help=True)
Name = Annotated[str | None, Option(metavar="TEXT", help="Its name.")]


@app.command("list")
def list_(
    library: LibraryFolder = None,
    procedure: Procedure = None,
    trainee: Trainee = None,
    tag: Tag = None,
    json: Json = False,
) -> None:
    """List the cases, the latest first."""
    from scrubin.library.cases import list_cases
    from scrubin.times import format_time

    cases = list_cases(opened(library), procedure, trainee, tag)
    if json:
        return print_json(cases)
    rows = [
        (
            each.id,
            each.name,
            each.date,
            each.procedure,
            each.trainee,
            format_time(each.duration or 0),
            each.pack,
            ", ".join(each.tags),
            ": ".join(filter(None, (each.status, each.error))),
        )
        for each in cases
    ]
    return print_table(("No.", "Name", "Date", "Procedure", "Trainee", "Length", "Pack", "Tags", "Status"), rows)


@app.command()
def edit(
    case: CaseName,
    library: LibraryFolder = None,
    name: Name = None,
    procedure: Procedure = None,
    trainee: Trainee = None,
    date: Date = None,
    tags: Tags = None,
) -> None:
    """Change a case's details. An empty value clears one, and --tag replaces all the tags."""
    from scrubin.library.cases import edit_case

    edit_case(opened(library), case, details_of(name=name, procedure=procedure, trainee=trainee, date=date, tags=tags))


def _is_at_a_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


@app.command()
def delete(
    case: CaseName,
    library: LibraryFolder = None,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask first. Only a terminal is asked.")] = False,
) -> None:
    """Delete a case and all that derives from it. A recording outside the library stays."""
    from scrubin.library.cases import find_case
    from scrubin.library.deleting import delete_case

    found = opened(library)
    name = find_case(found, case).name
    if not yes and _is_at_a_terminal():
        confirm(f"Delete {name}, with its corrections and comments? This cannot be undone.", abort=True, err=True)
    kept = delete_case(found, case)
    print(f"Deleted {name}.")
    for pack in kept:
        print(f"The adopted pack {pack} learned from it; `scrubin cases discard {pack}` removes that too.")


@app.command()
def resume(library: LibraryFolder = None, device: Device = None) -> None:
    """Process every case that is waiting, was interrupted or failed."""
    from contextlib import suppress
    from functools import partial

    from scrubin.library.cases import list_cases
    from scrubin.library.jobs import Worker, pending
    from scrubin.library.store import NotFound

    found = opened(library)
    worker, failed = Worker(found, device), list_cases(found, statuses=["failed"])
    done = []
    with ProgressBar() as bar:
        for case in [*pending(found), *failed]:
            with suppress(NotFound):  # It was deleted meanwhile.
                result = worker.process(case, partial(bar.watched, case))
                print(f"{case.name}: {result.error or result.status}", flush=True)
                done.append(result)
                if result.error and result.status == "queued":  # The rest would fail in the same way.
                    break
    if any(case.error for case in done):
        raise Exit(1)


@app.command()
def record(
    source: Annotated[str, Argument(help="camera:N or a stream's address.")],
    pack: Annotated[str, Option(metavar="NAME|DIR|HUB_ID", help="The procedure's pack.")],
    library: LibraryFolder = None,
    name: Name = None,
    trainee: Trainee = None,
    tags: Tags = None,
    device: Device = None,
) -> None:
    """Watch a live source, and save it as a case. Ctrl-C ends it."""
    from rich.console import Console

    from scrubin.library import live
    from scrubin.output.terminal import show

    details = details_of(name=name, trainee=trainee, tags=tags)
    with live.record(opened(library, create=True), source, pack, details, device=device) as recording:
        print(NOTICE, f"Saving as {recording.case.name}.", file=sys.stderr)
        show(recording, recording.setting, Console(highlight=False))


@app.command()
def adopt(
    pack: str,
    library: LibraryFolder = None,
    reprocess: Annotated[bool, Option("--reprocess", help="Process its procedure's cases again with it.")] = False,
) -> None:
    """Let `add --pack` use a pack that was trained here."""
    from scrubin.library import packs

    packs.adopt(opened(library), pack, reprocess)
    if reprocess:
        resume(library)


for command in (cases_packs.train, cases_packs.packs, cases_packs.discard):
    app.command()(command)
