"""`team check`: reads each definition once, compares them, and scores the team."""

from dataclasses import dataclass
from statistics import fmean

from skills_eval.common.text import Lang, Text, render
from skills_eval.team import issues
from skills_eval.team.config import Config
from skills_eval.team.conflicts import find_conflicts
from skills_eval.team.definitions import Definition
from skills_eval.team.domains import Lexicon
from skills_eval.team.model import AgentReport, Conflict, Gap, Overlap, TeamReport
from skills_eval.team.overlap import MAX_LISTED, SMALL_TEAM, find_overlaps
from skills_eval.team.prose import lines_of, words_of
from skills_eval.team.roster import Roster
from skills_eval.team.scope import Scope, read_scope
from skills_eval.team.similarity import Corpus
from skills_eval.team.stances import read_stances

WEIGHTS = {"distinctness": 0.35, "agreement": 0.3, "boundaries": 0.25, "coverage": 0.1}
_RELATED_TOPIC = 0.2


@dataclass(frozen=True, slots=True)
class Checked:
    report: TeamReport
    scopes: list[Scope]


def _agent_report(agent: Definition, scope: Scope, owned: list[str], lang: Lang) -> AgentReport:
    mend = scope.mend([name for name in owned if name not in {*scope.domains, *scope.mentioned}])
    return AgentReport(
        id=agent.id,
        source=agent.source,
        domains=scope.domains,
        disclaimed=scope.disclaimed,
        boundary_score=scope.boundary_score,
        suggestion=render(mend, lang) if mend else "",
        also_found_in=agent.also_found_in,
    )


def _score_parts(
    agents: list[AgentReport], overlaps: list[Overlap], conflicts: list[Conflict]
) -> dict[str, float | None]:
    """Means over agents, not counts of pairs, so that size alone costs a team nothing."""
    worst: dict[str, float] = {}
    with_domain = {agent.id for agent in agents if agent.domains}
    for overlap in (overlap for overlap in overlaps if overlap.flagged):
        # Agents cut from one template for different domains are pointed out, but do not compete.
        if overlap.shared_domains or not with_domain.issuperset(overlap.agents):
            for name in overlap.agents:
                worst.setdefault(name, overlap.score)
    in_conflict = {name for conflict in conflicts for name in conflict.agents}
    return {
        "distinctness": 1 - sum(worst.values()) / len(agents),
        "agreement": 1 - len(in_conflict) / len(agents),
        "boundaries": fmean(agent.boundary_score for agent in agents),
    }


def unmet_thresholds(report: TeamReport, boundaries: dict[str, float], lang: Lang) -> list[str]:
    unmet = []
    if report.overall_score < (least := report.thresholds["min_overall_score"]):
        unmet.append(Text("team.below_overall", score=report.overall_score, least=least))
    least = report.thresholds["min_boundary_score"]
    if weak := [name for name, score in boundaries.items() if score < least]:
        unmet.append(Text("team.below_boundary", agents=issues.some(weak), least=least))
    return [render(message, lang) for message in unmet]


def check_team(roster: Roster, config: Config, lang: Lang = "en") -> Checked:
    lexicon, corpus = Lexicon(config.domains), Corpus()
    scopes, stances = [], []
    for agent in roster.agents:
        lines = list(lines_of(agent.prompt))
        scopes.append(read_scope(agent, lines, lexicon))
        stances.append(read_stances(lines))
        corpus.add(words_of(agent.prompt), words_of(agent.description), words_of(agent.name))

    owned = list(dict.fromkeys(name for scope in scopes for name in scope.domains))
    agents = [_agent_report(a, s, owned, lang) for a, s in zip(roster.agents, scopes, strict=True)]
    overlaps = find_overlaps(roster.agents, scopes, corpus, config.thresholds.max_overlap_score)

    def related(a: int, b: int) -> bool:
        ours, theirs = set(scopes[a].domains), set(scopes[b].domains)
        unknown = not (ours and theirs) and len(scopes) <= SMALL_TEAM
        return unknown or bool(ours & theirs) or corpus.topic_similarity(a, b) >= _RELATED_TOPIC

    conflicts = [
        Conflict((agents[a].id, agents[b].id), (one, other))
        for a, b, one, other in find_conflicts(stances, related)
    ]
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
        *issues.of_overlaps(overlaps, agents),
        *issues.of_gaps(gaps, config.lists_domains),
        *issues.of_agents(agents, config.thresholds.min_boundary_score),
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
        conflicts=conflicts[:MAX_LISTED],
        conflicts_left_out=len(conflicts[MAX_LISTED:]),
        gaps=gaps,
    )
    report.unmet = unmet_thresholds(report, {a.id: a.boundary_score for a in agents}, lang)
    report.passed = not report.unmet
    return Checked(report, scopes)
