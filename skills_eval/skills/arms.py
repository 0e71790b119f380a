"""Makes the two variants of a skill's test: the agent with the skill, and the agent without it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from skills_eval.agents.openclaw.installation import is_gateway_model
from skills_eval.environments.throwaway.contents import workspace_contents
from skills_eval.environments.throwaway.copy import write
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.inputs.settings.sandbox import SandboxSettings
from skills_eval.model.errors import InputError
from skills_eval.run.trial import Variant
from skills_eval.workspace.skill_needs import openclaw_metadata
from skills_eval.workspace.skill_roots import Host
from skills_eval.workspace.skills import Skill, SkillLoader

# Those whose tools all run in our sandbox.
_CONFINED = (
    "openclaw",
    "claude-code",
    "codex",
    "openai",
    "openai-responses",
    "anthropic",
    "script",
)
_INSTALLED_IN = {"claude-code": ".claude/skills", "codex": ".agents/skills"}


class Arms(NamedTuple):
    with_skill: Variant
    without_skill: Variant


def require_confined(agent: AgentSettings) -> None:
    kind, _, model = agent.spec.partition(":")
    if kind in _CONFINED and not (kind.startswith("openai") and is_gateway_model(model)):
        return
    remedy = "Use --agent with openclaw, claude-code, codex, openai:MODEL or anthropic:MODEL."
    if kind == "none":
        raise InputError(f"A skill is tested on an agent. {remedy}")
    raise InputError(
        f"A skill's instructions and scripts only ever run confined, and a `{kind}:` agent "
        f"cannot be confined. {remedy}"
    )


def place_of(skill: Skill, host: Host) -> str:
    """Returns where in a workspace the skill would be installed."""
    return f"{_INSTALLED_IN.get(host, 'skills')}/{skill.folder.name}"


def copy_without_tests(skill: Skill, target: Path, settings: SandboxSettings) -> None:
    target.mkdir(parents=True)
    for place, entry in workspace_contents(skill.folder, settings, (), ()).items():
        write(target / place, entry)


def _left_out(skill: Skill, copies: Sequence[Skill], workspace: Path) -> dict[str, str | None]:
    """Returns the places in the workspace that hold a version of the skill."""
    folders = [skill.folder.resolve(), *(each.folder for each in copies)]
    return {
        folder.relative_to(workspace).as_posix(): None
        for folder in folders
        if folder.is_relative_to(workspace)
    }


def make_arms(
    skill: Skill,
    installed: Sequence[Skill],
    agent: AgentSettings,
    loader: SkillLoader,
    scratch: Path,
    settings: SandboxSettings,
) -> Arms:
    """Returns the variants. Neither has another version of the skill, and only one has this one."""
    workspace = loader.workspace
    if workspace is None or workspace.is_relative_to(skill.folder.resolve()):
        (workspace := scratch / "workspace").mkdir()
        agent = structs.replace(agent, workspace=str(workspace))
    copies = [each for each in installed if each.is_called(skill.name) or each == skill]
    names = {skill.name, *(name for each in copies for name in (each.file.name, each.folder.name))}
    names |= {key for each in copies if (key := openclaw_metadata(each.file).get("skillKey"))}
    _require_removable(copies, loader)
    files = _left_out(skill, copies, workspace)
    others = [name for name in agent.without_skills if not skill.is_called(name)]
    lacking = structs.replace(agent, without_skills=[*others, *sorted(names)])
    having = structs.replace(agent, without_skills=others)
    without = Variant("without", lacking, files)
    if skill in installed:
        return Arms(Variant("with", having), without)
    copy_without_tests(skill, scratch / "skill", settings)
    place = place_of(skill, loader.host)
    # OpenClaw turns a name off wherever it stands, and it prefers the workspace's skill anyway.
    own = having if loader.host == "openclaw" else lacking
    return Arms(Variant("with", own, files | {place: str(scratch / "skill")}), without)


def _require_removable(copies: Sequence[Skill], loader: SkillLoader) -> None:
    """Refuses a skill in a group in Codex's home, which a private home gets only as a whole."""
    for skill in copies:
        if (
            loader.host == "codex"
            and skill.source == "user"
            and skill.folder.parent.name != "skills"
        ):
            raise InputError(
                f"{skill.folder} lies in a group, so Codex cannot be run without it alone. "
                "Move it directly under skills/."
            )
