"""Adds a case to a suite file, and keeps what the file holds, comments included."""

import textwrap
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
import yaml

from skills_eval.inputs.files import read_text
from skills_eval.inputs.suites.files import read_entries
from skills_eval.inputs.suites.format import Case
from skills_eval.model.errors import InputError
from skills_eval.store.disk import write_atomically

Test = dict[str, Any]
_BREAKS = set("\n\x85\u2028\u2029")
_ENCODER = msgspec.json.Encoder(decimal_format="number")


class _Dumper(yaml.SafeDumper):
    """Writes a text of several lines as a block, so that its owner can read it."""


def _text(dumper: yaml.SafeDumper, text: str) -> yaml.ScalarNode:
    # A block that ends in blank lines would close the document, or take in those that follow it.
    block = _BREAKS & set(text.strip()) == _BREAKS & set(text) == {"\n"} and text[-2:] != "\n\n"
    style = "|" if block else '"' if _BREAKS & set(text) else None
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _text)


def add_case(path: Path, case: Test) -> None:
    """Writes the suite with the case at its end, for its owner alone. Raises InputError."""
    add = {".yaml": _to_yaml, ".yml": _to_yaml, ".json": _to_json, ".jsonl": _to_lines}
    if path.suffix.lower() not in add:
        raise InputError(f"{path}: a case can be added to .yaml, .json or .jsonl. Name one.")
    text = read_text(path) if path.exists() else ""
    before = _tests(path)
    if any(isinstance(test, dict) and test.get("id") == case["id"] for test in before):
        raise InputError(f"{path} already has the case {case['id']}. Remove it to add it anew.")
    try:
        content = add[path.suffix.lower()](text, case).encode()
        with TemporaryDirectory(prefix="smartness-eval-") as folder:
            (draft := Path(folder, path.name)).write_bytes(content)
            *earlier, added = read_entries(draft)
        kept = [entry.data for entry in earlier] == before
    except (InputError, yaml.YAMLError, msgspec.DecodeError, LookupError, TypeError):
        kept = False
    if not kept:
        raise InputError(
            f"{path}: a case cannot be added to it as it is written. Correct it, list its tests "
            "one below the other, or name a new file."
        )
    added.convert(Case)  # a case that does not load would break the whole suite
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path.resolve(), content)


def _tests(path: Path) -> list[Any]:
    """Returns the file's tests: none if it is new, empty or broken, which adding then shows."""
    try:
        return [entry.data for entry in read_entries(path)]
    except InputError:
        return []


def _ended(text: str) -> str:
    return text if text.endswith("\n") or not text else f"{text}\n"


def _to_lines(text: str, case: Test) -> str:
    return f"{_ended(text)}{_ENCODER.encode(case).decode()}\n"


def _to_json(text: str, case: Test) -> str:
    suite = msgspec.json.Decoder(float_hook=Decimal).decode(text.strip() or "[]")
    tests = suite if isinstance(suite, list) else suite["tests"]
    tests += [case]
    return f"{msgspec.json.format(_ENCODER.encode(suite)).decode()}\n"


def _to_yaml(text: str, case: Test) -> str:
    text = _ended(text)
    entry = yaml.dump([case], Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=100)
    tests = yaml.compose(text, yaml.SafeLoader)
    if tests is None:
        return text + entry
    if isinstance(tests, yaml.MappingNode):
        tests = {key.value: value for key, value in tests.value}["tests"]
    start, end = tests.start_mark, tests.end_mark
    if not tests.value:  # `[]`, or nothing yet
        return f"{text[: start.index].rstrip(' ')}\n{entry.rstrip()}{text[end.index :]}"
    at = end.index - end.column
    return text[:at] + textwrap.indent(entry, " " * start.column) + text[at:]
