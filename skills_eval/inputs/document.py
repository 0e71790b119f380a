"""A JSON or YAML file that a user wrote, with errors that point at the line."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import orjson

from skills_eval.inputs.files import read_text
from skills_eval.model.errors import InputError

T = TypeVar("T")
Place = Sequence[str | int]  # keys and indexes, from the top of the document

_BOOLEANS = {"yes": True, "on": True, "y": True, "是": True}
_BOOLEANS |= {"no": False, "off": False, "n": False, "否": False}
_STEP = re.compile(r"\.([^.\[]+)|\[(\d+|\.\.\.)\]")
_UNKNOWN_KEY = re.compile(r"Object contains unknown field `(.*)`", re.DOTALL)
_PLAIN_WORDS = {
    "Object missing required field": "missing key",
    "Invalid enum value": "not an allowed value:",
    "Expected": "expected",
    "`str`": "text",
    "`int`": "a whole number",
    "`float`": "a number",
    "`bool`": "true or false",
    "`array`": "a list",
    "`object`": "a mapping",
    "`null`": "nothing",
}


@dataclass(frozen=True, slots=True)
class Document:
    path: Path
    data: Any
    text: str = ""  # the source, parsed again for its lines only when there is an error
    first_line: int = 1  # where `text` begins in the file; of a CSV row, its line

    def line(self, place: Place) -> int:
        from skills_eval.inputs.yaml_reader import YamlError, read_yaml

        line = 1
        try:
            node, lines = read_yaml(self.text)
            for step in place:
                line, node = lines[id(node), step], node[step]
        except (YamlError, KeyError):
            pass  # the nearest enclosing value's line is the best there is
        return self.first_line + line - 1

    def error(self, place: Place, problem: str) -> InputError:
        steps = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in place)
        where = f", at {steps.lstrip('.')}" if steps else ""
        return InputError(f"{self.path}, line {self.line(place)}{where}: {problem}")

    def convert(self, value: object, kind: type[T], place: Place = ()) -> T:
        """`value`, which stands at `place`, as a typed struct. Raises InputError."""
        while True:
            try:
                return msgspec.convert(value, kind, strict=False)
            except msgspec.ValidationError as error:
                problem, _, at = str(error).partition(" - at `")
                inner = _locate(value, kind, at, str(error))
                if not _respell(value, inner, problem):
                    raise self._explained(problem, kind, place, inner) from None

    def _explained(self, problem: str, kind: type, place: Place, inner: Place) -> InputError:
        if unknown := _UNKNOWN_KEY.match(problem):
            known = _choices(kind, inner)
            advice = f"unknown key `{unknown[1]}`. {suggest(unknown[1], known)}"
            return self.error([*place, *inner, unknown[1]], advice)
        choices = _choices(kind, inner) if problem.startswith("Invalid enum") else []
        for jargon, words in _PLAIN_WORDS.items():
            problem = problem.replace(jargon, words)
        remedy = f"Use one of: {', '.join(choices)}." if choices else "Correct it there."
        return self.error([*place, *inner], f"{problem}. {remedy}")


def suggest(word: str, known: Sequence[str]) -> str:
    """The remedy for a name that is not among the known ones."""
    from difflib import get_close_matches

    close = get_close_matches(word.lower(), known, n=1)
    return f"Did you mean `{close[0]}`?" if close else f"Use one of: {', '.join(known)}."


def _locate(value: Any, kind: type, at: str, message: str) -> list[str | int]:
    """msgspec hides a mapping's key as `[...]`: it is the one that alone gives the same error."""
    place: list[str | int] = []
    node = value
    for name, index in _STEP.findall(at.rpartition("$")[2].rstrip("`")):
        step = name or (int(index) if index != "..." else _culprit(value, kind, node, message))
        place.append(step)
        node = node[step]
    return place


def _culprit(value: object, kind: type, mapping: dict[str, Any], message: str) -> str:
    whole = dict(mapping)
    try:
        for key in whole:
            mapping.clear()
            mapping[key] = whole[key]
            try:
                msgspec.convert(value, kind, strict=False)
            except msgspec.ValidationError as error:
                if str(error) == message:
                    return key
        return next(iter(whole))
    finally:
        mapping.clear()
        mapping.update(whole)


def _respell(value: Any, place: Place, problem: str) -> bool:
    """Mends, in place, a value whose meaning is plain: `enabled: no`, `id: 7`, `mode: Quick`."""
    if not place:
        return False
    for step in place[:-1]:
        value = value[step]
    found, wanted = value[place[-1]], problem.partition(", got")[0]
    if found is None and isinstance(value, dict):
        del value[place[-1]]  # a key with nothing after it, as when its lines are commented out
    elif "`bool" in wanted and str(found).lower() in _BOOLEANS:
        value[place[-1]] = _BOOLEANS[found.lower()]
    elif "`str" in wanted and isinstance(found, int | float):
        value[place[-1]] = orjson.dumps(found).decode()
    elif wanted.startswith("Expected `array") and isinstance(found, str):
        value[place[-1]] = [found]
    elif problem.startswith("Invalid enum") and isinstance(found, str) and found != found.lower():
        value[place[-1]] = found.lower()
    else:
        return False
    return True


def _choices(kind: type, place: Place) -> list[str]:
    """The keys or the values that are allowed at a place."""
    from msgspec import inspect

    def simplest(info: Any) -> Any:
        if isinstance(info, inspect.UnionType):
            rich = (inspect.StructType, inspect.LiteralType, inspect.ListType, inspect.DictType)
            return next((option for option in info.types if isinstance(option, rich)), info)
        return simplest(info.type) if isinstance(info, inspect.Metadata) else info

    info = simplest(inspect.type_info(kind))
    for step in place:
        if isinstance(info, inspect.StructType):
            info = next(field.type for field in info.fields if field.encode_name == step)
        else:
            info = getattr(info, "item_type", None) or getattr(info, "value_type", None)
        info = simplest(info)
    if isinstance(info, inspect.StructType):
        return [field.encode_name for field in info.fields]
    return [str(value) for value in getattr(getattr(info, "key_type", info), "values", ()) if value]


def parse_json(path: Path, text: str, first_line: int = 1) -> Document:
    try:
        return Document(path, orjson.loads(text), text, first_line)
    except orjson.JSONDecodeError as error:
        where = f"line {first_line + error.lineno - 1}, column {error.colno}"
        raise InputError(f"{path}, {where}: not valid JSON ({error.msg}). Correct it.") from None


def parse_yaml(
    path: Path, text: str, first_line: int = 1, verbatim: frozenset[str] = frozenset()
) -> Document:
    from skills_eval.inputs.yaml_reader import YamlError, read_yaml

    try:
        return Document(path, read_yaml(text, verbatim)[0], text, first_line)
    except YamlError as error:
        line = first_line + error.line - 1
        raise InputError(f"{path}, line {line}: not valid YAML: {error}.") from None


def load_document(path: Path, verbatim: frozenset[str] = frozenset()) -> Document:
    """JSON where the name ends in .json, else YAML."""
    text = read_text(path)
    if path.suffix.lower() == ".json":
        return parse_json(path, text)
    return parse_yaml(path, text, verbatim=verbatim)


def load_json_lines(path: Path) -> Iterator[Document]:
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            yield parse_json(path, line, number)
