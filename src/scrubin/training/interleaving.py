"""Interleaves a video's seconds with its states and its speaker's words: SurgOnAir's equations 1 and 2."""

import random
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from scrubin.backbones.dialects import STILL_TALKING
from scrubin.backbones.turns import Turns
from scrubin.corpus.labels import Names
from scrubin.corpus.store import Utterance, Video
from scrubin.decoding.text import encode
from scrubin.description import Description
from scrubin.narration.briefing import Briefing
from scrubin.narration.filters import is_supported
from scrubin.narration.sequence import LONGEST_DRAFT, Layout
from scrubin.narration.states import state_text, state_written
from scrubin.narration.terms import Terms
from scrubin.procedure import Stage
from scrubin.training.footage import Second
from scrubin.training.mentions import stage_of
from scrubin.training.passages import Turn
from scrubin.training.script import follow_stage
from scrubin.training.sentences import short_form

_DOUBT_SECONDS = 30
_LATEST = 3  # Seconds that a sentence may wait for its evidence.


class Narrated(NamedTuple):
    video: Video
    sentences: list[Utterance]
    seconds: Iterable[Second]


def compact_turns(
    narrated: Narrated, about: Description, layout: Layout, doubt: float, rng: random.Random
) -> Iterator[Turn]:
    """A sentence stands whole where it begins, so that it can be checked against the evidence before it is shown.

    One that the evidence does not support could never be said, and is left out.
    """
    briefing, terms = Briefing(about.procedure, about.thresholds), Terms(about.procedure)
    forms = ((each.start, short_form(each.text)) for each in narrated.sentences)
    waiting = deque((start, text) for start, text in forms if text and len(layout.encode(text)) <= LONGEST_DRAFT)
    doubted: list[str] = []
    for seen, is_still, [picture] in narrated.seconds:
        # The heads were trained on this video, and are surer of it than they will be of a new one.
        if doubt and seen.start % _DOUBT_SECONDS == 0:
            doubted = [name for name in about.procedure.instruments if rng.random() < doubt]
        triplets = [each for each in seen.triplets if each.instrument not in doubted]
        observation = seen.model_copy(update={"triplets": triplets})
        while waiting and waiting[0][0] < observation.start - _LATEST:
            waiting.popleft()
        brief = briefing.brief(observation, is_still)
        state, sentence = follow_stage(briefing, brief, layout.variant), None
        is_due = waiting and waiting[0][0] < observation.end and brief.words_allowed
        if is_due and is_supported(terms.claims(waiting[0][1]), brief):
            _, sentence = waiting.popleft()
            briefing.record(sentence, terms.claims(sentence))
        yield Turn([layout.vision(np.asarray(picture.rows, np.float32), brief)], layout.speech(state, sentence))


def backbone_turns(narrated: Narrated, about: Description, turns: Turns, tokenizer: Tokenizer) -> Iterator[Turn]:
    """Each word stands in the second in which it ends, and a state in the second in which it begins."""
    names, current, words = Names(about.procedure), Stage(), dict[int, list[str]]()
    for word in (word for sentence in narrated.sentences for word in sentence.words):
        words.setdefault(int(word.end), []).append(word.text)
    for observation, _, pictures in narrated.seconds:
        start, end = observation.start, observation.end
        stage = stage_of(narrated.video.stretch_at(end - 1e-3), names)
        before, current = current, stage if stage.phase else current
        state = state_written(about.narrator.variant, before, current)
        given = [*turns.show(pictures, start, end), *turns.ask()]
        opening = [turns.state(state_text(state))] if state else []
        text = f"{' '.join(words.get(int(start), ()))} {STILL_TALKING}"
        yield Turn(given, [*opening, turns.answer(encode(tokenizer, text))])
