"""Puts a new pack in its folder without harming what is there."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from logging import getLogger
from pathlib import Path

from scrubin.errors import reading
from scrubin.pack import ADAPTER, ADVICE, MANIFEST, NARRATOR

CARD, SCORES = "README.md", "scores.toml"


def check_destination(out: Path, replace: bool) -> None:
    with reading(out):
        if out.exists() and (not out.is_dir() or any(out.glob("[!.]*"))):
            if not (out / MANIFEST).is_file():
                raise ValueError("it holds something other than a pack; choose a new folder")
            if not replace:
                raise ValueError("it already holds a pack; pass --replace to overwrite that")


@contextmanager
def publishing(out: Path) -> Iterator[Path]:
    """Yields a scratch folder, whose files are moved to `out` once all are written. Old weights do not outlive them."""
    out.mkdir(parents=True, exist_ok=True)
    # Inside, since `out` may be a disk of its own, or the only place where the user may write.
    with tempfile.TemporaryDirectory(dir=out, prefix=".partial-") as scratch:
        yield Path(scratch)
        written = list(Path(scratch).iterdir())
        for stale in {NARRATOR, ADAPTER, ADVICE} - {path.name for path in written}:
            if stale == ADVICE and (out / stale).exists():
                getLogger("scrubin").warning("The old advice does not fit the new heads: run `scrubin teach` again.")
            (out / stale).unlink(missing_ok=True)
        for path in written:
            path.replace(out / path.name)
