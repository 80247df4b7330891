"""The JSON of Whisper, WhisperX, faster-whisper and whisper-timestamped, which differ only in details."""

import math
from bisect import bisect_left
from typing import Annotated

from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field
from rapidfuzz.distance import Levenshtein

from scrubin.speech.heard import bare
from scrubin.speech.segments import MOST_WORDS, Contents, Segment, Written, check_length
from scrubin.speech.transcript import Dropped

# pandas leaves NaN where WhisperX has no value.
_Number = Annotated[float | None, BeforeValidator(lambda value: None if value != value else value)]
_SILENT = 0.6  # Whisper's own thresholds.
_UNSURE = -1.0
_REPETITIVE = 2.4


class _Loose(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class _Word(_Loose):
    text: str = Field(validation_alias=AliasChoices("word", "text"))
    start: _Number = None
    end: _Number = None
    # WhisperX's `score` is left out: it is the aligner's, and says little about whether the word is right.
    probability: _Number = Field(None, validation_alias=AliasChoices("probability", "confidence"))
    speaker: str | None = None


class _Segment(_Loose):
    start: float
    end: float
    text: str
    words: list[_Word] | None = None
    avg_logprob: _Number = None
    no_speech_prob: _Number = None
    compression_ratio: _Number = None
    speaker: str | None = None

    @property
    def is_invented(self) -> bool:
        is_doubtful = (self.avg_logprob or 0) < _UNSURE or (self.compression_ratio or 0) > _REPETITIVE
        return is_doubtful and (self.no_speech_prob or 0) > _SILENT


class _File(_Loose):
    segments: list[_Segment]
    language: str | None = None
    words: list[_Word] | None = None
    """Where OpenAI's service puts them."""


def transcript_in(document: object) -> dict[str, object] | None:
    """A transcript is an object with `segments`, or a bare list of them."""
    if isinstance(document, list):
        is_timed = not document or (isinstance(document[0], dict) and "start" in document[0])
        return {"segments": document} if is_timed else None
    return document if isinstance(document, dict) and "segments" in document else None


def read_whisper_json(document: object) -> Contents:
    if (transcript := transcript_in(document)) is None:
        raise ValueError("not a transcript: it has no list of `segments`")
    file = _File.model_validate(transcript)
    check_length(sum(max(len(each.text.split(None, MOST_WORDS)), len(each.words or ())) for each in file.segments))
    loose = sorted(file.words or (), key=_start)
    language = file.language.lower() if file.language else None
    contents = Contents(language="en" if language == "english" else language)
    for segment in file.segments:
        start, end = max(segment.start, 0), max(segment.end, segment.start, 0)
        if segment.is_invented:
            reason = "the recogniser found no speech here"
            contents.dropped.append(Dropped(start=start, end=end, text=segment.text.strip(), reason=reason))
        else:
            first, last = bisect_left(loose, start, key=_start), bisect_left(loose, end, key=_start)
            contents.segments.append(Segment(start, end, _words(segment, segment.words or loose[first:last])))
    return contents


def _start(word: _Word) -> float:
    return word.start or 0


def _sources(texts: list[str], listed: list[_Word]) -> list[list[_Word]]:
    """The listed words behind each word of the text: one, the pieces of one, or none where that is unclear."""
    sources: list[list[_Word]] = [[] for _ in texts]
    edits = Levenshtein.editops([bare(text) for text in texts], [bare(word.text) for word in listed])
    first = since = 0
    for last, until, size in edits.as_matching_blocks():
        if last - first == until - since:
            sources[first:last] = [[word] for word in listed[since:until]]
        elif last - first == 1:
            sources[first] = listed[since:until]
        first, since = last + size, until + size
        sources[last:first] = [[word] for word in listed[until:since]]
    return sources


def _words(segment: _Segment, listed: list[_Word]) -> list[Written]:
    """The segment's text is what was said: its list of words may skip some, split some, or predate a correction."""
    texts = segment.text.split() or [text for word in listed for text in word.text.split()]
    words: list[Written] = []
    for text, parts in zip(texts, _sources(texts, listed), strict=True):
        chances = [max(part.probability, 1e-4) for part in parts if part.probability is not None]
        score = math.log(min(*chances, 1)) if chances else segment.avg_logprob
        start, end = (parts[0].start, parts[-1].end) if parts else (None, None)
        speaker = segment.speaker or (parts[0].speaker if parts else None) or (words[-1].speaker if words else None)
        words.append(Written(text, start and max(start, 0), end and max(end, 0), score, speaker))
    return words
