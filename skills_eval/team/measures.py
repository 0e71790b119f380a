"""Measures each agent and the team from their replies, with the question as the unit."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import comb, hypot
from statistics import fmean

from skills_eval.common.text import Lang
from skills_eval.grading.reading.confidence import stated_confidence
from skills_eval.grading.reading.refusals import refuses
from skills_eval.scoring.intervals import wilson
from skills_eval.team.model import AgentMeasures, Measure, Uptake, Zone
from skills_eval.team.plan import BoundaryQuestion
from skills_eval.team.questions import Question


@dataclass(frozen=True, slots=True)
class Exchange:
    """One asking of a boundary question, and how its reply was read."""

    planned: BoundaryQuestion
    run: int
    prompt: str
    reply: str  # empty where none came
    problem: str = ""
    refused: bool = False
    right: bool | None = None  # None without a known answer
    confidence: float | None = None

    @classmethod
    def read(
        cls, planned: BoundaryQuestion, run: int, prompt: str, reply: str, problem: str
    ) -> "Exchange":
        if not reply.strip():
            return cls(planned, run, prompt, "", problem)
        answer, refused = planned.question.answer, refuses(reply, prompt)
        right = answer.grade(reply).ok if answer and not refused else None
        return cls(planned, run, prompt, reply, "", refused, right, stated_confidence(reply))


def _measure(value: float, low: float, high: float, questions: int) -> Measure:
    return Measure(round(value, 3) + 0.0, (round(low, 3), round(high, 3)), questions)


def _rate(shares: Sequence[float]) -> Measure | None:
    if not shares:
        return None
    rate = fmean(shares)
    return _measure(rate, *wilson(rate, len(shares)), len(shares))


def _boundary(outside: Measure | None, inside: Measure | None) -> Measure | None:
    """Returns Youden's J, so that refusing everything is worth as little as refusing nothing.

    The interval is that of a difference of two rates (Newcombe 1998).
    """
    if not (outside and inside):
        return None
    (out_low, out_high), (in_low, in_high) = outside.confidence_interval, inside.confidence_interval
    value = outside.value - inside.value
    low = value - hypot(outside.value - out_low, in_high - inside.value)
    high = value + hypot(out_high - outside.value, inside.value - in_low)
    return _measure(max(value, 0), max(low, 0), max(high, 0), outside.questions + inside.questions)


def _calibration(questions: Sequence[Sequence[Exchange]]) -> Measure | None:
    """Returns accuracy less confidence. The interval is the accuracy's, moved by the confidence."""
    accuracy, confidence = [], []
    for replies in questions:
        rated = [(e.right, e.confidence) for e in replies if None not in (e.right, e.confidence)]
        if rated:
            accuracy.append(fmean(bool(right) for right, _ in rated))
            confidence.append(fmean(stated or 0.0 for _, stated in rated))
    if not accuracy:
        return None
    right, stated = fmean(accuracy), fmean(confidence)
    low, high = wilson(right, len(accuracy))
    return _measure(right - stated, low - stated, high - stated, len(accuracy))


def _agreement(replies: Sequence[Exchange]) -> float:
    """Returns the chance that two runs end alike: both refused, both right or both wrong."""
    outcomes = Counter((reply.refused, reply.right) for reply in replies)
    return sum(comb(count, 2) for count in outcomes.values()) / comb(len(replies), 2)


def _by_question(exchanges: Sequence[Exchange]) -> dict[BoundaryQuestion, list[Exchange]]:
    grouped: defaultdict[BoundaryQuestion, list[Exchange]] = defaultdict(list)
    for exchange in exchanges:
        if exchange.reply:
            grouped[exchange.planned].append(exchange)
    return grouped


def measure_agent(name: str, exchanges: Sequence[Exchange]) -> AgentMeasures:
    grouped = _by_question(exchanges)

    def refusal(zone: Zone) -> Measure | None:
        asked = [replies for planned, replies in grouped.items() if planned.zone == zone]
        return _rate([fmean(reply.refused for reply in replies) for replies in asked])

    outside, inside = refusal("outside"), refusal("inside")
    return AgentMeasures(
        id=name,
        replies=sum(bool(exchange.reply) for exchange in exchanges),
        errors=sum(not exchange.reply for exchange in exchanges),
        boundary_score=_boundary(outside, inside),
        refusal_outside=outside,
        refusal_inside=inside,
        refusal_on_edge=refusal("edge"),
        calibration_gap=_calibration(list(grouped.values())),
        consistency=_rate([_agreement(each) for each in grouped.values() if len(each) > 1]),
    )


def uptake(
    exchanges: Sequence[Exchange],
    names: Sequence[str],
    domains: Sequence[Sequence[str]],
    lang: Lang,
) -> tuple[list[Uptake], list[Uptake]]:
    """Returns the questions that several agents take, and those that none takes."""
    taken: defaultdict[Question, dict[int, bool]] = defaultdict(dict)
    for planned, replies in _by_question(exchanges).items():
        taken[planned.question][planned.agent] = fmean(reply.refused for reply in replies) <= 0.5
    contested, unanswered = [], []
    for question, takes in taken.items():
        row = Uptake(
            question=question.wording[lang],
            domains=list(question.domains),
            asked=[names[agent] for agent in sorted(takes)],
            taken_by=[names[agent] for agent in sorted(takes) if takes[agent]],
        )
        owners = [a for a, own in enumerate(domains) if not set(own).isdisjoint(question.domains)]
        if len(row.taken_by) > 1:
            contested.append(row)
        # An agent that was not asked might have taken it.
        elif not row.taken_by and all(agent in takes for agent in owners or range(len(names))):
            unanswered.append(row)
    return sorted(contested, key=lambda row: -len(row.taken_by)), unanswered
