"""Reads OpenAI, Anthropic and LangChain messages, and writes OpenAI's."""

from collections.abc import Iterable, Mapping
from typing import Any

import orjson

from skills_eval.model.transcript import Message, Role, ToolCall

_ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "ai": "assistant",
    "tool": "tool",
    "function": "tool",
}


def _arguments(raw: object) -> object:
    if not isinstance(raw, str):
        return {} if raw is None else raw
    try:
        return orjson.loads(raw.strip() or "{}")
    except orjson.JSONDecodeError:
        return raw


def _call(raw: Mapping[str, Any]) -> ToolCall:
    body = raw.get("function") or raw
    given = next((body[key] for key in ("arguments", "args", "input") if key in body), None)
    return ToolCall(str(body["name"]), _arguments(given), str(raw.get("id") or ""))


def _text(content: Any) -> str:
    if not isinstance(content, list):
        return "" if content is None else str(content)
    texts = (block if isinstance(block, str) else block.get("text") for block in content)
    return "\n".join(text for text in texts if text)


def _fields(raw: Any) -> Mapping[str, Any]:
    """A message's own fields, out of the wrappers in which LangChain and the SDKs keep them."""
    if hasattr(raw, "model_dump"):
        raw = raw.model_dump()
    if isinstance(raw, list | tuple):
        return dict(zip(("role", "content"), raw, strict=True))
    if "kwargs" in raw:
        return {**raw["kwargs"], "type": raw["id"][-1]}
    return {**raw["data"], "type": raw["type"]} if "data" in raw else dict(raw)


def _calls(fields: Mapping[str, Any], blocks: list[dict[str, Any]]) -> list[ToolCall]:
    listed = [*(fields.get("tool_calls") or ()), *(fields.get("invalid_tool_calls") or ())]
    # LangChain keeps the provider's own form beside its parsed calls: count each call once.
    raw = (
        listed
        or [block for block in blocks if block.get("type") == "tool_use"]
        or (fields.get("additional_kwargs") or {}).get("tool_calls")
        or filter(None, [fields.get("function_call")])
    )
    return [_call(call) for call in raw]


def _read(raw: object) -> list[Message]:
    fields = _fields(raw)
    name = str(fields.get("role") or fields["type"]).lower()
    role = _ROLES[name.removesuffix("chunk").removesuffix("message")]
    content = fields.get("content")
    blocks = [b for b in content if isinstance(b, dict)] if isinstance(content, list) else []
    results = [
        Message("tool", _text(block.get("content")), tool_call_id=block.get("tool_use_id", ""))
        for block in blocks
        if block.get("type") == "tool_result"
    ]
    thinking = "".join(block.get("thinking", "") for block in blocks)
    message = Message(
        role,
        _text(content) or _text(fields.get("refusal")),
        _calls(fields, blocks),
        str(fields.get("tool_call_id") or ""),
        _text(fields.get("reasoning_content") or fields.get("reasoning") or thinking),
    )
    return results if results and not message.content else [*results, message]


def read_messages(raw_messages: Iterable[object]) -> list[Message]:
    """Raises ValueError, naming the message that is in none of the known forms."""
    messages: list[Message] = []
    for number, raw in enumerate(raw_messages, 1):
        try:
            messages += _read(raw)
        except (KeyError, TypeError, AttributeError, ValueError, IndexError):
            raise ValueError(
                f"message {number} needs a `role` (system, user, assistant or tool), "
                "`content`, and a `name` in each tool call"
            ) from None
    return messages


def as_text(value: object) -> str:
    """Text as it is, anything else as JSON."""
    return value if isinstance(value, str) else orjson.dumps(value, default=str).decode()


def to_openai(message: Message) -> dict[str, Any]:
    fields: dict[str, Any] = {"role": message.role, "content": message.content}
    if message.tool_calls:
        fields["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": as_text(call.object_arguments)},
            }
            for call in message.tool_calls
        ]
    if message.role == "tool":
        fields["tool_call_id"] = message.tool_call_id
    return fields
