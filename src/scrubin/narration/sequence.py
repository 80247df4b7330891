"""The layout of the narrator's sequence, for training and for inference.

    context  vision [state] [words] end  vision [state] [words] end  ...

This is SurgOnAir's equations 1 and 2. A state appears only at a transition, and a silent window is vision and end.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from tokenizers import Tokenizer

from scrubin.arrays import Floats, one_hot
from scrubin.decoding.ledger import SLACK
from scrubin.decoding.spans import Kind, Span, Tokens
from scrubin.decoding.text import LONGEST_CONTEXT, encode, encode_context
from scrubin.description import Description, Variant
from scrubin.narration.briefing import Brief, News
from scrubin.narration.evidence import PLACES
from scrubin.narration.states import state_text
from scrubin.procedure import Procedure, Stage
from scrubin.video.frames import FRAMES_PER_WINDOW

LONGEST_DRAFT = 48  # Tokens.
_MARKS = ("<State>", "</State>", "<End>")


def longest_sequence(about: Description) -> int:
    """A bound on what the ledger can hold."""
    vision = FRAMES_PER_WINDOW + len(about.procedure.instruments) + 1  # Frames, claims and the cue.
    window = vision + 2 * LONGEST_DRAFT  # A state and a sentence.
    settings = about.narrator
    return LONGEST_CONTEXT + LONGEST_DRAFT + settings.text_tokens + (settings.vision_windows + SLACK) * window


def tokens_used(tokenizer: Tokenizer, procedure: Procedure, sentences: Iterable[str]) -> list[int]:
    texts = [*sentences, *map(state_text, procedure.stages)]
    return sorted({token for text in texts for token in encode(tokenizer, text)})


class Layout:
    """The narrator's own tokens are the few of the base model's that it was trained to say, then three marks.

    The marks have no spelling in the tokenizer, so no text can imitate them. Context is in the base model's tokens,
    and vision is rows for the connector.
    """

    def __init__(
        self, procedure: Procedure, tokenizer: Tokenizer, base_tokens: Sequence[int], variant: Variant = "transitions"
    ) -> None:
        if not all(isinstance(token, int) and 0 <= token < tokenizer.get_vocab_size() for token in base_tokens):
            raise ValueError("its tokens are not those of its base model")
        self.variant = variant
        self.base_tokens = list(base_tokens)
        self.size = len(base_tokens) + len(_MARKS)
        self.open_state, self.close_state, self.end_window = range(len(base_tokens), self.size)
        self._tokenizer = tokenizer
        self._own = {token: index for index, token in enumerate(base_tokens)}
        self.columns: dict[str, Sequence[object]] = {
            "row": ("frame", "claim", "cue"),
            "instrument": list(procedure.instruments),
            "action": list(procedure.actions),
            "target": list(procedure.targets),
            "place": list(PLACES),
            "news": list(News),
            "phase": list(procedure.phases),
            "step": procedure.steps,
            "transition": (True,),
            "phase_is_news": (True,),
            "may_speak": (True,),
        }

    def encode(self, text: str) -> list[int]:
        """The base model's tokens for `text`."""
        return list(encode(self._tokenizer, text))

    def can_spell(self, text: str) -> bool:
        return all(token in self._own for token in self.encode(text))

    def text(self, tokens: Iterable[int]) -> str:
        return str(self._tokenizer.decode([self.base_tokens[token] for token in tokens]))

    def context(self, title: str) -> Span:
        return Span(Kind.CONTEXT, encode_context(self._tokenizer, f"Commentary: {title}\n"))

    def vision(self, summaries: Floats, brief: Brief) -> Span:
        """A row for each frame's features, one for each supported claim, and a cue that closes the window's input."""
        rows = [self._row(row="frame") for _ in summaries]
        rows += [self._row(row="claim", news=news, **claim._asdict()) for claim, news in brief.claims.items()]
        cue = {"transition": bool(brief.stages_allowed), "phase_is_news": brief.phase_is_news, **brief.stage._asdict()}
        rows.append(self._row(row="cue", may_speak=brief.words_allowed > 0, **({} if self.variant == "flat" else cue)))
        features = np.zeros((len(rows), summaries.shape[1]), np.float32)
        features[: len(summaries)] = summaries / np.sqrt(summaries.shape[1])
        return Span(Kind.VISION, np.hstack([np.stack(rows), features]), opens_window=True)

    def state(self, stage: Stage) -> Span:
        return Span(Kind.STATE, (self.open_state, *self._own_tokens(state_text(stage)), self.close_state))

    def speech(self, stage: Stage | None, words: str | Tokens | None) -> list[Span]:
        """What follows a window's vision. `words` is a sentence, or the tokens in which the model spelt one."""
        spans = [self.state(stage)] if stage else []
        if words:
            spans.append(Span(Kind.WORDS, self._own_tokens(words) if isinstance(words, str) else words))
        return [*spans, Span(Kind.END, (self.end_window,))]

    def _own_tokens(self, text: str) -> Tokens:
        return tuple(self._own[token] for token in self.encode(text))

    def _row(self, **values: object) -> Floats:
        return np.concatenate([one_hot(values.get(name), choices) for name, choices in self.columns.items()])
