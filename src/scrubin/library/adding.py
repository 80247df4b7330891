"""`scrubin add`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from scrubin.errors import ScrubinError, Unavailable, reading
from scrubin.events import Event
from scrubin.library.cases import as_case, create_case, find_case, row_of, update
from scrubin.library.folders import recordings
from scrubin.library.jobs import Worker, requeue
from scrubin.library.on_cluster import hash_on_cluster, process_on_cluster
from scrubin.library.originals import Original, content_of, every_original, originals, store_originals
from scrubin.library.packs import open_pack, use_pack
from scrubin.library.records import NO_DETAILS, Case, Details
from scrubin.library.store import Busy, Library, Named
from scrubin.pack import Pack
from scrubin.times import within_a_case
from scrubin.video.address import is_address
from scrubin.video.file import VideoFiles

Paths = str | Path | Sequence[str | Path]


class Added(NamedTuple):
    path: Path
    case: Case | None = None
    is_new: bool = False
    error: str | None = None


def _duration(paths: list[Path]) -> float | None:
    for path in paths:
        with reading(path):
            if path.exists() and not path.is_file():
                raise ValueError("the folder holds no videos" if path.is_dir() else "not a regular file")
    duration = VideoFiles(paths).duration
    with reading(paths[0]):
        return duration and round(within_a_case(duration), 3)


def _register(
    library: Library, paths: list[Path], files: list[Original], pack: Pack | None, details: Details, move: bool
) -> Added:
    query = "SELECT id FROM cases WHERE content = ?"
    with library.reading() as database:
        known = database.execute(query, [content_of(files)]).fetchone()
    if known:
        with suppress(ScrubinError):  # Unless the copy that it knew is gone, and this one takes its place.
            originals(library, known["id"])
            return Added(paths[0], find_case(library, known["id"]))
    duration = _duration(paths)
    with library.writing() as database:
        if known := database.execute(query, [content_of(files)]).fetchone():
            case_id = known["id"]
        else:
            case_id = create_case(library, database, paths[0].stem, "queued", details)
            update(database, case_id, duration=duration)
            use_pack(library, database, case_id, pack)
        if move:
            folder = library.folder_of(case_id)
            files = [file.moved_to(folder / f"{file.content[:16]}{file.path.suffix[:10]}") for file in files]
        store_originals(library, database, case_id, files)
        return Added(paths[0], as_case(row_of(database, case_id)), is_new=not known)


def enqueuing(
    library: Library,
    paths: Paths,
    pack: str | Path | None,
    details: Details = NO_DETAILS,
    *,
    reprocess: bool = False,
    join: bool = False,
    move: bool = False,
    ray: str | None = None,
) -> Iterator[Added]:
    """The first half of `add`: it notes the cases and processes none. With `move`, the library takes the files."""
    named = [paths] if isinstance(paths, str | Path) else paths
    if any(is_address(str(each)) for each in named):
        raise ScrubinError("`add` takes files and folders; save a camera or a stream with `scrubin cases record`")
    opened, seen = open_pack(library, pack) if pack else None, every_original(library)
    found = list(recordings(library, map(Path, named)))
    if ray is not None:
        seen |= hash_on_cluster([path for path in map(Path.resolve, found) if path.is_file() and path not in seen], ray)
    for group in [found] if join and found else ([path] for path in found):
        try:
            if not all(path.is_file() for path in group):
                _duration(group)
            files = [Original.of(path.resolve(), seen.get(path.resolve())) for path in group]
            added = _register(library, group, files, opened, details, move)
            assert added.case
            if pack and not added.is_new and (reprocess or added.case.status != "ready" or not added.case.pack):
                with suppress(Busy):
                    added = added._replace(case=requeue(library, added.case, pack))
        except Unavailable:
            raise
        except ScrubinError as error:
            added = Added(group[0], error=str(error))
        yield added


def enqueue(
    library: Library, paths: Paths, pack: str | Path | None, details: Details = NO_DETAILS, *, move: bool = False
) -> list[Added]:
    return list(enqueuing(library, paths, pack, details, move=move))


def add(
    paths: Paths,
    pack: str | Path | None,
    library: Named = None,
    details: Details = NO_DETAILS,
    *,
    reprocess: bool = False,
    join: bool = False,
    device: str | None = None,
    ray: str | None = None,
    on_event: Callable[[Case, Event], None] | None = None,
    on_added: Callable[[Added], None] | None = None,
) -> list[Added]:
    """Adds video files, or all those under folders, and processes them before it returns. Call it again to resume.

    A recording that the library knows by its content is left as it is, unless `reprocess` is set. With `join`, the
    files make up one case. Without a pack, a case is only there to be labelled. A bad file is reported in its
    result's `error`; only what would fail for every file, such as a full disk, is raised. `ray` is the address of a
    cluster that does the work; `on_event` then hears nothing.
    """
    with suppress(ScrubinError):
        library = Library.of(library)
    if pack and not isinstance(library, Library):
        Pack.open(pack)  # A mistyped name leaves no library behind.
    library = Library.of(library, create=True)
    queued = list(enqueuing(library, paths, pack, details, reprocess=reprocess, join=join, ray=ray))
    cases = [added.case for added in queued if added.case]
    failures = process_on_cluster(library, cases, pack, ray, device) if pack and ray is not None else {}
    worker, results = Worker(library, device), []
    for added in queued:
        if case := added.case:
            try:
                if case.id in failures:
                    raise failures[case.id]
                worker.run(case, partial(on_event, case) if on_event else None)
                added = added._replace(case=find_case(library, case))
            except Unavailable:
                raise
            except ScrubinError as error:
                added = added._replace(error=str(error))
        results.append(added)
        if on_added:
            on_added(added)
    return results
