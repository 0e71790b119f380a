"""Reads what a Python agent returned. A type that it does not know is an error, never graded."""

import inspect
import json
from collections.abc import AsyncIterable, Iterator, Mapping, Sequence
from dataclasses import is_dataclass, replace
from decimal import Decimal
from fractions import Fraction
from typing import Any

import msgspec
import orjson

from skills_eval.agents.completion import merge_chunks, read_completion
from skills_eval.agents.python.frameworks import is_from, read_agents_sdk, read_pydantic_ai
from skills_eval.agents.python.threads import Call
from skills_eval.agents.returned import added_messages, passages, reply_with_steps
from skills_eval.common.text import Text
from skills_eval.model.agent import Reply
from skills_eval.model.errors import AgentFailed, TrialError
from skills_eval.model.message_formats import read_messages
from skills_eval.model.transcript import Message, Usage

MAX_PIECES = 1_000_000  # of one generator
_REPLY_KEYS = ("output", "final_output", "reply", "answer", "content")
_REPLY_ATTRIBUTES = ("output", "final_output")
_JSON = orjson.OPT_NON_STR_KEYS | orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_PASSTHROUGH_DATACLASS


def reply_from(result: Any, asked: Sequence[Message], call: Call) -> Reply:
    """Waits for `result` to be complete and reads it. Raises TrialError for an unknown type."""
    while inspect.isawaitable(result):
        result = call.wait_for(result)
    if is_from(result, "agents", "RunResultStreaming"):
        _pieces(result.stream_events(), call)
    elif isinstance(result, Iterator | AsyncIterable):
        result = _joined(_pieces(result, call))
    reply = _read(result, asked)
    # A Python string can hold half a surrogate pair, which no JSON file can.
    plain = msgspec.to_builtins([reply.messages, reply.context], enc_hook=str, str_keys=True)
    cleaned = json.loads(json.dumps(plain, ensure_ascii=False).encode(errors="replace"))
    messages, context = msgspec.convert(cleaned, tuple[list[Message], list[str]])
    return replace(reply, messages=messages, context=context)


def _pieces(stream: Iterator[Any] | AsyncIterable[Any], call: Call) -> list[Any]:
    pieces: list[Any] = []

    def keep(piece: object) -> None:
        pieces.append(piece)
        if call.abandoned or len(pieces) > MAX_PIECES:
            raise AgentFailed(Text("agents.endless_stream", limit=MAX_PIECES))

    async def read_async(stream: AsyncIterable[Any]) -> None:
        async for piece in stream:
            keep(piece)

    if isinstance(stream, AsyncIterable):
        call.wait_for(read_async(stream))
    else:
        for piece in stream:
            keep(piece)
    return [piece for piece in pieces if piece is not None]


def _joined(pieces: list[Any]) -> object:
    """Returns the whole that a generator's pieces make up."""
    if all(isinstance(piece, str) for piece in pieces):
        return "".join(pieces)
    if all(isinstance(piece, bytes) for piece in pieces):
        return b"".join(pieces)
    if all(is_from(piece, "langchain_core", "BaseMessageChunk") for piece in pieces):
        return pieces[0] + pieces[1:] if pieces[1:] else pieces[0]
    if all(is_from(piece, "openai", "ChatCompletionChunk") for piece in pieces):
        return read_completion(merge_chunks([piece.model_dump() for piece in pieces]))[1]
    lists = [_field(piece, "messages") for piece in pieces]
    if all(isinstance(messages, list) for messages in lists):  # a graph's states, or their updates
        is_whole = lists[-1][:1] == lists[0][:1]
        return pieces[-1] if is_whole else [message for added in lists for message in added]
    if len(pieces) == 1:
        return pieces[0]
    if messages := _messages_in(pieces):
        only_text = all(m.role == "assistant" and not m.tool_calls for m in messages)
        return "".join(message.content for message in messages) if only_text else pieces
    kinds = " and ".join(sorted({type(piece).__name__ for piece in pieces}))
    raise TrialError(Text("agents.unknown_result", type=f"generator of {kinds}"))


def _read(result: Any, asked: Sequence[Message]) -> Reply:
    if isinstance(result, Reply):
        return result
    if is_from(result, "agents", "RunResultBase"):
        steps, usage = read_agents_sdk(result)
        return reply_with_steps(steps, _text(result.final_output, structured=True), usage)
    if is_from(result, "pydantic_ai", "AgentRunResult"):
        steps, usage = read_pydantic_ai(result)
        return _structured_reply(steps, result.output, usage)
    if is_from(result, "openai", "ChatCompletion"):
        return read_completion(result.model_dump())[1]
    if is_from(result, "openai", "Response"):
        return Reply([Message("assistant", result.output_text)])
    if is_from(result, "langgraph", "GraphOutput"):
        result = result.value
    if isinstance(result, list | tuple) and (messages := _messages_in(result)):
        return reply_with_steps(added_messages(messages, asked), usage=_usage(result))
    if (_field(result, "role") or hasattr(result, "type")) and (one := _messages_in([result])):
        return Reply(added_messages(one, asked) or [Message("assistant")], _usage([result]))
    reply = _read_state(result, asked) or Reply([Message("assistant", _output(result))])
    return replace(reply, context=_context(result) or reply.context)


def _read_state(state: Any, asked: Sequence[Message]) -> Reply | None:
    """Reads a graph's state, or anything else that has `messages`."""
    raw = _field(state, "messages")
    if not isinstance(raw, list | tuple) or not (messages := _messages_in(raw)):
        return None
    steps, usage = added_messages(messages, asked), _usage(raw)
    if (structured := _field(state, "structured_response")) is not None:
        return _structured_reply(steps, structured, usage)
    answered = steps and steps[-1].role == "assistant"
    if _reply_name(state) and not (answered and isinstance(state, Mapping)):
        return reply_with_steps(steps, _output(state), usage)
    return reply_with_steps(steps, usage=usage)


def _structured_reply(steps: list[Message], output: object, usage: Usage | None) -> Reply:
    """Returns `output` as the reply, without the stand-in tool call that delivered it."""
    text = _text(output, structured=True)
    last = next((message for message in reversed(steps) if message.role == "assistant"), None)
    for call in last.tool_calls if last else ():
        named = call.name == type(output).__name__ or call.name.startswith("final_result")
        if last and (named or (isinstance(output, dict) and call.arguments == output)):
            last.tool_calls = [other for other in last.tool_calls if other is not call]
            steps = [message for message in steps if message.tool_call_id != call.id]
    return reply_with_steps(steps, text, usage)


def _field(value: object, name: str) -> Any:
    return value.get(name) if isinstance(value, Mapping) else getattr(value, name, None)


def _messages_in(raw: Sequence[Any]) -> list[Message]:
    """Returns `raw` as messages, or nothing if it is data that only resembles them."""
    try:
        messages = read_messages(raw)
    except ValueError:
        return []
    has_content = any(message.content or message.tool_calls for message in messages)
    return messages if has_content or any(m.role == "assistant" for m in messages) else []


def _reply_name(result: object) -> str | None:
    if isinstance(result, Mapping):
        return next((key for key in _REPLY_KEYS if key in result), None)
    return next((name for name in _REPLY_ATTRIBUTES if hasattr(result, name)), None)


def _output(result: object) -> str:
    if not (name := _reply_name(result)):
        return _text(result)
    output = _field(result, name)
    if hasattr(output, "content") and (messages := _messages_in([output])):
        return messages[-1].content
    return _text(output, structured=True)


def _text(value: object, structured: bool = False) -> str:
    """Returns text as it is and plain data as JSON. With `structured`, records count as data."""
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if value is None or isinstance(value, str):
        return "".join(value or "")  # a subclass, such as an enum, becomes plain text
    if isinstance(value, int | Decimal | Fraction) and not isinstance(value, bool):
        return format(value)
    unknown = [value]

    def as_data(item: Any) -> object:
        if isinstance(item, Decimal):
            return str(item)
        if isinstance(item, Mapping | set | frozenset | tuple):
            return dict(item) if isinstance(item, Mapping) else list(item)
        if structured and hasattr(item, "model_dump"):
            return item.model_dump(mode="json")
        if structured and is_dataclass(item):
            return msgspec.to_builtins(item)
        unknown.append(item)
        raise TypeError

    try:
        return orjson.dumps(value, as_data, _JSON).decode()
    except TypeError:
        raise TrialError(Text("agents.unknown_result", type=type(unknown[-1]).__name__)) from None


def _usage(raw_messages: Sequence[Any]) -> Usage | None:
    counts = [c for raw in raw_messages if (c := getattr(raw, "usage_metadata", None))]
    usages = [Usage(count["input_tokens"], count["output_tokens"]) for count in counts]
    return sum(usages, Usage()) if usages else None


def _context(result: object) -> list[str]:
    """Returns the passages under `context` or `documents`, or in LangChain's tool artifacts."""
    messages = _field(result, "messages")
    artifacts = [_field(raw, "artifact") for raw in messages] if isinstance(messages, list) else []
    places = [_field(result, "context"), _field(result, "documents"), *artifacts]
    return [passage for place in places for passage in passages(place)]
