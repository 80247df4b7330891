"""Cholec80: `videoNN-phase.txt`, `videoNN-tool.txt` and `videoNN.mp4`, anywhere under one folder."""

from collections.abc import Iterator
from pathlib import Path

from scrubin.corpus.labels import Label, Names, case_name
from scrubin.errors import reading

_FPS = 25


def _rows(path: Path) -> list[list[str]]:
    rows = [cells for line in path.read_text(encoding="utf-8-sig").splitlines() if (cells := line.split())]
    if not rows:
        raise ValueError("the file is empty")
    for cells in rows:
        if len(cells) < 2 or not (cells[0].isdecimal() or cells[0].casefold() == "frame"):
            raise ValueError(f"{' '.join(cells)[:40]!r} is not a frame number and its labels, separated by tabs")
    return rows


def _phases(path: Path, names: Names) -> Iterator[tuple[float, str]]:
    order = {str(index): name for index, name in enumerate(names.procedure.phases)}
    for frame, *spelling in _rows(path):
        if frame.casefold() != "frame" and int(frame) % _FPS == 0:
            yield int(frame) / _FPS, order.get(" ".join(spelling)) or names("phase", " ".join(spelling))


def _tools(path: Path, names: Names) -> Iterator[tuple[float, dict[str, bool]]]:
    header, *rows = _rows(path)
    tools = [names("instrument", spelling) for spelling in header[1:]]
    for frame, *flags in rows:
        if len(flags) != len(tools) or not set(flags) <= {"0", "1"}:
            raise ValueError(f"frame {frame} needs a 0 or a 1 for each of the {len(tools)} tools")
        yield int(frame) / _FPS, {tool: flag == "1" for tool, flag in zip(tools, flags, strict=True)}


def read_cholec80(root: Path, names: Names) -> Iterator[Label]:
    """Phases at one a second, and tools. Without the videos, the phases still teach order and duration."""
    videos = {path.stem: path for path in root.rglob("*.mp4")}
    for path in sorted(root.rglob("[!.]*-*.txt")):
        stem, kind = path.stem.rsplit("-", 1)
        case, video = case_name(stem), videos.get(stem)
        with reading(path):
            if kind == "phase":
                yield from (Label(case, time, video=video, phase=phase) for time, phase in _phases(path, names))
            elif kind == "tool":
                yield from (Label(case, time, video=video, instruments=tools) for time, tools in _tools(path, names))
