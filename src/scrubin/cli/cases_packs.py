"""`scrubin cases train`, `packs` and `discard`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from scrubin.cli.library_options import LibraryFolder, opened, print_table

if TYPE_CHECKING:
    from scrubin.library.packs import Trial


def _print_trial(trial: "Trial") -> None:
    print(f"{trial.name}, for {trial.procedure}: {'adopted' if trial.adopted else 'not adopted'}")
    columns = [f"{age}_{lane}" for lane in ("phase", "step", "triplet") for age in ("old", "new")]
    rows = [
        (each.case, each.seconds, *(getattr(each, name) for name in columns), "yes" if each.old_was_trained_on else "")
        for each in trial.scores
    ]
    headings = ("Case", "Seconds", *(f"{name.replace('_', ' ').capitalize()} %" for name in columns), "Old saw it")
    print_table(headings, rows)
    print(*trial.notes, "", sep="\n")


def train(
    procedure: Annotated[str, Argument(help="As the cases have it.")],
    library: LibraryFolder = None,
    name: Annotated[str | None, Option(metavar="TEXT", help="The new pack's name.")] = None,
) -> None:
    """Train a pack from a procedure's corrected cases, and score it beside the old one."""
    from scrubin.library.teaching import train_from_corrections

    _print_trial(train_from_corrections(opened(library), procedure, name))


def packs(library: LibraryFolder = None) -> None:
    """Show the packs that were trained here, with their scores."""
    from scrubin.library.packs import trials

    for trial in trials(opened(library)):
        _print_trial(trial)


def discard(pack: str, library: LibraryFolder = None) -> None:
    """Delete a pack that was trained here."""
    from scrubin.library import packs

    packs.discard(opened(library), pack)
