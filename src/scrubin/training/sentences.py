"""Which of a speaker's words and sentences the compact narrator can use."""

import re
from collections import Counter
from collections.abc import Iterable

from scrubin.corpus.store import Corpus, Video
from scrubin.curation.meaning import is_negation
from scrubin.glossary import Glossary
from scrubin.narration.briefing import LONGEST_SENTENCE
from scrubin.narration.terms import Terms, split_words
from scrubin.procedure import Procedure


def short_form(sentence: str) -> str | None:
    """As the compact narrator would put it: with one full stop, and cut after a clause if it is too long."""
    text = sentence.replace("\u2019", "'").rstrip(" .!?,;:\u2026")
    if len(text.split()) > LONGEST_SENTENCE:
        cuts = (text[: found.start()] for found in re.finditer(r",? (?:and|which|while|so|then) |[,;] ", text))
        text = max((cut for cut in cuts if len(cut.split()) <= LONGEST_SENTENCE), key=len, default="")
    return f"{text[0].upper()}{text[1:]}." if text and "." not in text else None


def short_forms(corpus: Corpus, video: Video) -> list[str]:
    return [text for each in corpus.actions(video) if (text := short_form(each.text))]


def shared_words(videos: Iterable[Iterable[str]], terms: Terms) -> list[str]:
    """The ordinary words that the narrator may use.

    A word that only one video has may be a name or a mishearing. A negation would turn a claim around. An instrument
    or a structure outside the pack's vocabulary could never have evidence.
    """

    def ordinary(sentence: str) -> list[str]:
        for mention in reversed(Glossary.general().find(sentence)):
            if mention.term.kind in ("instrument", "structure"):
                sentence = f"{sentence[: mention.start]} {sentence[mention.end :]}"
        return terms.read(split_words(sentence))[1]

    counts = Counter(
        word for sentences in videos for word in {word for sentence in sentences for word in ordinary(sentence)}
    )
    return sorted(word for word, count in counts.items() if count > 1 and not is_negation(word))


def count_sayable(corpus: Corpus, videos: list[Video], procedure: Procedure) -> int:
    """The action sentences that claim something, and have no word that the narrator may not use."""
    terms = Terms(procedure)
    words = set(shared_words((short_forms(corpus, video) for video in videos), terms))
    readings = (terms.read(split_words(text)) for video in videos for text in short_forms(corpus, video))
    return sum(bool(reading.claims) and words.issuperset(ordinary) for reading, ordinary in readings)
