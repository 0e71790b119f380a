"""Builds the system prompt that a bare model gets from a workspace."""

from collections.abc import Collection
from pathlib import Path

from skills_eval.environments.key_files import is_key_file
from skills_eval.environments.sandbox.policy import real
from skills_eval.inputs.files import read_text
from skills_eval.inputs.skill_file import SKILL_FILE, read_skill_file

INSTRUCTION_FILES = ("AGENTS.md", "USER.md", "MEMORY.md")
_SKILLS_HEADING = (
    "# Skills\n\nWhen a request fits a skill's description, read its file first and follow it."
)


def workspace_prompt(workspace: Path, without_skills: Collection[str] = ()) -> str:
    """Returns the instruction files, and each skill's name, description and relative path.

    Raises InputError for a file that is not text.
    """
    root = real(workspace)
    files = (root / name for name in INSTRUCTION_FILES if is_copied(root, root / name))
    sections = [f"# {path.name}\n\n{text}" for path in files if (text := read_text(path).strip())]
    skills = [
        skill_line(file.name, file.description, path.relative_to(root))
        for path in sorted(root.glob(f"skills/*/{SKILL_FILE}"))
        if is_copied(root, path)
        and ((file := read_skill_file(path)).fields or file.body)
        and not file.flag("disable-model-invocation")
        and {file.name, path.parent.name}.isdisjoint(without_skills)
    ]
    if skills:
        sections += [_SKILLS_HEADING, "\n".join(skills)]
    return "\n\n".join(sections)


def skill_line(name: str, description: str, path: Path) -> str:
    return f"- {name}: {description} ({path})"


def is_copied(root: Path, path: Path) -> bool:
    """Returns whether a copy of the workspace at `root` would hold this file."""
    source = real(path)
    return source.is_relative_to(root) and source.is_file() and not is_key_file(source)
