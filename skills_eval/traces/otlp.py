"""Reads the spans in a file of OTLP JSON, whether it has an export a line or is one document."""

from collections.abc import Container, Iterator
from pathlib import Path
from typing import Any

from msgspec import Raw, Struct

from skills_eval.traces.damage import Damage
from skills_eval.traces.decoding import MAX_RECORD, UNREADABLE, decode, decoder_of
from skills_eval.traces.json_lines import read_lines
from skills_eval.traces.json_list import find_list, open_json, stream_list

Attributes = dict[str, Any]
_Other = list[Raw] | str | float | bool | None  # in a record of another kind


class _Value(Struct, gc=False, rename="camel"):
    """OTLP's typed wrapper around a value."""

    string_value: str | None = None
    int_value: int | str | None = None
    double_value: float | str | None = None
    bool_value: bool | None = None
    array_value: "dict[str, list[_Value] | None] | None" = None
    kvlist_value: "dict[str, list[_Pair] | None] | None" = None

    def plain(self) -> Any:
        if self.int_value is not None:
            return int(self.int_value)
        if self.array_value is not None:
            return [item.plain() for item in self.array_value.get("values") or ()]
        if self.kvlist_value is not None:
            pairs = self.kvlist_value.get("values") or ()
            return {pair.key: pair.value.plain() for pair in pairs if pair.value}
        values = (self.string_value, self.double_value, self.bool_value)
        return next((value for value in values if value is not None), None)


class _Pair(Struct, gc=False):
    key: str = ""
    value: _Value | None = None


class Attribute(Struct, gc=False):
    """An attribute of a span. Most are not needed, so its value is decoded only on demand."""

    key: str = ""
    value: Raw = Raw(b"null")


_decode_value = decoder_of(_Value | None).decode


def attributes_of(listed: list[Attribute], keys: Container[str]) -> Attributes:
    """Returns the values of the attributes with these keys. Raises one of UNREADABLE."""
    found = {}
    for attribute in listed:
        if attribute.key in keys:
            try:
                value = _decode_value(attribute.value)
            except UNREADABLE:
                value = decode(attribute.value, _Value)
            if value is not None:
                found[attribute.key] = value.string_value or value.plain()
    return found


class _Event(Struct, gc=False):
    attributes: list[Attribute] | None = None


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
    attributes: list[Attribute] | None = None
    events: list[_Event] | None = None
    status: _Status | None = None


class _Holder(Struct, rename="camel"):
    """Any level above the spans. Tempo and Jaeger have wrappers of their own."""

    resource_spans: "list[_Holder]" = []
    batches: "list[_Holder]" = []
    scope_spans: "list[_Holder]" = []
    instrumentation_library_spans: "list[_Holder]" = []
    trace: "_Holder | _Other" = None
    result: "_Holder | _Other" = None
    spans: list[RawSpan] = []

    def all_spans(self) -> list[RawSpan]:
        spans = self.spans
        lists = self.resource_spans + self.batches + self.scope_spans
        for inner in (*lists, *self.instrumentation_library_spans, self.trace or self.result):
            if isinstance(inner, _Holder):
                spans += inner.all_spans()
        return spans


def read_exports(path: Path, damage: Damage) -> Iterator[list[RawSpan] | None]:
    """Yields batches of spans, and None for a record without any, such as one of metrics."""
    if path.suffix == ".zst" or _has_a_record_a_line(path):
        for holders in read_lines(path, _Holder, damage):
            yield from (holder.all_spans() or None for holder in holders)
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
