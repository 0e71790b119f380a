"""Reads a skill's SKILL.md as leniently as the programs that load skills do."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from skills_eval.inputs.document import parse_yaml
from skills_eval.inputs.files import read_text
from skills_eval.model.errors import InputError

SKILL_FILE = "SKILL.md"
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_FIELD = re.compile(r"^([\w-]+):(.*(?:\n(?![\w-]+:).*)*)", re.MULTILINE)
_TRUE = ("true", "yes", "on", "1")


@dataclass(frozen=True, slots=True)
class SkillFile:
    path: Path
    fields: dict[str, Any] | None  # None without front matter
    body: str

    @property
    def name(self) -> str:
        return self.text("name") or self.path.parent.name

    @property
    def description(self) -> str:
        return self.text("description")

    def text(self, key: str) -> str:
        """Returns a field on one line, or nothing if it is missing or a mapping."""
        value = (self.fields or {}).get(key)
        return "" if value is None or isinstance(value, dict) else " ".join(str(value).split())

    def flag(self, key: str) -> bool:
        return self.text(key).lower() in _TRUE


def _parse(path: Path, header: str) -> dict[str, Any]:
    with suppress(InputError):
        if isinstance(data := parse_yaml(path, header).data, dict):
            return data
    return {}


def read_skill_file(path: Path) -> SkillFile:
    """Reads the file. Raises InputError only if it is unreadable or not text.

    Front matter that is not YAML, as with a colon in a description, is read one key at a time.
    """
    text = read_text(path)
    if not (block := _FRONT_MATTER.match(text)):
        return SkillFile(path, None, text.strip())
    fields = _parse(path, block[1]) or {
        key: _parse(path, f"{key}:{value}").get(key, value.strip())
        for key, value in _FIELD.findall(block[1])
    }
    return SkillFile(path, fields, text[block.end() :].strip())
