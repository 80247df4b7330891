"""Fills the folders that `--work` lacks, here or on a cluster."""

from collections.abc import Callable, Mapping
from pathlib import Path

from scrubin.cluster.spreading import Job, Needs, spread
from scrubin.progress import progress
from scrubin.storage import appearing_whole


def fill_missing(
    jobs: Mapping[Path, Job], write: Callable[[Job, Path], None], description: str, ray: str | None, needs: Needs
) -> None:
    """`write` is given a job and an empty folder, which then takes the place that `jobs` names."""

    def fill(item: tuple[Path, Job]) -> None:
        folder, job = item
        if not folder.exists():  # A worker may have died just after it finished.
            with appearing_whole(folder) as draft:
                draft.mkdir()
                write(job, draft)

    if missing := [(folder, job) for folder, job in jobs.items() if not folder.exists()]:
        for _, outcome in progress(spread(fill, missing, ray, needs), description, len(missing)):
            outcome()
