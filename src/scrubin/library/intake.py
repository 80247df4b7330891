"""Notes recordings as cases, without processing them."""

from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import av

from scrubin.errors import ScrubinError, Unavailable, reading
from scrubin.library.cases import as_case, create_case, find_case, row_of, update
from scrubin.library.jobs import requeue
from scrubin.library.originals import Original, content_of, every_original, originals, store_originals
from scrubin.library.packs import open_pack, use_pack
from scrubin.library.records import Case, Details
from scrubin.library.store import Busy, Database, Library
from scrubin.times import within_a_case
from scrubin.video.decoding import Decoding
from scrubin.video.file import VideoFiles, open_file
from scrubin.video.frames import Sampler


class Added(NamedTuple):
    path: Path
    case: Case | None = None
    is_new: bool = False
    error: str | None = None


def _check_is_file(path: Path) -> None:
    with reading(path):
        path.stat()
        if not path.is_file():
            raise ValueError("the folder holds no videos" if path.is_dir() else "not a regular file")


def _check_is_moving(path: Path) -> None:
    with open_file(path) as container, reading(path, av.FFmpegError):
        if len(list(islice(Decoding(container).frames(Sampler(every=True, widest=16)), 2))) < 2:
            raise ValueError("this is a still picture, not a recording")


def _duration(paths: list[Path]) -> float | None:
    duration = VideoFiles(paths).duration
    for path in paths:
        _check_is_moving(path)
    with reading(paths[0]):
        return duration and round(within_a_case(duration), 3)


def _case_with(database: Database, files: list[Original]) -> int | None:
    row = database.execute("SELECT id FROM cases WHERE content = ?", [content_of(files)]).fetchone()
    return row["id"] if row else None


def remark_on_parts(library: Library, case: Case) -> str | None:
    """Joining files leaves alone any cases that were made of them singly, and that should not pass unnoticed."""
    if len(case.files) < 2:
        return None
    with library.reading() as database:
        query = "SELECT name FROM cases WHERE id != ? AND instr(?, content) ORDER BY id"
        names = [name for [name] in database.execute(query, [case.id, row_of(database, case)["content"]])]
    return f"Parts of {case.name} are also cases of their own, which stay: {', '.join(names)}." if names else None


class Intake:
    """With `move`, the library takes the files. With `reprocess`, a case that it knows is queued again."""

    def __init__(
        self, library: Library, pack: str | Path | None, details: Details, reprocess: bool = False, move: bool = False
    ) -> None:
        self._library, self._details, self._reprocess, self._move = library, details, reprocess, move
        self._pack_name = pack
        self._pack = open_pack(library, pack) if pack else None
        self.hashed = every_original(library)
        """These are not read again, unless they have changed."""

    def take(self, paths: list[Path]) -> Added:
        """The files of one case. Only what would fail for every file, such as a full disk, is raised."""
        try:
            for path in paths:
                _check_is_file(path)
            files = [Original.of(path, self.hashed.get(path)) for path in map(Path.resolve, paths)]
            known = self._known(files)
            case, is_new = (known, False) if known else self._register(paths, files)
            is_done = case.status == "ready" and case.pack and not self._reprocess
            if self._pack and not is_new and not is_done:
                with suppress(Busy):
                    case = requeue(self._library, case, self._pack_name)
        except Unavailable:
            raise
        except ScrubinError as error:
            return Added(paths[0], error=str(error))
        return Added(paths[0], case, is_new)

    def _known(self, files: list[Original]) -> Case | None:
        """The case with this content, if its own copy is still there."""
        with self._library.reading() as database:
            case_id = _case_with(database, files)
        if case_id:
            with suppress(ScrubinError):
                originals(self._library, case_id)
                return find_case(self._library, case_id)
        return None

    def _register(self, paths: list[Path], files: list[Original]) -> tuple[Case, bool]:
        """Makes a case, or gives these files to the one that has lost its own. Also says whether it is new."""
        library, duration = self._library, _duration(paths)
        with library.writing() as database:
            known = _case_with(database, files)
            case_id = known or create_case(library, database, paths[0].stem, "queued", self._details)
            if not known:
                update(database, case_id, duration=duration)
                use_pack(library, database, case_id, self._pack)
            if self._move:
                folder = library.folder_of(case_id)
                files = [file.moved_to(folder / f"{file.content[:16]}{file.path.suffix[:10]}") for file in files]
            store_originals(library, database, case_id, files)
            return as_case(row_of(database, case_id)), not known
