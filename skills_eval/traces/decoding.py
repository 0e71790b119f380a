"""Decodes JSON records into structs, leniently where the fast, strict decoder refuses one."""

import json
from functools import cache
from typing import Annotated, Any, TypeVar

import msgspec

from skills_eval.common.text import Text, clip
from skills_eval.traces.damage import Unreadable
from skills_eval.traces.times import parse_time

T = TypeVar("T")
PIECE = 2**17  # bytes read at a time; small enough to stay in the processor's cache
MAX_RECORD = 2**25  # bytes decoded in one call
Amount = Annotated[float, msgspec.Meta(ge=0, le=1e15)]  # no NaN, infinity or negative number
Tally = Annotated[int, msgspec.Meta(ge=0, le=10**15)]

UNREADABLE = (ValueError, msgspec.DecodeError, RecursionError)
# Unlike msgspec, it takes NaN, a raw tab, and the half of an emoji that JavaScript leaves when it
# cuts a string. In a field that we skip, none of them should cost the record.
_LENIENT = json.JSONDecoder(strict=False, parse_constant=str)
_ENCODER = json.JSONEncoder(ensure_ascii=False, default=float)  # ijson gives Decimals

_TIME_KEYS = ("timestamp", "ts", "created_at", "generated_at", "firstSeen", "lastSeen")
_NO = {"", "false", "no", "n", "0", "none", "null", "nan", "off", "pending", "否"}


def mend(value: Any, kind: type[T]) -> T:
    """Converts a value, taking quoted numbers and any spelling of a time. Raises UNREADABLE."""
    if isinstance(value, dict):
        for key in _TIME_KEYS:
            if isinstance(time := value.get(key), str):
                value[key] = parse_time(time).isoformat() if time else None
    clean = _ENCODER.encode(value).encode(errors="replace")
    return msgspec.json.decode(clean, type=kind, strict=False)


@cache
def decoder_of(kind: Any) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(kind)


def decode(data: bytes | str | msgspec.Raw, kind: Any) -> Any:
    """Decodes one record, strictly or else leniently. Raises one of UNREADABLE."""
    try:
        return decoder_of(kind).decode(data)
    except UNREADABLE:
        text = data if isinstance(data, str) else bytes(data).decode(errors="replace")
        return mend(_LENIENT.decode(text.lstrip("\ufeff")), kind)


def document(text: str, kind: Any) -> Any:
    """Decodes a file that is one record. Raises Unreadable."""
    try:
        return decode(text, kind)
    except json.JSONDecodeError as error:
        cause = Text("traces.bad_json", line=error.lineno)
    except UNREADABLE as error:
        cause = Text("traces.bad_value", detail=clip(str(error)))
    raise Unreadable(cause if text.strip() else Text("traces.empty"))


def is_yes(flag: object) -> bool:
    """Reads a flag: a boolean, 0 or 1, a word, or a note of what was done."""
    return flag.strip().lower() not in _NO if isinstance(flag, str) else bool(flag)
