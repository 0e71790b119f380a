"""The result of `team check` and `team test`, as `--format json` prints it."""

from typing import Literal

from msgspec import Struct, field

from skills_eval.model.run import Interval

Severity = Literal["error", "warning", "info"]
Zone = Literal["inside", "edge", "outside"]


class AgentReport(Struct, kw_only=True):
    id: str
    source: str
    domains: list[str]
    disclaimed: list[str]
    boundary_score: float
    suggestion: str
    also_found_in: list[str]


class Overlap(Struct, kw_only=True):
    agents: tuple[str, str]
    score: float  # what the list is ranked by
    flagged: bool
    domain_overlap: float
    shared_domains: list[str]
    topic_similarity: float
    text_similarity: float
    shared_passage: str


class Conflict(Struct):
    agents: tuple[str, str]
    quotes: tuple[str, str]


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


class AgentProbes(Struct, kw_only=True):
    """A measure without evidence is None."""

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
    agents: list[AgentProbes]
    contested_questions: list[Uptake]
    unanswered_questions: list[Uptake]

    @property
    def boundary_scores(self) -> dict[str, float]:
        """Of the agents for which one was measured."""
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
    conflicts: list[Conflict]
    conflicts_left_out: int
    gaps: list[Gap]
    live: Live | None = None
