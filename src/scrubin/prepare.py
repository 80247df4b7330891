"""Builds a pack's tuned CPU models once, and caches them.

The work runs in a child process, so that PyTorch and the float32 weights never stay in the watcher's memory.
"""

import shutil
import subprocess
import sys
from importlib.metadata import version
from logging import getLogger
from pathlib import Path

import numpy as np
from filelock import FileLock

from scrubin.errors import ScrubinError, reading
from scrubin.pack import HEADS, NARRATOR, Pack
from scrubin.storage import appearing_whole, cache_folder, fingerprint

_REVISION = 1  # Raise it when either graph changes.


def prepared(pack: Pack, weights: str) -> Path:
    """The folder with the tuned model for `weights`, which is `HEADS` or `NARRATOR`."""
    settings, extra = (pack.about.encoder, ()) if weights == HEADS else (pack.about.narrator, ("tokenizer.json",))
    key = fingerprint(_REVISION, version("onnxruntime"), settings, pack.hash_of(weights))
    folder = cache_folder() / "prepared" / key
    if folder.exists():
        return folder
    settings.model.folder(*extra)
    with reading(folder.parent):
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not folder.exists():
                getLogger("scrubin").info("Preparing %s for this machine; this happens once.", settings.model.id)
                with appearing_whole(folder) as draft:
                    _in_child(pack, weights, draft)
    return folder


def _in_child(pack: Pack, weights: str, folder: Path) -> None:
    command = [sys.executable, "-P", "-m", __name__, str(pack.folder.resolve()), weights, str(folder)]
    child = subprocess.run(command, capture_output=True, text=True, errors="replace", stdin=subprocess.DEVNULL)
    if child.returncode:
        cause = (
            child.stderr.strip().rpartition("\n")[2]
            if child.returncode > 0
            else f"killed by signal {-child.returncode}"
        )
        raise ScrubinError(
            f"cannot prepare the pack {pack.about.name}: {cause.removeprefix('scrubin.errors.ScrubinError: ')}"
        )


def _write_network(pack: Pack, folder: Path) -> None:
    from scrubin.perception.export import write_network
    from scrubin.perception.tuned import GRAPH

    write_network(folder / GRAPH, pack)


def _write_decoder(pack: Pack, folder: Path) -> None:
    from scrubin.narration.cache import Shape
    from scrubin.narration.graph import write_decoder
    from scrubin.narration.tuned import EMBEDDINGS, GRAPH
    from scrubin.narration.weights import BASE_EMBEDDINGS, merged_weights

    model = pack.about.narrator.model.folder("tokenizer.json")
    weight = merged_weights(model, pack.tensors(NARRATOR))
    np.save(folder / EMBEDDINGS, weight(BASE_EMBEDDINGS).astype(np.float16))
    write_decoder(folder / GRAPH, Shape.of(model), weight)
    for name in ("config.json", "tokenizer.json"):
        shutil.copyfile(model / name, folder / name)


if __name__ == "__main__":
    _, pack_folder, weights_name, destination = sys.argv
    Path(destination).mkdir()
    (_write_network if weights_name == HEADS else _write_decoder)(Pack.open(Path(pack_folder)), Path(destination))
