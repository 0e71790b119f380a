"""Tool calling in plain text, for agents that have none of their own."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace

from msgspec import structs

from skills_eval.common.text import Lang, Text, render
from skills_eval.model.agent import Agent, Reply, Request
from skills_eval.model.message_formats import as_text
from skills_eval.model.transcript import Message, Tool, ToolCall, without_thinking

# Not an XML tag: gateways and model servers strip those, or parse them themselves.
_CALL = re.compile(r"^[ \t>*`-]*TOOL_CALL[:：*` \t]*(?:\n(?:```\w*\n)?)?(?=\{)", re.MULTILINE)
_DECODER = json.JSONDecoder()
_LONGEST_CALL = 100_000
_MOST_CALLS = 200


class ToolsRejected(Exception):
    """The endpoint turned out to have no tool calling."""


def _instructions(tools: Sequence[Tool], lang: Lang) -> str:
    lines = (
        as_text({"name": t.name, "description": t.description, "parameters": t.parameters})
        for t in tools
    )
    return render(Text("agents.tool_protocol", tools="\n".join(lines)), lang)


def _as_plain_messages(messages: Sequence[Message], instructions: str) -> list[Message]:
    plain: list[Message] = []
    names: dict[str, str] = {}
    previous_role = ""
    for message in messages:
        if message.role == "tool":
            line = f"TOOL_RESULT {names.get(message.tool_call_id, '')}: {message.content}"
            earlier = [plain.pop().content] if previous_role == "tool" else []
            plain.append(Message("user", "\n".join([*earlier, line])))
        elif message.role == "user" and instructions:
            plain.append(Message("user", f"{instructions}\n\n{message.content}"))
            instructions = ""
        else:
            names |= {call.id: call.name for call in message.tool_calls}
            calls = (
                "TOOL_CALL " + as_text({"name": call.name, "arguments": call.arguments})
                for call in message.tool_calls
            )
            plain.append(Message(message.role, "\n".join([message.content, *calls]).strip()))
        previous_role = message.role
    return plain


def _call_in(text: str) -> ToolCall:
    """Reads one call. A malformed one still counts, so that the agent is told and can retry."""
    try:
        call = _DECODER.raw_decode(text)[0]
        arguments = call.get("arguments", call.get("args", {}))
        as_text(arguments)
        return ToolCall(str(call["name"]), arguments)
    except (ValueError, KeyError, TypeError, RecursionError):
        line = text.partition("\n")[0]
        name = re.search(r'"name"\s*:\s*"([^"]*)"', line)
        return ToolCall(name[1] if name else "?", line)


def with_calls(message: Message) -> Message:
    """Turns TOOL_CALL lines into calls. What follows, such as an imagined result, is dropped."""
    message = without_thinking(message)
    words, *calls = _CALL.split(message.content, maxsplit=_MOST_CALLS)
    if not calls:
        return message
    return structs.replace(
        message,
        content=re.sub(r"```\w*\s*$", "", words).strip(),
        tool_calls=[_call_in(text[:_LONGEST_CALL]) for text in calls],
    )


def respond(agent: Agent, request: Request, lang: Lang) -> Reply:
    """Asks any agent, through its native tool calling where it has that."""
    if agent.native_tools:
        try:
            return agent.respond(request)
        except ToolsRejected:
            request.allowance.spend()
    instructions = _instructions(request.tools, lang) if request.tools else ""
    reply = agent.respond(
        replace(request, messages=_as_plain_messages(request.messages, instructions), tools=())
    )
    if not request.tools:
        return reply
    return replace(reply, messages=[*reply.messages[:-1], with_calls(reply.messages[-1])])
