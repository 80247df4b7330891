"""Lets a job carry on without running its networks again.

The pipeline is deterministic, and its state is spread over many objects. So a checkpoint holds what the networks
answered, and the narrator's cache after the last answer. A resumed job runs the pipeline from the start on those
answers, which leaves every object as it was, and goes on from there.
"""

import copy
import os
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scrubin.arrays import Floats, Indices
from scrubin.decoding.ledger import Move
from scrubin.decoding.spans import Chunk
from scrubin.decoding.tuned import TunedDecoder
from scrubin.engine import Engine
from scrubin.narration.narrator import Voice
from scrubin.perception.sight import Sight
from scrubin.storage import appearing_whole

Arrays = Sequence[NDArray[Any]]


class StaleCheckpointError(Exception):
    """The pipeline asked something other than it did before."""


def _write(path: Path, arrays: Arrays) -> None:
    with appearing_whole(path) as draft, draft.open("wb") as file:
        np.savez(file, *arrays)
        file.flush()
        os.fsync(file.fileno())


def _read(path: Path) -> Arrays:
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
            return list(stored.values())
    except (FileNotFoundError, EOFError, ValueError, zipfile.BadZipFile) as error:
        raise StaleCheckpointError from error


class Checkpoint:
    """`engine` serves one stream. Only the compact narrator on the CPU is remembered; any other runs again."""

    def __init__(self, folder: Path, engine: Engine) -> None:
        self._folder, self._parts = folder, len(list(folder.glob("answers-*.npz")))
        self._remembered, self._fresh = self._answers(self._parts), list[NDArray[Any]]()
        self._cache: _Cache | None = None
        self.engine = copy.copy(engine)
        self.engine.eye = lambda crops: Sight(*self.recall([crops], lambda: engine.eye(crops)))
        if isinstance(engine.voice, Voice) and isinstance(engine.voice.decoder, TunedDecoder):
            stored = _read(self._path("cache", self._parts)) if self._parts else ()
            self._cache = _Cache(self, engine.voice.decoder, stored)
            self.engine.voice = replace(engine.voice, decoder=self._cache)

    def _path(self, kind: str, part: int) -> Path:
        return self._folder / f"{kind}-{part}.npz"

    def _answers(self, parts: int) -> Iterator[tuple[int, Arrays]]:
        for part in range(1, parts + 1):
            arrays = iter(_read(self._path("answers", part)))
            for question, count in arrays:  # Each answer follows its question's checksum and its number of arrays.
                yield question, list(islice(arrays, count))

    def recall(self, inputs: Sequence[Any], run: Callable[[], Arrays]) -> Arrays:
        question = zlib.crc32(b"".join(np.asarray(each).tobytes() for each in inputs))
        if remembered := next(self._remembered, None):
            asked, answer = remembered
            if asked != question:
                raise StaleCheckpointError
            return answer
        answer = run()
        self._fresh += [np.array([question, len(answer)]), *map(np.array, answer)]
        return answer

    def save(self) -> None:
        """Call it between windows. The answers are written last, and only they make a checkpoint count."""
        if self._fresh:
            if self._cache:
                _write(self._path("cache", self._parts + 1), self._cache.contents())
            _write(self._path("answers", self._parts + 1), self._fresh)
            self._path("cache", self._parts).unlink(missing_ok=True)
            self._parts, self._fresh = self._parts + 1, []

    @staticmethod
    def discard(folder: Path) -> None:
        shutil.rmtree(folder, ignore_errors=True)


class _Cache:
    """A decoder and its one cache. The keys and values are at once those of the checkpoint, and wait there."""

    def __init__(self, checkpoint: Checkpoint, decoder: TunedDecoder, stored: Arrays) -> None:
        self.capacity, self.length = decoder.capacity, 0
        self._checkpoint, self._cache = checkpoint, decoder.new_cache()
        for array, saved in zip((self._cache.keys, self._cache.values), stored, strict=False):
            array[..., : saved.shape[-2], :] = saved

    def new_cache(self) -> "_Cache":
        return self

    def contents(self) -> Arrays:
        return [array[..., : self.length, :] for array in (self._cache.keys, self._cache.values)]

    def forward(self, chunks: list[Chunk], positions: Indices) -> Floats:
        self._cache.length = self.length
        self.length += positions.shape[-1]
        return self._checkpoint.recall([*chunks, positions], lambda: [self._cache.forward(chunks, positions)])[0]

    def move(self, move: Move) -> None:
        def run() -> Arrays:
            self._cache.move(move)
            return ()

        self._checkpoint.recall([move.kept, move.shifts], run)
        self.length = len(move.kept)
