"""Compares a tool call's arguments with the expected ones, which may offer choices."""

from collections.abc import Iterator
from typing import Any

from skills_eval.common.text import Text, clip
from skills_eval.grading.reading.json_values import as_typed, same_json

_ABSENT = Text("grading.absent")

Difference = tuple[str, object, object]  # where, what was expected, what came


def _is_choice(expected: object) -> bool:
    return isinstance(expected, dict) and "one_of" in expected


def check_choices(expected: Any) -> None:
    """Validates each `{one_of: [...], optional: true}` at any depth. Raises ValueError."""
    if _is_choice(expected):
        optional = expected.get("optional", False)
        if unknown := sorted(expected.keys() - {"one_of", "optional"}):
            raise ValueError(f"`{unknown[0]}` cannot stand beside `one_of`; only `optional` can")
        if not isinstance(optional, bool):
            raise ValueError("`optional` must be true or false")
        if not isinstance(expected["one_of"], list) or not (expected["one_of"] or optional):
            raise ValueError("`one_of` must list the acceptable values, as in {one_of: [cm, mm]}")
    if isinstance(expected, dict | list):
        for part in expected.values() if isinstance(expected, dict) else expected:
            check_choices(part)


def differences(expected: Any, got: Any, exact: bool, path: str = "") -> Iterator[Difference]:
    """Yields each place where `got` departs from `expected`. With `exact`, added keys count."""
    if path and _is_choice(expected):  # at the top, `one_of` is the name of an argument
        left_out = got is _ABSENT and expected.get("optional")
        if not left_out and all(
            any(differences(option, got, exact, path)) for option in expected["one_of"]
        ):
            yield path, expected if expected["one_of"] else _ABSENT, got
    elif isinstance(expected, dict) and isinstance(got, dict):
        for key in expected | got if exact else expected:
            inner = f"{path}.{key}" if path else key
            yield from differences(expected.get(key, _ABSENT), got.get(key, _ABSENT), exact, inner)
    elif isinstance(expected, list) and isinstance(got, list) and len(expected) == len(got):
        for index, item in enumerate(expected):
            yield from differences(item, got[index], exact, f"{path}[{index}]")
    elif not same_json(expected, got):
        yield path or "$", expected, got


def as_json(value: object) -> object:
    """Returns an argument for a message, with its quotes, so that "5" and 5 can be told apart."""
    return value if value is _ABSENT else clip(as_typed([value])[1:-1])
