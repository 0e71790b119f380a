"""Converts what a user wrote to a declared type, or says where and why it does not fit."""

from collections.abc import Iterator, Sequence
from functools import cache
from types import UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

import msgspec
import orjson

T = TypeVar("T")

_BOOLEANS = {"yes": True, "on": True, "y": True, "是": True}
_BOOLEANS |= {"no": False, "off": False, "n": False, "否": False}
_TYPE_NAMES: dict[object, str] = {
    str: "text",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    list: "a list",
    dict: "a mapping",
    type(None): "nothing",
}
_BOUNDS = {
    "gt": "above {:g}",
    "ge": "at least {:g}",
    "lt": "below {:g}",
    "le": "at most {:g}",
    "min_length": "of length {} or more",
    "max_length": "of length {} or less",
    "pattern": "matching {}",
}


class ConversionError(Exception):
    def __init__(self, place: Sequence[str | int], problem: str) -> None:
        super().__init__(problem)
        self.place = place


def suggest(word: str, known: Sequence[str]) -> str:
    """Returns the remedy for a name that is not among the known ones."""
    from difflib import get_close_matches

    close = get_close_matches(word.lower(), known, n=1)
    return f"Did you mean `{close[0]}`?" if close else f"Use one of: {', '.join(known)}."


def convert(value: object, kind: type[T]) -> T:
    """Returns `value` as `kind`, first mending in place each part whose meaning is plain."""
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError:
        result: T = _mend(value, kind, [])
        return result


def _fits(value: object, kind: Any) -> bool:
    try:
        msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError:
        return False
    return True


def _spellings(value: object) -> list[object]:
    """Returns what else a value may mean: `enabled: no`, `id: 7`, `mode: Quick`, `tags: deep`."""
    if isinstance(value, int | float):
        return [orjson.dumps(value).decode() if isinstance(value, bool | float) else str(value)]
    if isinstance(value, str):
        return [
            _BOOLEANS.get(value.lower(), value.lower()),
            value.lower(),
            [value],
            [value.lower()],
        ]
    return []


@cache
def _alternatives(kind: Any) -> tuple[Any, ...]:
    """Returns the members of a union, or the type alone, without their constraints."""
    if get_origin(kind) is Annotated:
        return _alternatives(get_args(kind)[0])
    if get_origin(kind) in (Union, UnionType):
        return tuple(one for member in get_args(kind) for one in _alternatives(member))
    return () if kind is msgspec.UnsetType else (kind,)


def _json_type(kind: Any) -> Any:
    origin = get_origin(kind) or kind
    if origin in (tuple, set, frozenset, Sequence):
        return list
    return dict if isinstance(origin, type) and issubclass(origin, msgspec.Struct) else origin


@cache
def _fields(struct: type[msgspec.Struct]) -> dict[str, msgspec.structs.FieldInfo]:
    return {field.encode_name: field for field in msgspec.structs.fields(struct)}


def _parts(value: Any, kind: Any, place: list[str | int]) -> Iterator[tuple[str | int, Any]]:
    """Yields each key or index of a mapping or list, with the type declared for it."""
    arguments = get_args(kind)
    if isinstance(value, list) and arguments and arguments[1:] in ((), (...,)):
        yield from ((index, arguments[0]) for index in range(len(value)))
    elif isinstance(value, dict) and arguments:
        for key in list(value):
            if not _fits(key, arguments[0]):
                raise ConversionError([*place, key], _mismatch(key, arguments[0]))
            yield key, arguments[1]
    elif isinstance(value, dict) and kind is not dict:
        fields = _fields(kind)
        for key in list(value):
            if key in fields:
                yield key, fields[key].type
            elif kind.__struct_config__.forbid_unknown_fields:
                problem = f"unknown key `{key}`. {suggest(str(key), list(fields))}"
                raise ConversionError([*place, key], problem)
        for key, field in fields.items():
            if field.required and key not in value:
                raise ConversionError(place, f"missing key `{key}`. Add it, with a value.")


def _mend(value: Any, kind: Any, place: list[str | int]) -> Any:
    """Mends the parts of a value that does not fit, and returns it converted."""
    shapes = [one for one in _alternatives(kind) if _json_type(one) is type(value)]
    for key, part_kind in _parts(value, shapes[0], place) if len(shapes) == 1 else ():
        if _fits(value[key], part_kind):
            continue
        if value[key] is None and isinstance(value, dict):
            del value[key]  # a key with nothing after it, as when its lines are commented out
        elif meant := [one for one in _spellings(value[key]) if _fits(one, part_kind)]:
            value[key] = meant[0]
        else:
            _mend(value[key], part_kind, [*place, key])
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError as error:
        if error.__cause__ or len(shapes) > 1:  # the struct's own `__post_init__` refused it
            raise ConversionError(place, f"{error.__cause__ or error}. Correct it.") from None
        raise ConversionError(place, _mismatch(value, kind)) from None


def _describe(kind: Any) -> str:
    if get_origin(kind) is Annotated:
        inner, *constraints = get_args(kind)
        bounds = [
            words.format(bound)
            for name, words in _BOUNDS.items()
            for constraint in constraints
            if (bound := getattr(constraint, name, None)) is not None
        ]
        return f"{_describe(inner)} {' and '.join(bounds)}".strip()
    if get_origin(kind) in (Union, UnionType):
        members = (one for one in get_args(kind) if one not in (type(None), msgspec.UnsetType))
        return " or ".join(map(_describe, members))
    if get_origin(kind) is Literal:
        return " or ".join(f"`{choice}`" for choice in get_args(kind))
    return _TYPE_NAMES.get(_json_type(kind)) or str(getattr(kind, "__name__", kind))


def _mismatch(value: object, kind: Any) -> str:
    literals = [one for one in _alternatives(kind) if get_origin(one) is Literal]
    if literals and isinstance(value, str):
        choices = sorted(str(choice) for one in literals for choice in get_args(one) if choice)
        return f"not an allowed value: `{value[:60]}`. Use one of: {', '.join(choices)}."
    is_scalar = isinstance(value, str | int | float)
    got = f"`{str(value)[:60]}`" if is_scalar else _describe(type(value))
    return f"expected {_describe(kind)}, got {got}. Correct it."
