"""Reads users' text, JSON, TOML and XML files, within limits. Every failure is a `ScrubinError` that names the file."""

import json
import re
import stat
import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import IncrementalNewlineDecoder
from pathlib import Path
from typing import Any, TypeVar
from unicodedata import normalize
from xml.etree.ElementTree import Element, ParseError

from scrubin.errors import ScrubinError, reading

MEGABYTE = 2**20
LARGEST_FILE = 256 * MEGABYTE
LARGEST_TOML = LONGEST_LINE = 16 * MEGABYTE

_MOST_PARTS = 10_000_000
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252"]
_GARBLED = re.compile("[¡-ÿ]{5}")  # What Cyrillic, Greek or Chinese looks like as Windows-1252.
_KEY_PART = r"""(?:[\w \t-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')++"""  # Bare or quoted.
_DEEP_KEY = re.compile(rf"(?:^|[{{,])[ \t\[]*+(?:{_KEY_PART}\.){{100}}", re.MULTILINE)

_Record = TypeVar("_Record")


def check_size(size: int, largest: int = LARGEST_FILE) -> None:
    if size > largest:
        raise ValueError(f"larger than {largest // MEGABYTE} MB, the limit")


def file_size(path: Path) -> int:
    """Refuses a pipe or a device, which may never end."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise ValueError("a folder, not a file" if stat.S_ISDIR(status.st_mode) else "not an ordinary file")
    return status.st_size


def read_text(path: Path, largest: int = LARGEST_FILE) -> str:
    """UTF-8, UTF-16, UTF-32 or Windows-1252, with accents composed and every line ending made `\\n`."""
    return normalize("NFC", _decoded(path, largest))


def _decoded(path: Path, largest: int) -> str:
    from charset_normalizer import from_bytes

    with reading(path):
        check_size(file_size(path), largest)
        # With no sample to score, the first encoding that decodes wins. Scoring takes some UTF-8 for Windows-1252.
        match = from_bytes(
            path.read_bytes(), steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False
        ).best()
        text = str(match)
        if match is None or (match.encoding == "cp1252" and _GARBLED.search(text)):
            raise ValueError("not text in a known encoding; save it again as UTF-8")
        if "\0" in text:
            raise ValueError("it holds NUL characters, so it is damaged or not text; save it again as UTF-8")
    return IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)


def read_nonblank_text(path: Path) -> str:
    text = read_text(path)
    if not text or text.isspace():
        raise ScrubinError(f"{path}: the file is empty")
    return text


def _nested_text(path: Path, openers: str) -> str:
    """Parsed, a file of tiny parts takes fifty times its size in memory."""
    text = read_nonblank_text(path)
    if sum(map(text.count, openers)) > _MOST_PARTS:
        raise ScrubinError(f"{path}: more than {_MOST_PARTS:,} lists, objects or tags, the limit")
    return text


def read_json(path: Path) -> Any:
    from pydantic_core import from_json  # Unlike `json`, it limits nesting and refuses half a surrogate pair.

    text = _nested_text(path, "[{")
    with reading(f"{path}: not valid JSON"):
        return from_json(text)


@contextmanager
def reading_json(path: Path) -> Iterator[Any]:
    """Yields the document, and reports a part of it that is missing or of the wrong type."""
    with reading(path, ArithmeticError):
        try:
            yield read_json(path)
        except (TypeError, AttributeError, IndexError) as error:
            raise ValueError(f"a value is null or of the wrong type ({error})") from error


def read_json_lines(path: Path, parse: Callable[[str], _Record]) -> Iterator[_Record]:
    """Streams a file of any size. `parse` is a pydantic model's `model_validate_json`, or the like."""
    with reading(path):
        file_size(path)
        with path.open("rb") as start, path.open(encoding=json.detect_encoding(start.read(4))) as file:
            for number, line in enumerate(iter(lambda: file.readline(LONGEST_LINE), ""), 1):
                if len(line) == LONGEST_LINE:
                    raise ValueError(f"line {number} is longer than {LONGEST_LINE // MEGABYTE} MB, the limit")
                if not line.isspace():
                    with reading(f"{path}, line {number}"):
                        yield parse(line)


def read_toml(path: Path) -> dict[str, Any]:
    text = _decoded(path, LARGEST_TOML)  # Not composed, since a path in it must stay as it is.
    with reading(path):
        if _DEEP_KEY.search(text):  # `tomllib` takes time and memory with the square of a key's depth.
            raise ValueError("nested too deeply")
        return tomllib.loads(text)


def read_xml(path: Path) -> Element:
    from defusedxml import DefusedXmlException
    from defusedxml.ElementTree import fromstring

    try:
        return fromstring(_nested_text(path, "<").lstrip())
    except ParseError as error:
        raise ScrubinError(f"{path}: not valid XML: {error}") from error
    except DefusedXmlException as error:
        raise ScrubinError(f"{path}: XML that declares entities is not read") from error
