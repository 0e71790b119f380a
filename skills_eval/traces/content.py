"""Decodes a message's content, which the readers leave undecoded until its text is needed."""

from typing import Any

from msgspec import Raw, Struct

from skills_eval.traces.decoding import UNREADABLE, decode


class Block(Struct, gc=False):
    type: str = ""
    text: str = ""
    id: Any = None
    name: Any = None
    arguments: Any = None


_Content = list[Block] | str | None


def blocks_of(content: Raw) -> list[Block]:
    """Returns the blocks of some content. Anything but a list of blocks is one block of text."""
    try:
        found = decode(content, _Content) if content else None
    except UNREADABLE:
        found = bytes(content).decode(errors="replace")
    return found if isinstance(found, list) else [Block("text", found or "")]


def text_in(blocks: list[Block]) -> str:
    return "\n".join([block.text for block in blocks if block.text])


def text_of(content: Raw) -> str:
    return text_in(blocks_of(content))


def value_of(data: Raw | str) -> Any:
    """Returns the value that some JSON holds, or its text where it is not JSON."""
    try:
        return decode(data, Any) if data else {}
    except UNREADABLE:
        return data if isinstance(data, str) else bytes(data).decode(errors="replace")
