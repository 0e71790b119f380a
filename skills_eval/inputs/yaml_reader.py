"""YAML in which a value means what the user typed, read within limits.

YAML 1.1 reads `no` as false, `007` as 7 and `12:30` as 750. Here only what JSON would also read
as a number, a boolean or null is one. Values are built from the parser's events, so that nesting
and aliases are refused before they cost anything, and each value's line is known.
"""

import re
from dataclasses import dataclass, field
from typing import Any

import yaml

MAX_DEPTH = 100
MAX_ALIASED_VALUES = 2_000_000

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,99})(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?")
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_NO_KEY = object()

Lines = dict[tuple[int, object], int]  # (id of a list or mapping, index or key) -> line


class YamlError(Exception):
    def __init__(self, line: int, problem: str) -> None:
        super().__init__(problem)
        self.line = line


def _plain(text: str, verbatim: bool) -> object:
    number = _NUMBER.fullmatch(text)
    if not number:
        return _WORDS.get(text.lower(), text) if len(text) < 6 else text
    value = float(text) if number.lastindex else int(text)
    return text if verbatim and str(value) != text else value


@dataclass(slots=True)
class _Open:
    """A list or mapping whose end has not come yet."""

    value: Any
    line: int
    anchor: str | None
    size_before: int
    key: Any = _NO_KEY
    merged: list[Any] = field(default_factory=list)


class _Builder:
    def __init__(self, verbatim: frozenset[str]) -> None:
        self.verbatim = verbatim
        self.stack = [_Open([], 0, None, 0)]
        self.lines: Lines = {}
        self.anchors: dict[str, tuple[object, int]] = {}
        self.size = self.aliased = 0

    def take(self, event: Any) -> None:
        line = event.start_mark.line + 1
        if isinstance(event, yaml.ScalarEvent):
            self._scalar(event, line)
        elif isinstance(event, yaml.CollectionStartEvent):
            if len(self.stack) > MAX_DEPTH:
                raise YamlError(line, f"nested deeper than {MAX_DEPTH} levels")
            value: object = {} if isinstance(event, yaml.MappingStartEvent) else []
            self.stack.append(_Open(value, line, event.anchor, self.size))
        elif isinstance(event, yaml.CollectionEndEvent):
            self._close(self.stack.pop())
        elif isinstance(event, yaml.AliasEvent):
            self._alias(str(event.anchor), line)

    def _scalar(self, event: Any, line: int) -> None:
        top, value = self.stack[-1], event.value
        is_key = top.key is _NO_KEY and type(top.value) is dict
        if event.implicit[0] and not is_key:
            value = _plain(value, top.key in self.verbatim)
        if event.anchor:
            self.anchors[event.anchor] = (value, 1)
        self._add(value, line)

    def _alias(self, name: str, line: int) -> None:
        if name not in self.anchors:
            raise YamlError(line, f"*{name} names no earlier anchor; put text in quotes")
        value, size = self.anchors[name]
        self.size += size
        self.aliased += size
        if self.aliased > MAX_ALIASED_VALUES:
            raise YamlError(line, f"aliases expand to more than {MAX_ALIASED_VALUES:,} values")
        self._add(value, line)

    def _close(self, done: _Open) -> None:
        for defaults in done.merged:
            if not isinstance(defaults, dict):
                raise YamlError(done.line, "<< takes a mapping, or a list of mappings")
            done.value.update({k: v for k, v in defaults.items() if k not in done.value})
        if done.anchor:
            self.anchors[done.anchor] = (done.value, self.size - done.size_before + 1)
        self._add(done.value, done.line)

    def _add(self, value: object, line: int) -> None:
        self.size += 1
        top = self.stack[-1]
        if type(top.value) is list:
            self.lines[id(top.value), len(top.value)] = line
            top.value.append(value)
        elif top.key is _NO_KEY:
            if not isinstance(value, str):
                raise YamlError(line, "a key must be text; put text with braces in quotes")
            if value in top.value:
                raise YamlError(line, f"the key `{value}` appears twice; is a `- ` missing?")
            self.lines[id(top.value), value] = line
            top.key = value
        else:
            if top.key == "<<":
                top.merged += value if isinstance(value, list) else [value]
            else:
                top.value[top.key] = value
            top.key = _NO_KEY


def read_yaml(text: str, verbatim: frozenset[str] = frozenset()) -> tuple[Any, Lines]:
    """Under a key in `verbatim`, a number such as `1.10` stays text so as to keep its spelling."""
    builder = _Builder(verbatim)
    try:
        for event in yaml.parse(text, Loader=_LOADER):
            builder.take(event)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        problem = f"{error.problem}; check the indentation, and quote text that has `: ` in it"
        raise YamlError(line, problem) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise YamlError(line, "a control character; remove it") from None
    documents = [document for document in builder.stack[0].value if document is not None]
    if len(documents) > 1:
        line = builder.lines[id(builder.stack[0].value), 1]
        raise YamlError(line, "a second document begins; remove the `---` before it")
    return (documents[0] if documents else None), builder.lines
