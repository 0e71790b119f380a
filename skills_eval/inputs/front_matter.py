"""Reads the front matter of a Markdown file as leniently as the tools that load agents do."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from skills_eval.inputs.document import parse_yaml
from skills_eval.model.errors import InputError

_BLOCK = re.compile(r"---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_KEY = re.compile(r"^([A-Za-z_][\w-]*)[ \t]*[:：]", re.MULTILINE)


class FrontMatter(NamedTuple):
    fields: dict[str, Any] | None  # None without front matter
    body: str
    yaml_error: str = ""  # why the fields were read one key at a time


def _value(path: Path, text: str) -> Any:
    try:
        return parse_yaml(path, f"value: {text}").data["value"]
    except InputError:
        return text.strip()


def read_front_matter(path: Path, text: str) -> FrontMatter:
    """Splits a text into its fields and its body.

    Where YAML rejects the fields, as with a colon in a description, all that follows a key's
    colon is its value. Claude Code and Cursor read them so too.
    """
    text = text.strip()
    if not (block := _BLOCK.match(text)):
        return FrontMatter(None, text)
    problem = ""
    try:
        fields = parse_yaml(path, block[1], first_line=2).data or {}
    except InputError as error:
        parts, problem = _KEY.split(block[1]), str(error)
        by_key = zip(parts[1::2], parts[2::2], strict=True)
        fields = {key: _value(path, value) for key, value in by_key} or None
    if not isinstance(fields, dict):  # prose between two horizontal rules
        return FrontMatter(None, text)
    return FrontMatter(fields, text[block.end() :].strip(), problem)
