"""`scrubin doctor`: tries what scrubin needs of this machine. It downloads nothing."""

import platform
import shutil
import sqlite3
import tempfile
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from scrubin.catalogue import describe_pack, known_packs, needs_download
from scrubin.checkup import samples
from scrubin.errors import ScrubinError, printable
from scrubin.hub import hub_cache
from scrubin.storage import cache_folder

_GIGABYTE = 10**9


class Check(BaseModel):
    name: str
    status: Literal["ok", "note", "failed"]
    """A note is about something optional, or something that the first run will put right."""
    detail: str
    remedy: str | None = None


class _NoteError(Exception):
    """Its arguments are the detail and the remedy."""


def doctor(packs: Sequence[str | Path] | str | Path = ()) -> list[Check]:
    """Checks codecs, device, caches and `packs`, by default those that `list_packs` gives."""
    named = [packs] if isinstance(packs, str | Path) else packs
    trials: list[tuple[str, Callable[[], str], str]] = [
        ("scrubin", _versions, "install scrubin with pip"),
        ("H.264", samples.h264, _reinstall("av")),
        ("other video", samples.other_video, _reinstall("av")),
        ("sound", samples.sound, _reinstall("av")),
        ("images", samples.images, _reinstall("opencv-python-headless")),
        ("CPU runtime", _cpu_runtime, _reinstall("onnxruntime")),
        ("device", _device, "reinstall torch and transformers"),
        ("library", _database, "use a Python whose SQLite has FTS5 and JSON"),
        ("cache", partial(_folder, cache_folder()), "set SCRUBIN_CACHE to another folder"),
        ("model cache", partial(_folder, hub_cache()), "set HF_HOME to another folder"),
        *((f"pack {pack}", partial(_pack, pack), "replace what is named above") for pack in named or known_packs()),
        ("other models", _other_models, "delete what is named above"),
        ("voice", _voice, "check SCRUBIN_SPEECH"),
    ]
    return [_tried(*each) for each in trials]


def _tried(name: str, trial: Callable[[], str], remedy: str) -> Check:
    try:
        return Check(name=name, status="ok", detail=trial())
    except _NoteError as note:
        return Check(name=name, status="note", detail=note.args[0], remedy=note.args[1])
    except Exception as error:  # A broken installation may raise anything, and the other checks should still run.
        return Check(name=name, status="failed", detail=printable(str(error)) or type(error).__name__, remedy=remedy)


def _reinstall(package: str) -> str:
    return f"pip install --force-reinstall --no-deps --only-binary :all: {package}=={version(package)}"


def _versions() -> str:
    return f"{version('scrubin')}, on Python {platform.python_version()}, {platform.system()} {platform.machine()}"


def _cpu_runtime() -> str:
    import onnxruntime

    return f"ONNX Runtime {onnxruntime.__version__} loads"


def _device() -> str:
    import torch
    from transformers import Dinov2Model  # noqa: F401 (preparing a pack needs it)

    from scrubin.devices import Placement

    device, dtype = Placement.choose("auto", is_reference=False)
    ones = torch.ones(8, 8, device=device, dtype=dtype)
    if (ones @ ones).sum().item() != 8**3:
        raise ValueError(f"a product on {device} came out wrong")
    if device.type == "cpu" and shutil.which("nvidia-smi"):
        raise _NoteError(
            f"there is an NVIDIA driver, but PyTorch {torch.__version__} finds no GPU",
            "to use one, install a CUDA build of PyTorch that fits the driver; packs run well on the CPU",
        )
    name = f" ({torch.cuda.get_device_name(device)})" if device.type == "cuda" else ""
    return f"{device}{name}, with PyTorch {torch.__version__}"


def _database() -> str:
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript("CREATE VIRTUAL TABLE test USING fts5(text); SELECT json('[]')")
    return f"SQLite {sqlite3.sqlite_version}, with full-text search"


def _folder(folder: Path) -> str:
    nearest = next(each for each in (folder.absolute(), *folder.absolute().parents) if each.exists())
    if not nearest.is_dir():
        raise ValueError(f"{nearest} is not a folder")
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise _NoteError(f"{folder}: {error.strerror}", "only packs that are ready will run") from error
    free = shutil.disk_usage(nearest).free / _GIGABYTE
    if free < 1:
        raise _NoteError(f"{folder} has {free:.1f} GB free", "make room before you fetch a pack")
    return f"{folder}, {free:.0f} GB free"


def _pack(pack: str | Path) -> str:
    status = "not fetched" if needs_download(pack) else describe_pack(pack).status
    if status != "ready":
        wait = "download and prepare" if status == "not fetched" else "prepare"
        raise _NoteError(f"the first run will {wait} its models", f"to do that now: scrubin packs fetch {pack}")
    from scrubin.engine import Engine
    from scrubin.pack import Pack

    opened = Pack.open(pack)
    Engine(opened, device="cpu", narrate=opened.has_narrator)
    return "its models load, and need no network"


def _other_models() -> str:
    from scrubin.language import embedding, local
    from scrubin.speech.models import ALIGNER, WHISPERS

    is_cached = {
        "speech recognition": ALIGNER.is_cached() and any(each.is_cached() for each in WHISPERS.values()),
        "the text model": local.DEFAULT.is_cached(),
        "sentence embeddings": embedding.MODEL.cached("onnx/model.onnx"),
    }
    if missing := [name for name, is_there in is_cached.items() if not is_there]:
        remedy = "watching and reviewing need none; `curate`, `mine`, `teach` and `eval` download what they use"
        raise _NoteError(f"not cached: {', '.join(missing)}", remedy)
    return f"cached: {', '.join(is_cached)}"


def _voice() -> str:
    from scrubin.output.speech import speech_command

    try:
        return f"{speech_command()[0]}, for --speak"
    except ScrubinError as error:
        raise _NoteError("there is none, and only --speak needs one", "install espeak-ng") from error
