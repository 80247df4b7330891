"""Writes a simulated case as a video with chapters and a synthetic voice, and its truth as CSV."""

import csv
import io
import shutil
import subprocess
import wave
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import groupby
from pathlib import Path
from typing import Any

import av
import numpy as np
from numpy.typing import NDArray

from scrubin.errors import ScrubinError, reading
from scrubin.progress import progress
from scrubin.simulation.camera import add_video, film
from scrubin.simulation.script import Mistake, Script, simulate
from scrubin.storage import appearing_whole
from scrubin.video.file import open_file

_RATE = 22050  # That of espeak-ng.
_MARK = "Simulated by scrubin"
_VOICES = {"narrator": "en-us", "trainer": "en-us+m3"}


def _sound_track(script: Script) -> NDArray[np.int16]:
    if not shutil.which("espeak-ng"):
        raise ScrubinError("a simulated case with sound needs the espeak-ng program")
    track = np.random.default_rng(script.seed).normal(0, 30, round(script.duration * _RATE))
    for line in script.lines:
        command = ["espeak-ng", "-v", _VOICES[line.speaker], "-s", "155", "--stdout", line.text]
        with (
            reading("espeak-ng", subprocess.CalledProcessError),
            wave.open(io.BytesIO(subprocess.run(command, capture_output=True, check=True).stdout)) as spoken,
        ):
            samples = np.frombuffer(spoken.readframes(len(track)), np.int16)
        room = track[round(line.start * _RATE) :][: len(samples)]
        room += 0.7 * samples[: len(room)]
    return track.clip(-32767, 32767).astype(np.int16)


def _chapters(script: Script) -> Iterator[Any]:
    for number, (phase, group) in enumerate(groupby(script.stretches, lambda each: each.phase)):
        steps = list(group)
        yield {
            "id": number,
            "start": round(1000 * steps[0].start),
            "end": round(1000 * steps[-1].end),
            "time_base": Fraction(1, 1000),
            "metadata": {"title": phase.capitalize()},
        }


def write_case(script: Script, path: Path, voiced: bool = False) -> None:
    track = _sound_track(script) if voiced else None
    with appearing_whole(path) as draft, av.open(draft, "w") as container:
        container.metadata["comment"] = _MARK
        container.set_chapters(list(_chapters(script)))
        video = add_video(container)
        if track is not None:
            audio = container.add_stream("aac", _RATE, layout="mono")
            sound = av.AudioFrame.from_ndarray(track[None], "s16", "mono")
            sound.sample_rate, sound.pts = _RATE, 0
            container.mux([*audio.encode(sound), *audio.encode()])
        for packet in film(script, video):
            container.mux(packet)


def _write_truth(script: Script, folder: Path, name: str) -> None:
    """`phases/NAME.csv`, `transcripts/NAME.csv` and `mistakes/NAME.csv`."""

    def write(kind: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        with appearing_whole(folder / kind / f"{name}.csv") as draft, draft.open("w", newline="") as file:
            csv.writer(file).writerows([header, *rows])

    write("phases", ("case", "start", "end", "phase", "step"), ((name, *each[:4]) for each in script.stretches))
    lines = ((each.start, round(each.end, 2), *each[1:]) for each in script.lines)
    write("transcripts", ("start", "end", "text", "kind", "speaker"), lines)
    write("mistakes", Mistake._fields, script.mistakes)


def _is_drawn(path: Path, voiced: bool) -> bool:
    if not path.exists():
        return False
    with open_file(path) as container:
        if container.metadata.get("comment") != _MARK:
            raise ScrubinError(f"{path}: this is not a simulated case; choose another folder")
        return bool(container.streams.audio) or not voiced


def write_cases(
    out: str | Path, seeds: Iterable[int], *, voiced: bool = False, truth: str | Path | None = None
) -> None:
    """Draws `caseNNN.mp4` in `out` for each seed, and writes what is true of it under `truth`."""
    for seed in progress(list(seeds), "Drawing simulated cases"):
        script, name = simulate(seed), f"case{seed:03}"
        if not _is_drawn(path := Path(out) / f"{name}.mp4", voiced):
            write_case(script, path, voiced)
        if truth:
            _write_truth(script, Path(truth), name)
