"""Reads the list in a JSON file of any size.

A small, regular file is decoded in one call. Any other is streamed with ijson, where a record with
a wrong value costs only itself, and a syntax error ends the list.
"""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TextIO, TypeVar

import ijson  # type: ignore[import-untyped]
import msgspec

from skills_eval.common.text import Text
from skills_eval.traces.damage import Damage, Unreadable
from skills_eval.traces.decoding import MAX_RECORD, PIECE, UNREADABLE, mend

T = TypeVar("T")
MAX_DEPTH = 200

_BROKEN = (ijson.JSONError, UnicodeDecodeError)
_ENCODER = msgspec.json.Encoder(decimal_format="number")
_CONTROLS_AS_SPACES = bytes.maketrans(bytes(range(32)), b" " * 32)
_CONSTANT = re.compile(rb"(?<![\w\"])(?:NaN|-?Infinity)(?= *[,\]}])")
_SECOND_HALF = re.compile(rb"\\ud[c-f](?<!\\ud[89ab]..\\ud.)(?<!\\\\ud.)", re.IGNORECASE)
_TOO_DEEP = re.compile(rb'(?:[\[{] *+(?:"[^"]{0,99}+" *+: *+)?){%d}' % MAX_DEPTH)
_TOKEN_END = re.compile(r"[,\]}][^,\]}]{0,99}\Z")


def open_json(path: Path) -> TextIO:
    """Opens a file in any of JSON's encodings."""
    with path.open("rb") as file:
        encoding = json.detect_encoding(file.read(4))
    return path.open(encoding=encoding, errors="replace", newline="")


class _StrictJson:
    """Feeds ijson UTF-8 without what programs write but it refuses.

    That is Python's NaN, a raw tab, and the half of an emoji that JavaScript leaves when it cuts
    a string.
    """

    def __init__(self, file: TextIO) -> None:
        file.seek(0)
        self._file, self._rest = file, ""
        self.pieces = 0

    def read(self, size: int) -> bytes:
        if not size:
            return b""
        self.pieces += 1
        text = self._rest + self._file.read(size)
        end = _TOKEN_END.search(text, max(0, len(text) - 100))
        cut = end.start() + 1 if end else len(text)
        data, self._rest = text[:cut].encode().translate(_CONTROLS_AS_SPACES), text[cut:]
        opened = data.count(b"[") + data.count(b"{") - data.count(b"]") - data.count(b"}")
        if opened >= MAX_DEPTH and _TOO_DEEP.search(data):  # ijson's memory is depth squared
            raise Unreadable(Text("traces.too_deep", depth=MAX_DEPTH))
        if b"NaN" in data or b"Infinity" in data:
            data = _CONSTANT.sub(b"null", data)
        return _SECOND_HALF.sub(rb"\\uff", data)


def read_list(path: Path, kind: type[T], keys: Sequence[str], damage: Damage) -> Iterator[list[T]]:
    """Yields batches of records from a bare list, or from the list under one of `keys`."""
    with open_json(path) as file:
        prefix = find_list(file, ["", *keys].__contains__, keys[0])
        if prefix is None:
            return
        if path.stat().st_size <= MAX_RECORD:
            with suppress(*UNREADABLE):
                yield _decode_whole(path.read_bytes(), kind, prefix)
                return
        yield from stream_list(file, kind, prefix, damage)


def _decode_whole(data: bytes, kind: Any, key: str) -> list[Any]:
    holder: Any = msgspec.defstruct("Holder", [(key, list[kind])]) if key else list[kind]
    found = msgspec.json.decode(data, type=holder)
    return list(getattr(found, key) if key else found)


def find_list(file: TextIO, wanted: Callable[[str], bool], name: str) -> str | None:
    """Returns the dotted path of the first wanted list, or None for `{}`. Raises Unreadable."""
    events = 0
    with suppress(*_BROKEN):
        for prefix, event, _ in ijson.parse(_StrictJson(file), buf_size=4096):
            if event == "start_array" and wanted(prefix):
                return str(prefix)
            events += 1
            if (events, event) == (2, "end_map"):
                return None
    file.seek(0)
    first = file.read(PIECE).lstrip()[:1]
    if first in ("{", "["):
        raise Unreadable(Text("traces.no_list", key=name))
    raise Unreadable(Text("traces.bad_beginning" if first else "traces.empty"))


def stream_list(file: TextIO, kind: type[T], prefix: str, damage: Damage) -> Iterator[list[T]]:
    """Yields batches of the records in every list at the dotted path `prefix`."""
    source, batch, done, piece = _StrictJson(file), [], 0, 1
    path = f"{prefix}.item".lstrip(".")
    try:
        for value in ijson.items(source, path, buf_size=PIECE // 4, multiple_values=True):
            batch.append(value)
            if source.pieces > piece:
                yield _typed(batch, kind, done, damage)
                batch, done, piece = [], done + len(batch), source.pieces
    except _BROKEN:
        damage.problem = Text("traces.bad_list", count=done + len(batch))
    yield _typed(batch, kind, done, damage)


def _typed(values: list[Any], kind: Any, before: int, damage: Damage) -> list[Any]:
    with suppress(*UNREADABLE):
        return msgspec.json.decode(_ENCODER.encode(values), type=list[kind])
    records = []
    for number, value in enumerate(values, before + 1):
        try:
            records.append(mend(value, kind))
        except UNREADABLE:
            damage.skip(Text("traces.at_record", number=number))
    return records
