"""Times as people write them."""

import re

LONGEST_CASE = 24 * 3600

_TIME = re.compile(r"((?:[0-9]{1,9}:){0,2}[0-9]{1,12}(?:[.,][0-9]+)?|[.,][0-9]+) ?(?:s|secs?|seconds?)?")


def parse_time(text: str) -> float:
    """Seconds, from `75.5`, `75,5`, `1:15.5` or `1:02:03`."""
    match = _TIME.fullmatch(text.strip())
    parts = [float(part) for part in match[1].replace(",", ".").split(":")] if match else []
    if not parts or any(part >= 60 for part in parts[1:]):
        raise ValueError(f"{text[:40]!r} is not a time; write seconds as 75.5, or 1:15.5")
    return float(sum(part * 60**power for power, part in enumerate(reversed(parts))))


def within_a_case(seconds: float) -> float:
    """Refuses a time that no operation reaches, which is usually one in another unit."""
    if not 0 <= seconds <= LONGEST_CASE:
        raise ValueError(f"{seconds:g} s is not within the first 24 hours of a case")
    return seconds


def format_time(seconds: float) -> str:
    """As a player shows it: `1:15` or `1:02:03`."""
    minutes, second = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{second:02}" if minutes >= 60 else f"{minutes}:{second:02}"
