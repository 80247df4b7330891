"""Packs utterances into Whisper's 30 seconds, so that the silence between them costs nothing."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from scrubin.speech.heard import Heard
from scrubin.speech.sound import RATE, Sound
from scrubin.speech.voice import LONGEST_UTTERANCE

_WORTH_HALVING = 8.0  # Seconds.


class Window:
    def __init__(self, utterances: Sequence[Sound]) -> None:
        self.utterances = utterances
        self.samples = np.concatenate([utterance.samples for utterance in utterances])

    def parts(self) -> Sequence[Sound]:
        """Its utterances, or the halves of a long one, cut where it is quietest. None if it is short."""
        if len(self.utterances) > 1:
            return self.utterances
        [whole] = self.utterances
        if whole.seconds < _WORTH_HALVING:
            return []
        third, stretch = len(whole.samples) // 3, RATE // 10
        starts = range(third, 2 * third - stretch + 1, stretch)
        middle = min(starts, key=lambda start: whole.samples[start : start + stretch].std()) + stretch // 2
        return [whole.cut(0, middle), whole.cut(middle)]

    def share_out(self, words: Iterable[Heard]) -> list[list[Heard]]:
        """Each utterance's words, moved from the window's clock to the video's."""
        ends = np.cumsum([utterance.seconds for utterance in self.utterances])
        shares: list[list[Heard]] = [[] for _ in ends]
        for word in words:
            index = int(np.searchsorted(ends[:-1], (word.start + word.end) / 2))
            utterance = self.utterances[index]
            times = np.array([word.start, word.end]) + utterance.end - ends[index]
            start, end = times.clip(utterance.start, utterance.end).tolist()
            shares[index].append(replace(word, start=start, end=end))
        return shares


def packed(utterances: Iterable[Sound]) -> Iterator[Window]:
    held: list[Sound] = []
    for utterance in utterances:
        if held and sum(sound.seconds for sound in [*held, utterance]) > LONGEST_UTTERANCE:
            yield Window(held)
            held = []
        held.append(utterance)
    if held:
        yield Window(held)
