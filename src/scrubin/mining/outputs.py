"""Checks `--out` before the work, so that a slip costs neither the wait nor an input."""

import os
from collections.abc import Iterable
from pathlib import Path

from scrubin.errors import reading


def check_output(out: Path, suffix: str, inputs: Iterable[Path]) -> None:
    with reading(out):
        if out.exists() and any(path.exists() and out.samefile(path) for path in inputs):
            raise ValueError("it is among the inputs; give --out another name")
        if out.suffix.lower() != suffix or out.is_dir():
            raise ValueError(f"--out must be a file whose name ends in {suffix}")
        folder = next(parent for parent in out.absolute().parents if parent.exists())
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise ValueError(f"nothing can be written in {folder}")
