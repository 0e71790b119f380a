"""Streams JSON Lines in batches, and carries on past a damaged line."""

import json
import os
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from functools import partial
from math import nan
from pathlib import Path
from typing import IO, Any, BinaryIO, TypeVar

import zstandard

from skills_eval.common.text import Text
from skills_eval.traces.damage import Damage
from skills_eval.traces.decoding import MAX_RECORD, PIECE, UNREADABLE, decode, decoder_of
from skills_eval.traces.json_list import open_json
from skills_eval.traces.period import Period, Stamped
from skills_eval.traces.times import seconds

T = TypeVar("T")
_STRIDE = 2**19  # bytes from one look at a transcript's time to the next
_TAIL = 2**14
_LINES_A_LOOK = 8


def read_lines(
    path: Path, kind: type[T], damage: Damage, period: Period | None = None
) -> Iterator[list[T]]:
    """Yields batches of a file's records, in any of JSON's encodings, or compressed.

    With a `period`, for a file that grows in order of time, only the stretch that can touch it.
    """
    with path.open("rb") as file:
        if path.suffix == ".zst" or not json.detect_encoding(file.read(4)).startswith("utf-8"):
            yield from _read_as_text(path, kind, damage)
            return
        size = file.seek(0, os.SEEK_END)
        span = period.span(_probes(file, size)) if period and size > _TAIL else (0, size)
        if span is None:
            return
        at = file.seek(span[0])
        for block in _blocks(file):
            yield _decode_block(block, kind, damage, partial(_line_at, path, at))
            at += len(block)
            if at >= span[1]:
                break


def _read_as_text(path: Path, kind: type[T], damage: Damage) -> Iterator[list[T]]:
    unpack = partial(zstandard.open, mode="rt", encoding="utf-8", errors="replace")
    with unpack(path) if path.suffix == ".zst" else open_json(path) as file:
        line = 1
        for block in _blocks(file):
            yield _decode_block(block.encode(), kind, damage, partial(int, line))
            line += block.count("\n")


def _blocks(file: IO[Any]) -> Iterator[Any]:
    while block := file.read(PIECE):
        yield block + file.readline(MAX_RECORD)


def _decode_block(
    block: bytes, kind: type, damage: Damage, first_line: Callable[[], int]
) -> list[Any]:
    try:
        return decoder_of(kind).decode_lines(block)
    except UNREADABLE:
        pass
    batch: list[Any] = []
    for index, line in enumerate(block.splitlines()):
        if line := line.removeprefix(BOM_UTF8).strip(b" \t,\0"):
            try:
                batch.append(decode(line, kind))
            except UNREADABLE:
                damage.skip(damage.first or Text("traces.at_line", number=first_line() + index))
    return batch


def _line_at(path: Path, offset: int) -> int:
    with path.open("rb") as file:
        sizes = (min(PIECE, offset - at) for at in range(0, offset, PIECE))
        return 1 + sum(file.read(size).count(b"\n") for size in sizes)


def _probes(file: BinaryIO, size: int) -> list[tuple[int, float]]:
    """Returns the times at the start, at every stride and at the end. An mtime may be wrong."""
    probes = []
    for offset in range(0, size, _STRIDE):
        if file.seek(offset):
            file.readline(MAX_RECORD)
        start = file.tell()
        lines = (file.readline(MAX_RECORD) for _ in range(_LINES_A_LOOK))
        if time := next(filter(None, map(_time_of, lines)), None if offset else nan):
            probes.append((start, time))
    return [*probes, (size, _last_time(file, size))]


def _last_time(file: BinaryIO, size: int) -> float:
    """Returns the latest of the last few times, as lines can be out of order. NaN if unknown."""
    for reach in (_TAIL, _STRIDE):
        file.seek(max(0, size - reach))
        lines = file.read(reach).rsplit(b"\n", _LINES_A_LOOK)[1:]
        if times := list(filter(None, map(_time_of, lines))):
            return max(times)
    return nan


def _time_of(line: bytes) -> float | None:
    try:
        time = decoder_of(Stamped).decode(line).timestamp
    except UNREADABLE:
        return None
    return seconds(time) if time else None
