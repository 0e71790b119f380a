"""Finds the reply in what a user's service sends: JSON, a stream or plain text."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from skills_eval.agents.bodies import (
    event_data,
    is_event_stream,
    parse_json,
    raise_for_error,
    unfinished,
)
from skills_eval.agents.rejections import UnreadableReply
from skills_eval.agents.returned import added_messages, passages, reply_with_steps
from skills_eval.common.text import Text, clip
from skills_eval.grading.reading.json_values import compile_path, lookup
from skills_eval.model.agent import Reply
from skills_eval.model.errors import InputError
from skills_eval.model.message_formats import as_text, read_messages
from skills_eval.model.transcript import Message, Usage

_USUAL_PATHS = (
    *("choices[0].message.content", "choices[0].delta.content", "message.content"),
    *("output", "reply", "answer", "response", "content", "text", "messages"),
)


def _parts(content: bytes, content_type: str) -> list[Any]:
    """Returns an answer as one JSON value or text, or a stream as one for each event."""
    if is_event_stream(content, content_type):
        if not (events := event_data(content)):
            raise unfinished()
        return _events(events)
    text = content.decode("utf-8-sig", "replace")
    with suppress(ValueError):
        whole = parse_json(text)
        return [whole if isinstance(whole, dict | list | str) else text]
    if "json" in content_type:
        with suppress(ValueError):  # JSON lines
            return [parse_json(line) for line in text.strip().split("\n")]
    if "json" in content_type or ("html" in content_type and text.lstrip().startswith("<")):
        raise UnreadableReply(Text("agents.not_a_reply", problem=clip(text)))
    return [text]


def _events(texts: list[str]) -> list[Any]:
    """Returns the JSON objects among a stream's events or, if there are none, its whole text."""
    values = []
    for text in texts:
        with suppress(ValueError):
            values.append(parse_json(text))
    if records := [value for value in values if isinstance(value, dict)]:
        return records
    all_quoted = len(values) == len(texts) and all(isinstance(value, str) for value in values)
    return ["".join(values if all_quoted else texts)]


def _found(parts: list[Any], path: str) -> list[Any]:
    values = []
    for part in parts:
        with suppress(LookupError):
            values.append(lookup(part, path))
    return [value for value in values if value is not None]


def _usage(parts: list[Any]) -> Usage | None:
    for names in (("prompt_tokens", "completion_tokens"), ("input_tokens", "output_tokens")):
        counts = [count for name in names for count in _found(parts, f"usage.{name}")[-1:]]
        if len(counts) == 2 and all(isinstance(count, int) for count in counts):
            return Usage(*counts)
    return None


def _reply(values: list[Any], asked: Sequence[Message]) -> Reply:
    *earlier, last = values
    if isinstance(last, list):
        with suppress(ValueError):
            messages = read_messages(last)
            if any(message.content or message.tool_calls for message in messages):
                return reply_with_steps(added_messages(messages, asked))
    text = "".join(map(as_text, earlier))
    repeats_all = len(earlier) > 1 and last == text  # a stream's last event often does
    return Reply([Message("assistant", text if repeats_all else text + as_text(last))])


class AnswerReader:
    """Reads answers by the JSON paths `agent.reply` and `agent.context`."""

    def __init__(self, reply_path: str | None, context_path: str | None) -> None:
        self._reply_path, self._context_path = reply_path, context_path
        for key, path in (("reply", reply_path), ("context", context_path)):
            try:
                compile_path("$" if path is None else path)
            except ValueError as error:
                raise InputError(f"agent.{key}: {error}.") from None

    def read(self, content: bytes, content_type: str, asked: Sequence[Message]) -> Reply:
        """Raises ProviderError for an answer that reports an error, or UnreadableReply."""
        parts = _parts(content, content_type)
        for part in parts:
            if isinstance(part, dict):
                raise_for_error(part)
        reply = replace(_reply(self._values(parts), asked), usage=_usage(parts))
        if self._context_path:
            return replace(reply, context=passages(_found(parts, self._context_path)))
        return reply

    def _values(self, parts: list[Any]) -> list[Any]:
        if isinstance(parts[0], str) and not self._reply_path:
            return parts
        paths = [self._reply_path] if self._reply_path else _USUAL_PATHS
        for path in paths:
            if values := _found(parts, path):
                return values
        answer = clip(as_text(parts[-1]))
        raise UnreadableReply(Text("agents.no_reply_at", path=", ".join(paths[-7:]), answer=answer))
