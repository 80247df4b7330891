"""Reads a spreadsheet that has an utterance in each row."""

from itertools import islice
from pathlib import Path
from statistics import median

from scrubin.errors import ScrubinError, reading
from scrubin.mining.context import task_of
from scrubin.mining.remarks import Remark, case_of, within_limit
from scrubin.tables import END, START, Row, read_rows, squeezed
from scrubin.textfiles import read_text

_COLUMNS = {
    "text": (
        *("text", "feedback", "feedback text", "feedback line", "trainer feedback", "dialogue", "dialog", "utterance"),
        *("transcript", "transcription", "sentence", "remark", "speech", "quote", "said", "comment", "line", "lines"),
    ),
    "start": (*START, "seconds"),
    "end": END,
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


def has_tabbed_header(path: Path) -> bool:
    """A spreadsheet that is saved as tab-delimited or Unicode text ends in .txt."""
    rows = (line.split("\t") for line in read_text(path).split("\n") if "\t" in line)
    headings = set(map(squeezed, _COLUMNS["text"]))
    return any(squeezed(cell) in headings for cells in islice(rows, _TITLE_ROWS) for cell in cells)


def read_sheet(path: Path) -> list[Remark]:
    rows = within_limit(row for row in read_rows(path, _COLUMNS, required=["text"]) if row["text"])
    remarks = list(map(_in_row, rows))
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
                "case": row["case"] or case_of(video or row.path),
                "video": video and str(video.resolve()),
                "start": start,
                "end": end,
                "task": row["task"] or task_of(named["phase"], named["step"]),
                **named,
            }
        )
