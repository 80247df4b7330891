"""The regular forms of English words."""

import re


def with_s(word: str) -> str:
    if re.search(r"[^aeiou]y$", word):
        return f"{word[:-1]}ies"
    return f"{word}es" if re.search(r"(s|x|z|ch|sh)$", word) else f"{word}s"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun if count == 1 else with_s(noun)}"


def conjugated(verb: str) -> tuple[str, str, str, str]:
    """By the regular rules. Only the first word changes, as in "peel off"."""
    base, gap, rest = verb.partition(" ")
    stem = base + base[-1] if re.fullmatch(r"(un)?[^aeiou]*[aeiou][^aeiouwxy]", base) else base
    ongoing = re.sub(r"(?<![eoy])e$", "", re.sub(r"ie$", "y", stem)) + "ing"
    done = re.sub(r"e$", "", re.sub(r"(?<=[^aeiou])y$", "i", stem)) + "ed"
    return verb, with_s(base) + gap + rest, ongoing + gap + rest, done + gap + rest
