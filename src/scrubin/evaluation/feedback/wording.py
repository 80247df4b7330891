"""Measures of one generated line against the trainer's that need no judge."""

import re
from collections import Counter
from unicodedata import normalize

import jiwer
from rapidfuzz.distance import LCSseq

from scrubin.evaluation.judging.judge import Pair
from scrubin.events import Advice
from scrubin.mining.reader import Reader

WER, ROUGE, ROUGE_L, SAME, FLIPPED = "WER", "ROUGE-1 recall", "ROUGE-L recall", "Same advice", "Flipped"


def words_of(text: str) -> list[str]:
    """Case and punctuation do not count."""
    return re.findall(r"\w+(?:'\w+)*", normalize("NFC", text).casefold().replace("\u2019", "'"))


def overlap(pair: Pair) -> dict[str, float]:
    reference, generated = map(words_of, pair)
    return {
        WER: jiwer.wer(" ".join(reference), " ".join(generated)),
        ROUGE: (Counter(reference) & Counter(generated)).total() / max(len(reference), 1),
        ROUGE_L: LCSseq.similarity(reference, generated) / max(len(reference), 1),
    }


def _is_about(wanted: Advice, said: Advice) -> bool:
    """The same action, or without one the same target, and no slot that disagrees."""
    is_shared = said.action == wanted.action if wanted.action else bool(wanted.target) and said.target == wanted.target
    return is_shared and all(not a or not b or a == b for a, b in zip(wanted.slots, said.slots, strict=True))


def advice_agreement(pair: Pair, reader: Reader) -> dict[str, float]:
    """Both lines are mined. It is undefined where the trainer's line names no action or target of the ontology."""
    wanted, said = ([each.advice for each in reader(text) if each.action or each.target] for text in pair)
    if not wanted:
        return {}
    gists = {each.gist for each in wanted}
    alike = [(ask, reply) for ask in wanted for reply in said if _is_about(ask, reply)]
    # A trainer may ask for a thing and forbid its like in one line, so repeating either is no flip.
    is_flipped = any(ask.polarity != reply.polarity and reply.gist not in gists for ask, reply in alike)
    is_same = any(ask.polarity == reply.polarity for ask, reply in alike) and not is_flipped
    return {SAME: float(is_same), FLIPPED: float(is_flipped)}
