"""What drafting has produced so far."""

from dataclasses import dataclass, field

from skills_eval.common.text import Text
from skills_eval.drafting.drafts import DraftedCase
from skills_eval.drafting.subjects import Subject
from skills_eval.model.errors import EvalError


@dataclass(frozen=True, slots=True)
class Untested:
    subject: Subject
    reason: Text
    settled: bool  # False: the next run tries it again


@dataclass(slots=True)
class Outcome:
    cases: list[DraftedCase] = field(default_factory=list)  # the proved ones
    untested: list[Untested] = field(default_factory=list)  # subjects that have no case
    invalid: int = 0  # drafts that were not valid cases
    unproved: int = 0  # valid ones that were not kept
    unmeasured: int = 0  # subjects and cases that an outage or a limit kept from an answer
    calls: int = 0
    cost_usd: float = 0.0
    stop: EvalError | None = None
