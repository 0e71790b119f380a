"""Finds what to mend or remove in a set of skills, without a call to any model."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from skills_eval.common.text import Text, clip
from skills_eval.scoring.intervals import wilson
from skills_eval.skills.competition import competing_pairs, terms_of
from skills_eval.skills.usage import SkillUsage
from skills_eval.workspace.skills import Skill

MAX_DESCRIPTION = 1024  # characters, by the Agent Skills specification
FEWEST_TURNS = 50  # before a skill that was never used is called unused
_FAILING_FROM = 0.2  # the lower end of the interval of its share of failures
_FEWEST_FAILURES = 2
_NAMED = 4  # files or skills in one sentence
_GROUPED = ("missing_files", "unused")
_SAYS_NOTHING = terms_of("converted prompt md description todo tbd placeholder here goes stuff")
_UNFILLED = re.compile(r"\W*(todo|tbd|replace with|(a )?(brief|short) description of)\b", re.I)
_EXAMPLE_BLOCK = re.compile(r"```(?:markdown|md)\n(?:(?!```).*\n)*+")
# A file after a variable for the skill's folder, or in a usual folder as a link or a script to run.
_OWN_FILE = re.compile(
    r"(?:\{baseDir\}/|\$\{CLAUDE_SKILL_DIR\}/|\]\((?:\./)?(?=(?:scripts|references|assets)/)"
    r"|\b(?:python3?|bash|sh|node|uv run) (?:\./)?(?=scripts/))([\w./-]+\.\w{1,5})(?![\w/*{<-])"
)
# From the most pressing down.
_ORDER = (
    "unusable",
    "failing",
    "competing",
    "vague",
    "long_description",
    "missing_files",
    "unused",
)
DISABLED = "disabled"


class SkillFinding(NamedTuple):
    kind: str
    skills: Sequence[Skill]
    message: Text
    next_step: Text
    size: float = 0.0  # orders the findings of one kind


def _finding(kind: str, *skills: Skill, size: float = 0.0, **values: object) -> SkillFinding:
    values |= {"name": clip(skills[0].name, 64), "other": clip(skills[-1].name, 64)}
    return SkillFinding(
        kind, skills, Text(f"skills.{kind}", **values), Text(f"skills.{kind}_next", **values), size
    )


def obstacle_findings(skill: Skill) -> Iterator[SkillFinding]:
    for obstacle in (*skill.obstacles, *skill.unmet_needs):
        found = _finding(obstacle.kind, skill, names=[clip(name, 300) for name in obstacle.names])
        yield found if obstacle.kind == DISABLED else found._replace(kind="unusable")


def _is_vague(skill: Skill) -> bool:
    """Returns whether the description adds nothing to the name."""
    added = terms_of(skill.description) - terms_of(skill.name) - _SAYS_NOTHING
    return not added or bool(_UNFILLED.match(skill.description))


def _missing_files(skill: Skill) -> list[str]:
    lines = _EXAMPLE_BLOCK.sub("", skill.file.body).split("\n")
    likely = (line for line in lines if "s/" in line or "}/" in line)  # the pattern is slow
    named = _OWN_FILE.findall("\n".join(likely))
    # `scripts/` may also mean that of the project around the skill.
    places = [skill.folder, *skill.folder.parents[:3]]
    return [
        name
        for name in dict.fromkeys(named)
        if not any(os.path.lexists(place / name) for place in places)
    ]


def _in_files(skill: Skill) -> Iterator[SkillFinding]:
    if skill.prompt_tokens and _is_vague(skill):
        yield _finding("vague", skill, description=clip(skill.description, 80))
    if skill.prompt_tokens and (length := len(skill.description)) > MAX_DESCRIPTION:
        yield _finding("long_description", skill, size=length, length=length, most=MAX_DESCRIPTION)
    if missing := _missing_files(skill):
        yield _finding("missing_files", skill, names=_first(missing))


def _in_logs(skill: Skill, usage: SkillUsage) -> Iterator[SkillFinding]:
    uses, failures = usage.of(skill)
    if failures >= _FEWEST_FAILURES and wilson(failures / uses, uses)[0] > _FAILING_FROM:
        yield _finding("failing", skill, size=failures, failures=failures, uses=uses)
    if not uses and usage.turns >= FEWEST_TURNS and (tokens := skill.prompt_tokens):
        yield _finding("unused", skill, size=tokens, turns=usage.turns, tokens=tokens)


def find_problems(skills: Sequence[Skill], usage: SkillUsage) -> list[SkillFinding]:
    """Returns the findings, the most pressing first."""
    found = [finding for skill in skills for finding in obstacle_findings(skill)]
    for skill in (skill for skill in skills if skill.usable):
        found += [*_in_logs(skill, usage), *_in_files(skill)]
    pairs = competing_pairs([skill for skill in skills if skill.prompt_tokens])
    found += [_finding("competing", one, other, size=alike) for one, other, alike in pairs]
    order = (*_ORDER, DISABLED)
    return sorted(found, key=lambda finding: (order.index(finding.kind), -finding.size))


def to_mend(findings: Sequence[SkillFinding]) -> list[SkillFinding]:
    """Returns the findings without what the owner chose, and what concerns only bundled skills.

    Many skills that lack files, or that were never used, make one finding.
    """
    own = (f for f in findings if any(skill.source != "bundled" for skill in f.skills))
    kept = []
    for kind, group in groupby(own, key=lambda finding: finding.kind):
        alike = list(group)
        if kind in _GROUPED and len(alike) > _NAMED:
            skills = [finding.skills[0] for finding in alike]
            tokens, names = sum(s.prompt_tokens for s in skills), _first([s.name for s in skills])
            message = Text(f"skills.{kind}_many", count=len(skills), names=names, tokens=tokens)
            alike = [alike[0]._replace(skills=skills, message=message)]
        kept += alike if kind != DISABLED else []
    return kept


def _first(names: Sequence[str]) -> list[str]:
    return [clip(name, 64) for name in names[:_NAMED]] + ["…"] * (len(names) > _NAMED)
