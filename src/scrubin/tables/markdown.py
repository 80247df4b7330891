"""Markdown in which users' text stays text."""

import re
from collections.abc import Iterable, Sequence

_MARKUP = re.compile(r"[\\|*`<&]|\](?=[(\[:])|\b_|_\b")  # `]` only where it makes a link, `_` at a word's edge.


def escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def table(header: Sequence[str], rows: Iterable[Sequence[str]], numeric: Sequence[bool] = ()) -> str:
    rule = ["---:" if each else "---" for each in numeric or [False] * len(header)]
    first, *rest = ([escaped(cell) for cell in row] for row in (header, *rows))
    return "\n".join(f"| {' | '.join(row)} |" for row in (first, rule, *rest))
