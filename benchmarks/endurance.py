"""Loops clips into one long case, and compares its last ten minutes with its first.

python benchmarks/endurance.py CLIP... [--hours 3]
"""

import argparse
import math
from itertools import pairwise
from time import perf_counter

import numpy as np
import psutil

import scrubin
from scrubin.video.sources import open_source

STRETCH = 600


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", nargs="+")
    parser.add_argument("--hours", type=float, default=3)
    parser.add_argument("--pack", default="cholecystectomy")
    options = parser.parse_args()
    rounds = math.ceil(options.hours * 3600 / open_source(options.clips).duration)
    process, marks, memory, words, state = psutil.Process(), [], [], [], None
    for event in scrubin.watch(options.clips * rounds, options.pack):
        if event.type == "observation":
            marks.append(perf_counter())
            memory.append(process.memory_info().rss / 1e6)
            words.append(0)
        elif event.type == "words":
            words[-1] += len(event.text.split())
        elif event.type == "state":
            state = event
    # A file is read ahead, so the time between two windows' events is the latency of the second.
    latency = np.array([later - earlier for earlier, later in pairwise(marks)])
    measures = {
        "latency p50, ms": lambda part: 1000 * np.percentile(latency[part], 50),
        "latency p99, ms": lambda part: 1000 * np.percentile(latency[part], 99),
        "memory, MB": lambda part: np.median(memory[part]),
        "words a minute": lambda part: 60 * np.mean(words[part]),
    }
    print(f"{event.video_seconds / 3600:.2f} hours in {event.compute_seconds / 60:.1f} minutes; last state: {state}")
    for name, measure in measures.items():
        first, last = measure(slice(STRETCH)), measure(slice(-STRETCH, None))
        print(f"{name:16} first {first:7.1f}  last {last:7.1f}  {last / first - 1:+.1%}")
        print(" " * 16, *(f"{measure(slice(at, at + STRETCH)):.0f}" for at in range(0, len(latency), STRETCH)))


if __name__ == "__main__":
    main()
