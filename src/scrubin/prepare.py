"""Builds tuned CPU models once, and caches them.

The work runs in a child process, so that PyTorch and the float32 weights never stay in the watcher's memory.
"""

import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from importlib.metadata import version
from logging import getLogger
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from scrubin.errors import Unavailable
from scrubin.hub import Pretrained
from scrubin.pack import HEADS, NARRATOR, Pack
from scrubin.storage import appearing_whole, cache_folder, fingerprint

TOKENIZER = "tokenizer.json"
_REVISION = 2  # Raise it when a graph changes.


class _Job(NamedTuple):
    write: Callable[..., None]
    """Takes the folder to fill, the base model's folder, and `inputs`."""
    model: Pretrained
    settings: tuple[object, ...]
    """With the model, all that the result depends on."""
    inputs: tuple[Path, ...] = ()
    has_tokenizer: bool = False
    part: str = ""
    """Which weights of a pack it holds, since many packs share a base model."""

    @property
    def folder(self) -> Path:
        key = fingerprint(_REVISION, version("onnxruntime"), self.model.stamp(), *self.settings)
        return cache_folder() / "prepared" / key


def _network_job(pack: Pack) -> _Job:
    model = pack.about.encoder.model.pinned()
    encoder = pack.about.encoder.model_copy(update={"model": model})
    part = f"the heads of {pack.about.name}"
    return _Job(_write_network, model, (encoder, pack.hash_of(HEADS)), (pack.folder,), part=part)


def _narrator_job(pack: Pack) -> _Job:
    model = pack.about.narrator.model.pinned()
    part = f"the narrator of {pack.about.name}"
    return _Job(_write_narrator, model, (pack.hash_of(NARRATOR),), (pack.folder,), has_tokenizer=True, part=part)


def prepared_network(pack: Pack, here: bool = False) -> Path:
    """With `here` it is built in this process, which saves seconds if that has imported PyTorch already."""
    return _prepared(_network_job(pack), _here if here else _in_child)


def prepared_narrator(pack: Pack, here: bool = False) -> Path:
    return _prepared(_narrator_job(pack), _here if here else _in_child)


def prepared_backbone(model: Pretrained, adapter: Path | None = None) -> Path:
    learned = (adapter,) if adapter else ()
    return _prepared(_Job(_write_backbone, model.pinned(), learned, learned, has_tokenizer=True), _in_child)


def prepared_text_model(model: Pretrained) -> Path:
    return _prepared(_Job(_write_text_model, model.pinned(), ("text",)), _in_child)


def is_prepared(pack: Pack) -> bool:
    """Its heads, and its own narrator if it has one."""
    return _network_job(pack).folder.exists() and (not pack.has_narrator or _narrator_job(pack).folder.exists())


def _prepared(job: _Job, run: Callable[[_Job, Path, Path], None]) -> Path:
    try:
        if not (folder := job.folder).exists():
            model = job.model.folder(TOKENIZER) if job.has_tokenizer else job.model.folder()
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(folder.with_suffix(".lock")):
                if not folder.exists():
                    with appearing_whole(folder) as draft:
                        draft.mkdir()
                        run(job, draft, model)
                        if job.has_tokenizer:
                            shutil.copyfile(model / TOKENIZER, draft / TOKENIZER)
    except OSError as error:
        raise Unavailable(f"{cache_folder()}: {error.strerror}; set SCRUBIN_CACHE to another folder") from error
    return folder


def _here(job: _Job, draft: Path, model: Path) -> None:
    import torch

    with torch.random.fork_rng(devices=[]):  # Training must not depend on what was cached.
        job.write(draft, model, *job.inputs)


def _in_child(job: _Job, draft: Path, model: Path) -> None:
    what = job.part or job.model.id
    getLogger("scrubin").info("Preparing %s for this machine; this happens once for these weights.", what)
    paths = [str(path.absolute()) for path in (draft, model, *job.inputs)]
    command = [sys.executable, "-P", "-m", __name__, job.write.__name__, *paths]
    child = subprocess.run(command, capture_output=True, text=True, errors="replace", stdin=subprocess.DEVNULL)
    if child.returncode < 0:
        raise Unavailable(f"cannot prepare {job.model.id}: the process was killed, perhaps for lack of memory")
    if child.returncode:
        last_line = re.sub(r"^scrubin\.errors\.\w+: ", "", child.stderr.strip().rpartition("\n")[2])
        raise Unavailable(f"cannot prepare {job.model.id}: {last_line}")


def _write_network(folder: Path, model: Path, pack_folder: Path) -> None:
    from scrubin.perception.network import Network
    from scrubin.perception.sight import Sight
    from scrubin.quantising import write_int8
    from scrubin.runtime import VISION

    pack = Pack.open(pack_folder)
    # These two add most of the error that the view check would mistake for an unfamiliar scene.
    exact = [0, pack.about.encoder.frozen_blocks - 1]
    write_int8(folder / VISION, Network.of(pack), pack.about.encoder.size, Sight._fields, exact)


def _write_narrator(folder: Path, model: Path, pack_folder: Path) -> None:
    from scrubin.decoding.graph import write_decoder
    from scrubin.narration.weights import adapted_llama

    write_decoder(folder, *adapted_llama(model, Pack.open(pack_folder).tensors(NARRATOR)))


def _write_backbone(folder: Path, model: Path, adapter: Path | None = None) -> None:
    import torch

    from scrubin.backbones.loading import load_model, take_apart
    from scrubin.decoding.graph import write_decoder
    from scrubin.quantising import write_int8
    from scrubin.runtime import VISION

    loaded = load_model(model, torch.float32)
    tower, shape, weights = take_apart(loaded, adapter)
    write_decoder(folder, shape, weights)
    side = loaded.config.vision_config.image_size
    write_int8(folder / VISION, tower, (side, side), ["rows"], exact=[])


def _write_text_model(folder: Path, model: Path) -> None:
    from scrubin.decoding.checkpoint import read_checkpoint
    from scrubin.decoding.graph import write_decoder

    write_decoder(folder, *read_checkpoint(model), scores_text=True)


if __name__ == "__main__":
    _, name, *arguments = sys.argv
    writers: tuple[Callable[..., None], ...] = (_write_network, _write_narrator, _write_backbone, _write_text_model)
    {write.__name__: write for write in writers}[name](*map(Path, arguments))
