"""Reads times as people and programs write them. One without a zone is local time."""

import re
from datetime import UTC, datetime
from math import nan
from typing import Annotated

from msgspec import Meta

DAY = 86_400
_FIRST_EPOCH = 1e8  # 1973: a smaller number is a year or a duration
_LAST_EPOCH = 1e11  # in seconds, the year 5138: a larger number has a finer unit

# What msgspec decodes by itself. `parse_time` takes the other spellings.
Time = datetime | Annotated[float, Meta(ge=_FIRST_EPOCH, le=1e20)]

_EPOCH = re.compile(r"\d{9,19}(\.\d+)?")
_COMPACT = re.compile(r"20\d{12}")
_YEAR_FIRST = re.compile(
    r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?(?:[T ]*(\d\d?)(:\d\d[\d:.,]*))? *"
    r"(?:(Z|UTC|GMT)|(?:UTC|GMT)?([+-]\d\d(?::?\d\d)?))?",
    re.IGNORECASE,
)


def parse_time(text: str) -> datetime:
    """Returns the time in UTC. Raises ValueError, also for the ambiguous 01/02/2026."""
    text = text.strip()
    try:
        if _COMPACT.fullmatch(text):
            return datetime.fromisoformat(f"{text[:8]}T{text[8:]}").astimezone(UTC)
        if _EPOCH.fullmatch(text):
            return datetime.fromtimestamp(seconds(float(text)), UTC)
        return datetime.fromisoformat(_as_iso(text)).astimezone(UTC)
    except (ValueError, OverflowError, OSError):
        raise ValueError(
            f"{text[:40]!r} is not a time. Write it like 2026-12-31 or 2026-12-31T08:00:00+08:00, "
            "or as epoch seconds."
        ) from None


def _as_iso(text: str) -> str:
    match = _YEAR_FIRST.fullmatch(text)
    if not match:
        return text
    year, month, day, hour, rest, utc, offset = match.groups("")
    return f"{year}-{month:0>2}-{day:0>2}T{hour:0>2}{rest}{'Z' if utc else offset}"


def seconds(time: datetime | float) -> float:
    """Returns epoch seconds, or NaN, which lies in no window, for a placeholder like year 1."""
    if isinstance(time, datetime):
        try:
            return time.timestamp()
        except (ValueError, OverflowError, OSError):
            return nan
    while time >= _LAST_EPOCH:
        time /= 1000
    return time
