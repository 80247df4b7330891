"""What the advice heads are shown of a clip."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from scrubin.arrays import Floats, Indices

INPUTS = ("video", "task", "observed", "motion", "tracks")


@dataclass(frozen=True)
class Clips:
    """Each array has a row for each clip. One that is not used has no columns."""

    video: Floats
    """Clips x spans x width: the encoder's features over the whole clip, then over its last second if known."""
    task: Floats
    """The chance of each of the procedure's stages."""
    observed: Floats
    """The chance of each instrument and observed triplet, and the instruments' boxes."""
    motion: Floats
    """How each instrument moved, over spans of several lengths."""
    tracks: Floats
    """Clips x frames x coordinates of the points that moved most."""

    @classmethod
    def of(cls, **arrays: Floats) -> Self:
        """From some of the arrays. `video` may have one vector for each clip."""
        count = len(next(iter(arrays.values())))
        full = {name: np.empty((count, 0), np.float32) for name in INPUTS} | arrays
        for name in ("video", "tracks"):
            if full[name].ndim == 2:
                full[name] = full[name][:, None]
        return cls(**full)

    @classmethod
    def join(cls, parts: Sequence["Clips"]) -> Self:
        return cls(*(np.concatenate([getattr(part, name) for part in parts]) for name in INPUTS))

    def __len__(self) -> int:
        return len(self.video)

    def __getitem__(self, rows: Indices | slice) -> "Clips":
        return Clips(*(np.asarray(getattr(self, name)[rows], np.float32) for name in INPUTS))

    def only(self, *names: str) -> "Clips":
        """The other arrays lose their columns."""
        return replace(self, **{name: getattr(self, name)[..., :0] for name in INPUTS if name not in names})

    def flat(self, name: str) -> Floats:
        array = np.asarray(getattr(self, name), np.float32)
        return array.reshape(len(array), int(np.prod(array.shape[1:])))
