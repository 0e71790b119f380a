"""Reads the messages in a span's attributes: GenAI's parts, or the flattened forms."""

from collections import defaultdict
from typing import Any, Literal

from skills_eval.model.message_formats import as_text, read_messages
from skills_eval.model.transcript import Message
from skills_eval.traces.content import value_of
from skills_eval.traces.otlp import Attributes

RUN_MESSAGES = "pydantic_ai.all_messages"  # on an agent's span, in GenAI's form
_FLAT_PREFIXES = {
    "input": ("llm.input_messages.", "gen_ai.prompt."),
    "output": ("llm.output_messages.", "gen_ai.completion."),
}
_ROLES = {"input": "user", "output": "assistant"}


def parsed(value: Any) -> Any:
    """Returns an attribute's value, which is a JSON string where an SDK has no nested values."""
    return value_of(value) if isinstance(value, str) else value or {}


def messages_of(attributes: Attributes, side: Literal["input", "output"]) -> list[Message]:
    """Returns what a span was sent or answered, and nothing where that is in no known form."""
    try:
        whole_run = attributes.get(RUN_MESSAGES) if side == "input" else None
        if given := attributes.get(f"gen_ai.{side}.messages") or whole_run:
            raw = [each for message in parsed(given) for each in _from_parts(message, side)]
        else:
            raw = _from_flat(attributes, side)
        if side == "input" and (system := parsed(attributes.get("gen_ai.system_instructions"))):
            parts = system if isinstance(system, list) else [{"type": "text", "content": system}]
            raw[:0] = _from_parts({"role": "system", "parts": parts}, side)
        return read_messages(raw)
    except (ValueError, TypeError, KeyError, AttributeError):
        return []


def _role(message: dict[str, Any], side: str) -> str:
    return "assistant" if message.get("role") == "model" else message.get("role") or _ROLES[side]


def _from_parts(message: dict[str, Any], side: str) -> list[dict[str, Any]]:
    """Returns a GenAI message as chat messages, in which each tool result stands alone."""
    if "parts" not in message:
        return [message]
    parts = defaultdict(list)
    for part in message["parts"]:
        parts[part.get("type")].append(part)
    results = [
        {
            "role": "tool",
            "tool_call_id": part.get("id"),
            "content": as_text(part.get("response", part.get("result", ""))),
        }
        for part in parts["tool_call_response"]
    ]
    texts = [as_text(part.get("content") or "") for part in parts["text"]]
    own = {"role": _role(message, side), "content": texts, "tool_calls": parts["tool_call"]}
    return results if results and not texts else [*results, own]


def _numbered(attributes: Attributes, *prefixes: str) -> list[Attributes]:
    """Groups `PREFIX.N.KEY` by N, without the wrappers that OpenInference puts before KEY."""
    groups: dict[int, Attributes] = defaultdict(dict)
    for prefix in prefixes:
        for key, value in attributes.items():
            if key.startswith(prefix):
                number, _, rest = key.removeprefix(prefix).partition(".")
                for wrapper in ("message.", "message_content.", "tool_call.", "function."):
                    rest = rest.removeprefix(wrapper)
                groups[int(number)][rest] = value
        if groups:
            break
    return [groups[number] for number in sorted(groups)]


def _from_flat(attributes: Attributes, side: str) -> list[dict[str, Any]]:
    return [
        {
            "role": _role(message, side),
            "content": message.get("content") or _numbered(message, "contents."),
            "tool_calls": _numbered(message, "tool_calls."),
            "tool_call_id": message.get("tool_call_id"),
        }
        for message in _numbered(attributes, *_FLAT_PREFIXES[side])
    ]
