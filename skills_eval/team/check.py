"""Runs `team check`: compares the definitions, scores the team and lists what to do."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean

from skills_eval.common.text import Lang, Text, render
from skills_eval.team import issues
from skills_eval.team.advice import next_addition
from skills_eval.team.config import Config
from skills_eval.team.conflicts import find_conflicts
from skills_eval.team.model import (
    AGENT_KINDS,
    AgentReport,
    Conflict,
    Findings,
    Gap,
    Overlap,
    TeamReport,
)
from skills_eval.team.overlap import MAX_LISTED, find_overlaps
from skills_eval.team.roster import Roster
from skills_eval.team.scope import Scope
from skills_eval.team.team import Team

WEIGHTS = {"distinctness": 0.35, "agreement": 0.3, "boundaries": 0.25, "coverage": 0.1}

Review = Callable[[Team, Findings], Findings]


@dataclass(frozen=True, slots=True)
class Checked:
    report: TeamReport
    scopes: list[Scope]


def _agent_reports(team: Team, config: Config, lang: Lang) -> list[AgentReport]:
    owners: dict[str, str] = {}
    for agent, scope in zip(team.agents, team.scopes, strict=True):
        for name in scope.stated if agent.kind in AGENT_KINDS else ():
            owners.setdefault(name, agent.id)
    return [
        AgentReport(
            id=agent.id,
            kind=agent.kind,
            source=agent.source,
            domains=scope.domains,
            disclaimed=scope.disclaimed,
            boundary_score=scope.boundary_score,
            suggestion=render(next_addition(scope, owners, config.domains) or "", lang),
            also_found_in=agent.also_found_in,
        )
        for agent, scope in zip(team.agents, team.scopes, strict=True)
    ]


def _score_parts(
    agents: list[AgentReport], overlaps: list[Overlap], conflicts: list[Conflict]
) -> dict[str, float | None]:
    """Returns means over agents, not counts of pairs, so that size alone costs a team nothing."""
    worst: dict[str, float] = {}
    for overlap in overlaps:
        if overlap.flagged:
            for name in overlap.agents:
                worst.setdefault(name, overlap.score)
    in_conflict = {name for conflict in conflicts for name in conflict.agents}
    boundaries = [agent.boundary_score for agent in agents if agent.kind != "instructions"]
    return {
        "distinctness": 1 - sum(worst.values()) / len(agents),
        "agreement": 1 - len(in_conflict) / len(agents),
        "boundaries": fmean(boundaries) if boundaries else None,
    }


def unmet_thresholds(report: TeamReport, boundaries: dict[str, float], lang: Lang) -> list[str]:
    """Returns a sentence for each threshold missed. `boundaries` has the agents' scores by id."""
    unmet = []
    if report.overall_score < (least := report.thresholds["min_overall_score"]):
        unmet.append(Text("team.below_overall", score=report.overall_score, least=least))
    least = report.thresholds["min_boundary_score"]
    of_skills = {a.id: a.boundary_score for a in report.agents if a.kind == "skill"}
    if weak := [name for name, score in (boundaries | of_skills).items() if score < least]:
        unmet.append(Text("team.below_boundary", agents=issues.some(weak), least=least))
    return [render(message, lang) for message in unmet]


def check_team(
    roster: Roster, config: Config, lang: Lang = "en", review: Review | None = None
) -> Checked:
    """Returns the report on a team, and the scope of each definition."""
    team = Team(roster.agents, config.domains)
    agents = _agent_reports(team, config, lang)
    competing, copies = find_overlaps(team, config.thresholds.max_overlap_score)
    findings = Findings(competing, find_conflicts(team))
    overlaps, conflicts, judge = review(team, findings) if review else findings
    owned = {name for agent in agents for name in agent.domains}
    gaps = [
        Gap(name, [agent.id for agent in agents if name in agent.disclaimed])
        for name in config.domains
        if name not in owned
    ]
    parts = _score_parts(agents, overlaps, conflicts)
    # A team of coders has no fault in lacking a doctor: only listed domains need an owner.
    parts["coverage"] = 1 - len(gaps) / len(config.domains) if config.lists_domains else None
    measured = {name: part for name, part in parts.items() if part is not None}
    found = [
        *issues.of_conflicts(conflicts),
        *issues.of_overlaps(overlaps),
        *issues.of_overlaps(copies),
        *issues.of_gaps(gaps, agents, config.lists_domains),
        *issues.of_agents(agents, config.thresholds.min_boundary_score),
        *issues.of_judge(judge),
        *issues.of_files(roster, config),
    ]
    report = TeamReport(
        overall_score=round(fmean(measured.values(), [WEIGHTS[name] for name in measured]), 3),
        passed=False,
        score_parts=parts | {name: round(part, 3) for name, part in measured.items()},
        thresholds={
            "min_overall_score": config.thresholds.min_overall_score,
            "min_boundary_score": config.thresholds.min_boundary_score,
        },
        unmet=[],
        issues=issues.ranked(issue.rendered(lang) for issue in found),
        agents=agents,
        overlaps=overlaps[:MAX_LISTED],
        overlaps_left_out=len(overlaps[MAX_LISTED:]),
        copies=copies[:MAX_LISTED],
        copies_left_out=len(copies[MAX_LISTED:]),
        conflicts=conflicts[:MAX_LISTED],
        conflicts_left_out=len(conflicts[MAX_LISTED:]),
        gaps=gaps,
        judge=judge,
    )
    report.unmet = unmet_thresholds(report, {a.id: a.boundary_score for a in agents}, lang)
    if judge and judge.incomplete_reason:
        report.unmet.append(judge.incomplete_reason)
    report.passed = not report.unmet
    return Checked(report, team.scopes)
