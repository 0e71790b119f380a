"""Keeps of each span what the GenAI conventions or OpenInference say."""

import base64
import re
from contextlib import suppress
from functools import lru_cache
from typing import Any, Literal

from msgspec import Struct, convert, field, structs

from skills_eval.traces.damage import Damage
from skills_eval.traces.decoding import UNREADABLE
from skills_eval.traces.otel_messages import RUN_MESSAGES
from skills_eval.traces.otlp import Attributes, RawSpan, attributes_of

Role = Literal["agent", "model", "tool", "step", "unknown"]

_ROLES: dict[str, Role] = {
    **dict.fromkeys(("invoke_agent", "invoke_workflow", "agent", "chain", "workflow"), "agent"),
    **dict.fromkeys(("chat", "text_completion", "generate_content", "llm"), "model"),
    **dict.fromkeys(("execute_tool", "tool"), "tool"),
}
_TEXT_KEYS = (
    *("gen_ai.input.", "gen_ai.output.", "gen_ai.system_instructions", "gen_ai.tool.call."),
    *("gen_ai.prompt.", "gen_ai.completion.", "llm.input_messages.", "llm.output_messages."),
)
_VALUES = ("input.value", "output.value")
_HEX = re.compile(r"[0-9a-fA-F]*")


def _attribute(key: str) -> Any:
    return field(default=None, name=key)


class _Known(Struct, gc=False):
    """The attributes that every span is read for. `oi_` is OpenInference, `old_` a former name."""

    kind: Any = _attribute("gen_ai.operation.name")
    oi_kind: Any = _attribute("openinference.span.kind")
    old_kind: Any = _attribute("llm.request.type")
    error_type: Any = _attribute("error.type")
    exception: Any = _attribute("exception.message")
    conversation: Any = _attribute("gen_ai.conversation.id")
    oi_conversation: Any = _attribute("session.id")
    tool: Any = _attribute("gen_ai.tool.name")
    oi_tool: Any = _attribute("tool.name")
    model: Any = _attribute("gen_ai.request.model")
    oi_model: Any = _attribute("llm.model_name")
    response_id: Any = _attribute("gen_ai.response.id")
    input_tokens: Any = _attribute("gen_ai.usage.input_tokens")
    old_input_tokens: Any = _attribute("gen_ai.usage.prompt_tokens")
    oi_input_tokens: Any = _attribute("llm.token_count.prompt")
    output_tokens: Any = _attribute("gen_ai.usage.output_tokens")
    old_output_tokens: Any = _attribute("gen_ai.usage.completion_tokens")
    oi_output_tokens: Any = _attribute("llm.token_count.completion")
    cost: Any = _attribute("gen_ai.usage.cost")
    oi_cost: Any = _attribute("llm.cost.total")
    logfire_cost: Any = _attribute("operation.cost")


_KNOWN_KEYS = frozenset(each.encode_name for each in structs.fields(_Known))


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


def spans_of(raw_spans: list[RawSpan], with_text: bool, damage: Damage) -> list[Span]:
    """Returns the spans that can be read, and notes the others as damage."""
    spans = []
    for raw in raw_spans:
        try:
            spans.append(_span(raw, with_text))
        except (*UNREADABLE, TypeError, OverflowError):
            damage.skip_for("startTimeUnixNano" if not raw.start_time_unix_nano else "attributes")
    return spans


@lru_cache(64)
def _hex(trace_id: str) -> str:
    """Returns an id in hex, as protobuf's own JSON has it in base64."""
    if not _HEX.fullmatch(trace_id):
        with suppress(ValueError):
            return base64.b64decode(trace_id, validate=True).hex()
    return trace_id.lower()


def _implied_role(known: _Known) -> Role:
    if known.tool is not None:
        return "tool"
    return "unknown" if known.model is None else "model"


def _span(raw: RawSpan, with_text: bool) -> Span:
    listed = raw.attributes or []
    for event in raw.events or ():
        listed = (event.attributes or []) + listed
    known = convert(attributes_of(listed, _KNOWN_KEYS), _Known)
    start, end = int(raw.start_time_unix_nano) / 1e9, int(raw.end_time_unix_nano) / 1e9
    if not start:
        raise ValueError
    kind = str(known.kind or known.oi_kind or known.old_kind or "").lower()
    role = _ROLES.get(kind, "step") if kind else _implied_role(known)
    span = Span(_hex(raw.trace_id), raw.span_id, raw.parent_span_id or "", role, start, end)
    if role in ("step", "unknown"):
        return span
    status = raw.status
    if known.error_type or (status and status.code in (2, "STATUS_CODE_ERROR")):
        said = (known.error_type, (status and status.message) or known.exception)
        span.error = " ".join(str(part) for part in said if part)
    if role == "tool":
        span.name = str(known.tool or known.oi_tool or raw.name)
    else:
        span.reports_a_run = kind in ("invoke_agent", "agent")
        _add_usage(span, known)
    if with_text or (role == "tool" and span.error is not None):
        span.conversation = str(known.conversation or known.oi_conversation or "")
        prefixes: tuple[str, ...] = _TEXT_KEYS if role == "model" else _TEXT_KEYS + _VALUES
        if role == "agent" and span.error is not None:  # its request may have no messages
            prefixes += (RUN_MESSAGES,)
        span.text = attributes_of(listed, {a.key for a in listed if a.key.startswith(prefixes)})
    return span


def _add_usage(span: Span, known: _Known) -> None:
    if name := known.model or known.oi_model:
        span.name = str(name)
    if known.response_id:
        span.response_id = str(known.response_id)
    if amount := known.input_tokens or known.old_input_tokens or known.oi_input_tokens:
        span.input_tokens = int(_checked(amount))
    if amount := known.output_tokens or known.old_output_tokens or known.oi_output_tokens:
        span.output_tokens = int(_checked(amount))
    if amount := known.cost or known.oi_cost or known.logfire_cost:
        span.cost_usd = _checked(amount)


def _checked(value: Any) -> float:
    amount = float(value)
    if not 0 <= amount < 1e15:
        raise ValueError
    return amount
