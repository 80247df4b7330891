"""`scrubin packs`."""

import json
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Typer

from scrubin.cli.library_options import print_table
from scrubin.cli.options import Json

if TYPE_CHECKING:
    from scrubin.catalogue import PackInfo

app = Typer(help="List packs, show one, or fetch what they need to run offline.", rich_markup_mode=None)
_PACK = "NAME|DIR|HUB_ID"


def _print_packs(packs: "list[PackInfo]", as_json: bool) -> None:
    if as_json:
        return print(json.dumps([each.model_dump(mode="json") for each in packs], indent=2))
    rows = [(each.pack, _title(each), "yes" if each.has_coach else "no", each.licence, each.status) for each in packs]
    return print_table(("Pack", "Procedure", "Coach", "Licence", "Models"), rows)


def _title(pack: "PackInfo") -> str:
    return f"{pack.procedure} (simulated)" if pack.simulated else pack.procedure


@app.callback(invoke_without_command=True)
def packs(context: Context, as_json: Json = False) -> None:
    if context.invoked_subcommand is None:
        list_packs(as_json)


@app.command("list")
def list_packs(as_json: Json = False) -> None:
    """List the packs on this machine, and whether their models are here."""
    from scrubin import catalogue

    _print_packs(catalogue.list_packs(), as_json)


@app.command()
def show(pack: Annotated[str, Argument(metavar=_PACK)], as_json: Json = False) -> None:
    """Show a pack's vocabulary, models, licence and limits."""
    from scrubin.catalogue import describe_pack

    info = describe_pack(pack)
    if as_json:
        return print(info.model_dump_json(indent=2))
    sections = {
        "Licence": [info.licence],
        "Folder": [str(info.folder)],
        f"Models ({info.status})": [f"{role}: {model}" for role, model in info.models.items()],
        "Coach": ["yes" if info.has_coach else "no"],
        "Phases": [f"{phase}: {', '.join(steps)}" if steps else phase for phase, steps in info.phases.items()],
        "Instruments": [", ".join(info.instruments)],
        "Actions": [", ".join(info.actions)],
        "Targets": [", ".join(info.targets)],
        "Limits": info.limits,
        "Credits": info.credits,
    }
    print(f"{info.name}, version {info.version}: {_title(info)}")
    for heading, lines in sections.items():
        if any(lines):
            print(f"\n{heading}", *lines, sep="\n  ")
    return None


@app.command("prefetch", hidden=True)
@app.command()
def fetch(
    names: Annotated[list[str] | None, Argument(metavar=f"[{_PACK}]...", help="Default: all that are listed.")] = None,
    as_json: Json = False,
) -> None:
    """Prefetch packs and their models, so that they run with no network.

    For a machine that never has one, set HF_HOME and SCRUBIN_CACHE to two folders, fetch, copy both folders over, and
    set the same variables there.
    """
    from scrubin.catalogue import fetch_pack, known_packs

    _print_packs([fetch_pack(name) for name in names or known_packs()], as_json)
