"""Runs `add` on one core and then on a Ray cluster, and prints the figures from which a cluster is sized.

python benchmarks/cluster.py ADDRESS VIDEO... [--pack cholecystectomy]
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

from scrubin.library.cases import list_cases
from scrubin.library.review import events
from scrubin.library.store import Library


def added(name: str, arguments: list[str]) -> list[list[dict]]:
    with tempfile.TemporaryDirectory() as folder:
        began, command = perf_counter(), [sys.executable, "-m", "scrubin", "add", "--library", folder, *arguments]
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=os.environ | {"OMP_NUM_THREADS": "1"})
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            sys.exit(status)
        wall, library = perf_counter() - began, Library(folder)
        cases = list_cases(library)
        hours = sum(case.duration for case in cases) / 3600
        megabytes = sum(path.stat().st_size for path in Path(folder).rglob("*")) / 1e6
        print(
            f"{name}: {wall:.0f} s for {hours * 60:.0f} minutes of video. For each hour: {wall / hours:.0f} s, "
            f"{(usage.ru_utime + usage.ru_stime) / hours:.0f} CPU s in this process, {megabytes / hours:.1f} MB of "
            f"library. Peak {usage.ru_maxrss / 1e3:.0f} MB"
        )
        timings = {"compute_seconds", "latency_p50", "latency_p99"}
        return [[event.model_dump(exclude=timings) for event in events(library, case)] for case in cases]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("address")
    parser.add_argument("videos", nargs="+")
    parser.add_argument("--pack", default="cholecystectomy")
    options = parser.parse_args()
    common = [*options.videos, "--pack", options.pack]
    is_same = added("Here", common) == added("On the cluster", [*common, "--ray", options.address])
    print(f"The events are {'the same' if is_same else 'NOT the same'}.")
    sys.exit(not is_same)
