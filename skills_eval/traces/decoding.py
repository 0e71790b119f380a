"""Typed decoding is fast but strict. This is the slow way, for a record that it turns down."""

import json
from typing import Annotated, Any, TypeVar

import msgspec

from skills_eval.common.text import Text, clip
from skills_eval.traces.records import Unreadable
from skills_eval.traces.times import parse_time

T = TypeVar("T")
Amount = Annotated[float, msgspec.Meta(ge=0, le=1e15)]  # no NaN, infinity or negative number
Tally = Annotated[int, msgspec.Meta(ge=0, le=10**15)]

UNREADABLE = (ValueError, msgspec.DecodeError, RecursionError)
# Unlike msgspec, it takes NaN, a raw tab, and the half of an emoji that JavaScript leaves when it
# cuts a string. In a field that we skip, none of them should cost the record.
LENIENT = json.JSONDecoder(strict=False, parse_constant=str)
_ENCODER = json.JSONEncoder(ensure_ascii=False)

_TIME_KEYS = ("timestamp", "ts", "created_at", "generated_at", "firstSeen", "lastSeen")
_NO = {"", "false", "no", "n", "0", "none", "null", "nan", "off", "pending", "否"}


def mend(value: Any, kind: type[T]) -> T:
    """Takes numbers in quotes and any spelling of a time. Raises one of UNREADABLE."""
    if isinstance(value, dict):
        for key in _TIME_KEYS:
            if isinstance(time := value.get(key), str):
                value[key] = parse_time(time).isoformat() if time else None
    clean = _ENCODER.encode(value).encode(errors="replace")
    return msgspec.json.decode(clean, type=kind, strict=False)


def decode(data: bytes | str, kind: type[T]) -> T:
    """One record, the fast way or else the slow one. Raises one of UNREADABLE."""
    try:
        return msgspec.json.decode(data, type=kind)
    except UNREADABLE:
        text = data if isinstance(data, str) else data.decode(errors="replace")
        return mend(LENIENT.decode(text.lstrip("\ufeff")), kind)


def document(text: str, kind: Any) -> Any:
    """A file that is one record. Raises Unreadable."""
    try:
        return decode(text, kind)
    except json.JSONDecodeError as error:
        cause = Text("telemetry.bad_json", line=error.lineno)
    except UNREADABLE as error:
        cause = Text("telemetry.bad_value", detail=clip(str(error)))
    raise Unreadable(cause if text.strip() else Text("telemetry.empty"))


def is_yes(flag: object) -> bool:
    """A flag may be a boolean, 0 or 1, a word, or a note of what was done."""
    return flag.strip().lower() not in _NO if isinstance(flag, str) else bool(flag)
