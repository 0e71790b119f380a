"""What `skills` and `skills test` give as JSON."""

from typing import Literal

from msgspec import Struct

from skills_eval.model.comparison import Comparison
from skills_eval.model.run import Interval

Outcome = Literal["keep", "fix_description", "no_difference", "hurts", "not_measured"]


class Problem(Struct):
    kind: str
    skills: list[str]
    message: str
    next_step: str


class SkillRow(Struct, kw_only=True):
    name: str
    usable: bool
    prompt_tokens: int  # estimated; 0 where the prompt leaves it out
    uses: int | None  # logged turns that used it; None where there are no logs
    failures: int | None  # those of them in which something went wrong
    problems: list[str]
    folder: str
    source: str
    description: str


class Survey(Struct, kw_only=True):
    host: str  # whose rules were applied
    prompt_tokens: int
    turns: int | None  # in the logs
    window_days: int
    findings: list[Problem]  # the most pressing first
    skills: list[SkillRow]
    warnings: list[str]


class Request(Struct, kw_only=True):
    """A request that should or should not bring the skill into use."""

    id: str
    prompt: str
    should_trigger: bool
    trials: int  # those that showed whether it did
    triggered: int
    taken_by: list[str]  # the other skills that were used where it was not


class Triggers(Struct, kw_only=True):
    """Rates run from 0 to 1, with 95% intervals, and are None where nothing was measured."""

    recall: float | None
    recall_interval: Interval | None
    false_rate: float | None
    false_rate_interval: Interval | None
    taken_by: dict[str, int]  # how many missed requests each other skill took
    requests: list[Request]


class CaseRow(Struct, kw_only=True):
    """A case that was scored both with and without the skill. Scores run from 0 to 1."""

    id: str
    prompt: str
    with_skill: float
    without_skill: float
    trials: int  # with the skill
    used: int  # those of them that used it
    reason: str  # why a trial with the skill failed


class Assessment(Struct, kw_only=True):
    skill: str
    verdict: Outcome = "not_measured"
    conclusion: str = ""
    triggers: Triggers
    lift: Comparison
    extra_tokens: int | None  # for one case, with the skill less without it
    extra_ms: int | None
    passes_without: list[str]
    cases: list[CaseRow]
    folder: str
    installed: bool
    agent: str
    other_skills: int
    incomplete_reason: str
    notes: list[str]
    calls: int
    cost_usd: float | None
