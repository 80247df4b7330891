import os
import signal
import subprocess
import sys
import wave

import pytest
import webvtt
from support import toy
from support.media import of_type, read_video, write_lossless

import scrubin

COMMAND = [sys.executable, "-m", "scrubin"]


def run(*arguments, **variables):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, text=True, env=os.environ | variables, timeout=300
    )


def assert_refused(result, message):
    assert result.returncode == 1
    [line] = result.stderr.splitlines()
    assert line.startswith("scrubin: ")
    assert message in line


@pytest.fixture
def video(tmp_path):
    return write_lossless(tmp_path / "case.mkv", toy.operation(99), 1)


def test_it_prints_plain_lines_and_writes_the_same_events_as_python(toy_pack, video, tmp_path):
    result = run(
        "watch", video, "--events", tmp_path / "a.jsonl", "--subtitles", tmp_path / "a.vtt", SCRUBIN_PACK=str(toy_pack)
    )
    *events, summary = scrubin.read_events(tmp_path / "a.jsonl")
    sentences = [words.text for words in of_type(events, "words")]
    assert result.returncode == 0
    assert "not for clinical decisions" in result.stderr
    assert "\x1b" not in result.stdout
    assert sentences
    assert all(sentence in result.stdout for sentence in sentences)
    assert [cue.text for cue in webvtt.read(str(tmp_path / "a.vtt"))] == sentences
    assert events == list(scrubin.watch(video, toy_pack))[:-1]
    assert (summary.case, summary.complete, summary.video_seconds) == ("case", True, 24)


def write_sound(path):
    with wave.open(str(path), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(16000))


@pytest.mark.parametrize(
    ("name", "make", "message"),
    [
        ("gone.mp4", lambda path: None, "No such file"),
        ("empty.mp4", lambda path: path.touch(), "is empty"),
        ("text.mp4", lambda path: path.write_text("hello " * 500), "not a video"),
        ("notes.txt", lambda path: path.write_text("hello\n" * 500), "video"),
        ("sound.wav", write_sound, "holds no video"),
    ],
)
def test_a_bad_source_gives_one_line_and_leaves_earlier_output_alone(tmp_path, name, make, message):
    make(tmp_path / name)
    (tmp_path / "a.jsonl").write_text("earlier")
    assert_refused(
        run("watch", tmp_path / name, "--pack", "cholecystectomy", "--events", tmp_path / "a.jsonl"), message
    )
    assert (tmp_path / "a.jsonl").read_text() == "earlier"


@pytest.mark.parametrize("pack", [[], ["--pack", "appendectomy"]])
def test_a_procedure_is_never_guessed(video, pack):
    assert_refused(run("watch", video, *pack), "cholecystectomy")


def test_a_model_that_cannot_be_downloaded_gives_one_line(video, tmp_path):
    empty = {
        "HF_HOME": str(tmp_path / "hub"),
        "HF_HUB_CACHE": str(tmp_path / "hub"),
        "SCRUBIN_CACHE": str(tmp_path / "cache"),
    }
    result = run("watch", video, "--pack", "cholecystectomy", HF_HUB_OFFLINE="1", **empty)
    assert_refused(result, "cannot download facebook/dinov2-small")


def test_an_output_never_overwrites_an_input(toy_pack, video, tmp_path):
    (tmp_path / "soft.vtt").symlink_to(video)
    (tmp_path / "hard.jsonl").hardlink_to(video)
    (tmp_path / "other.mp4").write_bytes(b"a recording")
    before = video.read_bytes()
    for outputs, message in [
        ({"events": video}, "is an input"),
        ({"subtitles": tmp_path / "soft.vtt"}, "is an input"),
        ({"events": tmp_path / "hard.jsonl"}, "is an input"),
        ({"events": toy_pack / "pack.toml"}, "is an input"),
        ({"events": tmp_path / "other.mp4"}, "recording"),
        ({"events": tmp_path / "a.vtt", "subtitles": tmp_path / "a.vtt"}, "a file each"),
        ({"video": tmp_path / "other.mp4"}, "scrubin did not write"),
        ({"subtitles": tmp_path / "a.ass"}, ".vtt or .srt"),
        ({"events": tmp_path / "gone" / "a.jsonl"}, "does not exist"),
    ]:
        with pytest.raises(scrubin.ScrubinError, match=message):
            scrubin.watch(video, toy_pack, **outputs)
    assert video.read_bytes() == before


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_leaves_valid_files(toy_pack, tmp_path, stop):
    video = write_lossless(tmp_path / "long.mkv", toy.operation(99) * 60, 1)
    arguments = [
        "watch",
        video,
        "--pack",
        toy_pack,
        "--events",
        tmp_path / "a.jsonl",
        "--subtitles",
        tmp_path / "a.srt",
        "--video",
        tmp_path / "a.mp4",
    ]
    with subprocess.Popen(
        [*COMMAND, *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background job inherits it ignored.
    ) as process:
        next(line for line in process.stdout if line.rstrip().endswith("."))
        process.send_signal(stop)
        _, errors = process.communicate(timeout=60)
    *events, summary = scrubin.read_events(tmp_path / "a.jsonl")
    assert process.returncode == 130
    assert "Traceback" not in errors
    assert not summary.complete
    assert len(read_video(tmp_path / "a.mp4")) == summary.end
    assert webvtt.from_srt(str(tmp_path / "a.srt"))[0].text == of_type(events, "words")[0].text


def test_watching_loads_no_pytorch_and_turns_telemetry_off(toy_pack, video):
    scrubin.Engine(toy_pack)
    script = (
        f"import os, sys, scrubin; list(scrubin.watch({str(video)!r}, {str(toy_pack)!r}));"
        "print('torch' in sys.modules, os.environ['ORT_DISABLE_TELEMETRY'], os.environ['HF_HUB_DISABLE_TELEMETRY'])"
    )
    clean = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name}
    assert subprocess.check_output([sys.executable, "-c", script], text=True, env=clean).split() == ["False", "1", "1"]
