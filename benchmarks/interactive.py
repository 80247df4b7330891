"""What a user waits for: help, the first event, and words in a live run. Also the peak memory.

python benchmarks/interactive.py CLIP
"""

import json
import resource
import subprocess
import sys
from statistics import median
from time import perf_counter

SCRUBIN = [sys.executable, "-m", "scrubin"]


def seconds_to_first_line(*arguments: str) -> float:
    began = perf_counter()
    with subprocess.Popen([*SCRUBIN, *arguments], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        process.stdout.readline()
        waited = perf_counter() - began
        process.communicate()
    return waited


def main(clip: str) -> None:
    watch = ["watch", clip, "--pack", "cholecystectomy", "--events", "/dev/stdout"]
    print(f"--help: {median(seconds_to_first_line('--help') for _ in range(5)):.2f} s")
    print(f"launch to first event: {median(seconds_to_first_line(*watch) for _ in range(3)):.2f} s")
    lines = subprocess.run(
        [*SCRUBIN, *watch, "--realtime"], capture_output=True, text=True, check=True
    ).stdout.splitlines()
    summary = json.loads([line for line in lines if line.startswith("{")][-1])
    print(f"live latency: p50 {summary['latency_p50']:.3f} s, p99 {summary['latency_p99']:.3f} s")
    unit = 1e6 if sys.platform == "darwin" else 1e3
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / unit:.0f} MB")


if __name__ == "__main__":
    main(sys.argv[1])
