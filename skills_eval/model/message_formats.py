"""Reads OpenAI, Anthropic and LangChain messages, and writes OpenAI's two forms."""

from collections.abc import Iterable, Mapping
from typing import Any

import msgspec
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


def read_arguments(raw: object) -> object:
    """Returns a tool call's arguments as parsed JSON, or as text if they are broken."""
    if not isinstance(raw, str):
        return {} if raw is None else raw
    try:
        return orjson.loads(raw.strip() or "{}")
    except orjson.JSONDecodeError:
        return raw


def _call(raw: Mapping[str, Any]) -> ToolCall:
    body = raw.get("function") or raw
    given = next((body[key] for key in ("arguments", "args", "input") if key in body), None)
    return ToolCall(str(body["name"]), read_arguments(given), str(raw.get("id") or ""))


def _text(content: Any) -> str:
    if not isinstance(content, list):
        return "" if content is None else str(content)
    texts = (b if isinstance(b, str) else b.get("text") or b.get("refusal") for b in content)
    return "\n".join(text for text in texts if text)


def _fields(raw: Any) -> Mapping[str, Any]:
    """Returns a message's fields, without the wrappers that LangChain and the SDKs add."""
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


def _read_item(kind: str, fields: Mapping[str, Any]) -> list[Message] | None:
    """Reads an item of the Responses API that is not a message. Returns None for any other."""
    call_id = str(fields.get("call_id") or fields.get("id") or "")
    if kind == "reasoning":
        thought = _text(fields.get("content") or fields.get("summary"))
        return [Message("assistant", reasoning=thought)] if thought else []
    if kind.endswith("_call_output"):
        return [Message("tool", _text(fields["output"]), tool_call_id=call_id)]
    if kind.endswith("_call") and call_id:  # a hosted tool, such as web_search_call, has no name
        name = fields.get("name") or kind.removesuffix("_call")
        given = fields.get("arguments") or fields.get("action") or fields.get("input")
        return [Message("assistant", "", [ToolCall(str(name), read_arguments(given), call_id)])]
    return [] if kind in ("mcp_list_tools", "compaction") else None


def _read(raw: object) -> list[Message]:
    fields = _fields(raw)
    name = str(fields.get("role") or fields["type"]).lower()
    if name not in _ROLES and (item := _read_item(name, fields)) is not None:
        return item
    role = _ROLES[name.removesuffix("chunk").removesuffix("message")]
    content = fields.get("content")
    blocks = [b for b in content if isinstance(b, dict)] if isinstance(content, list) else []
    results = [
        Message("tool", _text(block.get("content")), tool_call_id=block.get("tool_use_id", ""))
        for block in blocks
        if block.get("type") == "tool_result"
    ]
    thinking = "".join(_text(block.get("thinking")) for block in blocks)
    message = Message(
        role,
        _text(content) or _text(fields.get("refusal")),
        _calls(fields, blocks),
        str(fields.get("tool_call_id") or ""),
        _text(fields.get("reasoning_content") or fields.get("reasoning") or thinking),
    )
    return results if results and not message.content else [*results, message]


def read_messages(raw_messages: Iterable[object]) -> list[Message]:
    """Reads messages in any known form. Raises ValueError, naming one that is in none."""
    messages: list[Message] = []
    for number, raw in enumerate(raw_messages, 1):
        try:
            read = _read(raw)
        except (KeyError, TypeError, AttributeError, ValueError, IndexError):
            raise ValueError(
                f"message {number} needs a `role` (system, user, assistant or tool), "
                "`content`, and a `name` in each tool call"
            ) from None
        # The Responses API gives each of several parallel calls an item of its own.
        if read and read[0].tool_calls and messages and messages[-1].tool_calls and _is_item(raw):
            messages[-1].tool_calls += read.pop().tool_calls
        messages += read
    return messages


def _is_item(raw: object) -> bool:
    return str(_fields(raw).get("type")).endswith("_call")


def as_text(value: object) -> str:
    """Returns text as it is, and anything else as JSON."""
    return value if isinstance(value, str) else msgspec.json.encode(value, enc_hook=str).decode()


def to_openai(message: Message) -> dict[str, Any]:
    """Returns a message in the form of the Chat Completions API."""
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


def to_responses(message: Message) -> list[dict[str, Any]]:
    """Returns a message as input items of the Responses API."""
    if message.role == "tool":
        result = {"call_id": message.tool_call_id, "output": message.content}
        return [{"type": "function_call_output", **result}]
    calls = [
        {
            "type": "function_call",
            "call_id": call.id,
            "name": call.name,
            "arguments": as_text(call.object_arguments),
        }
        for call in message.tool_calls
    ]
    said = [{"role": message.role, "content": message.content}]
    return said + calls if message.content or not calls else calls
