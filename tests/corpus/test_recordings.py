import os

import pytest

from scrubin import ScrubinError
from scrubin.corpus.recordings import find_recordings


def found(folder, files, *given):
    for name in files:
        (folder / name).touch()
    return find_recordings([folder / name for name in given] or [folder])


@pytest.mark.parametrize("name", ["a.srt", "a.en-GB.vtt", "a.eng.srt", "a.mp4.json", "a.mp4.words.json", "a.SRT"])
def test_a_transcript_finds_its_video(tmp_path, name):
    [recording] = found(tmp_path, ["a.mp4", name])
    assert (recording.name, recording.media.name, recording.transcript.name) == ("a", "a.mp4", name)
    assert recording.namesakes == ()


def test_numbered_transcripts_are_recordings_of_their_own(tmp_path):
    names = ["case.003", "case.004", "case.v13"]
    assert [each.name for each in found(tmp_path, [f"{name}.srt" for name in names])] == names


def test_a_transcript_that_is_passed_over_for_its_name_is_reported(tmp_path):
    [recording] = found(tmp_path, ["Dr.Li.csv", "Dr.Wu.csv"])
    assert [path.name for path in (recording.path, *recording.namesakes)] == ["Dr.Li.csv", "Dr.Wu.csv"]


def test_a_transcript_that_is_named_wins_over_one_that_lies_beside(tmp_path):
    files = ["a.mp4", "a.json", "a.srt"]
    assert found(tmp_path, files, "a.mp4")[0].transcript.name == "a.json"
    assert found(tmp_path, files, "a.mp4", "a.srt")[0].transcript.name == "a.srt"


@pytest.mark.parametrize(
    ("notes", "title"), [('{"title": "Résection"}', "Résection"), ('{"title": null}', None), ("[", None)]
)
def test_the_title_comes_from_the_notes(tmp_path, notes, title):
    (tmp_path / "a.info.json").write_text(notes, encoding="cp1252")
    assert found(tmp_path, ["a.en.vtt"])[0].title == title


def test_json_that_is_no_transcript_does_not_hide_one_or_the_sound(tmp_path):
    for name in "abc":
        (tmp_path / f"{name}.json").write_text('{"camera": "left"}')
    recordings = found(tmp_path, ["a.mp4", "b.srt"])
    assert [each.transcript and each.transcript.name for each in recordings] == [None, "b.srt", "c.json"]


def test_a_pipe_is_never_opened(tmp_path):
    os.mkfifo(tmp_path / "b.srt")
    assert [each.name for each in found(tmp_path, ["a.srt"])] == ["a"]
    with pytest.raises(ScrubinError, match="not an ordinary file"):
        found(tmp_path, [], "b.srt")
