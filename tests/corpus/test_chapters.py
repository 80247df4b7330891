import json
import math
from dataclasses import astuple, replace
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrubin import ScrubinError
from scrubin.corpus.chapters import Chapter, is_chapters_sidecar, read_chapters
from scrubin.corpus.recordings import find_recordings
from scrubin.times import format_time

EXPECTED = [Chapter(0, 75, "Ports"), Chapter(75, 90, "2nd résection")]
DESCRIPTION = "Filmed at 10:30\nWatch 1:20 twice.\n10:30 am start\n\n0:00 Ports\n1:15 - 2nd résection\n"


def chapters_beside(path):
    if not path.exists():
        path.touch()
    [recording] = find_recordings([path])
    return recording.chapters()


def write_chaptered(path):
    with av.open(path, "w") as container:
        container.set_chapters(
            [
                {
                    "id": number,
                    "start": each.start,
                    "end": each.end,
                    "time_base": Fraction(1),
                    "metadata": {"title": each.title},
                }
                for number, each in enumerate(EXPECTED, 1)
            ]
        )
        stream = container.add_stream("mpeg4", 1, width=16, height=16)
        for _ in range(90):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), np.uint8))))
        container.mux(stream.encode())


@pytest.mark.parametrize("name", ["case.mp4", "case.MKV"])
def test_a_container_has_chapters_for_itself_and_its_transcript(tmp_path, name):
    write_chaptered(tmp_path / name)
    assert chapters_beside(tmp_path / name) == chapters_beside(tmp_path / "case.en-GB.vtt") == EXPECTED
    (tmp_path / "case.chapters.csv").write_text("start,end,text\n1,2,Corrected\n")
    assert chapters_beside(tmp_path / name) == [Chapter(1, 2, "Corrected")]
    assert chapters_beside(tmp_path / "case.2.srt") == []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("case.description", DESCRIPTION),
        ("case.txt", "1. [00:00] Ports\r\n2. [01:15] 2nd résection"),
        ("case.txt", "Ports (0:00)\n2nd résection: 0:01:15"),
        ("case.txt", "• 0:00-1:15 Ports\n• 1:15 to 1:30 | 2nd résection"),
        ("case.info.json", json.dumps({"chapters": None, "description": DESCRIPTION})),
        ("case.chapters.csv", "start,end,step,text\n0,75,Ports,Long\n75,90.0,2nd résection,Longer\n"),
        ("case.chapters.csv", "Start;Text\n1:15;2nd résection\n0:00;Ports\n"),
    ],
)
def test_a_sidecar(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8")
    assert is_chapters_sidecar(tmp_path / name)
    first, last = chapters_beside(tmp_path / "case.srt")
    assert [first, replace(last, end=min(last.end, 90))] == EXPECTED


@given(
    st.dictionaries(st.integers(0, 86_399), st.from_regex(r"[A-Z][a-z]{2,9}( 2)?", fullmatch=True), min_size=2),
    st.sampled_from(["{time} {title}", "- [{time}] - {title}", "{title} ({time})", "{title}: {time}"]),
)
def test_any_list_of_timestamps_reads_back(tmp_path_factory, titles, form):
    path = tmp_path_factory.getbasetemp() / "a.description"
    path.write_text("\n".join(form.format(time=format_time(time), title=title) for time, title in titles.items()))
    assert [(each.start, each.title) for each in read_chapters(path)] == sorted(titles.items())


def test_without_a_length_the_last_chapter_is_open(tmp_path):
    (tmp_path / "a.txt").write_text(DESCRIPTION)
    assert read_chapters(tmp_path / "a.txt")[-1].end == math.inf


def test_a_transcript_is_not_taken_for_chapters(tmp_path):
    (tmp_path / "a.txt").write_text("[00:00.000 --> 00:05.000] we begin\n[00:05.000 --> 00:09.000] and go on\n")
    assert chapters_beside(tmp_path / "a.json") == []
    assert not any(is_chapters_sidecar(Path(name)) for name in ("a.csv", "a.json", "a.mp4"))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "start,end,text\n0,50,A\n20,60,B\n", "'A' at 0:00 overlaps 'B'"),
        ("a.csv", "start,end,text\n9,5,A\n", "must end after"),
        ("a.csv", "start,text\nlater,A\n", "line 2: 'later' is not a time"),
        ("a.txt", "No times here.", "no chapters"),
        ("a.json", '{"chapters": [{}]}', "start_time: Field required"),
        ("a.json", '{"chapters": [{"start_time": 0, "end_time": NaN}]}', "end_time: .* finite"),
        ("a.json", "[]", "not yt-dlp's JSON"),
        ("a.mp4", "text", "not a video"),
    ],
)
def test_bad_chapters_name_the_cause(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(ScrubinError, match=message):
        read_chapters(tmp_path / name)


def test_real_chapters(data):
    found = [chapters_beside(data / "narration" / f"{name}.csv") for name in ("1112e", "1354e", "1382e")]
    assert [len(each) for each in found] == [0, 7, 4]
    assert astuple(found[1][-1]) == (382, 411.008, "Extraction")
    assert astuple(read_chapters(data / "formats" / "youtube" / "example.info.json")[1]) == (31, 46, "Part 1")
