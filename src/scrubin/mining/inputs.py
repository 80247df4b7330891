"""Reads utterances from spreadsheets, text, transcripts, recordings and curated folders."""

from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from statistics import median
from typing import NamedTuple

from scrubin.corpus.store import MANIFEST, SENTENCES, Corpus
from scrubin.errors import ScrubinError, reading
from scrubin.mining.context import task_of
from scrubin.mining.remarks import Remark
from scrubin.mining.words import phrase_of
from scrubin.speech.formats import SUFFIXES, read_transcript
from scrubin.speech.transcript import Transcript
from scrubin.tables import TABLE_SUFFIXES, Row, read_rows, squeezed
from scrubin.textfiles import read_json_lines, read_text

LONGEST_UTTERANCE = 5000
_COLUMNS = {
    "text": (
        *("text", "feedback", "feedback text", "feedback line", "trainer feedback", "dialogue", "dialog", "utterance"),
        *("transcript", "transcription", "sentence", "remark", "speech", "quote", "said", "comment", "line", "lines"),
    ),
    "start": ("start", "start time", "start s", "start seconds", "begin", "from", "time", "timestamp", "seconds"),
    "end": ("end", "end time", "end s", "end seconds", "stop", "to"),
    "case": ("case", "case id", "case name", "case number", "case no"),
    "video": ("video", "video file", "video path", "recording"),
    "speaker": ("speaker", "who", "role"),
    "procedure": ("procedure", "operation", "procedure name"),
    "task": ("task", "local task", "teaching step"),
    "phase": ("phase",),
    "step": ("step",),
}
_TITLE_ROWS = 20
_SLOWEST = 100.0  # Seconds a word. A slower table is in milliseconds, as Whisper writes it.

Transcribe = Callable[[Path], Transcript]


class Heard(NamedTuple):
    remark: Remark
    narrated: bool = False
    """Whether it comes from a surgeon's commentary, in which "we cut" describes and does not advise."""


class _Sentence(Remark):
    kind: str | None = None


def read_utterances(path: Path, transcribe: Transcribe) -> list[Heard]:
    if path.is_dir() and not (path / SENTENCES).is_file():
        raise ScrubinError(f"{path}: not a folder that `scrubin curate` wrote; give the files in it instead")
    suffix = path.suffix.lower()
    if path.is_dir() or suffix == ".jsonl":
        heard = list(_in_sentences(path / SENTENCES if path.is_dir() else path))
    elif suffix in TABLE_SUFFIXES or (suffix == ".txt" and _has_tabbed_header(path)):
        heard = list(map(Heard, _in_table(path)))
    elif suffix in (".txt", ".text"):
        lines = filter(None, map(str.strip, read_text(path).split("\n")))
        heard = [Heard(Remark(text=line, case=path.stem)) for line in lines]
    elif suffix in SUFFIXES:
        heard = list(map(Heard, _in_transcript(read_transcript(path), path.stem, None)))
    else:
        heard = list(map(Heard, _in_transcript(transcribe(path), path.stem, str(path.resolve()))))
    if not heard:
        raise ScrubinError(f"{path}: it holds no utterances")
    if long := next((each.remark.text for each in heard if len(each.remark.text) > LONGEST_UTTERANCE), None):
        raise ScrubinError(
            f"{path}: {long[:30]!r}... is over {LONGEST_UTTERANCE} characters; give one utterance a line"
        )
    return heard


def _has_tabbed_header(path: Path) -> bool:
    """A spreadsheet that is saved as tab-delimited or Unicode text ends in .txt."""
    rows = (line.split("\t") for line in read_text(path).split("\n") if "\t" in line)
    headings = set(map(squeezed, _COLUMNS["text"]))
    return any(squeezed(cell) in headings for cells in islice(rows, _TITLE_ROWS) for cell in cells)


def _in_transcript(transcript: Transcript, case: str, video: str | None) -> list[Remark]:
    if transcript.language and not transcript.language.lower().startswith("en"):
        raise ScrubinError(f"{case}: its language is {transcript.language!r}, and only English can be mined")
    return [
        Remark(text=each.text, case=case, video=video, start=each.start, end=each.end, speaker=each.speaker)
        for each in transcript.sentences
    ]


def _in_table(path: Path) -> list[Remark]:
    remarks = [_in_row(row) for row in read_rows(path, _COLUMNS, required=["text"]) if row["text"]]
    paces = [(each.end - (each.start or 0)) / len(each.text.split()) for each in remarks if each.end]
    if paces and median(paces) > _SLOWEST:
        raise ScrubinError(f"{path}: its times seem to be milliseconds; give seconds, or Whisper's JSON, VTT or SRT")
    return remarks


def _in_row(row: Row) -> Remark:
    with reading(row.place):
        start, end = (row.time(column) if row[column] else None for column in ("start", "end"))
        if start is not None and end is not None and end < start:
            raise ValueError("it ends before it starts")
        if "case" in row and not row["case"] and not row["video"]:
            raise ValueError("`case` is empty; fill it in on every row")
        video = row.path.parent / row["video"] if row["video"] else None
        named = {column: row[column] or None for column in ("speaker", "procedure", "phase", "step")}
        return Remark.model_validate(
            {
                "text": " ".join(row["text"].split()),
                "case": row["case"] or (video or row.path).stem,
                "video": video and str(video.resolve()),
                "start": start,
                "end": end,
                "task": row["task"] or task_of(named["phase"], named["step"]),
                **named,
            }
        )


def _in_sentences(path: Path) -> Iterator[Heard]:
    """The sentences that `curate` wrote, or lines that were mined before."""
    curated = path.name == SENTENCES and (path.parent / MANIFEST).is_file()
    videos = {video.name: video for video in Corpus(path.parent).videos} if curated else {}
    for sentence in read_json_lines(path, _Sentence.model_validate_json):
        fields = sentence.model_dump(exclude={"kind", "triplets"})
        fields["task"] = sentence.task or task_of(sentence.phase, sentence.step)
        is_curated = "kind" in sentence.model_fields_set
        if is_curated:
            video = videos.get(sentence.video or "")
            fields["case"] = sentence.video or path.resolve().parent.name
            fields["video"] = str(video.path.resolve()) if video and video.path else None
            fields["procedure"] = (video.procedure_type or None) if video else None
        # "Now we bring in the hook" is commentary, whatever kind it was given.
        is_narrated = is_curated and (sentence.kind != "interaction" or "we" in phrase_of(sentence.text)[:2])
        yield Heard(Remark.model_validate(fields), is_narrated)
