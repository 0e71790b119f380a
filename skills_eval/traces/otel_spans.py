"""Reads OTLP JSON, and keeps of each span what the GenAI conventions or OpenInference say."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from skills_eval.traces.damage import Damage
from skills_eval.traces.decoding import MAX_RECORD
from skills_eval.traces.json_lines import read_lines
from skills_eval.traces.json_list import find_list, open_json, stream_list
from skills_eval.traces.times import seconds

Role = Literal["agent", "model", "tool", "step", "unknown"]
Attributes = dict[str, Any]

_ROLES: dict[str, Role] = {
    **dict.fromkeys(("invoke_agent", "invoke_workflow", "agent", "chain", "workflow"), "agent"),
    **dict.fromkeys(("chat", "text_completion", "generate_content", "llm"), "model"),
    **dict.fromkeys(("execute_tool", "tool"), "tool"),
}
_KIND_KEYS = ("gen_ai.operation.name", "openinference.span.kind", "llm.request.type")
_TEXT_KEYS = (
    *("gen_ai.input.", "gen_ai.output.", "gen_ai.system_instructions", "gen_ai.tool.call."),
    *("gen_ai.prompt.", "gen_ai.completion.", "llm.input_messages.", "llm.output_messages."),
)
_VALUES = ("input.value", "output.value")
_HEX = re.compile(r"[0-9a-fA-F]*")


class _Attribute(Struct, gc=False):
    key: str = ""
    value: dict[str, Any] | None = None


class _Event(Struct, gc=False):
    attributes: list[_Attribute] | None = None


class _Status(Struct, gc=False):
    code: int | str | None = None
    message: str | None = None


class _Span(Struct, gc=False, rename="camel"):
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
    spans: list[_Span] = []

    def all_spans(self) -> Iterator[_Span]:
        yield from self.spans
        lists = self.resource_spans + self.batches + self.scope_spans
        for inner in filter(None, [*lists, *self.instrumentation_library_spans]):
            yield from inner.all_spans()
        if inner_one := self.trace or self.result:
            yield from inner_one.all_spans()


class Span(Struct, gc=False):
    trace: str
    id: str
    parent: str
    role: Role
    start: float
    end: float
    error: str | None = None
    name: str = ""  # of the model or the tool
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float = 0.0
    response_id: str = ""
    conversation: str = ""
    reports_a_run: bool = False  # of an agent, not of a mere chain
    text: Attributes = {}  # the attributes that hold messages, arguments and results


def read_spans(path: Path, with_text: bool, damage: Damage) -> Iterator[Span | None]:
    """Yields each span of a file, and None for a record without spans, such as one of metrics."""
    if path.suffix == ".zst" or _has_a_record_a_line(path):
        for holders in read_lines(path, _Holder, damage):
            for holder in holders:
                found = list(holder.all_spans())
                yield from _spans(found, with_text, damage) if found else [None]
        return
    with open_json(path) as file:
        if prefix := find_list(file, lambda key: key.endswith("Spans.item.spans"), "resourceSpans"):
            for spans in stream_list(file, _Span, prefix, damage):
                yield from _spans(spans, with_text, damage)


def _has_a_record_a_line(path: Path) -> bool:
    """Tells by the first lines, since a collector writes lines to a file that ends in .json."""
    with open_json(path) as file:
        first, second = file.readline(MAX_RECORD // 8), file.readline(2)
    whole = first.startswith("{") and first.rstrip().endswith("}") and len(first) < MAX_RECORD // 8
    return whole or not first or (second.startswith('{"') and not first.startswith("["))


def _plain(value: dict[str, Any] | None) -> Any:
    """Returns the value inside OTLP's typed wrapper."""
    for kind, inner in (value or {}).items():
        if kind == "arrayValue":
            return [_plain(item) for item in inner.get("values") or ()]
        if kind == "kvlistValue":
            return {item["key"]: _plain(item.get("value")) for item in inner.get("values") or ()}
        return inner
    return None


def _hex(trace_id: str) -> str:
    """Returns an id in hex, as protobuf's own JSON has it in base64."""
    if not _HEX.fullmatch(trace_id):
        with suppress(ValueError):
            return base64.b64decode(trace_id, validate=True).hex()
    return trace_id.lower()


def _first(attributes: Attributes, *keys: str) -> Any:
    for key in keys:
        if value := attributes.get(key):
            return value
    return None


def _amount(attributes: Attributes, *keys: str) -> float:
    amount = float(_first(attributes, *keys) or 0)
    if not 0 <= amount < 1e15:
        raise ValueError
    return amount


def _role(attributes: Attributes) -> Role:
    if named := _first(attributes, *_KIND_KEYS):
        return _ROLES.get(str(named).lower(), "step")
    if "gen_ai.tool.name" in attributes:
        return "tool"
    return "model" if "gen_ai.request.model" in attributes else "unknown"


def _spans(raw_spans: list[_Span], with_text: bool, damage: Damage) -> Iterator[Span]:
    for raw in raw_spans:
        try:
            yield _span(raw, with_text)
        except (ValueError, TypeError, KeyError, AttributeError):
            damage.skip_for("startTimeUnixNano" if not raw.start_time_unix_nano else "attributes")


def _span(raw: _Span, with_text: bool) -> Span:
    holders: list[_Event | _Span] = [*(raw.events or ()), raw]
    found = {each.key: _plain(each.value) for one in holders for each in one.attributes or ()}
    start, end = (seconds(int(t)) for t in (raw.start_time_unix_nano, raw.end_time_unix_nano))
    if not start:
        raise ValueError
    span = Span(_hex(raw.trace_id), raw.span_id, raw.parent_span_id or "", _role(found), start, end)
    if span.role in ("step", "unknown"):
        return span
    status = raw.status or _Status()
    if status.code in (2, "STATUS_CODE_ERROR") or found.get("error.type"):
        said = (found.get("error.type"), status.message or found.get("exception.message"))
        span.error = " ".join(str(part) for part in said if part)
    span.conversation = str(_first(found, "gen_ai.conversation.id", "session.id") or "")
    span.reports_a_run = str(_first(found, *_KIND_KEYS)).lower() in ("invoke_agent", "agent")
    if span.role == "tool":
        span.name = str(_first(found, "gen_ai.tool.name", "tool.name") or raw.name)
    else:
        _add_usage(span, found)
    if with_text or (span.role == "tool" and span.error is not None):
        keys = _TEXT_KEYS if span.role == "model" else _TEXT_KEYS + _VALUES
        span.text = {key: value for key, value in found.items() if key.startswith(keys)}
    return span


def _add_usage(span: Span, found: Attributes) -> None:
    usage, counts = "gen_ai.usage", "llm.token_count"
    span.name = str(_first(found, "gen_ai.request.model", "llm.model_name") or "")
    span.response_id = str(found.get("gen_ai.response.id") or "")
    span.input_tokens = int(
        _amount(found, f"{usage}.input_tokens", f"{usage}.prompt_tokens", f"{counts}.prompt")
    )
    span.output_tokens = int(
        _amount(
            found, f"{usage}.output_tokens", f"{usage}.completion_tokens", f"{counts}.completion"
        )
    )
    span.cost_usd = _amount(found, f"{usage}.cost", "llm.cost.total", "operation.cost")
