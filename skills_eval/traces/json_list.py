"""Reads the list in a JSON file of any size.

msgspec decodes runs of records for as long as they are regular. ijson, which is five times slower,
streams the rest. There a record with a wrong value costs only itself, and a syntax error ends the
list.
"""

import json
import re
from bisect import bisect_left
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import suppress
from io import StringIO
from pathlib import Path
from typing import Any, TextIO, TypeVar

import ijson  # type: ignore[import-untyped]
import msgspec

from skills_eval.common.text import Text
from skills_eval.traces.damage import Damage, Unreadable
from skills_eval.traces.decoding import PIECE, UNREADABLE, decoder_of, mend

T = TypeVar("T")
MAX_DEPTH = 200
_LONGEST_RUN = 2**21  # characters

_BROKEN = (ijson.JSONError, UnicodeDecodeError)
_ENCODER = msgspec.json.Encoder(decimal_format="number")
_CONTROLS_AS_SPACES = bytes.maketrans(bytes(range(32)), b" " * 32)
_CONSTANT = re.compile(rb"(?<![\w\"])(?:NaN|-?Infinity)(?= *[,\]}])")
_SECOND_HALF = re.compile(rb"\\ud[c-f](?<!\\ud[89ab]..\\ud.)(?<!\\\\ud.)", re.IGNORECASE)
_TOO_DEEP = re.compile(rb'(?:[\[{] *+(?:"[^"]{0,99}+" *+: *+)?){%d}' % MAX_DEPTH)
_OPENING = re.compile(r'\s*\{\s*"[^"]*"')
_TOKEN_END = re.compile(r"[,\]}][^,\]}]{0,99}\Z")


def open_json(path: Path) -> TextIO:
    """Opens a file in any of JSON's encodings."""
    with path.open("rb") as file:
        encoding = json.detect_encoding(file.read(4))
    return path.open(encoding=encoding, errors="replace", newline="\n")


class _StrictJson:
    """Feeds ijson UTF-8 without what programs write but it refuses.

    That is Python's NaN, a raw tab, and the half of an emoji that JavaScript leaves when it cuts
    a string.
    """

    def __init__(self, file: TextIO, already_read: str = "") -> None:
        self._first, self._file, self._rest = StringIO(already_read), file, ""
        self.pieces = 0

    def read(self, size: int) -> bytes:
        if not size:
            return b""
        self.pieces += 1
        text = self._rest + (self._first.read(size) or self._file.read(size))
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
        if prefix is not None:
            yield from stream_list(file, kind, prefix, damage)


def find_list(file: TextIO, wanted: Callable[[str], bool], name: str) -> str | None:
    """Returns the dotted path of the first wanted list, or None for `{}`. Raises Unreadable."""
    file.seek(0)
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
    done, rest = yield from _regular_runs(file, kind, prefix)
    source, batch, piece = _StrictJson(file, rest), [], 1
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


def _regular_runs(
    file: TextIO, kind: Any, prefix: str
) -> Generator[list[Any], None, tuple[int, str]]:
    """Yields the list's leading records. Returns their number, and the text read without them.

    A run is cut where the first record's opening, such as `{"timestamp"`, last occurs. A cut that
    is not between two records leaves no valid list, so it cannot give a wrong result.
    """
    file.seek(0)
    text, done = file.read(PIECE), 0
    start = _start_of_list(text, prefix) if len(text) == PIECE else len(text)
    if not (opening := _OPENING.match(text, start)):
        return done, text
    head, text = text[:start], text[start:]
    while len(text) < _LONGEST_RUN and (more := file.read(max(PIECE, len(text)))):
        text += more
        run = text[: max(0, text.rfind(opening[0]))].rstrip()
        if run.endswith(","):
            with suppress(*UNREADABLE):
                batch = decoder_of(list[kind]).decode(f"[{run[:-1]}]")
                text, done = text[len(run) :], done + len(batch)
                yield batch
    return done, head + text


def _start_of_list(text: str, prefix: str) -> int:
    """Returns the offset behind the list's bracket, which ijson does not tell, or the length."""

    def has_list(length: int) -> bool:
        try:
            return find_list(StringIO(text[:length]), prefix.__eq__, "") is not None
        except Unreadable:
            return False

    return bisect_left(range(len(text)), True, key=has_list)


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
