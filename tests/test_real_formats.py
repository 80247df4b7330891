"""Every file that a real tool wrote is read rightly or refused with its cause, as a transcript and as labels."""

import json
from fnmatch import fnmatch

import pytest
from support.language import Scripted

import scrubin
from scrubin.corpus.recordings import find_recordings
from scrubin.corpus.timelines import read_timelines
from scrubin.speech import punctuation
from scrubin.speech.formats import read_transcript

NOT_SPEECH = "no header with `start`, and `text`|not a transcript|not a kind of transcript"
NOT_LABELS = "no header with|not the JSON of|a label file ends in|its rows"
CUES = "a word for each cue of the conformance case"

# The first pattern that fits a file gives its words and its labelled stretches, each as a count or a message.
EXPECTED = {
    "formats/boris": [("*_1.tsv", NOT_SPEECH, 9), ("*_2.tsv", NOT_SPEECH, "no header"), ("*", NOT_SPEECH, 4)],
    "formats/cholec80": [("*-phase.txt", NOT_SPEECH, 7), ("*", NOT_SPEECH, NOT_LABELS)],
    "formats/cholect45": [("*", NOT_SPEECH, "several numbers")],
    "formats/cvat": [("*", NOT_SPEECH, "give the frame rate")],
    "formats/faster-whisper": [("dosparlants.*", 89, NOT_LABELS), ("gossos.*", 62, NOT_LABELS)],
    "formats/label-studio": [("*", NOT_SPEECH, "one phase at a time")],
    "formats/multibypass140": [
        ("BBP01*", NOT_SPEECH, 8),
        ("BBP02*", NOT_SPEECH, 9),
        ("SBP01*", NOT_SPEECH, 13),
        ("SBP02*", NOT_SPEECH, 10),
        ("*", NOT_SPEECH, NOT_LABELS),
    ],
    "formats/srt": [
        ("capability*", 597, NOT_LABELS),
        ("empty*", 82, NOT_LABELS),
        ("invalid*", 4, NOT_LABELS),
        ("windows*", 7657, NOT_LABELS),
        ("*", 111, NOT_LABELS),
    ],
    "formats/surch": [("segments.csv", NOT_SPEECH, 2096), ("*", NOT_SPEECH, NOT_LABELS)],
    "formats/webvtt": [
        ("*.json", NOT_SPEECH, NOT_LABELS),
        ("nulls*|text.vtt|timestamps.vtt", "NUL characters", NOT_LABELS),
        ("signature*|timings-eof*", "no speech", NOT_LABELS),
        ("regions-lines*|regions-*anchor*", "repeated itself", NOT_LABELS),
        ("timings-60*", "24 hours", NOT_LABELS),
        ("timings-garbage*", "unreadable times", NOT_LABELS),
        ("entities*", 22, NOT_LABELS),
        ("tags*", 23, NOT_LABELS),
        ("tree*", 9, NOT_LABELS),
        ("stylesheets*", 2, NOT_LABELS),
        ("*", CUES, NOT_LABELS),
    ],
    "formats/whisper": [("*", 5057, NOT_LABELS)],
    "formats/whisper-timestamped": [("*empty*", "no speech", NOT_LABELS), ("*", 52, NOT_LABELS)],
    "formats/whisperx": [("*", 13, NOT_LABELS)],
    "formats/youtube": [
        ("*.json", NOT_SPEECH, NOT_LABELS),
        ("example2*", "a sound", NOT_LABELS),
        ("*", 44, NOT_LABELS),
    ],
    "narration": [
        ("1112e.csv", 1467, NOT_LABELS),
        ("1354e.csv", 471, NOT_LABELS),
        ("1382e.csv", 920, NOT_LABELS),
        ("1354e.chapters.csv", 120, 7),
        ("1382e.chapters.csv", 7, 4),
    ],
}


@pytest.fixture(autouse=True)
def _no_language_model(monkeypatch):
    monkeypatch.setattr(punctuation, "stop_odds", lambda gaps: [0] * len(gaps))


def count_words(path):
    return sum(len(sentence.words) for sentence in read_transcript(path).sentences)


def count_phases(path):
    return sum(len(timeline.phases) for timeline in read_timelines(path).values())


@pytest.mark.parametrize("folder", EXPECTED)
def test_each_file(data, folder):
    cues = json.loads((data / "formats/webvtt/expected_cue_counts.json").read_text())
    files = [path for path in (data / folder).rglob("*") if path.is_file()]
    assert files
    for path in files:
        _, words, phases = next(
            row for row in EXPECTED[folder] if any(fnmatch(path.name, each) for each in row[0].split("|"))
        )
        for count, expected in ((count_words, cues[path.name] if words == CUES else words), (count_phases, phases)):
            if isinstance(expected, int):
                assert count(path) == expected, path
            else:
                with pytest.raises(scrubin.ScrubinError, match=f"{path.name}.*({expected})"):
                    count(path)


def test_the_folder_given_whole_loses_no_transcript(data):
    recordings = find_recordings([data / "formats"])
    assert len({each.name for each in recordings}) == len(recordings)
    captions = {path.with_suffix("") for path in (data / "formats").rglob("*.[sv][rt]t")}
    assert captions <= {each.transcript.with_suffix("") for each in recordings}
    assert [each.name for each in recordings if each.transcript.suffix == ".json" and "wpt" in str(each.path)] == []


def test_curate_uses_what_it_can_and_names_the_rest(data, tmp_path):
    folders = [data / "formats" / name for name in ("youtube", "whisperx", "surch")]
    result = scrubin.curate(folders, tmp_path / "corpus", text_model=Scripted(lambda *_: {"action": 1.0, "A": 1.0}))
    corpus = scrubin.Corpus(tmp_path / "corpus")
    words = {video.name: sum(len(each.words) for each in corpus.sentences(video)) for video in corpus.videos}
    assert words == {"example1": 44, "example3": 44, "aligned_transcript": 13, "transcript": 13}
    assert {path.name for path in result.failures} == {"example2.en.vtt", "segments.csv", "segment_metadata.csv"}
