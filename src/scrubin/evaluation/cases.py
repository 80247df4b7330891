"""Names cases and systems, and finds what each side has for a case."""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from scrubin.corpus.labels import case_name
from scrubin.corpus.marks import case_of_file
from scrubin.corpus.videos import Videos
from scrubin.errors import ScrubinError, reading
from scrubin.tables import squeezed
from scrubin.video.folder import visible_files

Key = TypeVar("Key", bound=Hashable)
Item = TypeVar("Item")
Systems = str | Path | Sequence[str | Path] | Mapping[str, str | Path]
"""One or several, each named after its file or folder unless a mapping names it."""

_MOST_LISTED = 12


def listed(names: Iterable[str]) -> str:
    """For a message."""
    names = list(names)
    rest = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(names[:_MOST_LISTED]) + rest


def rows_by(keys: Iterable[Key]) -> dict[Key, list[int]]:
    """The numbers of the rows that have each key, in the order in which the keys first come."""
    found: dict[Key, list[int]] = {}
    for row, key in enumerate(keys):
        found.setdefault(key, []).append(row)
    return found


class CaseNames:
    """Reads one table's cells as cases. `Ana` and `ana` are one, or it could be on both sides of a split."""

    def __init__(self) -> None:
        self._first_spellings: dict[str, str] = {}

    def __call__(self, cell: str) -> str:
        if not cell:
            raise ValueError("`case` is empty")
        if squeezed(cell) in ("total", "totals"):
            raise ValueError("this is a row of totals, not a case; delete it")
        name = case_name(cell)
        return self._first_spellings.setdefault(name.casefold(), name)


def by_name(systems: Systems) -> dict[str, str | Path]:
    if isinstance(systems, Mapping):
        return dict(systems)
    given = [systems] if isinstance(systems, str | Path) else systems
    if len({Path(each).resolve() for each in given}) < len(given):
        raise ScrubinError(f"one of these is given twice: {listed(map(str, given))}")
    named = {Path(each).resolve().name: each for each in given}
    # Two with one name keep their paths.
    return named if len(named) == len(given) else {str(each): each for each in given}


def matching(found: Mapping[str, Item], cases: Collection[str]) -> dict[str, Item]:
    """What `found` has for these cases: under the very name, or else under one that differs only in its capitals."""
    spare = {name.casefold(): name for name in sorted(found.keys() - cases)}
    names = {case: case if case in found else spare.get(case.casefold()) for case in cases}
    return {case: found[name] for case, name in names.items() if name is not None}


def for_cases(found: Mapping[str, Item], cases: Collection[str], place: str | Path) -> dict[str, Item]:
    """As `matching`, but every case is needed."""
    matched = matching(found, cases)
    if missing := [case for case in cases if case not in matched]:
        raise ScrubinError(f"{place} has nothing for case {listed(missing)}; it has {listed(found)}")
    return matched


def files_by_case(
    place: Path, suffixes: Sequence[str], unless: Callable[[Path], bool] | None = None
) -> dict[str, Path]:
    """`place` is a folder, or one file. Of a case's files, the one with the earliest of `suffixes` is taken."""
    with reading(place):
        if place.is_file():
            return {case_of_file(place): place}
        found: dict[str, Path] = {}
        paths = [path for path in visible_files(place, set(suffixes)) if not (unless and unless(path))]
        for path in sorted(paths, key=lambda path: suffixes.index(path.suffix.lower())):
            if (other := found.setdefault(case_of_file(path), path)).stem != path.stem:
                raise ValueError(f"{other.name} and {path.name} are the same case; keep one")
        if not found:
            raise ValueError(f"there is no {', '.join(suffixes)} file here")
    return dict(sorted(found.items()))


def files_for(cases: Collection[str], place: Path, suffixes: Sequence[str] = (".jsonl",)) -> dict[str, Path]:
    return for_cases(files_by_case(place, suffixes), cases, place)


def videos_in(folder: str | Path, cases: Iterable[str]) -> dict[str, Path]:
    videos = Videos(Path(folder))
    found = {case: videos.of(case) for case in cases}
    if missing := [case for case, path in found.items() if not path]:
        raise ScrubinError(f"{folder} has no video of case {listed(missing)}; name each file after its case")
    return {case: path for case, path in found.items() if path}
