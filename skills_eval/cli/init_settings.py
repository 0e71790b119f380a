"""Changes single values in the text of a settings file, and keeps the rest as the user wrote it."""

import re
from collections.abc import Mapping

import orjson
import yaml

from skills_eval.inputs.yaml_reader import read_yaml

_PLAIN = re.compile(r"[A-Za-z_](?:[\w./@+:-]*\w)?")


def _spelled(value: str | None) -> str:
    plain = value and _PLAIN.fullmatch(value) and read_yaml(value)[0] == value
    return value if value and plain else orjson.dumps(value).decode()


def _entry(mapping: yaml.Node | None, key: str) -> tuple[yaml.Node, yaml.Node] | None:
    entries = mapping.value if isinstance(mapping, yaml.MappingNode) else []
    return next((entry for entry in entries if entry[0].value == key), None)


def _replaced(text: str, node: yaml.Node, new: str) -> str:
    start, end = node.start_mark.index, _end(node)
    old = text[start:end]
    return text[:start] + ("" if old else " ") + new + text[start + len(old.rstrip()) :]


def _end(node: yaml.Node) -> int:
    """A block's own end lies past the comments that follow it."""
    if isinstance(node, yaml.CollectionNode) and not node.flow_style:
        last = node.value[-1]
        return _end(last[1] if isinstance(last, tuple) else last)
    return int(node.end_mark.index)


def _added(text: str, mapping: yaml.Node | None, line: str) -> str:
    if not isinstance(mapping, yaml.MappingNode):
        return f"{text.rstrip()}\n{line}\n".lstrip("\n")
    if mapping.flow_style:
        after_brace = text.index("{", mapping.start_mark.index) + 1
        return f"{text[:after_brace]}{line}{', ' if mapping.value else ''}{text[after_brace:]}"
    line_end = f"{text}\n".index("\n", len(text[: _end(mapping)].rstrip()))
    indent = " " * mapping.value[0][0].start_mark.column
    return f"{text[:line_end]}\n{indent}{line}{text[line_end:]}"


def _commented_out(text: str, key: yaml.Node, value: yaml.Node) -> str:
    start, end = key.start_mark.index, len(text[: _end(value)].rstrip())
    indent = "\n" + " " * key.start_mark.column
    return f"{text[:start]}# {text[start:end].replace(indent, indent + '# ')}{text[end:]}"


def _set(text: str, mapping: yaml.Node | None, key: str, value: str | None) -> str:
    entry = _entry(mapping, key)
    if not entry:
        return text if value is None else _added(text, mapping, f"{key}: {_spelled(value)}")
    if value is None and not getattr(mapping, "flow_style", False):
        return _commented_out(text, *entry)
    return _replaced(text, entry[1], _spelled(value))


def _with_agent_mapping(text: str) -> str:
    """Opens up `agent: SPEC`, an `agent:` with nothing under it, or a file that has neither."""
    root = yaml.compose(text)
    entry = _entry(root, "agent")
    if entry and isinstance(entry[1], yaml.MappingNode):
        return text
    if root is not None and getattr(root, "flow_style", False):
        return _replaced(text, entry[1], "{}") if entry else _added(text, root, "agent: {}")
    indent = " " * (root.start_mark.column if isinstance(root, yaml.MappingNode) else 0)
    if not entry:
        return _added(text, root, f"agent:\n{indent}  spec: none")
    return re.sub(" +\0", "", _replaced(text, entry[1], f"\0\n{indent}  spec: none"))


def edited(text: str, top: Mapping[str, str], agent: Mapping[str, str | None]) -> str:
    """With these values at the top level and under `agent`. None comments one out."""
    text = _with_agent_mapping(text)
    for key, value in agent.items():
        section = _entry(yaml.compose(text), "agent")
        text = _set(text, section[1] if section else None, key, value)
    for key, value in top.items():
        text = _set(text, yaml.compose(text), key, value)
    return text
