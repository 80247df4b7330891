"""The one exception that users are meant to see."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic_core import ValidationError


def printable(text: str) -> str:
    """On one line, and with nothing that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]+", " ", text)


class ScrubinError(Exception):
    """A problem with the user's input or machine. The message is one line and names the cause."""

    def __str__(self) -> str:
        return printable(super().__str__())  # It may quote a stranger's file.


class Unavailable(ScrubinError):  # noqa: N818
    """A model or a server cannot be used, whatever the input."""


def _faults(error: "ValidationError", most: int) -> str:
    # A misspelt key also leaves one missing, and is the better clue.
    found = sorted(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    worded = []
    for each in found[:most]:
        field = ".".join(str(part) for part in each["loc"] if part != "[key]")
        reason = "unknown key" if each["type"] == "extra_forbidden" else each["msg"].removeprefix("Value error, ")
        worded.append(f"{field}: {reason}" if field else reason)
    return "; ".join(worded)


@contextmanager
def reading(what: object, *also: type[Exception], most_faults: int = 1) -> Iterator[None]:
    """Reports a failure to read or parse `what` as a `ScrubinError` that names it."""
    from pydantic_core import ValidationError

    expected: tuple[type[Exception], ...] = (OSError, ValueError, OverflowError, *also)
    try:
        yield
    except ValidationError as error:
        raise ScrubinError(f"{what}: {_faults(error, most_faults)}") from error
    except UnicodeDecodeError as error:
        raise ScrubinError(f"{what}: not UTF-8 text; save it again as UTF-8") from error
    except KeyError as error:
        raise ScrubinError(f"{what}: {error} is missing") from error
    except RecursionError as error:
        raise ScrubinError(f"{what}: nested too deeply") from error
    except expected as error:
        raise ScrubinError(f"{what}: {getattr(error, 'strerror', None) or error}") from error
