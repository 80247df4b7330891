import io

import pytest
import webvtt

from scrubin import Observation, ScrubinError, Words, read_events
from scrubin.output.writers import JsonLines, Srt, WebVtt

EVENTS = [
    Words(start=0, end=1, text="The hook is in view."),
    Words(start=2, end=3, text="A <b>bold</b> claim -->\n\nhere."),
    Observation(start=3600, end=3601, view="blank"),
]


def written(writer):
    file = io.StringIO()
    writing = writer(file)
    for event in EVENTS:
        writing.write(event)
    return file.getvalue()


@pytest.mark.parametrize(("writer", "kind"), [(WebVtt, "vtt"), (Srt, "srt")])
def test_cues_do_not_overlap_and_text_stays_text(writer, kind):
    cues = webvtt.from_buffer(io.StringIO(written(writer)), format=kind)
    assert [(cue.start, cue.end) for cue in cues] == [
        ("00:00:00.000", "00:00:02.000"),
        ("00:00:02.000", "00:00:05.000"),
    ]
    assert "here." in cues[1].text
    assert not set("<>") & set(cues[1].raw_text)


def test_events_come_back_typed(tmp_path):
    (tmp_path / "a.jsonl").write_text(written(JsonLines))
    assert list(read_events(tmp_path / "a.jsonl")) == EVENTS


def test_a_bad_line_is_named(tmp_path):
    (tmp_path / "a.jsonl").write_text(written(JsonLines) + '{"type": "words", "start": 5, "end": 4, "text": ""}\n')
    with pytest.raises(ScrubinError, match=r"line 4.*cannot end before"):
        list(read_events(tmp_path / "a.jsonl"))
