"""Turns what the analysis found into a short list of things to do."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, get_args

from skills_eval.common.text import Lang, Text, clip, render
from skills_eval.team.config import Config
from skills_eval.team.domains import builtin_domains, domain_id
from skills_eval.team.model import AgentReport, Conflict, Gap, Issue, Overlap, Severity
from skills_eval.team.overlap import MAX_LISTED, NEAR_COPY_FROM, grouped
from skills_eval.team.roster import Roster

_NAMED = 5


class Draft(NamedTuple):
    severity: Severity
    code: str
    message: Text
    agents: Sequence[str] = ()

    def rendered(self, lang: Lang) -> Issue:
        return Issue(self.severity, self.code, render(self.message, lang), list(self.agents))


def ranked(issues: Iterable[Issue]) -> list[Issue]:
    return sorted(issues, key=lambda issue: get_args(Severity).index(issue.severity))


def some(names: Sequence[str]) -> Text | list[str]:
    if len(names) <= _NAMED + 1:
        return list(names)
    return Text("team.and_more", names=list(names[:_NAMED]), more=len(names) - _NAMED)


def of_conflicts(conflicts: Sequence[Conflict]) -> Iterator[Draft]:
    """One for each two sentences, however many agents repeat them."""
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


def of_overlaps(overlaps: Sequence[Overlap], agents: Sequence[AgentReport]) -> Iterator[Draft]:
    domains = {agent.id: agent.domains for agent in agents}
    kinds: dict[str, list[Overlap]] = {"near_copy": [], "copied_instructions": [], "overlap": []}
    for overlap in (overlap for overlap in overlaps if overlap.flagged):
        a, b = (domains[name] for name in overlap.agents)
        if overlap.text_similarity < NEAR_COPY_FROM:
            kinds["overlap"].append(overlap)
        else:
            different = a and b and overlap.domain_overlap < 0.5
            kinds["copied_instructions" if different else "near_copy"].append(overlap)
    groups = [(kind, group) for kind, pairs in kinds.items() for group in grouped(pairs)]
    for kind, group in sorted(groups, key=lambda entry: -entry[1][0].score)[:MAX_LISTED]:
        names = list(dict.fromkeys(name for overlap in group for name in overlap.agents))
        message = Text(
            f"team.{kind}",
            agents=some(names),
            text=group[0].text_similarity,
            domains=group[0].shared_domains or Text("team.same_subject"),
        )
        yield Draft("warning", kind, message, names)


def of_gaps(gaps: Sequence[Gap], listed: bool) -> Iterator[Draft]:
    if gaps:
        names = [gap.domain for gap in gaps]
        message = Text("team.gap" if listed else "team.builtin_gap", domains=names)
        yield Draft("warning" if listed else "info", "gap", message)


def of_agents(agents: Sequence[AgentReport], least: float) -> Iterator[Draft]:
    by_score = sorted(agents, key=lambda agent: agent.boundary_score)
    if weak := [agent.id for agent in by_score if agent.boundary_score < least]:
        mend = by_score[0].suggestion
        message = Text("team.weak_boundary", agents=some(weak), first=weak[0], mend=mend)
        yield Draft("warning", "weak_boundary", message, weak)
    if vague := [agent.id for agent in agents if not agent.domains]:
        yield Draft("info", "no_domain", Text("team.no_domain", agents=some(vague)), vague)


def of_files(roster: Roster, config: Config) -> Iterator[Draft]:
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
