"""Keeps of each span what the GenAI conventions or OpenInference say."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from skills_eval.traces.damage import Damage
from skills_eval.traces.otlp import Attributes, RawSpan, attributes_of, read_exports

Role = Literal["agent", "model", "tool", "step", "unknown"]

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
_INPUT_TOKENS = (
    "gen_ai.usage.input_tokens",
    "gen_ai.usage.prompt_tokens",
    "llm.token_count.prompt",
)
_OUTPUT_TOKENS = (
    "gen_ai.usage.output_tokens",
    "gen_ai.usage.completion_tokens",
    "llm.token_count.completion",
)
_COST = ("gen_ai.usage.cost", "llm.cost.total", "operation.cost")
_VALUES = ("input.value", "output.value")
_HEX = re.compile(r"[0-9a-fA-F]*")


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
    """Yields each span of a file, and None for a record without spans."""
    for batch in read_exports(path, damage):
        yield from [None] if batch is None else _spans(batch, with_text, damage)


@lru_cache(64)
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


def _amount(attributes: Attributes, keys: tuple[str, ...]) -> float:
    amount = float(_first(attributes, *keys) or 0)
    if not 0 <= amount < 1e15:
        raise ValueError
    return amount


def _implied_role(attributes: Attributes) -> Role:
    if "gen_ai.tool.name" in attributes:
        return "tool"
    return "model" if "gen_ai.request.model" in attributes else "unknown"


def _spans(raw_spans: list[RawSpan], with_text: bool, damage: Damage) -> Iterator[Span]:
    for raw in raw_spans:
        try:
            yield _span(raw, with_text)
        except (ValueError, TypeError, OverflowError):
            damage.skip_for("startTimeUnixNano" if not raw.start_time_unix_nano else "attributes")


def _span(raw: RawSpan, with_text: bool) -> Span:
    found = attributes_of(raw.attributes)
    for event in raw.events or ():
        found = attributes_of(event.attributes) | found
    start, end = int(raw.start_time_unix_nano) / 1e9, int(raw.end_time_unix_nano) / 1e9
    if not start:
        raise ValueError
    kind = str(_first(found, *_KIND_KEYS) or "").lower()
    role = _ROLES.get(kind, "step") if kind else _implied_role(found)
    span = Span(_hex(raw.trace_id), raw.span_id, raw.parent_span_id or "", role, start, end)
    if span.role in ("step", "unknown"):
        return span
    code, message = (raw.status.code, raw.status.message) if raw.status else (0, "")
    if code in (2, "STATUS_CODE_ERROR") or found.get("error.type"):
        said = (found.get("error.type"), message or found.get("exception.message"))
        span.error = " ".join(str(part) for part in said if part)
    span.conversation = str(_first(found, "gen_ai.conversation.id", "session.id") or "")
    span.reports_a_run = kind in ("invoke_agent", "agent")
    if span.role == "tool":
        span.name = str(_first(found, "gen_ai.tool.name", "tool.name") or raw.name)
    else:
        _add_usage(span, found)
    if with_text or (span.role == "tool" and span.error is not None):
        keys = _TEXT_KEYS if span.role == "model" else _TEXT_KEYS + _VALUES
        span.text = {key: value for key, value in found.items() if key.startswith(keys)}
    return span


def _add_usage(span: Span, found: Attributes) -> None:
    span.name = str(_first(found, "gen_ai.request.model", "llm.model_name") or "")
    span.response_id = str(found.get("gen_ai.response.id") or "")
    span.input_tokens = int(_amount(found, _INPUT_TOKENS))
    span.output_tokens = int(_amount(found, _OUTPUT_TOKENS))
    span.cost_usd = _amount(found, _COST)
