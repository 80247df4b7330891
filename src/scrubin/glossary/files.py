"""Reads glossaries: TOML with a table for each kind, a spreadsheet, or a plain list."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from scrubin.errors import ScrubinError, reading
from scrubin.glossary.terms import WORD, Kind, Term
from scrubin.tables import TABLE_SUFFIXES, NoHeaderError, read_rows
from scrubin.textfiles import MEGABYTE, check_size, file_size, read_text, read_toml

_LARGEST = 2 * MEGABYTE
_COLUMNS = {
    "term": ("term", "terms", "name", "word"),
    "abbreviation": ("abbreviation", "abbreviations", "acronym"),
    "definition": ("definition", "meaning", "description"),
    "forms": ("forms", "synonyms", "aliases"),
    "kind": ("kind",),
}
_KINDS: dict[str, Kind] = {
    "instruments": "instrument",
    "actions": "action",
    "structures": "structure",
    "other": "other",
}
_ENTRY = re.compile(r"(?:[^,;(]|\([^()]*\)|\()+")  # Up to a comma or a semicolon that is outside brackets.
_ABBREVIATION = re.compile(r"[a-z]?[A-Z][A-Z0-9&-]{1,7}s?")


def read_terms(path: Path) -> list[Term]:
    with reading(path):
        check_size(file_size(path), _LARGEST)
        terms = _terms(path)
    if not terms:
        raise ScrubinError(f"{path}: the glossary has no terms")
    return terms


def _terms(path: Path) -> list[Term]:
    suffix = path.suffix.lower()
    if suffix in (".json", ".jsonl"):
        raise ValueError("a glossary is a plain list, a spreadsheet or TOML")
    if suffix == ".toml":
        return list(_from_toml(read_toml(path)))
    if suffix in TABLE_SUFFIXES:
        try:
            return list(_from_table(path))
        except NoHeaderError:
            if suffix == ".xlsx":  # A text file without a header is a plain list.
                raise
    return list(_from_list(read_text(path), path))


def _kind(heading: str) -> Kind:
    name = heading.strip().lower()
    if (kind := _KINDS.get(name) or _KINDS.get(f"{name}s")) is None:
        raise ValueError(f"unknown section {heading!r}; choose {', '.join(_KINDS)}")
    return kind


def _from_toml(tables: dict[str, Any]) -> Iterator[Term]:
    for heading, section in tables.items():
        kind = _kind(heading)
        if not isinstance(section, list | dict):
            raise ValueError(f"{heading} must be a table or a list of terms")
        entries = section.items() if isinstance(section, dict) else [(name, None) for name in section]
        for name, about in entries:
            fields = about if isinstance(about, dict) else {"definition": about}
            yield Term.model_validate(fields | {"name": name, "kind": kind})


def _from_table(path: Path) -> Iterator[Term]:
    for row in read_rows(path, _COLUMNS, [("term", "abbreviation")]):
        with reading(row.place):
            entry = "|".join([row["term"], row["forms"].replace(";", "|"), row["abbreviation"].replace(";", "|")])
            yield _term(entry, " ".join(row["definition"].split()) or None, _kind(row["kind"] or "other"))


def _from_list(text: str, path: Path) -> Iterator[Term]:
    kind: Kind = "other"
    for number, written in enumerate(text.splitlines(), 1):
        line = re.sub(r"^[-*\u2022]\s+", "", " ".join(written.replace("\t", ":").split()).strip(": "))
        with reading(f"{path}, line {number}"):
            if heading := re.fullmatch(r"\[(.*)\]", line):
                kind = _kind(heading[1])
            elif line and not line.startswith("#"):
                head, *meaning = re.split(r"[:=]|\s[-\u2013\u2014]\s", line, maxsplit=1)
                for entry in [head] if meaning else _ENTRY.findall(head):
                    if entry := entry.strip(' "'):
                        yield _term(entry, "".join(meaning).strip() or None, kind)


def _term(entry: str, definition: str | None, kind: Kind) -> Term:
    """`name | other form (ABBREVIATION)`, or an irregular verb as `cut/cuts/cutting/cut`."""
    names = [" ".join(each.split()) for each in re.split(r"[|(),]", entry) if WORD.search(each)]
    if not names:
        raise ValueError("a term needs a letter or a digit")
    short = [each for each in names if _ABBREVIATION.fullmatch(each)]
    long = [each for each in names if each not in short]
    if not long and definition and len(definition.split()) <= 5:  # As in "SV: seminal vesicle".
        long, definition = [definition], None
    name, *forms = long or short
    base, *irregular = name.split("/") if kind == "action" and name.count("/") == 3 else [name]
    fields = {"forms": forms, "abbreviations": short, "definition": definition, "irregular": irregular or None}
    return Term.model_validate({"name": base, "kind": kind} | fields)
