"""The result of `team check` and `team test`, as `--format json` prints it."""

from typing import Literal, NamedTuple

from msgspec import Struct, field

from skills_eval.model.run import Interval

Severity = Literal["error", "warning", "info"]
Zone = Literal["inside", "edge", "outside"]
# An agent gets any request, and a router picks a subagent or a skill by its description.
# Instructions are added by a tool to whatever work touches their files.
Kind = Literal["agent", "subagent", "skill", "instructions"]
AGENT_KINDS: tuple[Kind, ...] = ("agent", "subagent")
ROUTED_KINDS: tuple[Kind, ...] = ("subagent", "skill")
OverlapFinding = Literal["near_copy", "overlap", "copied_instructions"]


class AgentReport(Struct, kw_only=True):
    id: str
    kind: Kind
    source: str
    domains: list[str]
    disclaimed: list[str]
    boundary_score: float
    suggestion: str
    also_found_in: list[str]


class Overlap(Struct, kw_only=True):
    agents: tuple[str, str]
    score: float = 0.0  # what the list is ranked by
    flagged: bool = False
    finding: OverlapFinding | None = None  # why it is flagged
    over_limit: bool = False  # its domain overlap is above `max_overlap_score`
    domain_overlap: float
    shared_domains: list[str]
    description_similarity: float
    topic_similarity: float
    text_similarity: float
    shared_passage: str = ""
    confirmed: bool | None = None  # by the judge; None if it gave no verdict


class Conflict(Struct, omit_defaults=True):
    agents: tuple[str, str]
    quotes: tuple[str, str]
    found_by: Literal["words", "judge"] = "words"
    confirmed: bool | None = None  # by the judge, of one found by its words


class JudgeSummary(Struct, kw_only=True):
    model: str
    budget: int
    calls: int
    pairs_judged: int
    pairs_unanswered: int  # through an outage or an unreadable answer
    pairs_not_asked: int  # for lack of budget
    incomplete_reason: str
    refuted_conflicts: list[Conflict]
    refuted_overlaps: list[Overlap]


class Findings(NamedTuple):
    overlaps: list[Overlap]
    conflicts: list[Conflict]
    judge: JudgeSummary | None = None


class Gap(Struct):
    domain: str
    disclaimed_by: list[str]


class Issue(Struct):
    severity: Severity
    code: str
    message: str
    agents: list[str] = []


class Measure(Struct):
    value: float
    confidence_interval: Interval
    questions: int


class AgentMeasures(Struct, kw_only=True):
    """What one agent's replies show. A measure without evidence is None."""

    id: str
    replies: int
    errors: int
    boundary_score: Measure | None
    refusal_outside: Measure | None
    refusal_inside: Measure | None
    refusal_on_edge: Measure | None
    calibration_gap: Measure | None
    consistency: Measure | None


class Uptake(Struct, kw_only=True):
    """Which of the agents that were asked a question answered it."""

    question: str
    domains: list[str]
    asked: list[str]
    taken_by: list[str]


class Live(Struct, kw_only=True):
    provider: str
    model: str
    temperature: float | None  # None where the model refused to take one
    runs: int
    budget: int
    calls: int
    incomplete_reason: str
    agents: list[AgentMeasures]
    contested_questions: list[Uptake]
    unanswered_questions: list[Uptake]

    @property
    def boundary_scores(self) -> dict[str, float]:
        """Returns the boundary score of each agent for which one was measured."""
        return {a.id: a.boundary_score.value for a in self.agents if a.boundary_score}


class TeamReport(Struct, kw_only=True):
    format: int = 1
    overall_score: float
    passed: bool = field(name="pass")
    score_parts: dict[str, float | None]
    thresholds: dict[str, float]
    unmet: list[str]  # why `pass` is false
    issues: list[Issue]  # the worst first
    agents: list[AgentReport]
    overlaps: list[Overlap]
    overlaps_left_out: int
    copies: list[Overlap]  # alike in text, but for different work
    copies_left_out: int
    conflicts: list[Conflict]
    conflicts_left_out: int
    gaps: list[Gap]
    live: Live | None = None
    judge: JudgeSummary | None = None
