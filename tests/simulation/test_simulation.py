from dataclasses import replace
from itertools import pairwise

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.media import flat, write_video

from scrubin.corpus.chapters import read_chapters
from scrubin.errors import ScrubinError
from scrubin.simulation import recording
from scrubin.simulation.camera import SimulatedCamera
from scrubin.simulation.drawing import Scene
from scrubin.simulation.recording import write_case
from scrubin.simulation.script import simulate
from scrubin.video.file import VideoFiles
from scrubin.video.frames import Sampler


@given(st.integers(0, 10_000))
def test_nobody_talks_over_another_and_each_mistake_gets_its_remark(seed):
    script = simulate(seed)
    assert all(first.end < second.start for first, second in pairwise(script.lines))
    remarks = [line for line in script.lines if line.speaker == "trainer"]
    assert all(each.start < line.start < each.end for each, line in zip(script.mistakes, remarks, strict=True))
    assert all(
        each.instrument in [seen.instrument for seen in script.activities(each.start)] for each in script.mistakes
    )


def test_a_seed_gives_one_case():
    first, again, other = (Scene(simulate(seed)).frame(40) for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_a_hasty_mistake_shows_as_speed():
    script = simulate(0)
    mistake = next(each for each in script.mistakes if each.way == "along")

    def path(scene):
        tips = [scene.tips(time)[mistake.instrument] for time in np.arange(mistake.start, mistake.end, 0.1)]
        return np.linalg.norm(np.diff(tips, axis=0), axis=1).sum()

    assert path(Scene(script)) > 2 * path(Scene(replace(script, mistakes=[])))


def test_the_video_has_its_phases_as_chapters(tmp_path):
    script = simulate(0)
    short = [each._replace(start=index, end=index + 1) for index, each in enumerate(script.stretches)]
    write_case(replace(script, stretches=short), tmp_path / "case.mp4")
    chapters = [(each.start, each.title) for each in read_chapters(tmp_path / "case.mp4")]
    assert chapters == [(0, "Exposure"), (2, "Division"), (4, "Closure")]
    assert VideoFiles([tmp_path / "case.mp4"]).duration == 6


def test_the_camera_gives_the_frames_of_the_file(tmp_path):
    script = simulate(0)
    short = [each._replace(start=index / 2, end=index / 2 + 0.5) for index, each in enumerate(script.stretches)]
    write_case(script := replace(script, stretches=short), tmp_path / "case.mp4")
    sources = SimulatedCamera(script), VideoFiles([tmp_path / "case.mp4"])
    drawn, read = (list(source.frames(Sampler(every=True))) for source in sources)
    assert [frame.time for frame in drawn] == pytest.approx([frame.time for frame in read])
    np.testing.assert_array_equal([frame.image for frame in drawn], [frame.image for frame in read])


def test_a_second_run_adds_the_voice_and_spares_a_real_video(tmp_path, monkeypatch):
    script = simulate(0)
    short = [each._replace(start=index / 2, end=index / 2 + 0.5) for index, each in enumerate(script.stretches)]
    monkeypatch.setattr(recording, "simulate", lambda _: replace(script, stretches=short))
    monkeypatch.setattr(recording, "_sound_track", lambda _: np.zeros(4096, np.int16))
    for voiced in (False, True):
        recording.write_cases(tmp_path, [0], voiced=voiced)
        with av.open(tmp_path / "case000.mp4") as container:
            assert bool(container.streams.audio) == voiced
    write_video(tmp_path / "case001.mp4", [flat(9)] * 2)
    with pytest.raises(ScrubinError, match="not a simulated case"):
        recording.write_cases(tmp_path, [1])
