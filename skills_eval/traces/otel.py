"""Reads OpenTelemetry traces: gathers the spans of each trace, and finds the turns among them.

A turn is an agent's span with no other above it. Requests and tool calls outside any such span make
one turn for their trace.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from pathlib import Path

from skills_eval.traces.otel_spans import Span, spans_of
from skills_eval.traces.otel_turns import Conversations, TurnSpans
from skills_eval.traces.otlp import read_exports
from skills_eval.traces.reading import Reading
from skills_eval.traces.times import DAY
from skills_eval.traces.turn import LoggedTurn

_FILE = re.compile(r".*\.(?:jsonl?|ndjson)(?:\.\d+|\.zst)?")
_MOST_HELD = 20_000_000  # bytes of spans that wait for the rest of their trace
_SPAN_SIZE = 600  # bytes, without its text
_MAX_DEPTH = 200
_START, _TRACE = attrgetter("start"), attrgetter("trace")
_Above = tuple[Span | None, Span | None, list[Span]]  # the top agent, the nearest span, the tools


def read(place: Path, agents: Collection[str | None], reading: Reading) -> Iterator[LoggedTurn]:
    """Yields the turns in a file of OTLP JSON, or in a folder of them."""
    conversations = Conversations(reading)
    for traces in _traces(place, reading):
        turns = [turn for spans in traces for turn in _turns(spans)]
        for turn in sorted(turns, key=_START):
            if turn.start in reading.period:
                yield from conversations.add(turn)
    yield from conversations.close()


def _text_size(span: Span) -> int:
    return sum(150 + len(str(text)) for text in span.text.values())


def _batches(place: Path, reading: Reading) -> Iterator[list[Span]]:
    """Yields the spans that can belong to a turn of the window."""
    period = reading.period
    low, high = period.start - DAY, period.end + DAY
    for path in reading.files(place, _FILE.fullmatch):
        with reading.file(path) as damage:
            for raw in read_exports(path, damage):
                spans = spans_of(raw or [], reading.with_text, damage)
                unknown = [s for s in spans if s.role == "unknown" and s.start in period]
                reading.unknown += 1 if raw is None else len(unknown)
                yield [span for span in spans if low <= span.start <= high]


def _traces(place: Path, reading: Reading) -> Iterator[list[dict[str, Span]]]:
    """Yields batches of traces. Spans come in any order, so the longest idle traces go first."""
    held: dict[str, dict[str, Span]] = {}
    sizes: dict[str, int] = {}
    size = 0
    for batch in _batches(place, reading):
        for trace, group in groupby(batch, _TRACE):
            held[trace] = spans = held.pop(trace, {})
            added = 0
            for span in group:
                if span.id not in spans:
                    spans[span.id] = span
                    added += _SPAN_SIZE + _text_size(span) if span.text else _SPAN_SIZE
            sizes[trace] = sizes.get(trace, 0) + added
            size += added
            if size > _MOST_HELD:
                idle = list(held)[: len(held) // 4 + 1]
                size -= sum(map(sizes.pop, idle))
                yield [held.pop(key) for key in idle]
    yield list(held.values())


def _above(parent: str, spans: dict[str, Span]) -> _Above:
    """Returns what lies above the children of a span, leaving out mere steps."""
    top, nearest, tools = None, None, []
    for _ in range(_MAX_DEPTH):
        if (span := spans.get(parent)) is None:
            break
        parent = span.parent
        if span.role not in ("step", "unknown"):
            nearest = nearest or span
            if span.role == "agent":
                top = span
            elif span.role == "tool":
                tools.append(span)
    return top, nearest, tools


def _turns(spans: dict[str, Span]) -> Iterable[TurnSpans]:
    turns: dict[str, TurnSpans] = {}
    by_parent: dict[str, _Above] = {}
    for span in sorted(spans.values(), key=_START):
        if span.role in ("step", "unknown"):
            continue
        if span.parent not in by_parent:
            by_parent[span.parent] = _above(span.parent, spans)
        top, nearest, tools = by_parent[span.parent]
        if top is None and span.role == "agent":
            top = span
        key = top.id if top else ""
        if (turn := turns.get(key)) is None:
            turn = turns[key] = TurnSpans(top)
        if span.role == "agent":
            continue
        turn.steps.append(span)
        if nearest and nearest.role == span.role and _same_work(span, nearest):
            turn.wrapped[span.id] = nearest
        if tools and not all(_same_work(span, tool) for tool in tools):
            turn.delegated.add(span.id)
    # A wrapper's request or call is reported by an inner span too.
    if wrappers := {outer.id for turn in turns.values() for outer in turn.wrapped.values()}:
        for turn in turns.values():
            turn.steps = [span for span in turn.steps if span.id not in wrappers]
    return turns.values()


def _same_work(inner: Span, outer: Span) -> bool:
    return inner.role == outer.role and (inner.role == "model" or inner.name == outer.name)
