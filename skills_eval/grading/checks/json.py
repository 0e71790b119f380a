"""The checks that read a reply as JSON."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import orjson
from msgspec import UNSET

from skills_eval.common.text import Text, clip
from skills_eval.grading.checks.patterns import matches
from skills_eval.grading.quoting import mismatch, shown
from skills_eval.grading.reading.json_values import (
    as_typed,
    compile_path,
    json_in,
    lookup,
    same_json,
)
from skills_eval.model.check import Check
from skills_eval.model.errors import TrialError
from skills_eval.model.transcript import Transcript
from skills_eval.model.verdict import PASSED, Verdict, failed

_ANNOTATIONS = {"$schema", "$id", "$defs", "$comment", "definitions", "title", "description"}


def _timed_pattern(validator: Any, pattern: str, instance: object, schema: object) -> Iterator[Any]:
    from jsonschema import ValidationError

    if isinstance(instance, str) and not matches(pattern, instance):
        yield ValidationError(f"{clip(instance)!r} does not match {pattern!r}")


def _check_references(resource: Any, resolver: Any) -> None:
    from referencing.exceptions import Unresolvable

    if isinstance(resource.contents, dict) and "$ref" in resource.contents:
        try:
            resolver.lookup(reference := resource.contents["$ref"])
        except Unresolvable:
            raise ValueError(
                f"`$ref: {reference}` is not in this schema, and nothing is fetched; "
                "put what it names under `$defs`"
            ) from None
    for part in resource.subresources():
        _check_references(part, resolver.in_subresource(part))


@lru_cache(maxsize=1024)
def _validator(source: str) -> Any:
    from jsonschema import Draft202012Validator, SchemaError, validators
    from referencing import Registry, Resource
    from referencing.jsonschema import DRAFT202012

    try:
        schema = orjson.loads(source)
    except orjson.JSONDecodeError:
        schema = None
    if not isinstance(schema, dict) or not isinstance(schema.get("$schema", ""), str):
        raise ValueError("`value` must be a JSON Schema, such as {type: object}")
    draft = validators.validator_for(schema, Draft202012Validator)
    try:
        draft.check_schema(schema)
    except SchemaError as error:
        problem = f"{error.json_path}: {clip(error.message)}"
        raise ValueError(f"`value` is not a valid JSON Schema ({problem})") from None
    if not schema.keys() & draft.VALIDATORS.keys():
        key = next((key for key in schema if key not in _ANNOTATIONS), "name")
        raise ValueError(
            "`value` has no JSON Schema keyword, so any JSON would pass; write it as "
            f"{{type: object, required: [{key}], properties: {{{key}: {{type: string}}}}}}"
        )
    nothing_remote: Registry[Any] = Registry()
    root = Resource.from_contents(schema, DRAFT202012)
    _check_references(root, nothing_remote.resolver_with_root(root))
    schema.pop("$schema", None)  # or a `$ref` to the root would bring the untimed `pattern` back
    timed = validators.extend(draft, {"pattern": _timed_pattern})  # type: ignore[no-untyped-call]
    return timed(schema, registry=nothing_remote, format_checker=draft.FORMAT_CHECKER)


class _JsonCheck(Check):
    def grade(self, transcript: Transcript) -> Verdict:
        try:
            data = json_in(transcript.reply)
        except ValueError:
            return mismatch("JSON", transcript.reply)
        return self._grade(data)

    def _grade(self, data: object) -> Verdict:
        raise NotImplementedError


class JsonSchema(_JsonCheck):
    """Passes when the reply's JSON fits the schema."""

    value: Any

    def __post_init__(self) -> None:
        _validator(as_typed(self.value))

    def _grade(self, data: object) -> Verdict:
        from jsonschema.exceptions import best_match

        try:
            error = best_match(_validator(as_typed(self.value)).iter_errors(data))
        except RecursionError:
            raise TrialError("the schema or the reply is nested too deeply to validate") from None
        if error is None:
            return PASSED
        return failed(Text("grading.schema", path=shown(error.json_path), why=shown(error.message)))


class JsonPath(_JsonCheck):
    """Passes when the reply's JSON has the path, and the value there if one is given."""

    path: str
    value: Any = UNSET  # without it, the path has only to exist

    def __post_init__(self) -> None:
        compile_path(self.path)

    def _grade(self, data: object) -> Verdict:
        try:
            found = lookup(data, self.path)
        except LookupError:
            return failed(Text("grading.no_path", path=self.path, got=shown(as_typed(data))))
        if self.value is UNSET or _equals_typed(found, as_typed(self.value)):
            return PASSED
        expected, got = shown(as_typed(self.value)), shown(as_typed(found))
        return failed(Text("grading.at_path", path=self.path, expected=expected, got=got))


def _equals_typed(found: object, typed: str) -> bool:
    if isinstance(found, str):
        return found == typed or found.lower() == typed.lower() in ("true", "false")
    try:
        return same_json(found, orjson.loads(typed.lower() if typed.isalpha() else typed))
    except orjson.JSONDecodeError:
        return False
