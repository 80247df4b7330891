import tracemalloc
import wave

import numpy as np
import pytest
from support.ffmpeg import convert, needs_ffmpeg
from support.voices import RATE as VOICE_RATE
from support.voices import needs_espeak, say, write_wave

from scrubin import ScrubinError
from scrubin.speech.sound import RATE, Sound, sound_track, track_numbers
from scrubin.speech.voice import VoiceDetector

PICTURE = ("-f", "lavfi", "-i", "testsrc=size=64x48:rate=10:duration=8")


@pytest.fixture
def beep_at_5(tmp_path):
    time = np.arange(8 * VOICE_RATE) / VOICE_RATE
    return write_wave(tmp_path / "beep.wav", 0.5 * np.sin(2765 * time) * (abs(time - 5.25) < 0.25))


def onset(path):
    block = next(block for block in sound_track(path, *track_numbers(path)) if block.samples.max() > 0.2)
    return block.start + np.argmax(block.samples > 0.2) / RATE


@needs_ffmpeg
@pytest.mark.parametrize(
    ("name", "picture", "sound", "output", "expected"),
    [
        ("plain.mp4", [], [], ["-ac", 2, "-ar", 48000], 5),
        ("opposite-phase.mp4", [], [], ["-af", "pan=stereo|c0=c0|c1=-1*c0"], 5),
        ("late-sound.mkv", [], ["-itsoffset", 1.5], ["-c:a", "flac"], 6.5),
        ("late-picture.mkv", ["-itsoffset", 2], [], ["-c:a", "flac", "-fps_mode", "passthrough"], 3),
        ("offset.ts", [], [], ["-output_ts_offset", 500], 5),
        ("short-hole.mkv", [], [], ["-af", "aselect='not(between(t,1,2))'", "-c:a", "pcm_s16le"], 5),
        ("long-hole.mkv", [], [], ["-af", "aselect='not(between(t,1,4))'", "-c:a", "pcm_s16le"], 5),
    ],
)
def test_sound_is_on_the_clock_of_the_first_frame(tmp_path, beep_at_5, name, picture, sound, output, expected):
    convert(*picture, *PICTURE, *sound, "-i", beep_at_5, *output, tmp_path / name)
    assert onset(tmp_path / name) == pytest.approx(expected, abs=0.02)


@needs_ffmpeg
def test_streams_that_turn_up_midway_are_ignored(tmp_path):
    convert("-f", "lavfi", "-i", "sine=duration=10", tmp_path / "main.ts")
    convert("-f", "lavfi", "-i", "sine=duration=0.1", *("-map", 0) * 8, "-mpegts_start_pid", 300, tmp_path / "late.ts")
    main, late = ((tmp_path / name).read_bytes() for name in ("main.ts", "late.ts"))
    (tmp_path / "a.ts").write_bytes(main + late + main)
    assert list(sound_track(tmp_path / "a.ts", 0))[-1].end == pytest.approx(20, abs=0.2)


def test_a_header_that_would_multiply_the_sound_is_refused(tmp_path):
    with wave.open(str(tmp_path / "a.wav"), "wb") as file:
        file.setparams((1, 2, 1, 0, "NONE", ""))
        file.writeframes(bytes(100_000))
    with pytest.raises(ScrubinError, match="too few for speech"):
        next(sound_track(tmp_path / "a.wav", 0))


@pytest.fixture(scope="module")
def voice():
    samples, _ = say("The grasper lifts the tissue and holds it to the left.")
    return np.interp(np.arange(0, len(samples), VOICE_RATE / RATE), np.arange(len(samples)), samples).astype("f")


@needs_espeak
@pytest.mark.parametrize("level", [1, 0.01])
def test_a_voice_across_two_blocks_is_one_utterance(voice, level):
    track = np.pad(voice * level, 8 * RATE)
    (found,) = VoiceDetector().utterances([Sound(0, track[: 10 * RATE]), Sound(10, track[10 * RATE :])])
    assert (found.start, found.end) == pytest.approx((8, 8 + len(voice) / RATE), abs=0.5)


@needs_espeak
def test_memory_does_not_grow_with_the_recording(voice):
    detector, minute = VoiceDetector(), np.resize(voice, 60 * RATE)
    blocks = (Sound(60 * number, minute.copy()) for number in range(10))
    tracemalloc.start()
    lengths = [utterance.seconds for utterance in detector.utterances(blocks)]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * minute.nbytes
    assert max(lengths) < 30
    assert 595 < sum(lengths) <= 600.01
