"""Fills a case in from its suite's `defaults` and its own `vars`."""

import re
from collections.abc import Callable
from typing import Any

from skills_eval.inputs.document import suggest
from skills_eval.inputs.suites.files import Entry
from skills_eval.model.message_formats import as_text

_PLACEHOLDER = re.compile(r"\{\{\s*([^\W\d][\w -]*?)\s*\}\}")
_TEXT_KEYS = ("input", "system", "follow_ups", "context", "files")
_VALUE_KEYS = ("expected", "checks", "tools", "twin")
_MERGED_KEYS = ("vars", "files")


def defaults_of(entry: Entry) -> Entry | None:
    """Returns the `defaults` of the suite that holds this entry."""
    suite = entry.document.data
    if entry.place and isinstance(suite, dict) and suite.get("defaults"):
        return Entry(suite["defaults"], entry.document, ["defaults"])
    return None


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def with_defaults(entry: Entry) -> Entry:
    """Returns the case with the defaults under it. Their checks come after its own."""
    if (defaults := defaults_of(entry)) is None:
        return entry
    shared, own = defaults.data, entry.data
    case = shared | own
    for key in _MERGED_KEYS:
        if isinstance(shared.get(key), dict) and isinstance(own.get(key), dict):
            case[key] = shared[key] | own[key]
    if checks := _listed(shared.get("checks")):
        case["checks"] = [*_listed(own.get("checks")), *checks]
        if isinstance(twin := case.get("twin"), dict):
            case["twin"] = twin | {"checks": [*_listed(twin.get("checks")), *checks]}
    return entry.at(case)


def _key(name: object) -> str:
    """Returns the spelling that a table gives to its column of this name."""
    return re.sub(r"[\s-]+", "_", str(name).strip().lower())


def _filled(value: Any, look_up: Callable[[str], Any], typed: bool, pattern: bool = False) -> Any:
    """Replaces placeholders in one pass, so that a variable's own braces stay text."""
    if isinstance(value, list):
        return [_filled(item, look_up, typed) for item in value]
    if isinstance(value, dict):
        is_regex = value.get("type") == "regex"
        return {
            key: _filled(item, look_up, typed and key not in _TEXT_KEYS, is_regex)
            for key, item in value.items()
        }
    if not isinstance(value, str):
        return value
    if typed and (whole := _PLACEHOLDER.fullmatch(value)):
        return look_up(whole[1])
    spell = re.escape if pattern else str
    return _PLACEHOLDER.sub(lambda found: spell(as_text(look_up(found[1]))), value)


def with_variables(entry: Entry) -> Entry:
    """Returns the case with each `{{name}}` filled in. Without `vars`, braces are just text."""
    variables = entry.data.get("vars")
    if not variables or not isinstance(variables, dict):
        return entry
    by_key = {_key(name): value for name, value in variables.items()}

    def look_up(name: str) -> Any:
        if name not in variables and _key(name) not in by_key:
            remedy = suggest(name, [str(known) for known in variables])
            raise entry.error(f"`{{{{{name}}}}}` has no value. Add it to `vars`. {remedy}")
        return variables[name] if name in variables else by_key[_key(name)]

    templated = {key: entry.data[key] for key in (*_TEXT_KEYS, *_VALUE_KEYS) if key in entry.data}
    return entry.at(entry.data | _filled(templated, look_up, typed=True))
