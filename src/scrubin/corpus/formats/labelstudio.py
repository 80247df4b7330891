"""Label Studio: full JSON exports of video tasks, or a webhook's. Frames count from 1; ranges include both ends."""

import math
import re
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from scrubin.corpus.marks import SHAPES, Marks, Shot, Span, case_of_file, case_of_media, whole_seconds
from scrubin.times import within_a_case
from scrubin.video.content import Area

_Json = dict[str, Any]


def _case(path: Path, task: _Json) -> str:
    texts = {key: value for key, value in task.get("data", {}).items() if isinstance(value, str)}
    videos = (text for key, text in texts.items() if "video" in key.casefold() or re.search(r"\.(mp4|webm|mov)", text))
    if not (address := next(videos, None)):
        return case_of_file(path)
    parts = urlsplit(address)
    name = parse_qs(parts.query).get("d", [unquote(parts.path)])[0]  # A local file is served as `?d=PATH`.
    return case_of_media(re.sub(r"(/upload/.*/)[0-9a-f]{8}-", r"\1", name))  # An upload gets a random prefix.


def _results(task: _Json, case: str) -> list[_Json]:
    done = [each for each in task["annotations"] if not each.get("was_cancelled")]
    chosen = [each for each in done if each.get("ground_truth")] or done
    if len(chosen) > 1:
        raise ValueError(f"case {case} has {len(chosen)} annotations; mark one as the ground truth, or export just one")
    return list(chosen[0]["result"]) if chosen else []


def _stated_rate(results: list[_Json], interface: str) -> float | None:
    """Frames are counted at the labelling interface's rate, which need not be the video's."""
    keyframes = [each for result in results for each in result["value"].get("sequence", ()) if each.get("time")]
    if keyframes:
        last = max(keyframes, key=lambda each: each["frame"])
        return round(float(last["frame"] / last["time"]), 3)
    return float(match[1]) if (match := re.search(r'framerate="([0-9.]+)"', interface, re.IGNORECASE)) else None


def _area(first: _Json, second: _Json, frame: int) -> Area | None:
    share = (frame - first["frame"]) / (second["frame"] - first["frame"] or 1)
    x, y, width, height = (
        (first[key] + share * (second[key] - first[key])) / 100 for key in ("x", "y", "width", "height")
    )
    is_upright = not (first.get("rotation") or second.get("rotation")) and width > 0 and height > 0
    return Area(x, y, x + width, y + height) if is_upright else None


def _track(value: _Json, fps: float) -> Iterator[tuple[Span, dict[int, Area | None]]]:
    """A box moves from each enabled keyframe to the next. After the last, it stays until the video ends."""
    keyframes = sorted(value["sequence"], key=lambda each: each["frame"])
    for keyframe, following in zip_longest(keyframes, keyframes[1:]):
        first, last = keyframe["frame"], following["frame"] - 1 if following else value.get("framesCount", 0)
        end = within_a_case(max(first, last if keyframe.get("enabled", True) else 0) / fps)
        for name in value.get("labels") or ():
            span = Span((first - 1) / fps, end, name, SHAPES)
            frames = (math.ceil(second * fps - 1e-6) + 1 for second in whole_seconds(span))
            yield span, {frame: _area(keyframe, following or keyframe, frame) for frame in frames}


def _task_marks(path: Path, task: _Json, interface: str, given_rate: float | None) -> Marks:
    case, spans, shots = _case(path, task), list[Span](), dict[int, Shot]()
    results = [each for each in _results(task, case) if "value" in each]
    fps = _stated_rate(results, interface) or given_rate
    for result in results:
        value, group = result["value"], result.get("from_name", "")
        if result["type"] == "labels" and "start" in value:  # Drawn on the sound track, in seconds.
            spans += [Span(value["start"], value["end"], name, group) for name in value["labels"]]
        elif result["type"] in ("timelinelabels", "videorectangle"):
            if not fps:
                raise ValueError(
                    "it counts frames; give the frame rate of the project's Video tag, 24 unless you set one"
                )
            for each in value.get("ranges", ()):
                spans += [
                    Span((each["start"] - 1) / fps, each["end"] / fps, name, group) for name in value["timelinelabels"]
                ]
            for span, areas in _track(value, fps) if "sequence" in value else ():
                spans.append(span)
                for frame, area in areas.items():
                    shots.setdefault(frame, Shot(math.floor((frame - 1) / fps + 1e-6), [])).shapes.append(
                        (span.name, area)
                    )
    return Marks(case, path, spans, sorted(shots.values(), key=lambda shot: shot.time))


def label_studio_marks(path: Path, document: Any, fps: float | None) -> list[Marks]:
    if "annotation" in document:
        task = document["task"] | {"annotations": [document["annotation"]]}
        return [_task_marks(path, task, document.get("project", {}).get("label_config", ""), fps)]
    found = (_task_marks(path, task, "", fps) for task in (document if isinstance(document, list) else [document]))
    return [marks for marks in found if marks.spans]
