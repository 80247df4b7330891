"""What the heads are shown of each moment: an encoder's features, the context, and motion."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
from numpy.lib.format import open_memmap
from numpy.typing import NDArray

from scrubin.arrays import Floats
from scrubin.coaching.learned.clips import Clips
from scrubin.coaching.learned.extractors import Extractors
from scrubin.engine import Engine
from scrubin.errors import ScrubinError, reading
from scrubin.evaluation.cases import rows_by
from scrubin.evaluation.stills import stills_before
from scrubin.evaluation.triplets.moments import Moment
from scrubin.glossary import Glossary
from scrubin.mining.context import Embed, gloss
from scrubin.motion.tracks import CLIP_SECONDS
from scrubin.progress import progress
from scrubin.storage import appearing_whole, cache_folder, fingerprint, stamp
from scrubin.tables import squeezed
from scrubin.teaching.footage import Watcher
from scrubin.video.content import ContentTracker
from scrubin.video.folder import read_image

_WIDEST = 960  # Pixels at which a still is read.


@dataclass(frozen=True)
class Encoded:
    clips: Clips
    """A row for each moment that is seen."""
    is_seen: NDArray[np.bool_]

    @classmethod
    def of(cls, vectors: Floats) -> Self:
        return cls(Clips.of(video=vectors), np.ones(len(vectors), bool))

    def clips_where(self, is_kept: NDArray[np.bool_]) -> Clips:
        """`is_kept` has an item for every moment, seen or not."""
        return self.clips[np.flatnonzero(is_kept[self.is_seen])]


def from_file(path: Path, count: int) -> Encoded:
    with reading(path, TypeError), np.errstate(over="ignore"):
        vectors = np.array(open_memmap(path, "r"), np.float32)  # Mapped, since its header may overstate its size.
        if vectors.ndim != 2 or not vectors.size or not np.isfinite(vectors).all():
            raise ValueError("features are one matrix of finite numbers, with a row for each moment")
        if len(vectors) != count:
            raise ValueError(f"the lengths differ: {len(vectors)} rows of features for {count} labelled moments")
    return Encoded.of(vectors)


def _picture(moment: Moment) -> Path:
    if not (picture := moment.image or moment.video):
        raise ScrubinError(
            f"case {moment.case} has no picture at {moment.time:g} s; "
            "add a column `video` or `image`, or give --videos or features of your own"
        )
    return picture


def _from_pictures(moments: Sequence[Moment], extractors: Extractors, device: str) -> Encoded:
    """A still as it is, or a frame a second of the clip that ends with the moment. Cached by case."""
    encoder = cache(lambda: extractors.load(device).encoder)
    vectors: dict[Moment, Floats] = {}
    (folder := cache_folder() / "encoded").mkdir(mode=0o700, parents=True, exist_ok=True)
    for case, rows in progress(rows_by(each.case for each in moments).items(), "Encoding"):
        own = [moments[row] for row in rows]
        with reading(f"a picture of case {case}"):
            pictures = [(each.time, stamp(_picture(each))) for each in own]
            path = folder / f"{fingerprint(extractors.stamp(), pictures)}.npy"
        if not path.exists():
            look = encoder()
            assert look
            filmed = [each for each in own if not each.image]
            clips = stills_before([(_picture(each), each.time) for each in filmed], CLIP_SECONDS)
            found = {filmed[row]: look(frames) for row, frames in clips}
            for each in own:
                if each.image:
                    image = read_image(each.image, _WIDEST)
                    found[each] = look([ContentTracker().update(image).crop(image)])
            with appearing_whole(path) as draft:
                np.save(draft, np.stack([found[each] for each in own]))
        vectors.update(zip(own, np.load(path), strict=True))
    return Encoded.of(np.stack([vectors[each] for each in moments]))


def _from_footage(moments: Sequence[Moment], engine: Engine, extractors: Extractors, device: str) -> Encoded:
    """By the code that coaches live. A moment whose picture is frozen or not of the operation has no clip."""
    watch, rows = cache(Watcher(engine, extractors, device=device)), []
    for moment in moments:
        footage = watch(_picture(moment))
        at = np.flatnonzero(footage.seconds == int(moment.time))
        rows.append(footage.clips[at] if len(at) else None)
    if not any(rows):
        raise ScrubinError("the pack finds no labelled moment inside the body; is it the pack of this procedure?")
    return Encoded(Clips.join(list(filter(None, rows))), np.array([each is not None for each in rows]))


def encode(moments: Sequence[Moment], engine: Engine | None, extractors: Extractors, device: str) -> Encoded:
    if not engine and (extractors.encoder == "pack" or extractors.tracker != Extractors().tracker):
        raise ScrubinError("the encoder `pack` and a tracker need --pack, and videos rather than stills")
    return _from_footage(moments, engine, extractors, device) if engine else _from_pictures(moments, extractors, device)


def _embedded(names: Sequence[str], embed: Embed) -> Floats:
    """The glossary's definitions. A name that never varies can tell the heads nothing, so it gets no columns."""
    if len(distinct := {squeezed(name): name for name in names}) < 2:
        return np.empty((len(names), 0), np.float32)
    vectors = dict(zip(distinct, embed([gloss(name, Glossary.general()) for name in distinct.values()]), strict=True))
    return np.stack([vectors[squeezed(name)] for name in names])


def rungs(moments: Sequence[Moment], clips: Clips, embed: Embed) -> dict[str, Clips | None]:
    """The ladder, with `None` for a rung that the data cannot supply. Without a labelled task, the live one counts."""
    procedure = _embedded([each.procedure for each in moments], embed)
    tasks = [each.task for each in moments]
    task = _embedded(tasks, embed) if any(tasks) else clips.flat("task")
    in_context = replace(clips, task=np.hstack([procedure, task]))
    return {
        "vision": clips.only("video"),
        "+ procedure": replace(clips.only("video"), task=procedure) if procedure.size else None,
        "+ task": in_context.only("video", "task") if task.size else None,
        "+ motion": in_context.only("video", "task", "motion", "tracks") if clips.tracks.size else None,
    }
