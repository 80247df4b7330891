"""Finds where sentences end in text without punctuation: from its layout, its syntax and a small language model."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from scrubin.speech import english
from scrubin.speech.heard import Heard, bare
from scrubin.speech.syntax import closing_odds, is_lead_in, may_open, opening_odds

# Evidence is in log-odds of a full stop.
_INSIDE_SEGMENT = -4.0
_INSIDE_WRAPPED_LINE = -1.5
_DOUBTFUL = (-5.5, 5.0)  # Between these, the model is asked.
_MODEL_WEIGHT = 0.75
_FULL_LINE = 80  # Letters. Whisper breaks a sentence that outgrows about this many; a shorter segment ended by itself.
_COMFORTABLE = 28  # Words. A longer sentence pays for each one more.
_LONGEST = 80  # Words.
_COSTS = np.array([0.15 * max(0, length - _COMFORTABLE) + 1.5 * (length < 3) for length in range(_LONGEST + 1)])
_ONE_REMARK = 15  # Words. A lone segment this short is not worth loading a model for.


def sentence_ends(words: Sequence[Heard], language: str | None, use_model: bool = True) -> list[int]:
    """The index of each word, after the first, that begins a sentence. Item `gap` of the odds precedes word `gap`."""
    texts = [bare(word.text) for word in words]
    is_english = language in (None, "en")
    odds = [0.0, *_layout(words, is_english and _is_wrapped(words, texts)), 0.0]
    if is_english:
        since = 0
        for gap in range(1, len(words)):
            odds[gap] += closing_odds(texts[max(0, gap - 3) : gap]) + opening_odds(texts[gap : gap + 6])
            if gap - since < _COMFORTABLE and is_lead_in(texts[since:gap]):
                odds[gap] -= 3
            if odds[gap] > 0 or (words[gap - 1].ends_segment and odds[gap] > -2.5):
                since = gap
            if words[gap - 1].ends_segment and {texts[gap - 1], texts[gap]} <= english.ARTICLES:
                odds[gap] = _DOUBTFUL[1]  # The sentence's last words were lost.
        if use_model and (len(words) > _ONE_REMARK or any(word.ends_segment for word in words[:-1])):
            _consult_model(words, texts, odds)
    return _best_ends(odds)


def _is_wrapped(words: Sequence[Heard], texts: list[str]) -> bool:
    """Whether segments end wherever a line is full, as captions do, so that most sentences end inside one."""
    ends = [gap for gap in range(1, len(words)) if words[gap - 1].ends_segment]
    likely = sum(closing_odds([texts[gap - 1]]) + opening_odds(texts[gap : gap + 6]) > 0 for gap in ends)
    return len(words) > _COMFORTABLE * (len(ends) + 1) or likely + 2 < 0.36 * (len(ends) + 4)


def _layout(words: Sequence[Heard], is_wrapped: bool) -> list[float]:
    """The odds of each gap from the ends of segments, pauses, capitals and commas."""
    odds, letters = [], 0
    for word, following in pairwise(words):
        letters += len(word.text) + 1
        value = _INSIDE_WRAPPED_LINE if is_wrapped else _INSIDE_SEGMENT
        if word.ends_segment:
            value, letters = -1.0 + (0 if is_wrapped else min(max(_FULL_LINE - letters, 0) / 10, 2.5)), 0
        pause = word.pause_before(following)
        value += 1.5 * min(max(pause, 0), 2) + (12 if pause > 4 else 0)
        if following.text.istitle() and bare(following.text).partition("'")[0] != "i":
            value += 4 if word.ends_segment else 2
        odds.append(value - 3 * word.text.endswith(","))
    return odds


def _consult_model(words: Sequence[Heard], texts: list[str], odds: list[float]) -> None:
    """Only where the other evidence leaves doubt. It reads from the last likely end."""
    doubts, since = {}, 0
    for gap in range(1, len(words)):
        is_marked = words[gap - 1].ends_segment or words[gap - 1].pause_before(words[gap]) > 0.3
        if not (is_marked or may_open(texts[gap])):
            odds[gap] -= 2
        elif _DOUBTFUL[0] < odds[gap] < _DOUBTFUL[1]:
            before = " ".join(word.text for word in words[max(since, gap - 16) : gap])
            before = before[0].upper() + before[1:] if since >= gap - 16 else before
            doubts[gap] = before, " ".join(word.text for word in words[gap : gap + 7])
        if gap > 3 and odds[gap - 3] >= 2.5:
            since = gap - 3
    if doubts:
        from scrubin.speech.punctuation import stop_odds  # Slow to import, and punctuated text never needs it.

        for gap, opinion in zip(doubts, stop_odds(list(doubts.values())), strict=True):
            odds[gap] += _MODEL_WEIGHT * (min(max(opinion, -8), 8) + 0.5)


def _best_ends(odds: list[float]) -> list[int]:
    """The division with the highest sum of odds, less a cost for sentences that are very long or very short."""
    best, lengths = np.zeros(len(odds)), [0]
    for last in range(1, len(odds)):
        longest = min(last, _LONGEST)
        totals = best[last - longest : last][::-1] + odds[last] - _COSTS[1 : longest + 1]
        lengths.append(int(totals.argmax()) + 1)
        best[last] = totals[lengths[last] - 1]
    ends = [len(odds) - 1]
    while ends[-1]:
        ends.append(ends[-1] - lengths[ends[-1]])
    return ends[-2:0:-1]  # In order, and without the text's own start and end.
