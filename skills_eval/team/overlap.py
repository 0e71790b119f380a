"""Ranks the pairs of agents that compete for the same questions, and groups them."""

import re
from collections import Counter
from collections.abc import Sequence

from skills_eval.common.secrets import redact
from skills_eval.team.definitions import Definition
from skills_eval.team.model import AGENT_KINDS, Overlap, OverlapFinding
from skills_eval.team.prose import words_of
from skills_eval.team.team import Team

FLAGGED_FROM = 0.55
NEAR_COPY_FROM = 0.7
MAX_LISTED = 200
_LISTED_FROM = 0.3  # for a pair without a domain in common
_PASSAGE_LIMIT = 2000
_FEW_OWNERS = 4
_SHORTEST_COPY = 15  # words: "You are a lawyer" is no copy of "You are a nurse"
_FOR_A_NAMESAKE = 0.3


def _refers_to(agent: Definition, other: Definition) -> bool:
    """Returns whether it names the other, as in "leave schemas to db-admin"."""
    role = words_of(other.name)[-2:]
    if len(role) < 2 or role == words_of(agent.name)[-2:]:
        return False
    text, (first, last) = f"{agent.description}\n{agent.prompt}".lower(), map(re.escape, role)
    named = rf"\b(?:{first}[-_]|(?:to|vs|the) {first} ){last}\b"  # not "you are a db admin"
    own_name = agent.name.lower()  # which may hold the other's
    text = text.replace(own_name, "") if other.name.lower() in own_name else text
    return any(joint.join(role) in text for joint in "-_ ") and bool(re.search(named, text))


def _competition(team: Team, a: int, b: int, overlap: Overlap, rare_domain: bool) -> float:
    """Returns how far two definitions would draw the same requests, from 0 to about 0.75."""
    one, other = team.agents[a], team.agents[b]
    if (one.kind == "instructions") != (other.kind == "instructions"):
        return 0.0  # instructions guide an agent's work and take none from it
    # Where many share a domain, or each does one task in it, the words have to agree too.
    by_domain = team.is_small and rare_domain and {one.kind, other.kind} <= {*AGENT_KINDS}
    score = overlap.domain_overlap * (0.6 if by_domain else 0.15)
    if one.description and other.description:
        described = overlap.description_similarity
        blend = 0.7 * described + 0.5 * overlap.topic_similarity
        # A large collection holds families of like descriptions, so there the prompts count too.
        score += max(blend, 1.1 * described) if team.is_small else blend
    else:
        score += 1.1 * overlap.topic_similarity + 0.25 * overlap.text_similarity
    if one.name == other.name and one.kind != "instructions":  # each folder may have an AGENTS.md
        score += _FOR_A_NAMESAKE
    if score >= _LISTED_FROM and (
        _refers_to(one, other) or _refers_to(other, one) or team.have_own_specialities(a, b)
    ):
        score = min(score, 1.0) / 3
    return min(score, 0.6 + score / 8)  # below any close copy


def _compare(team: Team, a: int, b: int, owners: Counter[str]) -> Overlap:
    corpus, ours, theirs = team.corpus, team.scopes[a].domains, team.scopes[b].domains
    shared = [name for name in ours if name in theirs]
    topic, text = corpus.topic_similarity(a, b), corpus.text_similarity(a, b)
    overlap = Overlap(
        agents=(team.agents[a].id, team.agents[b].id),
        domain_overlap=round(len(shared) / (len({*ours, *theirs}) or 1), 3),
        shared_domains=shared,
        description_similarity=round(corpus.description_similarity(a, b), 3),
        topic_similarity=round(topic, 3),
        text_similarity=round(text, 3),
    )
    copied = text * (min(corpus.length(a), corpus.length(b)) >= _SHORTEST_COPY or text == 1)
    rare_domain = any(owners[name] <= _FEW_OWNERS for name in shared)
    competition = _competition(team, a, b, overlap, rare_domain)
    finding: OverlapFinding | None = None
    if copied >= NEAR_COPY_FROM:
        other_domains = ours and theirs and overlap.domain_overlap < 0.5
        apart = other_domains or team.have_own_specialities(a, b)
        finding = "copied_instructions" if apart else "near_copy"
    elif competition >= FLAGGED_FROM and (shared or topic > text):
        finding = "overlap"
    overlap.score = round(max(copied, competition) if finding else competition, 3)
    overlap.flagged, overlap.finding = bool(finding), finding
    return overlap


def rank(overlap: Overlap) -> tuple[bool, bool, float]:
    """Returns the sort key that puts competing pairs first, and among them the worst."""
    return not overlap.flagged, overlap.finding == "copied_instructions", -overlap.score


def find_overlaps(team: Team) -> list[Overlap]:
    """Returns the overlaps, the worst first. Only the first MAX_LISTED have their passage."""
    found = []
    owners = Counter(name for scope in team.scopes for name in scope.domains)
    for a, b in team.near_pairs:
        overlap = _compare(team, a, b, owners)
        if overlap.shared_domains or overlap.score >= _LISTED_FROM:
            found.append((overlap, a, b))
    found.sort(key=lambda entry: rank(entry[0]))
    for overlap, a, b in found[:MAX_LISTED]:
        passage = redact(team.corpus.shared_passage(a, b, team.agents[a].prompt))
        overlap.shared_passage = passage[:_PASSAGE_LIMIT] + "…" * (len(passage) > _PASSAGE_LIMIT)
    return [overlap for overlap, _, _ in found]


def flag_by_domains(overlaps: list[Overlap], limit: float) -> None:
    """Flags every pair whose domain overlap is above the limit, and sorts the list again."""
    for overlap in overlaps:
        if overlap.domain_overlap > limit:
            overlap.flagged, overlap.finding = True, overlap.finding or "overlap"
    overlaps.sort(key=rank)


def grouped(overlaps: Sequence[Overlap]) -> list[list[Overlap]]:
    """Groups the pairs that are linked through an agent, keeping the given order."""
    leaders: dict[str, str] = {}

    def leader(agent: str) -> str:
        while leaders.setdefault(agent, agent) != agent:
            leaders[agent] = leaders[leaders[agent]]
            agent = leaders[agent]
        return agent

    for overlap in overlaps:
        leaders[leader(overlap.agents[1])] = leader(overlap.agents[0])
    groups: dict[str, list[Overlap]] = {}
    for overlap in overlaps:
        groups.setdefault(leader(overlap.agents[0]), []).append(overlap)
    return list(groups.values())
