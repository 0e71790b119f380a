"""Builds the system prompt that a bare model gets from a workspace."""

import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import yaml

from skills_eval.environments.key_files import is_key_file
from skills_eval.environments.sandbox.policy import real
from skills_eval.inputs.files import read_text

INSTRUCTION_FILES = ("AGENTS.md", "USER.md", "MEMORY.md")
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^---", re.DOTALL | re.MULTILINE)
_FIELD = re.compile(r"^(name|description):[ \t]*(.*)", re.MULTILINE)
_SKILLS_HEADING = (
    "# Skills\n\nWhen a request fits a skill's description, read its file first and follow it."
)


def workspace_prompt(workspace: Path, without_skills: Collection[str] = ()) -> str:
    """Returns the instruction files, and each skill's name, description and relative path.

    Raises InputError for a file that is not text.
    """
    root = real(workspace)
    sections = [
        f"# {name}\n\n{text}" for name in INSTRUCTION_FILES if (text := _text(root, root / name))
    ]
    skills = []
    for manifest in sorted(root.glob("skills/*/SKILL.md")):
        if not (text := _text(root, manifest)):
            continue
        fields = _front_matter(text)
        name = fields.get("name") or manifest.parent.name
        if name not in without_skills and manifest.parent.name not in without_skills:
            skills.append(
                f"- {name}: {fields.get('description', '')} ({manifest.relative_to(root)})"
            )
    if skills:
        sections += [_SKILLS_HEADING, "\n".join(skills)]
    return "\n\n".join(sections)


def _text(root: Path, path: Path) -> str:
    """Returns a file's text, or nothing for one that a copy of the workspace would not hold."""
    source = real(path)
    if not source.is_relative_to(root) or not source.is_file() or is_key_file(source):
        return ""
    return read_text(source).strip()


def _front_matter(text: str) -> dict[str, str]:
    if not (block := _FRONT_MATTER.match(text)):
        return {}
    # A description with a bare colon is not YAML, and OpenClaw then reads it line by line.
    fields = dict(_FIELD.findall(block[1]))
    with suppress(yaml.YAMLError, RecursionError):
        if isinstance(parsed := yaml.load(block[1], yaml.BaseLoader), dict):
            fields = parsed
    return {key: " ".join(value.split()) for key, value in fields.items() if isinstance(value, str)}
