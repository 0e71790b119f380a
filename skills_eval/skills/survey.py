"""`skills`: each skill with its cost, its use and its problems."""

from collections import defaultdict
from pathlib import Path

from skills_eval.common.secrets import redacted
from skills_eval.common.text import render
from skills_eval.model.errors import InputError
from skills_eval.run.setup import Setup
from skills_eval.run.sources import log_sources, window_of
from skills_eval.skills.findings import find_problems, to_mend
from skills_eval.skills.lookup import agent_loader, skills_in, workspace_skills
from skills_eval.skills.model import Problem, SkillRow, Survey
from skills_eval.skills.usage import SkillUsage, read_usage
from skills_eval.workspace.skills import Skill


def _usage(setup: Setup) -> SkillUsage:
    try:
        sources = log_sources(setup)
    except InputError:
        if setup.options.telemetry or setup.settings.telemetry:
            raise
        return SkillUsage()
    return read_usage(sources, window_of(setup))


def _row(skill: Skill, usage: SkillUsage, problems: list[str]) -> SkillRow:
    uses, failures = usage.of(skill) if usage.turns else (None, None)
    return SkillRow(
        name=skill.name,
        usable=skill.usable and not skill.unmet_needs,
        prompt_tokens=skill.prompt_tokens,
        uses=uses,
        failures=failures,
        problems=problems,
        folder=str(skill.folder),
        source=skill.source,
        description=skill.description,
    )


def survey(setup: Setup, folder: Path | None) -> Survey:
    """Returns the survey of the skills in a folder, or else of those that the agent has."""
    loader, lang = agent_loader(setup), setup.settings.lang
    if folder:
        skills = skills_in(folder, loader)
    else:
        skills = loader.skills() if loader else workspace_skills(setup.workspace)
    # OpenClaw bundles dozens for programs that the owner never asked for.
    skills = [skill for skill in skills if skill.usable or skill.source != "bundled"]
    usage = _usage(setup)
    every, problems = find_problems(skills, usage), defaultdict[Path, list[str]](list)
    for found in every:
        for skill in found.skills:
            problems[skill.folder].append(render(found.message, lang))
    findings = [
        Problem(kind, [skill.name for skill in own], render(message, lang), render(step, lang))
        for kind, own, message, step, _ in to_mend(every)
    ]
    result = Survey(
        host=loader.host if loader else "",
        prompt_tokens=sum(skill.prompt_tokens for skill in skills),
        turns=usage.turns or None,
        window_days=setup.mode.window_days,
        findings=findings,
        skills=[_row(skill, usage, problems[skill.folder]) for skill in skills],
        warnings=[render(warning, lang) for warning in usage.warnings],
    )
    return redacted(result)
