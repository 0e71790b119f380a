"""Renames the tools whose names the model APIs reject, such as `math.factorial`, and back."""

import re
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace

from msgspec import structs

from skills_eval.model.agent import Request
from skills_eval.model.transcript import Message

_LONGEST = 64
_FORBIDDEN = re.compile(r"[^A-Za-z0-9_-]")


def api_names(request: Request) -> dict[str, str]:
    """Returns a valid, distinct name for each tool in `request` that lacks one."""
    names = [tool.name for tool in request.tools]
    names += [call.name for message in request.messages for call in message.tool_calls]
    renamed: dict[str, str] = {}
    for name in dict.fromkeys(names):
        valid = _FORBIDDEN.sub("_", name)[:_LONGEST]
        if valid != name:
            if valid in names or valid in renamed.values() or not name.isascii():
                valid = f"{valid[: _LONGEST - 9]}_{zlib.crc32(name.encode()):08x}"
            renamed[name] = valid
    return renamed


def rename_calls(messages: Sequence[Message], names: Mapping[str, str]) -> list[Message]:
    return [
        structs.replace(
            message,
            tool_calls=[
                structs.replace(call, name=names.get(call.name, call.name))
                for call in message.tool_calls
            ],
        )
        for message in messages
    ]


def rename_tools(request: Request, names: Mapping[str, str]) -> Request:
    tools = [replace(tool, name=names.get(tool.name, tool.name)) for tool in request.tools]
    return replace(request, messages=rename_calls(request.messages, names), tools=tools)
