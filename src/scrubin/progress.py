"""Progress bars for long jobs, on standard error. A log gets one line as each job ends."""

from collections.abc import Iterable, Iterator
from logging import getLogger
from typing import TypeVar

from rich.console import Console
from rich.markup import escape
from rich.progress import track

Item = TypeVar("Item")


def progress(items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    console = Console(stderr=True)
    if console.is_terminal:
        yield from track(items, escape(description), total=total, console=console, refresh_per_second=2)
    else:
        yield from items
        getLogger("scrubin").info("%s: done", description)
