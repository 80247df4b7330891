"""Lets the language model mark transitions and speak, window by window, within what the filters allow."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from scrubin.arrays import Floats, check_shapes, softmax
from scrubin.decoding.cache import Decoder
from scrubin.decoding.ledger import Ledger
from scrubin.decoding.spans import Tokens
from scrubin.decoding.stream import Stream
from scrubin.description import Description
from scrubin.events import Observation, State, Words
from scrubin.narration.briefing import Brief, Briefing
from scrubin.narration.filters import Grounding, keep_plausible
from scrubin.narration.sequence import LONGEST_DRAFT, Layout
from scrubin.narration.states import spell_state, state_text, state_written
from scrubin.narration.terms import Terms
from scrubin.narration.weights import Tables
from scrubin.procedure import Stage
from scrubin.video.windows import Window

_DRAFTS = 3  # Tries at a supported sentence, before the window stays silent.


@dataclass(frozen=True)
class Voice:
    """A loaded narrator. It holds nothing of any one stream."""

    about: Description
    decoder: Decoder
    tables: Tables
    layout: Layout

    def check(self, features: int) -> None:
        """Raises `ValueError` unless the weights fit the pack's vocabulary, and frames of that many features."""
        layout, width = self.layout, self.tables.embeddings.shape[-1]
        columns = sum(map(len, layout.columns.values())) + features
        check_shapes(vars(self.tables), {"embeddings": (layout.size, width), "connector": (columns, width)})
        for stage in self.about.procedure.stages:
            if not layout.can_spell(state_text(stage)):
                raise ValueError(f"it never learned to write {state_text(stage)}; train the pack again")


class Narrator:
    def __init__(self, voice: Voice, title: str | None = None) -> None:
        about, settings = voice.about, voice.about.narrator
        self._layout = voice.layout
        self._terms = Terms(about.procedure)
        self._grounding = Grounding(self._terms, settings.words)
        self._briefing = Briefing(about.procedure, about.thresholds)
        self._follows_a_speaker, self._still_silent = settings.learned_from == "speech", 1.0
        self._was_put_off = False
        self.stream = Stream(voice.decoder, Ledger(settings.vision_windows, settings.text_tokens), voice.tables.embed)
        self.stream.append(self._layout.context(title or about.procedure.title))

    def narrate(
        self, window: Window, observation: Observation, summaries: Floats, is_still: bool
    ) -> Iterator[State | Words]:
        if observation.view != "inside":
            return
        start, end = observation.start, observation.end
        brief = self._briefing.brief(observation, is_still)
        self.stream.append(self._layout.vision(summaries, brief))
        stage = self._state(brief)
        if stage and stage != self._briefing.stage:
            yield self._briefing.enter(stage, observation)
        state = self._spelling(stage) if stage else ()
        sentence = self._sentence(state, brief, is_still, np.random.default_rng(int(start)))
        self.stream.commit(*self._layout.speech(stage, sentence))
        if sentence:
            text = self._layout.text(sentence).strip()
            self._briefing.record(text, self._terms.claims(text))
            yield Words(start=start, end=end, text=text)

    def _spelling(self, stage: Stage) -> Tokens:
        return tuple(self._layout.state(stage).inputs)

    def _state(self, brief: Brief) -> Stage | None:
        current = self._briefing.stage
        written = (state_written(self._layout.variant, current, stage) for stage in (*brief.stages_allowed, current))
        spellings = {self._spelling(stage): stage for stage in written if stage}
        # The model may put off a change that the evidence shows, but only once.
        stage = spell_state(self.stream, spellings, must=self._was_put_off)
        self._was_put_off = bool(spellings) and stage is None
        return stage

    def _sentence(self, state: Tokens, brief: Brief, is_still: bool, rng: np.random.Generator) -> Tokens | None:
        if not brief.words_allowed:
            return None
        chances = softmax(self.stream.logits(state))
        silence, speech = chances[self._layout.end_window], chances[: self._layout.open_state].sum()
        # A speaker's timing is loose, so no one window need favour speech. Speak once the speaker likely would have.
        carried = self._still_silent if self._follows_a_speaker and not is_still else 1
        self._still_silent = carried * float(silence / (silence + speech))
        if self._still_silent > 0.5:
            return None
        self._still_silent = 1
        return next(filter(None, (self._draft(state, brief, rng) for _ in range(_DRAFTS))), None)

    def _draft(self, state: Tokens, brief: Brief, rng: np.random.Generator) -> Tokens | None:
        """A whole sentence, or nothing when the model heads somewhere that the evidence does not go."""
        draft: Tokens = ()
        for _ in range(LONGEST_DRAFT):
            logits = self.stream.logits(state + draft)[: self._layout.open_state]
            logits = keep_plausible(logits, partial(self._may_follow, draft, brief))
            if not np.isfinite(logits).any():
                break
            sampled = (logits + rng.gumbel(size=len(logits))).argmax()  # The same as a draw from their softmax.
            draft += (int(sampled),)
            if self._layout.text(draft).endswith("."):
                return draft
        return None

    def _may_follow(self, draft: Tokens, brief: Brief, token: int) -> bool:
        return self._grounding.allows(self._layout.text((*draft, token)), brief)
