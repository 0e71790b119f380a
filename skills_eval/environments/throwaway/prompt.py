"""Builds the system prompt that a bare model gets from a workspace."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path

from skills_eval.environments.key_files import is_key_file
from skills_eval.environments.sandbox.policy import real
from skills_eval.inputs.files import read_text
from skills_eval.inputs.skill_file import SKILL_FILE, read_skill_file

INSTRUCTION_FILES = ("AGENTS.md", "USER.md", "MEMORY.md")
_SKILLS_HEADING = (
    "# Skills\n\nWhen a request fits a skill's description, read its file first and follow it."
)


def workspace_prompt(
    workspace: Path,
    without_skills: Collection[str] = (),
    replaced: Mapping[str, str | None] | None = None,
) -> str:
    """Returns the instruction files, and each skill's name, description and relative path.

    `replaced` gives, by its place, what to read for a file or folder, or None to leave it out.
    Raises InputError for a file that is not text.
    """
    root, swaps = real(workspace), {Path(place): new for place, new in (replaced or {}).items()}
    files = ((name, _source(root, Path(name), swaps)) for name in INSTRUCTION_FILES)
    sections = [
        f"# {name}\n\n{text}" for name, path in files if path and (text := read_text(path).strip())
    ]
    folders = {path.relative_to(root) for path in root.glob("skills/*")}
    folders |= {Path(*place.parts[:2]) for place in swaps if place.parts[0] == "skills"}
    skills = [
        skill_line(name, file.description, folder / SKILL_FILE)
        for folder in sorted(folders)
        if (path := _source(root, folder / SKILL_FILE, swaps))
        and ((file := read_skill_file(path)).fields or file.body)
        and not file.flag("disable-model-invocation")
        and {name := file.text("name") or folder.name, folder.name}.isdisjoint(without_skills)
    ]
    if skills:
        sections += [_SKILLS_HEADING, "\n".join(skills)]
    return "\n\n".join(sections)


def _source(root: Path, place: Path, swaps: Mapping[Path, str | None]) -> Path | None:
    """Returns the file that a copy with these replacements would hold at this place, if any."""
    linked_to = Path(os.path.relpath(real(root / place), root))
    for name in (place, linked_to):
        for holder in (each for each in (name, *name.parents) if each in swaps):
            path = (new := swaps[holder]) and Path(new, name.relative_to(holder))
            return path if path and path.is_file() else None
    return root / place if is_copied(root, root / place) else None


def skill_line(name: str, description: str, path: Path) -> str:
    return f"- {name}: {description} ({path})"


def is_copied(root: Path, path: Path) -> bool:
    """Returns whether a copy of the workspace at `root` would hold this file."""
    source = real(path)
    return source.is_relative_to(root) and source.is_file() and not is_key_file(source)
