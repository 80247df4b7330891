"""Restores misheard glossary terms. Code proposes and rewrites; the text model only judges between two readings."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from scrubin.curation.proposals import Proposal, Proposer
from scrubin.glossary import Glossary, Term
from scrubin.language.model import TextModel
from scrubin.speech.transcript import Sentence, Word

CONFIDENT = -0.15
"""A sentence whose mean log probability is at least this is left alone."""
_BEFORE, _AFTER = 12, 4  # Words of context.
_RIVALS = 2  # Proposals for the same words that the model is asked about.
_TERMS_IN_TOPIC = 15
_REPEATED = 4.0  # Log odds granted to a change that is proven elsewhere: a recogniser repeats its mistakes.


class Change(NamedTuple):
    start: float
    end: float
    heard: str
    meant: str


class Corrected(NamedTuple):
    sentence: Sentence
    changes: tuple[Change, ...] = ()


def correct(sentences: Sequence[Sentence], glossary: Glossary | None, model: TextModel) -> list[Corrected]:
    """One result for each sentence of a transcript. Without a `glossary`, the general one is used."""
    glossary = glossary or Glossary.general()
    in_use = Counter(mention.term for sentence in sentences for mention in glossary.find(sentence.text))
    propose = Proposer(glossary, in_use)
    proposed = [
        (index, proposal)
        for index, sentence in enumerate(sentences)
        if sentence.log_probability is None or sentence.log_probability < CONFIDENT
        for proposal in _shortlist(propose([word.text for word in sentence.words]))
    ]
    odds = model.weigh(_topic(in_use), [_readings(sentences[index], each) for index, each in proposed])
    margins = [
        -np.inf if odd is None else odd - _odds_needed(each) for (_, each), odd in zip(proposed, odds, strict=True)
    ]
    slips = [(_heard(sentences[index], each).lower(), each.words) for index, each in proposed]
    proven = {slip for slip, margin in zip(slips, margins, strict=True) if margin > 0}
    margins = [margin + _REPEATED * (slip in proven) for slip, margin in zip(slips, margins, strict=True)]
    accepted: list[list[Proposal]] = [[] for _ in sentences]
    for margin, (index, proposal) in sorted(zip(margins, proposed, strict=True), reverse=True):
        if margin > 0 and not any(_overlap(proposal, other) for other in accepted[index]):
            accepted[index].append(proposal)
    return [_rewritten(sentence, proposals) for sentence, proposals in zip(sentences, accepted, strict=True)]


def _odds_needed(proposal: Proposal) -> float:
    """The less alike the sounds, the more the context must speak for the term."""
    return 0.0 if proposal.is_respaced else 2.0 + 18.0 * (1 - proposal.likeness)


def _text(words: Sequence[Word]) -> str:
    return " ".join(word.text for word in words)


def _heard(sentence: Sentence, proposal: Proposal) -> str:
    return _text(sentence.words[proposal.first : proposal.end])


def _overlap(one: Proposal, other: Proposal) -> bool:
    return one.first < other.end and other.first < one.end


def _shortlist(proposals: list[Proposal]) -> list[Proposal]:
    kept: list[Proposal] = []
    for proposal in proposals:
        if sum(_overlap(proposal, other) for other in kept) < _RIVALS:
            kept.append(proposal)
    return sorted(kept)


def _topic(in_use: Counter[Term]) -> str:
    named = ", ".join([term.name for term, _ in in_use.most_common() if term.kind != "action"][:_TERMS_IN_TOPIC])
    return "Transcript of a surgeon narrating an operation." + (f" Keywords: {named}." if named else "")


def _readings(sentence: Sentence, proposal: Proposal) -> tuple[str, str]:
    """As it was heard, and as proposed."""
    before = sentence.words[max(proposal.first - _BEFORE, 0) : proposal.first]
    after = sentence.words[proposal.end : proposal.end + _AFTER]
    heard, meant = sentence.words[proposal.first : proposal.end], _replacement(sentence, proposal)
    return _text([*before, *heard, *after]), _text([*before, *meant, *after])


def _replacement(sentence: Sentence, proposal: Proposal) -> list[Word]:
    """With the punctuation, capital and times of the words that it replaces."""
    old, texts = sentence.words[proposal.first : proposal.end], list(proposal.words)
    if sentence.text.islower():
        texts = [text.lower() for text in texts]
    elif proposal.first == 0 and not old[0].text.islower():
        texts[0] = texts[0][0].upper() + texts[0][1:]
    texts[0] = re.sub(r"\w.*", "", old[0].text) + texts[0]
    texts[-1] += re.sub(r".*\w", "", old[-1].text)
    if len(texts) == len(old):
        times = [(word.start, word.end) for word in old]
    else:
        lengths = np.cumsum([0, *map(len, texts)])
        ends = (old[0].start, max(word.end for word in old))
        times = list(pairwise(np.interp(lengths, (0, lengths[-1]), ends).tolist()))
    return [Word(text=text, start=start, end=end) for text, (start, end) in zip(texts, times, strict=True)]


def _rewritten(sentence: Sentence, proposals: list[Proposal]) -> Corrected:
    words, changes = list(sentence.words), []
    for proposal in sorted(proposals, reverse=True):  # From the end, so that the earlier words keep their places.
        words[proposal.first : proposal.end] = new = _replacement(sentence, proposal)
        changes.append(Change(new[0].start, new[-1].end, _heard(sentence, proposal), _text(new)))
    return Corrected(sentence.model_copy(update={"words": words}), tuple(reversed(changes)))
