"""Sees to it that writing a corpus destroys nothing."""

import json
from pathlib import Path

from scrubin.corpus.recordings import Recording
from scrubin.corpus.store import MANIFEST
from scrubin.errors import ScrubinError, reading

WORK = ".work"
"""In a corpus, the folder of what a second run carries on from."""
_SOURCES = "sources"


def check_destination(out: Path) -> None:
    is_ours = (out / WORK).is_dir() or (out / MANIFEST).is_file()
    if out.exists() and not is_ours and (not out.is_dir() or any(out.iterdir())):
        raise ScrubinError(f"{out}: it holds something other than a corpus; choose a new folder")


def check_nothing_is_lost(out: Path, recordings: list[Recording]) -> None:
    earlier = json.loads(listed.read_bytes()) if (listed := out / WORK / _SOURCES).exists() else []
    named = {path.resolve() for each in recordings for path in (each.media, each.transcript) if path}
    if missing := [path for path in map(Path, earlier) if path.exists() and path not in named]:
        raise ScrubinError(f"{out}: its corpus would lose {missing[0]}; name the earlier inputs too, or a new folder")


def make_private_folder(out: Path) -> None:
    """What is said in a theatre is patients' data."""
    with reading(out):
        (out / WORK).mkdir(parents=True, exist_ok=True)
        out.chmod(0o700)


def note_sources(out: Path, recordings: list[Recording]) -> None:
    (out / WORK / _SOURCES).write_text(json.dumps([str(each.path.resolve()) for each in recordings]))
