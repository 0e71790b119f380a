"""Reads the spans in a file of OTLP JSON, whether it has an export a line or is one document."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct

from skills_eval.traces.damage import Damage
from skills_eval.traces.decoding import MAX_RECORD
from skills_eval.traces.json_lines import read_lines
from skills_eval.traces.json_list import find_list, open_json, stream_list

Attributes = dict[str, Any]


class _Value(Struct, gc=False, rename="camel"):
    """OTLP's typed wrapper around a value."""

    string_value: str | None = None
    int_value: int | str | None = None
    double_value: float | str | None = None
    bool_value: bool | None = None
    array_value: "dict[str, list[_Value] | None] | None" = None
    kvlist_value: "dict[str, list[_Attribute] | None] | None" = None

    def plain(self) -> Any:
        if self.array_value is not None:
            return [item.plain() for item in self.array_value.get("values") or ()]
        if self.kvlist_value is not None:
            return attributes_of(self.kvlist_value.get("values"))
        if self.int_value is not None:
            return int(self.int_value)
        values = (self.string_value, self.double_value, self.bool_value)
        return next((value for value in values if value is not None), None)


class _Attribute(Struct, gc=False):
    key: str = ""
    value: _Value | None = None


def attributes_of(listed: list[_Attribute] | None) -> Attributes:
    return {a.key: a.value.string_value or a.value.plain() for a in listed or () if a.value}


class _Event(Struct, gc=False):
    attributes: list[_Attribute] | None = None


class _Status(Struct, gc=False):
    code: int | str | None = None
    message: str | None = None


class RawSpan(Struct, gc=False, rename="camel"):
    trace_id: str
    span_id: str
    parent_span_id: str | None = None
    name: str = ""
    start_time_unix_nano: str | float = 0
    end_time_unix_nano: str | float = 0
    attributes: list[_Attribute] | None = None
    events: list[_Event] | None = None
    status: _Status | None = None


class _Holder(Struct, rename="camel"):
    """Any level above the spans. Tempo and Jaeger have wrappers of their own."""

    resource_spans: "list[_Holder]" = []
    batches: "list[_Holder]" = []
    scope_spans: "list[_Holder]" = []
    instrumentation_library_spans: "list[_Holder]" = []
    trace: "_Holder | None" = None
    result: "_Holder | None" = None
    spans: list[RawSpan] = []

    def all_spans(self) -> Iterator[RawSpan]:
        yield from self.spans
        lists = self.resource_spans + self.batches + self.scope_spans
        for inner in filter(None, [*lists, *self.instrumentation_library_spans]):
            yield from inner.all_spans()
        if inner_one := self.trace or self.result:
            yield from inner_one.all_spans()


def read_exports(path: Path, damage: Damage) -> Iterator[list[RawSpan] | None]:
    """Yields batches of spans, and None for a record without any, such as one of metrics."""
    if path.suffix == ".zst" or _has_a_record_a_line(path):
        for holders in read_lines(path, _Holder, damage):
            yield from (list(holder.all_spans()) or None for holder in holders)
        return
    with open_json(path) as file:
        if prefix := find_list(file, lambda key: key.endswith("Spans.item.spans"), "resourceSpans"):
            yield from stream_list(file, RawSpan, prefix, damage)


def _has_a_record_a_line(path: Path) -> bool:
    """Tells by the first lines, since a collector writes lines to a file that ends in .json."""
    with open_json(path) as file:
        first, second = file.readline(MAX_RECORD // 8), file.readline(2)
    whole = first.startswith("{") and first.rstrip().endswith("}") and len(first) < MAX_RECORD // 8
    return whole or not first or (second.startswith('{"') and not first.startswith("["))
