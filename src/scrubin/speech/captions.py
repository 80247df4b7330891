"""WebVTT and SRT, with rolling captions reduced to each word once."""

import html
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

from scrubin.speech.segments import MOST_WORDS, Contents, Segment, Written, check_length
from scrubin.speech.transcript import Dropped
from scrubin.times import parse_time

_STAMP = r"(?:[0-9]+:)?[0-5][0-9]:[0-5][0-9]\.[0-9]{3}(?![0-9])"
_TEAMS_STAMP = r"[0-9]:[0-5]?[0-9]:[0-5]?[0-9]\.[0-9]{1,3}(?![0-9])"  # No part is padded: 0:0:7.80 is 7.080 s.
_SRT_STAMP = r"(?:[0-9]{1,3}:)?[0-5]?[0-9]:[0-5]?[0-9](?:[.,][0-9]+)?(?![0-9:])"
_ARROW = r"(?:[-\u2013\u2014]{1,3}>|\u2192)"  # As typed, or as a word processor corrects it.
_WEBVTT_TIMING = re.compile(rf"[ \t\f]*({_STAMP}|{_TEAMS_STAMP})[ \t\f]*-->[ \t\f]*({_STAMP}|{_TEAMS_STAMP})")
_SRT_TIMING = re.compile(rf"\s*({_SRT_STAMP})\s*{_ARROW}\s*({_SRT_STAMP})")
_MEANT_AS_TIMING = re.compile(rf"\s*+\S{{1,5}}:\S{{1,20}}?\s*+{_ARROW}|.{{0,30}}-->\s*+[0-9]+:")
_WORD_TIME = re.compile(rf"<({_STAMP})>")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?[ \t]++([^>]{1,80})>")
_MARKUP = re.compile(r"<rt\b[^<]*</rt>|</?(?:[biuscv]|font|ruby|lang|span)(?:[ .\t][^<>]*)?>|\{(?:\\|[yY]:)[^{}]*\}")
_TURN = re.compile(r"\s*(?:>>+|(?:&gt;){2,}|[-\u2013]\s)?\s*(?:\[([^\]]{1,40})\]:|((?i:speaker)[ _]?\w{1,3}):)?")
"""What may open a line: `>>` or a dash, then `[Name]:` or `SPEAKER_01:`."""
_NAME = re.compile(r"([^\W\d_][^:.!?]{0,39}|(?:Dr|Mr|Mrs|Ms|Prof)\. [^:.!?]{1,35}): +(?=\S)")
_ADJOINS = 1.0  # Seconds between two cues, within which the second may carry on the first.
_ROLLING_SHARE = 0.3  # Of the cues, that carry on the one before.
_NAMED_SHARE = 0.8  # Of the cues, that open with a name.
_MOST_LINES = 2_000_000


class Cue(NamedTuple):
    start: float
    end: float
    lines: list[str]
    speaker: str | None = None


def read_captions(text: str) -> Contents:
    if text.count("\n") > _MOST_LINES:
        raise ValueError(f"more than {_MOST_LINES:,} lines, the limit for captions")
    dropped: list[Dropped] = []
    timed = cues(text, dropped)
    if dropped and not timed:
        raise ValueError(f"{dropped[0].reason}, and no cue has any in the form 00:00:01.000 --> 00:00:02.000")
    check_length(sum(len(line.split(None, MOST_WORDS)) for cue in timed for line in cue.lines))
    language = re.search(r"^Language: *([A-Za-z]{2,3})\b", text.partition("-->")[0], re.MULTILINE)
    return Contents(_segments(_with_speakers(timed)), dropped, language[1].lower() if language else None)


def _segments(timed: list[Cue]) -> list[Segment]:
    shown = [(cue, lines) for cue in timed if (lines := list(_lines(cue)))]
    repeats = [0] + [
        _repeated(above, lines) if cue.start - before.end < _ADJOINS else 0
        for (before, above), (cue, lines) in pairwise(shown)
    ]
    sizes = [sum(map(len, lines)) for _, lines in shown]
    carried = sum(count > 2 or 0 < count < size for count, size in zip(repeats, sizes, strict=False))
    is_rolling = carried >= _ROLLING_SHARE * len(shown)  # Otherwise a repeat is somebody saying it again.
    segments: list[Segment] = []
    for (cue, lines), count in zip(shown, repeats, strict=False):
        words, end = [word for line in lines for word in line], max(cue.start, cue.end)
        if new := words[count:] if is_rolling else words:
            segments.append(Segment(cue.start, end, new))
        else:
            segments[-1] = replace(segments[-1], end=max(segments[-1].start, end))
    return segments


def _webvtt_time(stamp: str) -> float:
    clock, _, milliseconds = stamp.partition(".")
    return parse_time(f"{clock}.{milliseconds.zfill(3)}")


def cues(text: str, dropped: list[Dropped]) -> list[Cue]:
    """WebVTT's times are read by its standard, SRT's as loosely as players do. Text with bad times is `dropped`."""
    is_webvtt = text.lstrip().startswith("WEBVTT")
    timing, seconds = (_WEBVTT_TIMING, _webvtt_time) if is_webvtt else (_SRT_TIMING, parse_time)
    lines = text.split("\n")
    if is_webvtt:
        arrows = [number for number, line in enumerate(lines) if number and "-->" in line]
    else:  # In SRT an arrow may also be text.
        arrows = [number for number, line in enumerate(lines) if _MEANT_AS_TIMING.match(line)]
    if not arrows and not is_webvtt and text.strip():
        raise ValueError("not WebVTT or SRT: no line has the form 00:00:01,000 --> 00:00:02,000")
    found: list[Cue] = []
    for number, following in pairwise([*arrows, len(lines)]):
        body = lines[number + 1 : following]
        if is_webvtt and "" in body:
            body = body[: body.index("")]
        elif body and following < len(lines) and body[-1].strip().isdigit():
            body.pop()  # The next cue's number.
        if match := timing.match(lines[number]):
            found.append(Cue(seconds(match[1]), seconds(match[2]), body))
        elif lost := " ".join(body).strip():
            time = found[-1].end if found else 0.0
            dropped.append(Dropped(start=time, end=time, text=lost, reason=f"line {number + 1} has unreadable times"))
    return found


def _with_speakers(timed: list[Cue]) -> list[Cue]:
    """Meeting software opens nearly every cue with `Name: `, and names recur. Elsewhere such a colon is speech."""
    names = [_NAME.match(cue.lines[0]) if cue.lines else None for cue in timed]
    found = [name[1] for name in names if name]
    if len(found) < _NAMED_SHARE * len(timed) or len(set(found)) == len(found):
        return timed
    return [
        cue._replace(lines=[cue.lines[0][name.end() :], *cue.lines[1:]], speaker=name[1]) if name else cue
        for cue, name in zip(timed, names, strict=True)
    ]


def _lines(cue: Cue) -> Iterator[list[Written]]:
    speaker = cue.speaker
    for line in cue.lines:
        voice = _VOICE.search(line)
        line = _MARKUP.sub("", line).replace("\\h", " ").replace("\\N", " ")
        turn = _TURN.match(line)
        assert turn is not None
        speaker = (html.unescape(voice[1]).strip() if voice else turn[1] or turn[2]) or speaker
        if words := _words(line[turn.end() :], cue, speaker):
            yield words


def _words(line: str, cue: Cue, speaker: str | None) -> list[Written]:
    """A time within the line is the start of the word that follows it."""
    words: list[Written] = []
    is_apart = True
    parts = _WORD_TIME.split(line)
    for stamp, part in zip([None, *parts[1::2]], map(html.unescape, parts[::2]), strict=True):
        texts = part.split()
        if texts and not is_apart and not part[0].isspace():  # A time inside a word.
            words[-1] = replace(words[-1], text=words[-1].text + texts.pop(0))
            stamp = None
        start = time if stamp and cue.start <= (time := parse_time(stamp)) <= cue.end else None
        words += [Written(text, None if index else start, speaker=speaker) for index, text in enumerate(texts)]
        is_apart = part[-1].isspace() if part else is_apart
    return words


def _repeated(above: list[list[Written]], lines: list[list[Written]]) -> int:
    """How many of a cue's first words were the last of the cue before: whole lines of it, or three words or more."""
    old, new = ([word.text for line in each for word in line] for each in (above, lines))
    whole_lines = set(accumulate(map(len, reversed(above))))
    counts = range(min(len(old), len(new), 100), 0, -1)
    return next((count for count in counts if old[-count:] == new[:count] and (count in whole_lines or count > 2)), 0)
