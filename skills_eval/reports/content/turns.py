"""A conversation as the turns that a reader sees."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

import msgspec

from skills_eval.model.transcript import Message, ToolCall
from skills_eval.reports.blocks import Turn


def turns(messages: Sequence[Message], sort_keys: bool = False) -> Iterator[Turn]:
    """Yields the turns in order, but each tool result directly after its own call."""
    answered = 0
    for index, message in enumerate(messages):
        if index < answered:
            continue
        if message.reasoning:
            yield Turn("reasoning", message.reasoning)
        if message.content or not message.tool_calls:
            yield Turn(message.role, message.content)
        if message.tool_calls:
            later = (messages[n] for n in range(index + 1, len(messages)))
            results = list(takewhile(lambda each: each.role == "tool", later))
            answered = index + 1 + len(results)
            yield from _calls_with_results(message.tool_calls, results, sort_keys)


def _calls_with_results(
    calls: Sequence[ToolCall], results: list[Message], sort_keys: bool
) -> Iterator[Turn]:
    """Yields each call and its result, matched by id or, where there is none, by order."""
    ids = {call.id for call in calls}
    for number, call in enumerate(calls, 1):
        place = f"{number}/{len(calls)}" if len(calls) > 1 else ""
        yield Turn("tool_call", _arguments(call, sort_keys), call.name, place)
        own = [each for each in results if each.tool_call_id == call.id]
        own = own or [each for each in results if each.tool_call_id not in ids]
        if own:
            results.remove(own[0])
            yield Turn("tool", own[0].content, call.name, place)
    yield from (Turn("tool", each.content) for each in results)


def _arguments(call: ToolCall, sort_keys: bool) -> str:
    if isinstance(call.arguments, str):
        return call.arguments
    encoded = msgspec.json.encode(call.arguments, order="sorted" if sort_keys else None)
    return msgspec.json.format(encoded, indent=0).decode()
