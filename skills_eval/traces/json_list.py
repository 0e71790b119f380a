"""Streams the list in a JSON file of any size, and carries on past a damaged record.

The text is cut where a record seems to begin. If the piece before the cut decodes as a list, the
cut was right; if not, smaller pieces are tried, and at last single records.
"""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Generic, TextIO, TypeVar

import msgspec

from skills_eval.common.text import Text
from skills_eval.traces.decoding import LENIENT, UNREADABLE, mend
from skills_eval.traces.records import Damage, Unreadable

T = TypeVar("T")
PIECE = 2**17  # characters; small enough to stay in the processor's cache
MAX_RECORD = 2**25
_SMALL_PIECE = 1024
_LONGEST_SCAN = 4096
_MOST_BROKEN = 500  # records in a row that are not JSON, after which the rest is given up

_GAP = re.compile(r"[\s,]*")
_TOKEN = re.compile(r'"(?:[^"\\\n]++|\\.)*+"?|[{}]')  # a string, or a brace outside one
_OPENING = re.compile(r'\{\s*"[^"\\]{1,80}"')


def open_json(path: Path) -> TextIO:
    with path.open("rb") as file:
        encoding = json.detect_encoding(file.read(4))
    return path.open(encoding=encoding, errors="replace", newline="")


class JsonList(Generic[T]):
    """Batches of records from a bare list, or from the list under one of `keys`."""

    def __init__(self, file: TextIO, kind: type[T], keys: Sequence[str], damage: Damage) -> None:
        self._file, self._kind, self._keys, self._damage = file, kind, keys, damage
        self._text = ""
        self._at = 0
        self._dropped = 0  # characters before `_text`
        self._records = 0
        self._broken = 0
        self._opening = ""  # how a good record began, up to its first key

    def __iter__(self) -> Iterator[list[T]]:
        bare = self._peek() == "["
        if not bare and not self._find_key():
            return
        self._at += 1
        yield list(self._one_by_one(1))
        decoder = msgspec.json.Decoder(list[self._kind])  # type: ignore[name-defined]
        reach = PIECE
        while self._peek() not in ("]", ""):
            self._fill(PIECE)
            cut = self._text.rfind(self._opening or "{", self._at + 1, self._at + reach)
            cut = cut if cut > 0 else self._at + reach
            try:
                batch = decoder.decode(f"[{self._text[self._at : cut].rstrip().rstrip(',')}]")
            except UNREADABLE:
                batch = list(self._one_by_one(cut - self._at)) if reach <= _SMALL_PIECE else []
                reach = min(reach, max(_SMALL_PIECE, reach // 4))
            else:
                self._at = min(cut, len(self._text))
                self._records, self._broken = self._records + len(batch), 0
                reach = min(PIECE, reach * 2)
            yield batch
        closed = self._peek() == "]"
        self._at += closed
        if (not closed and not self._damage.skipped) or (bare and self._peek()):
            self._damage.problem = Text("telemetry.bad_ending")

    def _fill(self, size: int) -> None:
        if len(self._text) - self._at < size and (more := self._file.read(max(size, PIECE))):
            self._dropped += self._at
            self._text, self._at = self._text[self._at :] + more, 0

    def _peek(self) -> str:
        """Moves to the next character that is no separator. Empty at the end of the file."""
        while True:
            self._fill(200)
            start = self._at
            if gap := _GAP.match(self._text, start):
                self._at = gap.end()
            if self._at == start:
                return self._text[start : start + 1]

    def _value(self) -> Any:
        """Parses a short slice first, since an error costs time in step with the text's length."""
        reach = 512
        while True:
            self._fill(reach)
            text = self._text[self._at : self._at + reach]
            try:
                value, length = LENIENT.raw_decode(text)
            except json.JSONDecodeError as error:
                cut_short = error.pos > len(text) - 16 or error.msg.startswith("Unterminated")
                if not cut_short or len(text) < reach or reach >= MAX_RECORD:
                    raise
                reach *= 4
            else:
                self._at += length
                return value

    def _find_key(self) -> bool:
        """Moves to the list in the outer object. False where it plainly has no records."""
        if (first := self._peek()) != "{":
            raise Unreadable(Text("telemetry.bad_beginning" if first else "telemetry.empty"))
        self._at += 1
        if self._peek() == "}":
            return False
        with suppress(*UNREADABLE):
            while self._peek() == '"':
                key = self._value()
                if self._peek() != ":":
                    break
                self._at += 1
                if self._peek() == "[" and key in self._keys:
                    return True
                self._value()
        raise Unreadable(Text("telemetry.no_list", key=self._keys[0]))

    def _one_by_one(self, length: int) -> Iterator[T]:
        self._peek()
        until = self._dropped + self._at + length
        while self._peek() not in ("]", "") and self._dropped + self._at < until:
            self._records += 1
            start, opening = self._dropped + self._at, _OPENING.match(self._text, self._at)
            try:
                yield mend(self._value(), self._kind)
                self._opening = opening[0] if opening else self._opening
                self._broken = 0
            except UNREADABLE:
                self._damage.skip(Text("telemetry.at_record", number=self._records))
                if self._dropped + self._at == start:
                    self._skip_record()

    def _skip_record(self) -> None:
        """To where its brackets close or, if it is torn, to where a record seems to begin."""
        self._broken += 1
        if self._broken > _MOST_BROKEN:
            raise Unreadable(Text("telemetry.given_up", count=_MOST_BROKEN))
        self._fill(PIECE)
        text, start, depth = self._text, self._at, 0
        like = text.find(self._opening, start + 1) if self._opening else -1
        if text[start] == "{":
            end = min(start + _LONGEST_SCAN, like if like > 0 else len(text))
            for token in _TOKEN.finditer(text, start, end):
                depth += (token[0] == "{") - (token[0] == "}")
                if not depth:
                    self._at = token.end()
                    return
            if like > 0:
                self._at = like
                return
        self._at += 1
        while self._peek() not in ("{", ""):
            brace = self._text.find("{", self._at)
            self._at = brace if brace > 0 else len(self._text)
