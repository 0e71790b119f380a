"""Reads the body of an HTTP answer: JSON, or a stream of server-sent events."""

import json
import re
from contextlib import suppress
from typing import Any

import orjson

from skills_eval.agents.provider_errors import ProviderError

_LINE_END = re.compile(r"\r\n?")
_UNFINISHED = ("error", "insufficient_system_resource", "network_error")


def parse_json(content: bytes | str) -> Any:
    """Returns the value of JSON, even if it holds half a character. Raises ValueError."""
    with suppress(orjson.JSONDecodeError):
        return orjson.loads(content)
    text = content.decode("utf-8-sig", "replace") if isinstance(content, bytes) else content
    with suppress(RecursionError):
        mended = json.dumps(json.loads(text), ensure_ascii=False)
        return orjson.loads(mended.encode(errors="replace"))
    raise ValueError("the JSON is nested too deeply")


def is_event_stream(content: bytes, content_type: str) -> bool:
    return "event-stream" in content_type or content.startswith((b"data:", b"event:"))


def event_data(content: bytes) -> list[str]:
    """Returns the data of each server-sent event. Raises ProviderError for an `error` event."""
    events = []
    for block in _LINE_END.sub("\n", content.decode("utf-8-sig", "replace")).split("\n\n"):
        fields = [line.partition(":")[::2] for line in block.split("\n")]
        lines = [value.removeprefix(" ") for name, value in fields if name == "data"]
        if any(name == "event" and value.strip() == "error" for name, value in fields):
            raise ProviderError(200, "\n".join(lines))
        if lines and lines != ["[DONE]"]:
            events.append("\n".join(lines))
    return events


def read_object(content: bytes | str, content_type: str = "") -> dict[str, Any]:
    """Returns a JSON object. Raises ProviderError for other content, or an error inside it."""
    try:
        parsed = parse_json(content)
    except ValueError:
        parsed = None
    if not isinstance(parsed, dict):
        text = content.decode(errors="replace") if isinstance(content, bytes) else content
        raise ProviderError(200, text)
    raise_for_error(parsed)
    return parsed


def raise_for_error(answer: dict[str, Any]) -> None:
    """Raises ProviderError if an answer with status 200 says that it failed."""
    choices = answer.get("choices")
    choice = choices[0] if choices and isinstance(choices, list) else None
    for part in (answer, choice):
        if isinstance(part, dict) and (error := part.get("error")):
            raise ProviderError(200, orjson.dumps({"error": error}).decode())
    if isinstance(choice, dict) and choice.get("finish_reason") in _UNFINISHED:
        raise unfinished(f"the reply ended with `{choice['finish_reason']}`")


def unfinished(problem: str = "the stream ended before the reply did") -> ProviderError:
    """Returns the error for a reply that the provider broke off, which counts as a 502."""
    return ProviderError(200, orjson.dumps({"code": 502, "message": problem}).decode())
