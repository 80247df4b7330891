"""Runs the same code for each video, in this process or on a Ray cluster."""

from collections.abc import Callable, Generator, Iterable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")
Model = TypeVar("Model")


class Needs(NamedTuple):
    """What one worker needs besides a core."""

    gigabytes: float
    device: str | None = None
    """Unless it is `cpu`, each worker has a GPU of its own wherever the cluster has any."""
    reads: Sequence[Path] = ()
    writes: Path | None = None
    """A folder that every node must share with this one."""


class PerProcess(Generic[Model]):
    """Loads a model when it is first used. A worker is sent `load`, and never what was loaded here."""

    def __init__(self, load: Callable[[], Model]) -> None:
        self._load = load

    @cached_property
    def loaded(self) -> Model:
        return self._load()

    def __reduce__(self) -> tuple[object, ...]:
        return PerProcess, (self._load,)


def spread(
    work: Callable[[Job], Result], jobs: Iterable[Job], ray: str | None, needs: Needs
) -> Generator[tuple[Job, Callable[[], Result]], None, None]:
    """Yields each job with a call that returns its result or raises its error. Make that call once, before the next.

    With the address of a cluster in `ray`, jobs come back as they finish, and `work` may run twice for one of them.
    """
    if ray is None:
        yield from ((job, partial(work, job)) for job in jobs)
        return
    from scrubin.cluster.connection import connected

    with connected(ray):
        from scrubin.cluster.pool import run_on_workers

        yield from run_on_workers(work, jobs, needs)
