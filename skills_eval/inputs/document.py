"""Reads a JSON or YAML file that a user wrote, with errors that name the line."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import orjson

from skills_eval.inputs.conversion import ConversionError, convert
from skills_eval.inputs.conversion import suggest as suggest
from skills_eval.inputs.files import read_text
from skills_eval.model.errors import InputError

T = TypeVar("T")
Place = Sequence[str | int]  # keys and indexes, from the top of the document

_JSON_REMEDIES = {  # by the character at which parsing stopped
    **dict.fromkeys("/#", "JSON has no comments: remove it, or use a `_comment` key."),
    **dict.fromkeys("'“”：，", 'Use straight double quotes ("), and ASCII colons and commas.'),
}


@dataclass(frozen=True, slots=True)
class Document:
    path: Path
    data: Any
    text: str = ""  # the source, parsed again for its lines only when there is an error
    first_line: int = 1  # where `text` begins in the file; of a table's row, its line

    def line(self, place: Place) -> int:
        """Returns the line of the value at `place`, or else of the nearest one around it."""
        from skills_eval.inputs.yaml_reader import find_line

        return self.first_line + find_line(self.text, place) - 1

    def error(self, place: Place, problem: str) -> InputError:
        """Returns an error that names the file, the line and the place."""
        steps = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in place)
        where = f", at {steps.lstrip('.')}" if steps else ""
        return InputError(f"{self.path}, line {self.line(place)}{where}: {problem}")

    def convert(self, value: object, kind: type[T], place: Place = ()) -> T:
        """Returns `value`, which stands at `place`, as `kind`, and mends it in place to fit."""
        try:
            return convert(value, kind)
        except ConversionError as error:
            raise self.error([*place, *error.place], str(error)) from None


def _repeated_key(value: object) -> list[str | int]:
    """Returns the place of the first repeated key, in JSON whose objects are tuples of pairs."""
    if not isinstance(value, tuple | list):
        return []
    seen = set()
    for key, inner in value if isinstance(value, tuple) else enumerate(value):
        if key in seen and key not in ("_comment", "//"):
            return [key]
        if place := _repeated_key(inner):
            return [key, *place]
        seen.add(key)
    return []


def parse_json(path: Path, text: str, first_line: int = 1) -> Document:
    """Parses JSON, and refuses a repeated key, whose first value would be lost."""
    try:
        document = Document(path, orjson.loads(text), text, first_line)
    except orjson.JSONDecodeError as error:
        where = f"line {first_line + error.lineno - 1}, column {error.colno}"
        remedy = _JSON_REMEDIES.get(error.doc[error.pos : error.pos + 1], "Correct it.")
        if text.strip() == "[":
            remedy = "A list that spans lines belongs in a .json file."
        raise InputError(f"{path}, {where}: not valid JSON ({error.msg}). {remedy}") from None
    try:
        written = orjson.dumps(document.data)
    except orjson.JSONEncodeError:
        raise document.error([], "the JSON is nested too deeply. Flatten it.") from None
    # A lost key takes its colon with it, so most files need no second reading.
    may_repeat = written.count(b":") != text.count(":") or "\\u003" in text
    if may_repeat and (place := _repeated_key(json.loads(text, object_pairs_hook=tuple))):
        raise document.error(place, f"the key `{place[-1]}` appears twice. Merge the two.")
    return document


def parse_yaml(
    path: Path, text: str, first_line: int = 1, verbatim: frozenset[str] = frozenset()
) -> Document:
    """Parses YAML. Under a key in `verbatim`, a number such as `1.10` keeps its spelling."""
    from skills_eval.inputs.yaml_reader import YamlError, read_yaml

    try:
        return Document(path, read_yaml(text, verbatim)[0], text, first_line)
    except YamlError as error:
        raise InputError(f"{path}, line {first_line + error.line - 1}: {error}.") from None


def read_source(path: Path) -> str:
    """Returns a file's text, without the Markdown fence that a copy from a chat leaves on it."""
    text = read_text(path)
    if text.startswith("```") and text.rstrip().endswith("\n```"):
        return text[text.index("\n") : text.rindex("```")]  # each line keeps its number
    return text


def load_document(path: Path, verbatim: frozenset[str] = frozenset()) -> Document:
    """Reads the file as JSON if its name ends in .json, and else as YAML."""
    text = read_source(path)
    if path.suffix.lower() == ".json":
        return parse_json(path, text)
    return parse_yaml(path, text, verbatim=verbatim)


def load_json_lines(path: Path) -> Iterator[Document]:
    """Reads each line that is not blank as one JSON document."""
    for number, line in enumerate(read_source(path).split("\n"), 1):
        if line.strip():
            yield parse_json(path, line, number)
