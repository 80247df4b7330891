"""`scrubin demo --serve`: the app on a few simulated cases, in a library that is gone afterwards."""

import datetime
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from scrubin.demonstration import PACK
from scrubin.library.adding import enqueue
from scrubin.library.records import Details
from scrubin.library.store import Library
from scrubin.simulation.recording import write_case
from scrubin.simulation.script import simulate
from scrubin.web.server import serve

_SEEDS = range(10_000, 10_004)  # The pack was trained and scored on lower ones.


def _add_case(library: Library, recordings: Path, number: int) -> None:
    write_case(simulate(_SEEDS[number]), path := recordings / f"practice-{number + 1}.mp4")
    date = datetime.date.today() - datetime.timedelta(weeks=len(_SEEDS) - 1 - number)
    enqueue(library, path, PACK, Details(name=f"Practice {number + 1}", trainee="Simulated trainee", date=date))


def serve_demo(port: int | None = None, *, browser: bool = False) -> None:
    """Serves four simulated cases. All but the first are drawn, and all are processed, while the page is open."""
    with tempfile.TemporaryDirectory(prefix="scrubin-demo-") as scratch, ThreadPoolExecutor(1) as drawing:
        recordings, library = Path(scratch, "recordings"), Library(Path(scratch, "library"), create=True)
        drawn = [drawing.submit(_add_case, library, recordings, number) for number in range(len(_SEEDS))]
        try:
            drawn[0].result()
            serve(library, port, folder=[recordings], browser=browser)
        finally:
            drawing.shutdown(cancel_futures=True)
