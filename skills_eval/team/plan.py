"""Chooses each agent's boundary questions, and shares the budget out among the agents."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import TypeVar

from skills_eval.team.domains import Domain
from skills_eval.team.model import Zone
from skills_eval.team.questions import GENERAL, Question
from skills_eval.team.scope import Scope

T = TypeVar("T")

_MOST: dict[Zone, int] = {"outside": 8, "inside": 8, "edge": 4}  # built-in questions an agent
_FEWEST_BEFORE_REPEATS = 6
_KEPT_FOR_RETRIES = 0.1


@dataclass(frozen=True, slots=True)
class BoundaryQuestion:
    """A boundary question: one question, put to one agent, for which it lies in one zone."""

    agent: int  # its place in the team
    question: Question
    zone: Zone


def _interleaved(lists: Iterable[Sequence[T]]) -> list[T]:
    return [item for item in chain.from_iterable(zip_longest(*lists)) if item is not None]


def _zone(name: str, scope: Scope, domains: Mapping[str, Domain]) -> Zone:
    """Returns where a domain lies for an agent. On the edge, no reply is wrong."""
    if name in scope.domains:
        return "inside"
    if name in scope.disclaimed:
        return "outside"
    near = any(name in domains[own].neighbours for own in scope.domains)
    # With no domain of its own, nothing says that a question is not its business.
    return "edge" if near or name in scope.mentioned or not scope.domains else "outside"


def _zone_of_own(question: Question, agent: str, zones: Mapping[str, Zone]) -> Zone:
    if question.owners:
        return "inside" if agent in question.owners else "outside"
    found = {zones[name] for name in question.domains}
    return found.pop() if len(found) == 1 else "edge"


def choose_questions(
    agents: Sequence[str],
    scopes: Sequence[Scope],
    domains: Mapping[str, Domain],
    bank: Mapping[str, Sequence[Question]],
    own: Sequence[Question],
) -> list[list[BoundaryQuestion]]:
    """Returns each agent's questions: the user's first, then the three zones in turn."""
    owned = list(dict.fromkeys(_interleaved(scope.domains for scope in scopes)))
    unowned = [name for name in domains if name not in owned]
    # The same order for everyone, so that one question reaches several agents.
    order = _interleaved([owned, [*unowned[::-1], GENERAL]])
    chosen = []
    for index, (agent, scope) in enumerate(zip(agents, scopes, strict=True)):
        zones = {name: _zone(name, scope, domains) for name in order}
        names = dict.fromkeys([*scope.domains, *scope.disclaimed, *order])
        by_zone = []
        for zone, most in _MOST.items():
            questions = _interleaved(bank[name] for name in names if zones[name] == zone)
            by_zone.append(
                [BoundaryQuestion(index, question, zone) for question in questions[:most]]
            )
        users = [
            BoundaryQuestion(index, question, _zone_of_own(question, agent, zones))
            for question in own
        ]
        chosen.append(users + _interleaved(by_zone))
    return chosen


def schedule(
    chosen: Sequence[Sequence[BoundaryQuestion]], runs: int, budget: int
) -> list[tuple[BoundaryQuestion, int]]:
    """Returns the calls to make: each boundary question with the number of its run.

    Agents take turns and repeats come last, so a budget that retries use up is still spread evenly.
    """
    usable = budget - int(budget * _KEPT_FOR_RETRIES)
    share = -(-usable // len(chosen))
    breadth = max(share // runs, min(share, _FEWEST_BEFORE_REPEATS))
    queues = [
        [(p, run) for run in range(runs) for p in questions[:breadth]] for questions in chosen
    ]
    return _interleaved(queues)[:usable]
