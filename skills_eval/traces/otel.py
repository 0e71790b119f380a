"""Reads OpenTelemetry traces: gathers the spans of each trace, and finds the turns among them.

A turn is an agent's span with no other above it. Requests and tool calls outside any such span make
one turn for their trace.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from skills_eval.traces.otel_spans import Span, read_spans
from skills_eval.traces.otel_turns import Conversations, TurnSpans
from skills_eval.traces.reading import Reading
from skills_eval.traces.times import DAY
from skills_eval.traces.turn import LoggedTurn

_FILE = re.compile(r".*\.(?:jsonl?|ndjson)(?:\.\d+|\.zst)?")
_MOST_HELD = 20_000_000  # bytes of spans that wait for the rest of their trace
_SPAN_SIZE = 600  # bytes, without its text
_MAX_DEPTH = 200


def read(place: Path, agents: Collection[str | None], reading: Reading) -> Iterator[LoggedTurn]:
    """Yields the turns in a file of OTLP JSON, or in a folder of them."""
    conversations = Conversations(reading)
    for traces in _traces(place, reading):
        turns = [turn for spans in traces for turn in _turns(spans)]
        for turn in sorted(turns, key=lambda turn: turn.start):
            if turn.start in reading.period:
                yield from conversations.add(turn)
    yield from conversations.close()


def _size(span: Span) -> int:
    texts = span.text.values()
    return _SPAN_SIZE + (sum(150 + len(str(text)) for text in texts) if texts else 0)


def _traces(place: Path, reading: Reading) -> Iterator[list[dict[str, Span]]]:
    """Yields batches of traces. Spans come in any order, so the longest idle traces go first."""
    held: dict[str, dict[str, Span]] = {}
    size, period = 0, reading.period
    for path in reading.files(place, _FILE.fullmatch):
        with reading.file(path) as damage:
            for span in read_spans(path, reading.with_text, damage):
                if span is None:
                    reading.unknown += 1
                elif period.start - DAY <= span.start <= period.end + DAY:
                    reading.unknown += span.role == "unknown" and span.start in period
                    held[span.trace] = spans = held.pop(span.trace, {})
                    size += 0 if span.id in spans else _size(span)
                    spans.setdefault(span.id, span)
                if size > _MOST_HELD:
                    idle = [held.pop(key) for key in list(held)[: len(held) // 4 + 1]]
                    size -= sum(_size(each) for trace in idle for each in trace.values())
                    yield idle
    yield list(held.values())


def _ancestors(span: Span, spans: dict[str, Span]) -> list[Span]:
    """Returns the spans above one, nearest first."""
    above: list[Span] = []
    while span.parent in spans and len(above) < _MAX_DEPTH:
        above.append(span := spans[span.parent])
    return above


def _turns(spans: dict[str, Span]) -> Iterable[TurnSpans]:
    turns: dict[str, TurnSpans] = defaultdict(TurnSpans)
    wrappers: set[str] = set()  # spans whose request or call an inner one reports too
    for span in sorted(spans.values(), key=lambda span: span.start):
        if span.role in ("step", "unknown"):
            continue
        above = [each for each in _ancestors(span, spans) if each.role not in ("step", "unknown")]
        top = next((each for each in [*reversed(above), span] if each.role == "agent"), None)
        turn = turns[top.id if top else ""]
        turn.root = top
        if span.role == "agent":
            continue
        if above and above[0].role == span.role and _same_work(span, above[0]):
            wrappers.add(above[0].id)
            turn.wrapped[span.id] = above[0]
        turn.steps.append(span)
        if any(each.role == "tool" and not _same_work(span, each) for each in above):
            turn.delegated.add(span.id)
    for turn in turns.values():
        turn.steps = [span for span in turn.steps if span.id not in wrappers]
    return turns.values()


def _same_work(inner: Span, outer: Span) -> bool:
    return inner.role == outer.role and (inner.role == "model" or inner.name == outer.name)
