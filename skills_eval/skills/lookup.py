"""Finds the skills that a command is about, and the rules by which to read them."""

from difflib import get_close_matches
from pathlib import Path

from msgspec import structs

from skills_eval.agents.openclaw.installation import owner_of
from skills_eval.inputs.skill_file import SKILL_FILE
from skills_eval.model.errors import InputError
from skills_eval.run.setup import Setup
from skills_eval.workspace.skill_roots import Host, Root
from skills_eval.workspace.skills import Skill, SkillLoader

# Where a workspace keeps skills, and whose rules apply there when no agent is named.
_LAYOUTS: dict[str, Host] = {
    "skills": "openclaw",
    ".agents/skills": "openclaw",
    ".claude/skills": "claude-code",
    ".codex/skills": "codex",
}
_NEAREST = 3


def agent_loader(setup: Setup) -> SkillLoader | None:
    """Returns the loader of the named agent, else that of the OpenClaw whose workspace this is."""
    agent = setup.settings.agent
    if agent.spec == "none" and owner_of(setup.workspace):
        agent = structs.replace(agent, spec="openclaw")
    loader = SkillLoader.of(agent, setup.workspace)
    return loader if loader.workspace else None


def workspace_skills(workspace: Path) -> list[Skill]:
    """Returns the skills in any of the usual layouts, each by the rules of its own."""
    found = (
        skill
        for place, host in _LAYOUTS.items()
        for skill in SkillLoader(host).skills([Root(workspace / place, "workspace")])
    )
    unique: dict[Path, Skill] = {}
    for skill in found:  # one layout often links to another
        unique.setdefault(skill.folder.resolve(), skill)
    return list(unique.values())


def skills_in(folder: Path, loader: SkillLoader | None) -> list[Skill]:
    """Returns the skills in a workspace, a folder of skills, or the folder of one skill."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Name one that holds skills.")
    if loader and folder == loader.workspace:
        return [skill for skill in loader.skills() if skill.source == "workspace"]
    is_skill = (folder / SKILL_FILE).exists()
    if not is_skill and (found := workspace_skills(folder)):
        return found
    layouts = (host for place, host in _LAYOUTS.items() if place[0] == "." and place in str(folder))
    loader = loader or SkillLoader(next(layouts, "openclaw"))
    return [loader.read(folder)] if is_skill else loader.skills([Root(folder, "workspace")])


def find_skill(named: str, installed: list[Skill], workspace: Path, loader: SkillLoader) -> Skill:
    """Returns the skill of this name or folder. Raises InputError with the nearest names."""
    known = [*installed, *workspace_skills(workspace)]
    by_name = sorted(
        (s for s in known if s.is_called(named)), key=lambda s: s not in installed or not s.usable
    )
    path = by_name[0].folder if by_name else Path(named).expanduser()
    folder = (path.parent if path.name == SKILL_FILE else path).resolve()
    if by_name and by_name[0] in installed:
        return by_name[0]
    if (folder / SKILL_FILE).exists():
        same = (s for s in installed if s.usable and s.folder.resolve() == folder)
        return next(same, None) or loader.read(folder)
    if folder.is_dir():
        raise InputError(f"{folder} has no {SKILL_FILE}. Name the folder of one skill.")
    names = sorted({skill.name for skill in known})
    nearest = get_close_matches(path.name.lower(), names, _NEAREST)
    nearest = nearest or get_close_matches(path.name.lower(), names, _NEAREST, cutoff=0)
    remedy = f"The nearest names are: {', '.join(nearest)}." if nearest else "Name its folder."
    raise InputError(f"There is no skill or folder `{named}`. {remedy}")
