"""Gives a private gateway the skills that the agent has outside its workspace."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from skills_eval.agents.openclaw.installation import Installation, Json, dig, user_path
from skills_eval.agents.openclaw.sections import PLACEHOLDER
from skills_eval.agents.programs.home import HomeFiles
from skills_eval.model.errors import InputError

STATE = ".openclaw"  # in a private home
_REQUIRED = re.compile(r"""\b(env|bins)["']?\s*:\s*(\[[^\]]*\]|(?:\s*-\s+\S+)+)""")
# A placeholder in one of these would break the gateway itself.
_STEERS = re.compile(r"(PATH|HOME|TMPDIR|SHELL|LANG|TZ|\w*_PROXY)$|NODE_|OPENCLAW_", re.IGNORECASE)
_FRONT_MATTER_CHARACTERS = 8000


def add_skills(
    files: HomeFiles, installation: Installation, agent_id: str, workspace: Path, config: Json
) -> None:
    """Adds the managed, personal, learned and extra skills, and points `config` at the copies."""
    folders = {
        f"{STATE}/skills": installation.state / "skills",
        f"{STATE}/agents/{agent_id}/agent/workshop-skills": installation.agent_folder(agent_id)
        / "workshop-skills",
    }
    if installation.state == user_path(f"~/{STATE}"):  # other profiles do not load these
        folders[".agents/skills"] = Path.home() / ".agents" / "skills"
    extra = dig(config, "skills", "load", "extraDirs") or []
    for number, folder in enumerate(map(user_path, extra)):
        if folder.is_relative_to(workspace):
            extra[number] = str(folder)  # it moves with the workspace
            continue
        at_home = folder.is_relative_to(Path.home())
        place = folder.relative_to(Path.home()).as_posix() if at_home else f"extra-skills/{number}"
        folders[place], extra[number] = folder, f"~/{place}"
    for place, folder in folders.items():
        if installation.state.is_relative_to(folder):
            raise InputError(
                f"The skills folder {folder} holds OpenClaw's keys, so it is not copied. Name a "
                "folder of skills alone under `skills.load.extraDirs` in OpenClaw's config."
            )
        if (folder / "SKILL.md").exists():
            files.add(place, folder)
        else:
            files.add_matches(place, folder, ["*"])  # each may be a link


def required(kind: str, manifests: Iterable[Path]) -> Iterator[str]:
    """Yields the variables (`env`) or programs (`bins`) that these SKILL.md files require."""
    for manifest in manifests:
        with suppress(OSError), manifest.open(encoding="utf-8", errors="replace") as file:
            for found, listed in _REQUIRED.findall(file.read(_FRONT_MATTER_CHARACTERS)):
                yield from re.findall(r"\w[\w.-]*", listed) if found == kind else ()


def placeholder_variables(folders: Iterable[Path], owned: frozenset[str]) -> dict[str, str]:
    """Returns a placeholder for each variable that a skill requires and the user has.

    OpenClaw does not list a skill that lacks one, so the prompt would differ without them.
    """
    manifests = (path for folder in folders for path in folder.rglob("SKILL.md"))
    names = set(required("env", manifests))
    return {name: PLACEHOLDER for name in names & owned if not _STEERS.match(name)}
