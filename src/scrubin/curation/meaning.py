"""The words and word parts whose change would change what a sentence means."""

import re
from collections.abc import Sequence

from rapidfuzz.distance import Prefix

from scrubin.curation.sounds import likeness_of_words

_NEGATION = r"no|not|never|none|nothing|nor|neither|without|cannot|\w+n['\u2019]t|dont|non|stop|avoid\w*|un"
_NUMBER = (
    r".*\d.*|zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen(th)?|(twen|thir|for|fif|six"
    r"|seven|eigh|nine)ty|hundred|thousand|half|once|twice|both|single|double|first|second|third|(four|fif|six)th"
)
_SIDE = (
    r"left|right|upper|lower|above|below|inner|outer|front|back|cephalad|caudad|(ante|retro)grade|(a|de)scending"
    r"|((bi|uni|ipsi|contra|antero|postero)?(lateral|medial)|anterior|posterior|superior|inferior|proximal|distal"
    r"|cranial|caudal|dorsal|ventral|internal|external)(ly)?"
)
_FIXED = re.compile(f"{_NEGATION}|{_NUMBER}|{_SIDE}")
_PREFIX = re.compile(
    r"hyper|hypo|intra|extra|inter|infra|supra|retro|ante|anti|post|pre|peri|para|endo|ecto|exo|epi|sub"
)
# Each may turn a root into its opposite.
_OPPOSING = ("", "a", "an", "ab", "ad", "de", "dis", "e", "ex", "im", "in", "non", "re", "un", "hemi", "bi", "mono")
_SUFFIX = re.compile(
    r"(ectom|ostom|otom|oscop|ograph|plast|pex|rrhaph)(?=y$|ies$|ic$)|(itis|osis|oma|algia|ocele|olysis|emia)(?=s?$)"
)
_DERIVED = re.compile(r"(al|ic|[ao]ry|ous|ive|ly|ing|ed|ion)$")
_LEAST, _LOOK_ALIKE = 0.55, 0.85
"""The likeness that any change needs, and that which a well-formed medical word needs before it is doubted."""
_ENDING = re.compile(r"(ations?|ions?|ures?|ing|ed|ers?|ors?|ally|ly|al|ar|ic|ous|ies|es|us|um|is|[seyai])$")


def is_negation(word: str) -> bool:
    return bool(re.fullmatch(_NEGATION, word))


def fixed_words(words: Sequence[str]) -> list[str]:
    """Negations, numbers and sides, among lower-case words."""
    return [part for word in words for part in word.split("-") if _FIXED.fullmatch(part)]


def stem(word: str) -> str:
    """The same for "clip", "clipped" and "clipping"."""
    root = _ENDING.sub("", word)
    if len(root) < 3:
        return word
    if len(root) > 5:
        root = root.removesuffix("at")
    return re.sub(r"(.)\1$", r"\1", root)


def keeps_meaning(heard: list[str], meant: list[str]) -> bool:
    """Whether `meant` can be a respelling of `heard`, and not another statement. Both are lower-case words."""
    if fixed_words(heard + meant) or set(heard) & set(meant) or heard[0] in ("a", "an"):  # "a traumatic"
        return False
    one, other = "".join(heard), "".join(meant)
    if one == other:
        return True
    alike = likeness_of_words(heard, meant)
    suffixes = [match[0] if (match := _SUFFIX.search(word)) else None for word in (one, other)]
    if len(heard) == 1 and suffixes[0] and (alike < _LOOK_ALIKE or suffixes[1] not in (None, suffixes[0])):
        return False
    if alike < _LEAST or _differ_by_a_prefix(one, other, len(heard) == 1):
        return False
    if len(heard) == 1 and _DERIVED.search(one) and Prefix.similarity(one, other) >= max(5, len(one) - 4):
        return False
    return _accounts_for(heard, meant, alike) and _accounts_for(meant, heard, alike)


def _differ_by_a_prefix(one: str, other: str, by_root: bool) -> bool:
    """As do hypogastric and epigastric; with `by_root`, also traumatic and atraumatic, or two forms of one word."""
    prefixes = [match[0] if (match := _PREFIX.match(word)) else "" for word in (one, other)]
    mine, theirs = (
        {stem(root) for each in (*_OPPOSING, prefix) if len(root := word.removeprefix(each)) > 2}
        for word, prefix in zip((one, other), prefixes, strict=True)
    )
    return (all(prefixes) and prefixes[0] != prefixes[1]) or (by_root and bool(mine & theirs))


def _accounts_for(mine: list[str], theirs: list[str], alike: float) -> bool:
    """Nothing is added or dropped: each of my words must stand for some of the other side's sound."""
    whole = "".join(theirs)
    for index, word in enumerate(mine if len(mine) > 1 else ()):
        rest = mine[:index] + mine[index + 1 :]
        if likeness_of_words(rest, theirs) > alike - 0.02:
            return False
        if len(word) > 3 and word in whole and likeness_of_words(rest, [whole.replace(word, "", 1)]) < 0.6:
            return False
    return True
