"""How alike two English spellings sound. Rough on purpose: it only proposes, and a text model judges."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import accumulate

from rapidfuzz.distance import Levenshtein

# In order. C, S and T stand for the sounds of "ch", "sh" and "th".
_RULES = [
    (re.compile(pattern), sound)
    for pattern, sound in (
        (r"^[kpg]n", "n"), (r"^wr", "r"), (r"^ps", "s"), (r"^x", "z"), (r"mb$", "m"), ("ph", "f"), ("sch", "sk"),
        (r"ch(?=[lr]|ol|or|ym|i[aiu]|em|us)|ck", "k"), (r"t?ch|t(?=ure)", "C"), (r"sh|[tsc]s?i(?=on|a|ou|en)", "S"),
        ("qu", "kw"), ("x", "ks"), (r"c(?=[eiy]|ae|oe)", "s"), ("c", "k"), (r"d?g(?=[ey]|i[aoc])", "j"),
        (r"(?<=.)gh", ""), ("th", "T"), ("wh", "w"), ("rh", "r"), ("ng", "n"),
        (r"(?<=[^aeiou])([lr])e(?=[sd]?$)", r"e\1"),
        (r"([aeiouy].*[^aeioutd])ed$", r"\1d"), (r"([aeiouy].*[^aeiouszjCS])es$", r"\1s"),
        (r"([aeiouy].*[^aeiou])e$", r"\1"), (r"[ae][iy]|[ao]e", "e"), (r"e[ea]|ie|y(?![aeou])", "i"),
        (r"o[ou]|e[wu]|u[ei]", "u"), (r"o[aw]|a[uw]", "o"),
    )
]  # fmt: skip
_LETTER_NAMES = {
    "r": "ar",
    "c": "see",
    "x": "ex",
    **{each: f"e{each}" for each in "flmns"},
    **{each: f"{each}ee" for each in "bdgptv"},
}
_VOWELS = "aeiouy"
_NEAR = ("pb", "td", "kg", "fv", "sz", "CS", "Cj", "mn", "vw", "Tf", "Tt", "sS", "bv")
_OF_A_KIND = ("pbtdkg", "fvszTSCj", "lrw", "nld", "jg", "Ck", "Ct", "bvmw", "wuo")
_VOWEL_COST, _NEAR_COST, _KIND_COST, _OTHER_COST = 0.25, 0.4, 0.7, 1.1  # Of one sound in another's place.
_OUTLINE = str.maketrans("eiouybdgvzCjSTmw", "aaaaaptkfssssfnf")
_FAMILIES = str.maketrans("bvfwTtdgzSCjm", "pppppppkssssn", _VOWELS)
"""One letter for all the consonants that `_NEAR` links, and none for a vowel."""


@lru_cache(maxsize=50_000)
def _sound_of_word(word: str) -> str:
    word = re.sub("[^a-z]", "", unicodedata.normalize("NFKD", word.lower()))
    word = _LETTER_NAMES.get(word, word)
    for pattern, sound in _RULES:
        word = pattern.sub(sound, word)
    return word


@lru_cache(maxsize=50_000)
def sound_of(text: str) -> str:
    """A letter for each sound, with no gaps: a recogniser often puts them in the wrong place."""
    return re.sub(r"(.)\1+", r"\1", "".join(map(_sound_of_word, re.split(r"[\s-]+", text))))


def outline(sound: str) -> str:
    """Near sounds become one, for a quick first search."""
    return sound.translate(_OUTLINE)


def _weight(sound: str) -> float:
    """The cost of adding or dropping it."""
    return 0.55 if sound in _VOWELS else 0.7 if sound in "hwr" else 1.0


@lru_cache(maxsize=50_000)
def length(sound: str) -> float:
    return sum(map(_weight, sound))


@cache
def _swap(one: str, other: str) -> float:
    if one == other:
        return 0.0
    for groups, cost in (((_VOWELS,), _VOWEL_COST), (_NEAR, _NEAR_COST), (_OF_A_KIND, _KIND_COST)):
        if any(one in group and other in group for group in groups):
            return cost
    return _OTHER_COST


@lru_cache(maxsize=50_000)
def likeness(one: str, other: str) -> float:
    """Of two sounds: 1 for the same, about 0 for nothing in common. It is a weighted edit distance."""
    weights = [_weight(sound) for sound in other]
    row = list(accumulate(weights, initial=0.0))
    longest = max(row[-1], length(one), 1e-9)
    for mine in one:
        dropped = _weight(mine)
        above, row = row, [row[0] + dropped]
        for theirs, added, diagonal, vertical in zip(other, weights, above, above[1:], strict=False):
            row.append(min(diagonal + _swap(mine, theirs), vertical + dropped, row[-1] + added))
    return 1 - row[-1] / longest


def likeness_of_words(one: Sequence[str], other: Sequence[str]) -> float:
    return likeness(sound_of(" ".join(one)), sound_of(" ".join(other)))


@lru_cache(maxsize=50_000)
def _families(sound: str) -> str:
    return sound.translate(_FAMILIES)


def likeness_at_most(one: str, other: str) -> float:
    """Far quicker than `likeness`. Any edit costs at least a vowel's change, and one of family at least a kind's."""
    edits, of_family = Levenshtein.distance(one, other), Levenshtein.distance(_families(one), _families(other))
    least_cost = _VOWEL_COST * edits + (_KIND_COST - _VOWEL_COST) * of_family - 1e-9  # Less the error of rounding.
    return 1 - least_cost / max(length(one), length(other), 1e-9)
