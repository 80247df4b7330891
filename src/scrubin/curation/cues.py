"""A small classifier of a sentence's kind, from its embedding and its grammar, fitted on invented examples."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import hstack
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from scrubin.arrays import Floats
from scrubin.glossary import Glossary, Mention
from scrubin.language.embedding import Embedder

_ADVERBS = r"((now|then|also|just|first|again|still|\w+ly) )*"
_CUES = [
    re.compile(pattern)
    for pattern in (
        rf"\b(is|are|be|been|being) {_ADVERBS}(DONE|performed|made(?! of| from)|created|used|"
        r"continued|identified|carried|started)",
        rf"\b(we|i|we'll|we're|i'm) ((will|are|am|can|going to|start|continue|keep|to) )*{_ADVERBS}(DO|DOING)\b",
        rf"\b(is|are) {_ADVERBS}DOING|INSTRUMENT DOES",
        r"\b(now|here|next|then)\b",
        r"\b(see|seen|visible|view|appear\w*|notice)\b",
        r"\b(was|were|had|showed|revealed|presented|underwent)\b",
        r"\b(should|must|may|might|could|would|if|has to|have to)\b",
        r"\b(usually|often|always|generally|sometimes|normally|routinely|rarely|commonly|most|cases|patients)\b",
        r"\b(important|essential|crucial|necessary|useful|difficult|risk|danger\w*|advantage|reason|because|better)\b",
        r"\b(history|year|years|months|scan|imaging|[pP]reoperative\w*|postoperative\w*|symptoms|percent)\b",
        r"\b(your|please|thank\w*|welcome)\b|\byou\b(?! (can|will) see| see)",
        r"^((now|and|so|okay|just|careful|no) )*(DO|don't|do not|never|stop|try|keep|watch|avoid|no more|be)\b",
        r"\?",
    )
]


def _examples() -> list[tuple[str, str]]:
    """Each sentence with its kind."""
    _, *parts = re.split(r"^\[(\w+)\]\n", Path(__file__).with_name("kinds.txt").read_text("utf-8"), flags=re.M)
    return [(line, kind) for kind, lines in zip(parts[::2], parts[1::2], strict=True) for line in lines.splitlines()]


def plain(text: str) -> str:
    """Many transcripts have no capitals or punctuation, so nothing may depend on them."""
    return " ".join(re.findall(r"[\w']+|\?", text.lower().replace("\u2019", "'")))


def _word_class(mention: Mention, before: str) -> str:
    if verb := mention.term.verb:
        if mention.text == verb[3] and re.search(rf"\b(is|are|be|been) {_ADVERBS}$", before):  # As in "is cut".
            return "DONE"
        if mention.text in verb:
            return ("DO", "DOES", "DOING", "DONE")[verb.index(mention.text)]
        if mention.text.endswith("ed"):
            return "DONE"
    return mention.term.kind.upper()


def _grammar(text: str) -> str:
    """With each term's class in its place, so that what is learned of one operation holds for another."""
    for mention in reversed(Glossary.general().find(text)):
        if (label := _word_class(mention, text[: mention.start])) != "OTHER":
            text = text[: mention.start] + label + text[mention.end :]
    return text


class Cues:
    def __init__(self, labelled: Sequence[tuple[str, str]]) -> None:
        texts, kinds = zip(*labelled, strict=True)
        self._phrases = TfidfVectorizer(lowercase=False, token_pattern=r"\S+", ngram_range=(1, 2), min_df=2)
        self._phrases.fit([f"^ {_grammar(plain(text))}" for text in texts])
        self._model = LogisticRegression(C=4, max_iter=500).fit(self._features(texts), kinds)

    @staticmethod
    @cache
    def shipped() -> "Cues":
        return Cues(_examples())

    def log_chances(self, texts: Sequence[str]) -> Floats:
        """A column for each kind, in alphabetical order."""
        return np.asarray(self._model.predict_log_proba(self._features(texts)))

    def _features(self, texts: Sequence[str]) -> Any:
        texts = [plain(text) for text in texts]
        grammar = [_grammar(text) for text in texts]
        cues = np.array([[bool(cue.search(each)) for cue in _CUES] for each in grammar], float)
        return hstack([self._phrases.transform([f"^ {each}" for each in grammar]), Embedder()(texts), 0.5 * cues])
