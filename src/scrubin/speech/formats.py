"""Reads a transcript that another tool or a person wrote."""

from pathlib import Path
from statistics import median

from scrubin.errors import ScrubinError, reading
from scrubin.speech.captions import read_captions
from scrubin.speech.loops import without_loops
from scrubin.speech.segments import Contents, Segment, Written, check_length, timed_words
from scrubin.speech.sentences import transcript_of
from scrubin.speech.transcript import Transcript
from scrubin.speech.whisper_json import read_whisper_json, transcript_in
from scrubin.tables import END, START, Row, read_rows
from scrubin.textfiles import MEGABYTE, check_size, file_size, read_json, read_text

SUFFIXES = (".json", ".vtt", ".srt", ".csv", ".tsv", ".xlsx")
"""From the most informative to the least."""

_LARGEST = 64 * MEGABYTE
_COLUMNS = {
    "start": START,
    "end": END,
    "text": ("text", "transcript", "sentence", "utterance", "narration", "caption", "speech", "dialogue"),
    "speaker": ("speaker", "who", "role"),
}
_SLOWEST = 100.0  # Seconds a word. Slower times are milliseconds, as in the TSV that Whisper writes.


def read_transcript(path: str | Path) -> Transcript:
    """Raises `NoSpeech` if nothing is said in it."""
    path = Path(path)
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise ScrubinError(f"{path}: not a kind of transcript that can be read; give one of {', '.join(SUFFIXES)}")
    with reading(path):
        check_size(file_size(path), _LARGEST)
        if suffix == ".json":
            contents = read_whisper_json(read_json(path))
        elif suffix in (".vtt", ".srt"):
            contents = read_captions(read_text(path))
        else:
            contents = _read_table(path)
        words, loops = without_loops(list(timed_words(contents.segments)))
        return transcript_of(path, words, contents.dropped + loops, contents.language)


def is_other_json(path: Path) -> bool:
    """Whether a file is sound JSON about something else, such as a recorder's notes or a set of labels."""
    if path.suffix.lower() != ".json":
        return False
    try:
        return transcript_in(read_json(path)) is None
    except ScrubinError:
        return False


def _unit(rows: list[Row]) -> float:
    """The seconds that a table's times count in."""
    if not all((row["start"] + row["end"]).isdecimal() for row in rows):
        return 1
    timed = (row for row in rows if row["start"] and row["end"])
    paces = [(float(row["end"]) - float(row["start"])) / len(row["text"].split()) for row in timed]
    return 0.001 if paces and median(paces) > _SLOWEST else 1


def _read_table(path: Path) -> Contents:
    rows, length = [], 0
    for row in read_rows(path, _COLUMNS, required=("start", "text")):
        if text := row["text"]:
            rows.append(row)
            length += len(text.split())
            check_length(length)
    contents, unit = Contents(), _unit(rows)
    for row in rows:
        speaker = row["speaker"] or None
        words = [Written(text, speaker=speaker) for text in row["text"].split()]
        with reading(row.place):
            start = row.time("start", unit)
            end = row.time("end", unit) if row["end"] else None
            contents.segments.append(Segment(start, end, words))
    return contents
