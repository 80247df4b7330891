"""Progress bars for long jobs, on standard error."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from rich.console import Console
from rich.markup import escape
from rich.progress import track

Item = TypeVar("Item")


def progress(items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    yield from track(items, escape(description), total=total, console=Console(stderr=True), refresh_per_second=2)
