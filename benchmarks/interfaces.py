"""Times each task through the command line, Python and HTTP, on a usual input and on ten times as much. Needs ffmpeg.

python benchmarks/interfaces.py CLIP [--seed N]

The inputs are made from the seed: the clip mirrored, cut and looped; recombined remarks; drawn timelines.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from time import perf_counter, sleep

import av
from app import serving

import scrubin

PACK, SECONDS, REMARKS, OPERATIONS = "cholecystectomy", 10, 1000, 40
Ways = dict[str, Callable[[], object]]


def command(*arguments: object) -> Callable[[], object]:
    return lambda: subprocess.run(
        [sys.executable, "-m", "scrubin", *map(str, arguments)], check=True, capture_output=True
    )


def looped(clip: str, seconds: int, rng: random.Random, path: Path) -> Path:
    reading = ["-stream_loop", "-1", "-i", clip, "-ss", str(rng.uniform(0, 5)), "-t", str(seconds)]
    subprocess.run(["ffmpeg", "-v", "error", *reading, "-vf", "hflip", "-preset", "superfast", path], check=True)
    return path


def push_frames(video: Path) -> None:
    with av.open(video) as container, scrubin.stream(PACK, coach=True) as stream:
        for frame in container.decode(video=0):
            stream.push(frame.to_ndarray(format="rgb24"), frame.time)


def video_tasks(video: Path, folder: Path, client) -> dict[str, Ways]:
    def wait_until(is_done: Callable[[], bool]) -> None:
        while not is_done():
            sleep(0.05)

    def upload() -> None:
        client.post("/api/uploads", params={"filename": video.name, "pack": PACK}, content=video.read_bytes())
        wait_until(lambda: client.get("/api/cases").json()[0]["status"] == "ready")

    def export() -> None:
        task = client.post("/api/cases/1/exports", json={"kinds": ["video"]}).raise_for_status().json()
        wait_until(lambda: any(each["id"] == task["id"] and each["made"] for each in tasks()))

    def tasks() -> list[dict]:
        return client.get("/api/activity").json()["tasks"]

    one, other = folder / "one", folder / "other"
    return {
        "watch --coach": {
            "command": command("watch", video, "--pack", PACK, "--coach"),
            "Python": lambda: list(scrubin.watch(video, PACK, coach=True)),
        },
        "push every frame": {"Python": lambda: push_frames(video)},
        "add": {
            "command": command("add", video, "--pack", PACK, "--library", one),
            "Python": lambda: scrubin.add(video, PACK, other),
            "HTTP": upload,
        },
        "search": {
            "command": command("search", "hook", "--library", one),
            "Python": lambda: scrubin.search("hook", other),
            "HTTP": lambda: client.get("/api/search", params={"q": "hook"}).raise_for_status(),
        },
        "export --video": {
            "command": command("export", 1, "--library", one, "--video", folder / "one.mp4"),
            "Python": lambda: scrubin.export(1, other, video=folder / "other.mp4"),
            "HTTP": export,
        },
    }


def text_tasks(scale: int, rng: random.Random, folder: Path) -> dict[str, Ways]:
    openings = ["", "okay ", "don't ", "now ", "careful not to ", "I want you to ", "no more "]
    verbs, nouns = ["cut", "buzz", "grab", "pull", "sweep"], ["the vein", "the fat", "that bladder", "the needle"]
    remarks, truth, predicted = folder / "remarks.txt", folder / "truth", folder / "predicted"
    clauses = (f"{rng.choice(openings)}{rng.choice(verbs)} {rng.choice(nouns)}" for _ in range(2 * REMARKS * scale))
    remarks.write_text("".join(f"{one}, and {other}\n" for one, other in zip(clauses, clauses, strict=False)))
    for side in (truth, predicted):
        side.mkdir()
        for case in range(OPERATIONS * scale):
            starts = [0, *sorted(rng.sample(range(1, 2400), 6))]
            rows = (f"{second},phase_{sum(start <= second for start in starts)}\n" for second in range(2400))
            (side / f"case{case}.csv").write_text("time,phase\n" + "".join(rows))
    return {
        "mine": {
            "command": command("mine", remarks, "--out", folder / "one.jsonl", "--ontology", "robotic-urology"),
            "Python": lambda: scrubin.mine(remarks, folder / "other.jsonl", ontology="robotic-urology"),
        },
        "eval phases": {
            "command": command("eval", "phases", truth, predicted, "--json"),
            "Python": lambda: scrubin.evaluate_phases(truth, predicted),
        },
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clip")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng = random.Random(options.seed)
    scrubin.fetch_pack(PACK)
    for scale in (1, 10):
        with tempfile.TemporaryDirectory() as scratch, serving(Path(scratch, "served")) as (client, _):
            folder = Path(scratch)
            video = looped(options.clip, SECONDS * scale, rng, folder / "case.mp4")
            for task, ways in (video_tasks(video, folder, client) | text_tasks(scale, rng, folder)).items():
                seconds = {}
                for way, run in ways.items():
                    began = perf_counter()
                    run()
                    seconds[way] = round(perf_counter() - began, 3)
                print(f"{scale}x {task}: {json.dumps(seconds)}", flush=True)


if __name__ == "__main__":
    main()
