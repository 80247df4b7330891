"""A corpus's recipe.toml: what is taken into it from the user's own recipe or pack, and when it is written."""

from pathlib import Path
from typing import Any

from pydantic import ConfigDict

from scrubin.corpus.labelsets import LabelSet
from scrubin.corpus.store import RECIPE
from scrubin.curation.destination import WORK
from scrubin.curation.writing import write_toml
from scrubin.description import Description
from scrubin.errors import reading
from scrubin.pack import Pack
from scrubin.textfiles import read_toml


class _Given(Description):
    """The part of a recipe that `curate` uses. `train` checks the rest."""

    model_config = ConfigDict(extra="ignore")
    data: list[LabelSet] = []


def given_recipe(recipe_or_pack: str | Path) -> dict[str, Any]:
    """Its labels' paths are made absolute, since the copy will be in another folder."""
    if not (path := Path(recipe_or_pack)).is_file():
        about = Pack.open(recipe_or_pack).about
        return about.model_dump(include={"name", "licence", "procedure"}, exclude_none=True)
    tables = read_toml(path)
    tables.pop("format_version", None)
    with reading(path):
        _Given.model_validate(tables)
        for labels in tables.get("data", ()):
            for key in labels.keys() & {"path", "videos"}:
                labels[key] = str((path.parent / labels[key]).resolve())
    return tables


def write_recipe(folder: Path, tables: dict[str, Any]) -> None:
    """One that the user has edited is left alone."""
    path, last_draft, tables = folder / RECIPE, folder / WORK / RECIPE, tables | {"corpus": "."}
    if not path.exists() or (last_draft.exists() and last_draft.read_bytes() == path.read_bytes()):
        write_toml(path, tables)
    write_toml(last_draft, tables)
