"""Finds the pairs of definitions that compete for the same requests, and those that are copies."""

from collections import Counter
from collections.abc import Iterable, Sequence

from skills_eval.common.secrets import redact
from skills_eval.team.division import refers_to
from skills_eval.team.model import AGENT_KINDS, Kind, Overlap
from skills_eval.team.team import Team

FLAGGED_FROM = 0.55
NEAR_COPY_FROM = 0.7
MAX_LISTED = 200
_LISTED_FROM = 0.45
_PASSAGE_LIMIT = 2000
_FEW_OWNERS = 4
_SHORTEST_COPY = 15  # words: "You are a lawyer" is no copy of "You are a nurse"
_FOR_A_NAMESAKE = 0.3


def _measure(team: Team, a: int, b: int) -> Overlap:
    corpus, ours, theirs = team.corpus, team.scopes[a].domains, team.scopes[b].domains
    shared = [name for name in ours if name in theirs]
    return Overlap(
        agents=(team.agents[a].id, team.agents[b].id),
        domain_overlap=round(len(shared) / (len({*ours, *theirs}) or 1), 3),
        shared_domains=shared,
        description_similarity=round(corpus.description_similarity(a, b), 3),
        topic_similarity=round(corpus.topic_similarity(a, b), 3),
        text_similarity=round(corpus.text_similarity(a, b), 3),
    )


def _domain_weight(team: Team, kinds: set[Kind], owners: Iterable[int]) -> float:
    """Returns what shared domains count for, given how many definitions claim each of them."""
    # Where many share a domain, or each does one task in it, the words have to agree too.
    if not (team.is_small and kinds <= {*AGENT_KINDS} and any(n <= _FEW_OWNERS for n in owners)):
        return 0.1
    return 0.6 if "agent" in kinds else 0.3  # a subagent is chosen by its description


def _competition(team: Team, a: int, b: int, overlap: Overlap, owners: Counter[str]) -> float:
    """Returns how far two definitions would draw the same requests, or 0 for too little to list."""
    one, other = team.agents[a], team.agents[b]
    if (one.kind == "instructions") != (other.kind == "instructions"):
        return 0.0  # instructions guide an agent's work and take none from it
    kinds = {one.kind, other.kind}
    weight = _domain_weight(team, kinds, (owners[name] for name in overlap.shared_domains))
    score = weight * overlap.domain_overlap
    if one.description and other.description:
        described = overlap.description_similarity
        blend = 0.7 * described + 0.5 * overlap.topic_similarity
        # A large collection holds families of like descriptions, so there the prompts count too.
        score += max(blend, 1.1 * described) if team.is_small else blend
    elif overlap.shared_domains or overlap.topic_similarity > overlap.text_similarity:
        score += 1.1 * overlap.topic_similarity + 0.25 * overlap.text_similarity
    if one.name == other.name and one.kind != "instructions":  # each folder may have an AGENTS.md
        score += _FOR_A_NAMESAKE
    # Any question in a domain fits all the agents that claim it.
    by_domain = team.is_small and kinds == {"agent"} and overlap.shared_domains
    if score < _LISTED_FROM and not by_domain:
        return 0.0
    if refers_to(one, other) or refers_to(other, one) or team.are_apart(a, b):
        return 0.0
    return min(score, 0.6 + score / 8)  # below any close copy


def _compare(team: Team, a: int, b: int, owners: Counter[str]) -> Overlap:
    overlap = _measure(team, a, b)
    text, shorter = overlap.text_similarity, min(map(team.corpus.length, (a, b)))
    if text == 1 or (text >= NEAR_COPY_FROM and shorter >= _SHORTEST_COPY):
        both_claim = team.scopes[a].domains and team.scopes[b].domains
        apart = (both_claim and overlap.domain_overlap < 0.5) or team.are_apart(a, b)
        overlap.score, overlap.finding = text, "copied_instructions" if apart else "near_copy"
    else:
        overlap.score = round(_competition(team, a, b, overlap, owners), 3)
        overlap.finding = "overlap" if overlap.score >= FLAGGED_FROM else None
    overlap.flagged = overlap.finding is not None
    return overlap


def rank(overlap: Overlap) -> tuple[bool, float]:
    """Returns the sort key that puts the worst first."""
    return not overlap.flagged, -overlap.score


def find_overlaps(team: Team, domain_limit: float | None) -> tuple[list[Overlap], list[Overlap]]:
    """Returns the pairs that compete, and the copies that do not, each with the worst first.

    A pair whose domain overlap is above the limit counts as competing, whatever else it shows.
    """
    competing: list[tuple[Overlap, int, int]] = []
    copies: list[tuple[Overlap, int, int]] = []
    owners = Counter(name for scope in team.scopes for name in scope.domains)
    for a, b in team.near_pairs:
        overlap = _compare(team, a, b, owners)
        if domain_limit is not None and overlap.domain_overlap > domain_limit:
            overlap.over_limit = overlap.flagged = True
            overlap.finding = "near_copy" if overlap.finding == "near_copy" else "overlap"
            overlap.score = overlap.score or round(FLAGGED_FROM * overlap.domain_overlap, 3)
        if overlap.score:
            found = copies if overlap.finding == "copied_instructions" else competing
            found.append((overlap, a, b))
    return _with_passages(team, competing), _with_passages(team, copies)


def _with_passages(team: Team, found: list[tuple[Overlap, int, int]]) -> list[Overlap]:
    """Returns the pairs ranked, and the first MAX_LISTED with their shared passage."""
    found.sort(key=lambda entry: rank(entry[0]))
    for overlap, a, b in found[:MAX_LISTED]:
        passage = redact(team.corpus.shared_passage(a, b, team.agents[a].prompt))
        overlap.shared_passage = passage[:_PASSAGE_LIMIT] + "…" * (len(passage) > _PASSAGE_LIMIT)
    return [overlap for overlap, _, _ in found]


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
