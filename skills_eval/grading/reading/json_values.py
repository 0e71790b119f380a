"""Finds, looks up and compares JSON values."""

import json
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

import msgspec
import orjson

_FENCE = re.compile(r"```(?:json\w?)?(.*?)```", re.DOTALL | re.IGNORECASE)
_OPENING = re.compile(r'\{\s*["}]|\[\s*(?:[-\d"\[\]{]|true|false|null)')
_MAX_BROKEN_STARTS = 50
_STEP = re.compile(
    r"""\.?(?:\[(?P<index>-?\d+)\]|\['(?P<single>[^']*)'\]|\["(?P<double>[^"]*)"\]"""
    r"""|"(?P<quoted>[^"]*)"|(?P<key>[\w$@-]+(?:[ :/][\w$@-]+)*))(?=[.\[]|$)"""
)


def _steps(path: str) -> list[str] | None:
    """Returns the keys and indexes of a plain path, or None for an expression."""
    steps, position = [], 0
    while position < len(path):
        if not (match := _STEP.match(path, position)):
            return None
        steps.append(match[match.lastgroup or 0])
        position = match.end()
    return steps


def _walk(data: Any, steps: list[str]) -> object:
    """Follows a plain path. jmespath would not tell an absent value from null."""
    for step in steps:
        if isinstance(data, dict):
            data = data[step]
        elif isinstance(data, list) and re.fullmatch(r"-?\d+", step):
            data = data[int(step)]
        else:
            raise LookupError(step)
    return data


@lru_cache(maxsize=1024)
def compile_path(path: str) -> Callable[[Any], object]:
    """Returns a function that looks the path up. Raises ValueError for a bad path."""
    if not path.strip():
        raise ValueError("the path is empty; write one such as `items[0].name`")
    bare = re.sub(r"^(?:\$(?:\.|$|(?=\[))|[@.]$)", "", path.strip())
    if (steps := _steps(bare)) is not None:
        return lambda data: _walk(data, steps)
    import jmespath

    try:
        expression = jmespath.compile(bare)
    except (ValueError, RecursionError):
        raise ValueError(f"`{path}` is not a path; write one such as `items[0].name`") from None

    def search(data: Any) -> object:
        try:
            found = expression.search(data)
        except (jmespath.exceptions.JMESPathTypeError, TypeError):
            found = None  # the data has another shape than the path assumes
        except jmespath.exceptions.JMESPathError as error:
            raise ValueError(f"`{path}` is not a path ({error})") from None
        if found is None or found == []:
            raise LookupError(path)
        return found

    return search


def lookup(data: object, path: str) -> object:
    """Returns the value at `a.b[0]`, `a.b.0`, `$.a` or a JMESPath expression.

    Raises LookupError where it is absent, and ValueError for a bad path.
    """
    return compile_path(path)(data)


def same_json(a: object, b: object) -> bool:
    """Returns whether two values are equal as JSON: 1 equals 1.0, and true does not equal 1."""
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(same_json(a[key], b[key]) for key in a)
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(same_json, a, b))
    return isinstance(a, bool) == isinstance(b, bool) and a == b


def as_typed(value: object) -> str:
    """Returns the text that a user typed for a value, so that 0 in JSON and in CSV are alike."""
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()


def texts_in(value: object) -> Iterator[str]:
    """Yields every key and scalar of a JSON value as text, without JSON's escapes."""
    pending = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, dict):
            pending += [*item, *item.values()]
        elif isinstance(item, list):
            pending += item
        else:
            yield str(item)


def json_in(text: str) -> Any:
    """Returns the whole reply as JSON, else its last fenced JSON, else the longest in its prose."""
    for candidate in (text.lstrip("\ufeff"), *reversed(_FENCE.findall(text))):
        try:
            return orjson.loads(candidate)
        except orjson.JSONDecodeError:
            continue
    longest, position, broken = "", 0, 0
    while broken < _MAX_BROKEN_STARTS and (opening := _OPENING.search(text, position)):
        try:
            position = json.JSONDecoder().raw_decode(text, opening.start())[1]
            longest = max(text[opening.start() : position], longest, key=len)
        except (ValueError, RecursionError):
            position, broken = _end_of_brackets(text, opening.start()), broken + 1
    if not longest:
        raise ValueError("the reply holds no valid JSON")
    return orjson.loads(longest)


def _end_of_brackets(text: str, start: int) -> int:
    """Returns where a broken value ends, so that no sound part of it is taken for the JSON."""
    depth = 0
    for bracket in re.compile(r"[\[\]{}]").finditer(text, start):
        depth += 1 if bracket[0] in "[{" else -1
        if not depth:
            return bracket.end()
    return len(text)
