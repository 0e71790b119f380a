"""Finds what an agent's program makes of its files today."""

from dataclasses import replace
from pathlib import Path

from skills_eval.common.text import Text
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.workspace.findings.losses import SKILL_LIST, Faults, UnusableSkill
from skills_eval.workspace.findings.prompt_files import prompt_files
from skills_eval.workspace.findings.tool_policy import allowed_tools
from skills_eval.workspace.skill_needs import Obstacle
from skills_eval.workspace.skills import Skill, SkillLoader, estimate_tokens
from skills_eval.workspace.snapshot import Traits


def _obstacles(skill: Skill, loader: SkillLoader) -> list[Obstacle]:
    """Returns the skill's obstacles, but for variables that OpenClaw sets for itself."""
    given = loader.installation.variables if loader.installation else {}
    return [
        each
        for each in skill.obstacles
        if each.kind != "variables" or not all(map(given.get, each.names))
    ]


def _is_meant(skill: Skill, obstacle: Obstacle) -> bool:
    """Tells whether an owner would expect this skill to be left out."""
    overridden = obstacle.kind == "shadowed" and skill.source != "workspace"
    return obstacle.kind in ("disabled", "os") or overridden or skill.source == "bundled"


def examine_agent(
    agent: AgentSettings, workspace: Path, root: Path, quote: bool
) -> tuple[Traits, Faults]:
    """Examines the agent whose files are in `root`. With `quote`, findings may quote them."""
    loader = replace(SkillLoader.of(agent, workspace), workspace=root)
    files = prompt_files(loader, root)
    traits = Traits(prompt_tokens={each.name: estimate_tokens(each.kept) for each in files})
    faults = Faults([finding for each in files if (finding := each.finding(quote))])
    traits.prompt_tokens[SKILL_LIST] = 0
    for skill in loader.skills():
        if any(map(skill.is_called, agent.without_skills)):
            continue
        traits.prompt_tokens[SKILL_LIST] += skill.prompt_tokens
        if not (obstacles := _obstacles(skill, loader)):
            traits.usable_skills.append(skill.folder.name)
            continue
        reasons = [
            Text(f"workspace.findings.skill_{each.kind}", names=list(each.names))
            for each in obstacles
        ]
        inside = skill.file.path.is_relative_to(root)
        path = skill.file.path.relative_to(root) if inside else skill.file.path
        meant = any(_is_meant(skill, each) for each in obstacles)
        faults.skills.append(UnusableSkill(skill.folder.name, str(path), reasons, meant))
    if loader.installation:
        traits.tools = allowed_tools(loader.installation, loader.agent_id)
    return traits, faults
