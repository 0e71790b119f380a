"""Reads a turn's tool calls and their results from a session's history."""

import re
from collections.abc import Iterator, Sequence

from skills_eval.agents.openclaw.installation import Json, dig
from skills_eval.agents.programs.output import TurnOutput
from skills_eval.model.transcript import Message, ToolCall

_WRAPPER = "tool_call"  # how a model calls all but the core tools
_FAILED_COMMAND = re.compile(r"\(Command (?:exited with code [1-9]|not found|not executable)")
_HANDS_OVER = ("sessions_spawn", "sessions_send", "agents_wait", "openclaw")


def _blocks(item: Json, kind: str) -> list[Json]:
    content = item.get("content")
    return [b for b in content if dig(b, "type") == kind] if isinstance(content, list) else []


def _text(item: Json) -> str:
    return "\n".join(str(block.get("text", "")) for block in _blocks(item, "text"))


def _call(block: Json) -> ToolCall:
    name, arguments = block.get("name", ""), block.get("arguments") or {}
    if name == _WRAPPER and isinstance(dig(arguments, "id"), str):
        name, arguments = arguments["id"].rpartition(":")[2], arguments.get("args") or {}
    elif name == "exec" and dig(arguments, "code"):  # JavaScript that calls tools, not a command
        name = "code_mode"
    return ToolCall(name, arguments, block.get("id", ""))


def _flattened(items: Sequence[Json]) -> Iterator[Json]:
    """Yields the items, with the calls that a tool made as calls and results of their own."""
    for item in items:
        if item.get("role") != "custom":
            yield item
        elif calls := _blocks(item, "toolCall"):
            yield {"role": "assistant", "content": calls}
            yield from ({**block, "role": "toolResult"} for block in _blocks(item, "toolResult"))


def awaits_sub_agent(items: Sequence[Json]) -> bool:
    """Returns whether the agent has yielded, and has yet to answer with its sub-agents' results."""
    for item in reversed(items):
        if item.get("toolName") == "sessions_yield" and not item.get("isError"):
            return True
        if item.get("role") == "assistant" and item.get("stopReason") not in (None, "toolUse"):
            return False
    return False


def last_words(items: Sequence[Json]) -> str:
    return next((_text(item) for item in reversed(items) if item.get("role") == "assistant"), "")


def read_turn(items: Sequence[Json]) -> TurnOutput:
    """Returns the steps that the agent took in a turn's items, without its final reply.

    The history masks and shortens text, so the reply is taken from the gateway's response.
    """
    items = list(_flattened(items))
    blocks = [block for item in items for block in _blocks(item, "toolCall")]
    # A call that only ran other tools is left out, since those have records of their own.
    wrappers = {block.get("parentToolCallId") for block in blocks} - {None}
    output, made, words = TurnOutput(), {block.get("id") for block in blocks}, ""
    for item in items:
        call_id = item.get("toolCallId", "")
        if item.get("role") == "assistant":
            words = "\n\n".join(filter(None, [words, _text(item)]))
            calls = [_call(b) for b in _blocks(item, "toolCall") if b.get("id") not in wrappers]
            if calls:
                output.messages.append(Message("assistant", words, calls))
                words = ""
            output.cut_short = "truncated" if item.get("stopReason") == "length" else ""
        elif item.get("role") == "toolResult" and call_id not in wrappers:
            if call_id not in made:  # of a call to a denied tool, only the result is kept
                attempt = ToolCall(item.get("toolName", ""), {}, call_id)
                output.messages.append(Message("assistant", tool_calls=[attempt]))
            output.messages.append(Message("tool", _text(item), tool_call_id=call_id))
            if item.get("isError") or _FAILED_COMMAND.search(_text(item)):
                output.failed_calls.add(call_id)
    calls = [call for message in output.messages for call in message.tool_calls]
    ran = {call.name for call in calls if call.id not in output.failed_calls}
    output.calls_visible = ran.isdisjoint(_HANDS_OVER)  # another session's calls are not shown
    return output
