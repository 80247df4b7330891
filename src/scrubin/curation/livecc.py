"""Exports a corpus's action sentences as LiveCC's training annotations."""

import json
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from scrubin.corpus.store import Corpus, Split, Video

_CLIP_SECONDS, _SHORTEST_CLIP = 120, 3  # LiveCC's first turn holds three seconds.
_PREVIOUS_WORDS = 200
_QUERY = "Give a running commentary on this operation."


def _conversations(corpus: Corpus, video: Video) -> Iterator[object]:
    earlier: list[str] = []
    sentences = [each for each in corpus.actions(video) if each.end <= video.duration]
    for _, group in groupby(sentences, lambda each: (each.phase, each.start // _CLIP_SECONDS)):
        words = [word for sentence in group for word in sentence.words]
        end = min(max(words[-1].end + 1, words[0].start + _SHORTEST_CLIP), video.duration)
        start = max(min(words[0].start, end - _SHORTEST_CLIP), 0)
        clip = {"type": "video", "video": str(video.path), "video_start": start, "video_end": end}
        query = {"type": "text", "text": _QUERY, "title": video.title, "previous": " ".join(earlier[-_PREVIOUS_WORDS:])}
        stream = {"type": "text_stream", "text_stream": [(word.start, word.end, word.text) for word in words]}
        yield [{"role": "user", "content": [clip, query]}, {"role": "assistant", "content": [stream]}]
        earlier += [word.text for word in words]


def write_livecc(corpus: Corpus, split: Split, path: Path) -> None:
    """A conversation to a line. The last line lists where each begins."""
    seeks = []
    with path.open("wb") as file:
        for video in corpus.videos:
            for conversation in _conversations(corpus, video) if video.path and video.split == split else ():
                seeks.append(file.tell())
                file.write(json.dumps(conversation).encode() + b"\n")
        file.write(json.dumps(seeks).encode())
