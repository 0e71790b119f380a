"""Tells a YAML comment from the rest of a value, as in `input: Where is order #4417?`."""

import re

from yaml import Node, ScalarNode

_TEXT_KEYS = {"input", "system", "content", "expected", "value", "contains", "result"}
_AFTER_VALUE = re.compile(r" #([^\n]*)")
_CONTINUES_SENTENCE = re.compile(r" \d.*|.*[?？]\s*")


def cut_by_comment(text: str, node: Node, key: str) -> str | None:
    """Returns the whole typed value if what YAML takes for its comment looks like part of it.

    A comment that follows two spaces or a quoted value is always a comment.
    """
    if not isinstance(node, ScalarNode) or node.style:
        return None
    if not (found := _AFTER_VALUE.match(text, node.end_mark.index)):
        return None
    value, rest = node.value, found[1]
    if rest[:1].strip("# "):  # `order #4417`, `join #general`; but `mode: quick #for now`
        is_cut = key in _TEXT_KEYS or " " in value or (value and rest[0].isdigit())
    elif value[-1:].isalnum() and (key in ("input", "system", "content") or " " in value):
        is_cut = value.lower().endswith(" the") or _CONTINUES_SENTENCE.fullmatch(rest)
    else:
        is_cut = False
    return f"{value[-40:]} #{rest[:40]}".strip() if is_cut else None
