"""Turns what the analysis found into a short list of things to do."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, get_args

from skills_eval.common.text import Lang, Text, clip, render
from skills_eval.team.config import Config
from skills_eval.team.domains import builtin_domains, domain_id
from skills_eval.team.model import (
    AGENT_KINDS,
    AgentReport,
    Conflict,
    Gap,
    Issue,
    JudgeSummary,
    Overlap,
    OverlapFinding,
    Severity,
)
from skills_eval.team.overlap import MAX_LISTED, grouped, rank
from skills_eval.team.roster import Roster

_NAMED = 5


class Draft(NamedTuple):
    """An issue whose message is not yet in a language."""

    severity: Severity
    code: str
    message: Text
    agents: Sequence[str] = ()

    def rendered(self, lang: Lang) -> Issue:
        return Issue(self.severity, self.code, render(self.message, lang), list(self.agents))


def ranked(issues: Iterable[Issue]) -> list[Issue]:
    """Returns the issues, the most severe first."""
    return sorted(issues, key=lambda issue: get_args(Severity).index(issue.severity))


def some(names: Sequence[str]) -> Text | list[str]:
    """Returns the names for a message: all of them, or the first few and a count."""
    if len(names) <= _NAMED + 1:
        return list(names)
    return Text("team.and_more", names=list(names[:_NAMED]), more=len(names) - _NAMED)


def of_conflicts(conflicts: Sequence[Conflict]) -> Iterator[Draft]:
    """Yields one issue for each two sentences, however many agents repeat them."""
    sides: dict[tuple[str, str], tuple[dict[str, None], dict[str, None]]] = {}
    for conflict in conflicts:
        (one, a), (other, b) = sorted(zip(conflict.quotes, conflict.agents, strict=True))
        first, second = sides.setdefault((one, other), ({}, {}))
        first[a] = second[b] = None
    for (one, other), (first, second) in list(sides.items())[:MAX_LISTED]:
        message = Text(
            "team.conflict", a=some([*first]), b=some([*second]), one=clip(one), other=clip(other)
        )
        yield Draft("error", "conflict", message, [*(first | second)])


def of_overlaps(overlaps: Sequence[Overlap]) -> Iterator[Draft]:
    """Yields one issue for each group of flagged pairs."""
    groups = [
        (finding, group)
        for finding in get_args(OverlapFinding)
        for group in grouped([overlap for overlap in overlaps if overlap.finding == finding])
    ]
    for finding, group in sorted(groups, key=lambda entry: rank(entry[1][0]))[:MAX_LISTED]:
        names = list(dict.fromkeys(name for overlap in group for name in overlap.agents))
        message = Text(f"team.{finding}", agents=some(names), text=group[0].text_similarity)
        yield Draft("warning", finding, message, names)


def of_gaps(gaps: Sequence[Gap], agents: Sequence[AgentReport], listed: bool) -> Iterator[Draft]:
    """Yields an issue for the domains without an owner. Skills are not expected to cover any."""
    if gaps and (listed or any(agent.kind in AGENT_KINDS for agent in agents)):
        names = [gap.domain for gap in gaps]
        message = Text("team.gap" if listed else "team.builtin_gap", domains=names)
        yield Draft("warning" if listed else "info", "gap", message)


def of_agents(agents: Sequence[AgentReport], least: float) -> Iterator[Draft]:
    """Yields the issues of weak boundaries, weak descriptions and unknown subjects."""
    by_score = sorted(agents, key=lambda agent: agent.boundary_score)
    weak = [agent for agent in by_score if agent.boundary_score < least]
    for code, group in (
        ("weak_boundary", [agent for agent in weak if agent.kind != "skill"]),
        ("weak_description", [agent for agent in weak if agent.kind == "skill"]),
    ):
        if names := [agent.id for agent in group]:
            advice = group[0].suggestion
            message = Text(f"team.{code}", agents=some(names), first=names[0], advice=advice)
            yield Draft("warning", code, message, names)
    skills = [agent for agent in agents if agent.kind == "skill"]
    if names := [skill.id for skill in skills if least <= skill.boundary_score < 1]:
        yield Draft("warning", "no_trigger", Text("team.no_trigger", agents=some(names)), names)
    if names := [agent.id for agent in agents if agent.kind in AGENT_KINDS and not agent.domains]:
        yield Draft("info", "no_domain", Text("team.no_domain", agents=some(names)), names)


def of_judge(judge: JudgeSummary | None) -> Iterator[Draft]:
    """Yields an issue if the judge's budget left pairs out."""
    if judge and judge.pairs_not_asked:
        yield Draft("warning", "not_judged", Text("team.not_judged", count=judge.pairs_not_asked))


def of_files(roster: Roster, config: Config) -> Iterator[Draft]:
    """Yields the issues of unreadable files and of settings that have no effect."""
    severities: dict[str, Severity] = {"unreadable": "error", "front_matter": "warning"}
    for code, message in roster.warnings:
        yield Draft(severities.get(code, "info"), code, message)
    known = {*config.domains, *builtin_domains()}
    declared = (name for agent in roster.agents for name in agent.declared)
    if unknown := sorted({name for name in declared if domain_id(name) not in known}):
        yield Draft("info", "unknown_domain", Text("team.unknown_domain", domains=some(unknown)))
    for key in ("min_calibration_score", "max_refusal_suppression"):
        if getattr(config.thresholds, key) is not None:
            yield Draft("info", "unused_setting", Text("team.unused_setting", name=key))
