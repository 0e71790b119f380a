"""Ranks the pairs of agents that compete for the same questions, and groups them."""

import re
from collections import Counter
from collections.abc import Sequence

from skills_eval.common.secrets import redact
from skills_eval.team.definitions import Definition
from skills_eval.team.model import Overlap
from skills_eval.team.prose import words_of
from skills_eval.team.scope import Scope
from skills_eval.team.similarity import Corpus

FLAGGED_FROM = 0.55
NEAR_COPY_FROM = 0.7
MAX_LISTED = 200
SMALL_TEAM = 20
_LISTED_FROM = 0.3  # for a pair without a domain in common
_PASSAGE_LIMIT = 2000
_FEW_OWNERS = 4
_SHORTEST_COPY = 15  # words
_FOR_A_NAMESAKE = 0.2


def _names(agent: Definition, other: Definition) -> bool:
    """Naming another, as in "leave schemas to db-admin", divides the work between them."""
    role = words_of(other.name)[-2:]
    if len(role) < 2 or role == words_of(agent.name)[-2:]:
        return False
    prompt, (first, last) = agent.prompt.lower(), map(re.escape, role)
    named = rf"\b(?:{first}[-_]|(?:to|vs|the) {first} ){last}\b"  # not "you are a db admin"
    return any(joint.join(role) in prompt for joint in "-_ ") and bool(re.search(named, prompt))


def _rivalry(
    one: Definition, other: Definition, domains: float, topic: float, text: float
) -> float:
    """How far two agents would draw the same questions. `domains` comes weighted."""
    rivalry = domains + 1.1 * topic + 0.25 * text + _FOR_A_NAMESAKE * (one.name == other.name)
    if rivalry >= _LISTED_FROM and (_names(one, other) or _names(other, one)):
        rivalry = min(rivalry, 1.0) / 2
    return min(rivalry, 0.6 + rivalry / 8)  # below any close copy


def find_overlaps(
    agents: Sequence[Definition], scopes: Sequence[Scope], corpus: Corpus, limit: float | None
) -> list[Overlap]:
    """The worst first. Only the first MAX_LISTED have their passage."""
    found = []
    owners = Counter(name for scope in scopes for name in scope.domains)
    for a, b in corpus.pairs([scope.domains for scope in scopes]):
        shared = [name for name in scopes[a].domains if name in scopes[b].domains]
        domains = len(shared) / (len({*scopes[a].domains, *scopes[b].domains}) or 1)
        topic, text = corpus.topic_similarity(a, b), corpus.text_similarity(a, b)
        # Where many agents share a domain, sharing it says little: the words have to agree too.
        telling = len(agents) <= SMALL_TEAM and any(owners[n] <= _FEW_OWNERS for n in shared)
        rivalry = _rivalry(agents[a], agents[b], domains * (0.6 if telling else 0.25), topic, text)
        # "You are a lawyer" is no copy of "You are a nurse".
        long_enough = min(corpus.length(a), corpus.length(b)) >= _SHORTEST_COPY or text == 1
        score = round(max(text * long_enough, rivalry), 3)
        if shared or score >= _LISTED_FROM:
            competes = (long_enough and text >= NEAR_COPY_FROM) or (
                score >= FLAGGED_FROM and bool(shared or topic > text)
            )
            overlap = Overlap(
                agents=(agents[a].id, agents[b].id),
                score=score,
                flagged=competes or (limit is not None and domains > limit),
                domain_overlap=round(domains, 3),
                shared_domains=shared,
                topic_similarity=round(topic, 3),
                text_similarity=round(text, 3),
                shared_passage="",
            )
            found.append((overlap, a, b))
    found.sort(key=lambda entry: (not entry[0].flagged, -entry[0].score))
    for overlap, a, b in found[:MAX_LISTED]:
        passage = redact(corpus.shared_passage(a, b, agents[a].prompt))
        overlap.shared_passage = passage[:_PASSAGE_LIMIT] + "…" * (len(passage) > _PASSAGE_LIMIT)
    return [overlap for overlap, _, _ in found]


def grouped(overlaps: Sequence[Overlap]) -> list[list[Overlap]]:
    """Pairs that are linked through an agent. Groups and their pairs keep the given order."""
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
