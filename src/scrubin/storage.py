"""Where derived files are kept, and how they are written so that an interruption loses nothing."""

import hashlib
import os
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path


def cache_folder() -> Path:
    return Path(os.environ.get("SCRUBIN_CACHE") or user_cache_path("scrubin"))


def fingerprint(*parts: object) -> str:
    """A short name for `parts`. A path stands for its file's content."""
    digest = hashlib.sha256()
    for part in parts:
        digest.update(hashlib.sha256(part.read_bytes() if isinstance(part, Path) else repr(part).encode()).digest())
    return digest.hexdigest()[:16]


@contextmanager
def appearing_whole(path: Path) -> Iterator[Path]:
    """Yields a scratch path for a file or folder, and moves it to `path` only if the block finishes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".partial-") as scratch:
        draft = Path(scratch) / path.name
        yield draft
        draft.replace(path)


def read_toml(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8-sig"))
