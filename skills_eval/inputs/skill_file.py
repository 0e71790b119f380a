"""Reads a skill's SKILL.md as leniently as the programs that load skills do."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from skills_eval.inputs.files import read_text
from skills_eval.inputs.front_matter import read_front_matter

SKILL_FILE = "SKILL.md"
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


def read_skill_file(path: Path) -> SkillFile:
    """Reads the file. Raises InputError only if it is unreadable or not text."""
    fields, body, _ = read_front_matter(path, read_text(path))
    return SkillFile(path, fields, body)
