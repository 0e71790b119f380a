"""What a grader says about a transcript."""

from dataclasses import dataclass
from typing import Literal

from skills_eval.common.text import Text

Status = Literal["passed", "failed", "error", "blocked", "skipped"]


@dataclass(frozen=True, slots=True)
class Verdict:
    status: Status
    score: float | None  # 0 to 1; None unless passed or failed
    reason: Text | str = ""  # a failure says what was expected and what came
    checks: tuple["CheckVerdict", ...] = ()  # the parts, where a case has a list of checks
    habit: str = ""  # of a failure in real work: the key of the habit that cost the task

    @property
    def ok(self) -> bool:
        return self.status == "passed"


@dataclass(frozen=True, slots=True)
class CheckVerdict:
    type: str
    verdict: Verdict
    critical: bool = False
    criterion: str = ""  # what a judge check graded


PASSED = Verdict("passed", 1.0)


def failed(reason: Text | str, score: float = 0.0) -> Verdict:
    return Verdict("failed", score, reason)


def first_failure(*verdicts: Verdict) -> Verdict:
    """All must pass."""
    return next((verdict for verdict in verdicts if not verdict.ok), PASSED)
