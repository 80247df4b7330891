"""A leap must give the very frame that reading from the start gives."""

import numpy as np
import pytest
from support.ffmpeg import convert, needs_ffmpeg

from scrubin.library import seeking
from scrubin.video.file import VideoFiles
from scrubin.video.frames import Sampler

pytestmark = needs_ffmpeg


def counting(path, options):
    convert("-f", "lavfi", "-i", "testsrc=s=64x48:r=5:d=80", "-pix_fmt", "yuv420p", "-g", "25", *options.split(), path)
    return path


def frames_passed(files, start, monkeypatch):
    source, asked, wants = VideoFiles(files), [], seeking._Since.wants
    expected = next(frame for frame in list(source.frames(Sampler(every=True))) if frame.time >= start - 1e-3)
    monkeypatch.setattr(seeking._Since, "wants", lambda self, time: asked.append(time) or wants(self, time))
    frame = next(seeking.frames_from(files, start, 64, source.duration))
    assert frame.time == pytest.approx(expected.time)
    np.testing.assert_array_equal(frame.image, expected.image)
    return len(asked)


@pytest.mark.parametrize(
    ("name", "options", "parts"),
    [
        ("wrapping.ts", "-c:v libx264 -output_ts_offset 95400", 1),
        ("old.avi", "-c:v mpeg4 -bf 2", 1),
        ("part.mp4", "-c:v libx264", 3),
    ],
)
def test_only_the_last_seconds_before_a_frame_are_decoded(tmp_path, monkeypatch, name, options, parts):
    assert frames_passed([counting(tmp_path / name, options)] * parts, 80 * parts - 10, monkeypatch) < 110


def test_timestamps_that_restart_are_read_from_the_start(tmp_path, monkeypatch):
    first, second = (counting(tmp_path / name, options) for name, options in (("a.ts", ""), ("b.ts", "-vf negate")))
    (joined := tmp_path / "joined.ts").write_bytes(first.read_bytes() + second.read_bytes())
    assert frames_passed([joined], 70, monkeypatch) > 340
