"""Where a case's recordings are, and whether they are still the ones that were added. They are only ever read."""

import hashlib
import json
import shutil
from collections.abc import Sequence
from pathlib import Path
from sqlite3 import Row
from typing import NamedTuple, Self

from scrubin.errors import ScrubinError, reading
from scrubin.library.cases import Which, row_of, update
from scrubin.library.store import Database, Library


def _stamp(path: Path) -> tuple[int, int]:
    """A copy can keep the modification time of the file that it replaces, but not its ctime."""
    status = path.stat()
    return status.st_size, max(status.st_mtime_ns, status.st_ctime_ns)


class Original(NamedTuple):
    path: Path
    size: int
    changed: int
    content: str
    """The SHA-256 of all of it."""

    @classmethod
    def of(cls, path: Path, known: Self | None = None) -> Self:
        """A file that is as it was when it was `known` is not read again."""
        with reading(path):
            stamp = _stamp(path)
            if known and (known.size, known.changed) == stamp:
                return known
            with path.open("rb") as file:
                return cls(path, *stamp, hashlib.file_digest(file, "sha256").hexdigest())

    def moved_to(self, path: Path) -> Self:
        with reading(path):
            path.parent.mkdir(exist_ok=True)
            shutil.move(self.path, path)
            return type(self)(path, *_stamp(path), self.content)


def content_of(files: Sequence[Original]) -> str:
    return "+".join(file.content for file in files)


def stored_originals(library: Library, row: Row) -> list[Original]:
    return [Original(library.folder / path, *rest) for path, *rest in json.loads(row["files"])]


def every_original(library: Library) -> dict[Path, Original]:
    with library.reading() as database:
        rows = database.execute("SELECT files FROM cases").fetchall()
    return {file.path: file for row in rows for file in stored_originals(library, row)}


def store_originals(library: Library, database: Database, case_id: int, files: Sequence[Original]) -> None:
    """The library's own files are named from its folder, so that it can be moved."""
    named = [(str(path.relative_to(library.folder) if library.owns(path) else path), *rest) for path, *rest in files]
    update(database, case_id, files=json.dumps(named), content=content_of(files))


def originals(library: Library, case: Which) -> list[Path]:
    """Another video under the same name would be blanked by the wrong timeline, so it is refused."""
    with library.reading() as database:
        row = row_of(database, case)
    if not (known := stored_originals(library, row)):
        raise ScrubinError(f"{row['name']} has no video until its recording ends")
    if missing := [file.path for file in known if not file.path.is_file()]:
        raise ScrubinError(f"{missing[0]} is gone; connect its drive, or add it again from where it is now")
    found = [Original.of(file.path, file) for file in known]
    if content_of(found) != content_of(known):
        raise ScrubinError(f"{known[0].path} has changed since it was added; add it again as a new case")
    if found != known:
        with library.writing() as database:
            store_originals(library, database, row["id"], found)
    return [file.path for file in found]
