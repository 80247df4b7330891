"""What the English words on each side of a gap say about a full stop there, as log-odds."""

from collections.abc import Sequence

from scrubin.speech import english

_PRONOUNS = english.POINTERS | {"it", "there", "here", "you", "one"}
_FIRST_WORDS = _PRONOUNS.union(
    english.SUBJECTS,
    english.OPENERS,
    english.SUBORDINATORS,
    english.CONJUNCTIONS,
    english.ARTICLES,
    ("in", "at", "for", "what", "don't", "do"),
)


def closing_odds(before: Sequence[str]) -> float:
    last = before[-1]
    if last in english.DANGLING:
        return -8
    if " ".join(before[-3:]).startswith(english.LEADING_PHRASES) or list(before[-2:]) == ["once", "again"]:
        return -2
    if last in english.SUBORDINATORS or last in english.RELATIVES or last in english.AUXILIARIES:
        return -3
    return -2 if last in english.TAKE_CLAUSES or not english.SUBJECTS.isdisjoint(before[-2:]) else 0


def opening_odds(following: Sequence[str]) -> float:
    after = [*following, "", ""]
    first, second = after[:2]
    if first in english.CONJUNCTIONS:
        return 0.5 if _has_subject(after[1:]) or second in english.OPENERS else -2
    if first in english.OPENERS:
        return 3 if _has_subject(after[1:]) else 2
    if _has_subject(after):
        return 2.5
    if " ".join(after[:3]).startswith(english.LEADING_PHRASES):
        return 2
    if first in english.SUBORDINATORS or first in english.ARTICLES or first in _PRONOUNS or first == "don't":
        return 1
    if first in english.AUXILIARIES:
        return 1 if second in english.SUBJECTS or second == "you" else -3
    if first in english.PREPOSITIONS or first in english.RELATIVES or first in english.PARTICLES:
        return -4 if first in ("of", "which", "than") else -1
    return 0


def is_lead_in(words: Sequence[str]) -> bool:
    """Whether these words, such as "after the duct is cut" or "at this point", still await their main clause."""
    words = words[1:] if words[0] in english.CONJUNCTIONS else words
    if not words:
        return True
    first = words[0]
    is_clause = first in english.SUBORDINATORS or list(words[:2]) == ["now", "that"]
    is_phrase = first in english.PREPOSITIONS or first in ("in", "on") or first.endswith("ing")
    has_main_clause = any(_has_subject([*words[at:], ""]) for at in range(3 if is_clause else 1, len(words)))
    return (is_clause or is_phrase) and not has_main_clause


def may_open(word: str) -> bool:
    """Whether a sentence could begin with it where nothing else suggests an end."""
    return word in _FIRST_WORDS


def _has_subject(after: Sequence[str]) -> bool:
    """Whether a clause plainly begins here."""
    first, second = after[:2]
    if first in english.SUBJECTS or (first in _PRONOUNS and second in english.AUXILIARIES):
        return True
    if first in english.ARTICLES or first in ("this", "these"):
        for text in after[2:]:
            if text in english.AUXILIARIES:
                return True
            if text in english.DANGLING or text in english.RELATIVES or text in english.PARTICLES:
                break
    return False
