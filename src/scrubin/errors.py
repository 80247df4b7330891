"""The one exception that users are meant to see."""

import re
from collections.abc import Iterator
from contextlib import contextmanager


def printable(text: str) -> str:
    """On one line, and with nothing that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]+", " ", text)


class ScrubinError(Exception):
    """A problem with the user's input or machine. The message is one line and names the cause."""

    def __str__(self) -> str:
        return printable(super().__str__())  # It may quote a stranger's file.


class Unavailable(ScrubinError):  # noqa: N818
    """A model or a server cannot be used, whatever the input."""


@contextmanager
def reading(what: object, *also: type[Exception]) -> Iterator[None]:
    """Reports a failure to read or parse `what` as a `ScrubinError` that names it."""
    from pydantic_core import ValidationError

    expected: tuple[type[Exception], ...] = (OSError, ValueError, OverflowError, *also)
    try:
        yield
    except ValidationError as error:
        # A misspelt key also leaves one missing, and is the better clue.
        unknown = [each for each in error.errors() if each["type"] == "extra_forbidden"]
        first = (unknown or error.errors())[0]
        field = ".".join(str(part) for part in first["loc"] if part != "[key]")
        reason = "unknown key" if unknown else first["msg"].removeprefix("Value error, ")
        raise ScrubinError(f"{what}: {field + ': ' if field else ''}{reason}") from error
    except UnicodeDecodeError as error:
        raise ScrubinError(f"{what}: not UTF-8 text; save it again as UTF-8") from error
    except KeyError as error:
        raise ScrubinError(f"{what}: {error} is missing") from error
    except RecursionError as error:
        raise ScrubinError(f"{what}: nested too deeply") from error
    except expected as error:
        raise ScrubinError(f"{what}: {getattr(error, 'strerror', None) or error}") from error
