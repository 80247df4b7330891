"""`scrubin search`."""

import json
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import groupby, islice

from scrubin.errors import ScrubinError
from scrubin.library.cases import Which, matching, row_of
from scrubin.library.indexing import CASE_SHIFT, KIND_MASK, KIND_SHIFT, KINDS, rows_of
from scrubin.library.records import Hit, Kind
from scrubin.library.store import Library, Named

LONGEST_QUERY, MOST_HITS = 1000, 1_000_000
_QUERY = f"""
    SELECT rowid, text, moments FROM phrases
    WHERE phrases MATCH :words AND rowid BETWEEN :first AND :last
        AND rowid >> {CASE_SHIFT} IN (SELECT value FROM json_each(:cases))
        AND (:kind IS NULL OR rowid >> {KIND_SHIFT} & {KIND_MASK} = :kind)
    ORDER BY rowid DESC
"""
_POSSESSIVE = re.compile(r"(?<=\w)['\u2019]s\b", re.IGNORECASE)
_FUNCTION_WORDS = re.compile(
    "an?|the|this|that|these|those|and|or|of|to|in|on|at|by|for|from|with|into|during|is|are|was|were|be|been|being"
    "|do|does|did|has|have|had|when|where|what|which|who|how|while|it|its|we|me|my|our|you|your|there"
)
"""None of them turns a meaning round, as "not" and "without" do."""


def _words(query: str) -> list[str]:
    """FTS5's own tokeniser finds them, as it did in the index. Function words count only if there is no other."""
    if len(query) > LONGEST_QUERY:
        raise ScrubinError(f"a query may have up to {LONGEST_QUERY} characters")
    with closing(sqlite3.connect(":memory:")) as scratch:
        scratch.execute("CREATE VIRTUAL TABLE query USING fts5(text, tokenize = 'unicode61 remove_diacritics 2')")
        scratch.execute("CREATE VIRTUAL TABLE words USING fts5vocab(query, instance)")
        scratch.execute("INSERT INTO query VALUES (?)", [_POSSESSIVE.sub("", query.encode(errors="replace").decode())])
        words = [word for [word] in scratch.execute("SELECT term FROM words GROUP BY term ORDER BY min(offset)")]
    return [word for word in words if not _FUNCTION_WORDS.fullmatch(word)] or words


def unmatched_words(query: str, library: Named = None) -> list[str]:
    """The words of `query` that are nowhere in the library, and so keep it from finding anything."""
    with Library.of(library).reading() as database:
        lookup = "SELECT 1 FROM phrases WHERE phrases MATCH ?"
        return [word for word in _words(query) if not database.execute(lookup, [f'"{word}"']).fetchone()]


def _hits(rows: Iterable[sqlite3.Row], names: dict[int, str], per_case: int | None) -> Iterator[Hit]:
    for case_id, phrases in groupby(rows, key=lambda row: int(row["rowid"]) >> CASE_SHIFT):
        moments = sorted(
            (start, end, KINDS[number >> KIND_SHIFT & KIND_MASK], text, corrected)
            for number, text, times in phrases
            for start, end, corrected in json.loads(times)
        )
        name = names[case_id]
        for start, end, kind, text, corrected in moments[:per_case]:
            yield Hit(case=name, case_id=case_id, start=start, end=end, kind=kind, text=text, corrected=corrected)


def search(
    query: str,
    library: Named = None,
    *,
    kind: Kind | None = None,
    procedure: str | None = None,
    trainee: str | None = None,
    tag: str | None = None,
    case: Which | None = None,
    limit: int = 100,
    offset: int = 0,
    per_case: int | None = None,
) -> list[Hit]:
    """The moments whose sentence, phase, step, triplet, advice or comment has every word of `query`, in any form.

    Words such as "the" are passed over. The case that was added last comes first, and its hits are in order of time.
    """
    words = " ".join(f'"{word}"' for word in _words(query))  # Quoted, so that none is syntax.
    if not all(0 <= number <= MOST_HITS for number in (limit, offset, per_case or 0)):
        raise ScrubinError(f"limits and offsets run from 0 to {MOST_HITS}")
    if kind and kind not in KINDS:
        raise ScrubinError(f"unknown kind {kind!r}; choose from: {', '.join(KINDS)}")
    condition, values = matching(procedure, trainee, tag)
    with Library.of(library).reading() as database:
        names: dict[int, str] = dict(database.execute(f"SELECT id, name FROM cases WHERE {condition}", values))
        if case is not None:
            only = row_of(database, case)["id"]
            names = {only: names[only]} if only in names else {}
        if not (names and words):
            return []
        first, last = rows_of(min(names), max(names))
        narrowed = {"cases": json.dumps(list(names)), "kind": KINDS.index(kind) if kind else None}
        rows = database.execute(_QUERY, {"words": words, "first": first, "last": last, **narrowed})
        return list(islice(_hits(rows, names, per_case), offset, offset + limit))
