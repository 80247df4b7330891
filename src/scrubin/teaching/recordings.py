"""Finds and watches the recording of each mined line, and refuses a split that would leak."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path, PureWindowsPath

from scrubin.cluster.spreading import Needs, PerProcess, spread
from scrubin.coaching.learned.extractors import Extractors
from scrubin.corpus.labels import case_name
from scrubin.corpus.marks import case_of_media
from scrubin.corpus.videos import VIDEO_SUFFIXES, files_under
from scrubin.engine import Engine
from scrubin.errors import ScrubinError, reading
from scrubin.mining.remarks import Remark, read_remarks
from scrubin.pack import Pack
from scrubin.tables import squeezed
from scrubin.teaching.footage import Footage, Watcher, content, footage_cache
from scrubin.teaching.lessons import Lesson, Recording

FEWEST_CASES = 4
"""Two to learn from, one to calibrate on and one to score."""
_WORKER_GIGABYTES = 2


def _key(name: str) -> str:
    """`Case 07`, `case_7` and `7` are one case."""
    return squeezed(case_name(name)) or name


class _Videos:
    """Those under a folder: videos at any depth, by their own name or their folder's, and folders of images."""

    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise ScrubinError(f"{folder}: not a folder")
        self._folder, self._by_name, self._by_folder = folder, defaultdict(list), defaultdict(list)
        videos = files_under(folder, VIDEO_SUFFIXES)
        for video in videos:
            self._by_name[_key(video.stem)].append(video)
            self._by_folder[_key(video.parent.name)].append(video)
        with_videos = {parent for video in videos for parent in video.parents}
        self._pictures = {_key(each.name): [each] for each in folder.glob("*/") if each not in with_videos}

    def of(self, case: str | None, video: str | None) -> Path:
        named = PureWindowsPath(video or "")  # It reads the paths of any system.
        key = _key(case_of_media(video) if video else case or "")
        found: list[Path] = self._by_name.get(key) or self._by_folder.get(key) or self._pictures.get(key, [])
        found = [each for each in found if each.name == named.name] or found
        folders = _key(named.parent.name), _key(case or "")
        found = [each for each in found if _key(each.parent.name) in folders] or found
        if not found:
            raise ValueError(f"{self._folder} has no video named {named.name or case!r}")
        if len(found) > 1:
            raise ValueError(f"{found[0]} and {found[1]} could both be its video; give the line a `video`")
        return found[0]


def _video(remark: Remark, beside: Path) -> Path:
    if not remark.video:
        raise ValueError(f"the case {remark.case!r} has no video; name the folder that holds it with --videos")
    if not (beside / remark.video).exists():
        raise ValueError(f"{remark.video} is not there; name the folder that holds it with --videos")
    return beside / remark.video


def read_recordings(mined: str | Path, videos: str | Path | None = None) -> list[Recording]:
    """A recording whose lines give no advice is kept: all of it is an example of nothing to say."""
    folder = None if videos is None else _Videos(Path(videos))
    paths: dict[tuple[str | None, str | None], Path] = {}
    spellings: dict[str, str] = {}
    advising: dict[tuple[str, Path], dict[str, Remark]] = defaultdict(dict)
    for remark in read_remarks(mined):
        with reading(f"{mined}, at {remark.text[:40]!r}"):
            if not (remark.case or remark.video):
                if remark.triplets:
                    raise ValueError("the line names neither a case nor a video")
                continue
            if remark.triplets and (remark.start is None or remark.start < 0):
                raise ValueError("the line needs a start time of 0 or more, to find its clip")
            if (named := (remark.case, remark.video)) not in paths:
                paths[named] = (folder.of(*named) if folder else _video(remark, Path(mined).parent)).resolve()
        case = remark.case or paths[named].stem
        lines = advising[spellings.setdefault(_key(case), case), paths[named]]
        if remark.triplets:
            lines[remark.model_dump_json()] = remark  # A line that was pasted twice counts once.
    if not any(advising.values()):
        raise ScrubinError(f"{mined}: no line gives advice, so there is only one class, nothing to say")
    return [Recording(case, video, list(advising[case, video].values())) for case, video in sorted(advising)]


def check_split(taught: Sequence[Recording], tested: Sequence[Recording] = ()) -> None:
    taught_cases = {_key(each.case) for each in taught}
    if both := [each.case for each in tested if _key(each.case) in taught_cases]:
        raise ScrubinError(f"the case {both[0]} is on both sides of the split; take it out of one of the two files")
    firsts: dict[str, Recording] = {}
    for each in (*taught, *tested):
        if (first := firsts.setdefault(content(each.video), each)) is not each:
            raise ScrubinError(
                f"the cases {first.case} and {each.case} have the same recording ({first.video.name}, "
                f"{each.video.name}), which could fall on both sides of a split; keep one"
            )
    if len(cases := sorted({each.case for each in taught if each.remarks})) < FEWEST_CASES:
        raise ScrubinError(
            f"too few cases: {len(cases)} with advice ({', '.join(cases)}), and scoring by case needs {FEWEST_CASES}"
        )


def watch_lessons(
    recordings: Sequence[Recording],
    pack: Pack,
    extractors: Extractors | None = None,
    source_fps: float | None = None,
    device: str | None = None,
    ray: str | None = None,
) -> list[Lesson]:
    cache, videos = footage_cache(), [each.video for each in recordings]
    watcher = PerProcess(
        lambda: Watcher(Engine(pack, device=device, narrate=False), extractors, source_fps, device or "auto")
    )
    needs = Needs(_WORKER_GIGABYTES, device, [pack.folder, *videos], cache)
    with closing(spread(lambda video: watcher.loaded.store(video, cache), videos, ray, needs)) as watched:
        footage = {video: Footage.stored(folder(), video.stem) for video, folder in watched}
    return [each.lesson(pack.about.procedure, footage.__getitem__) for each in recordings]
