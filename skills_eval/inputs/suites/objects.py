"""Reads cases that a script gives to `evaluate` as Python objects."""

import dataclasses
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import msgspec

from skills_eval.inputs.document import Document
from skills_eval.inputs.suites.files import Entry, checked_entries, listed_entries
from skills_eval.model.check import Check

# Takes a check or a function, and returns the check as a suite would spell it.
SpellCheck = Callable[[Check | Callable[..., object]], dict[str, Any]]

SOURCE = Path("the cases given to evaluate")


def _plain(value: Any, spell: SpellCheck) -> Any:
    """Returns a copy that holds only what JSON can, so the caller's objects are never changed."""
    if isinstance(value, Check) or callable(value):
        return spell(value)
    if hasattr(value, "model_dump"):
        value = value.model_dump(exclude_none=True)
    elif dataclasses.is_dataclass(value):
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        value = {name: given for name, given in fields.items() if given is not None}
    if isinstance(value, Mapping):
        return {str(key): _plain(item, spell) for key, item in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return [_plain(item, spell) for item in value]
    return msgspec.to_builtins(value, enc_hook=str)


def entries_of(cases: object, spell: SpellCheck) -> list[Entry]:
    """Returns the entries of a list of cases, or of a mapping with `tests` and `defaults`."""
    return checked_entries(listed_entries(Document(SOURCE, _plain(cases, spell))), SOURCE)
