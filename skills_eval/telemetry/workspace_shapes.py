"""The fields that we read of each workspace file. All others are skipped, not parsed."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from skills_eval.traces.decoding import Amount, Tally, is_yes
from skills_eval.traces.period import Stamped
from skills_eval.traces.times import Time

_SUCCESS = {"ok", "success", "succeeded", "successful", "done", "complete", "completed", "成功"}
_FAILURE = {"error", "fail", "failed", "failure", "timeout", "timed_out", "失败"}
_HIGH_CONFIDENCE = 0.8
_LEVELS = {"high": True, "medium": False, "low": False, "高": True, "中": False, "低": False}


class Dated(Stamped, gc=False, kw_only=True):
    ts: Time | None = None
    created_at: Time | None = None

    @property
    def time(self) -> Time | None:
        return self.timestamp or self.ts or self.created_at


class Latency(Dated, gc=False):
    latency_ms: Amount


class Benchmark(Dated):
    pass_rate_pct: Annotated[float, Meta(ge=0, le=100)]
    total: Any = None  # the number of tests


class Feedback(Dated):
    kind: str


class Finalized(Dated):
    approved: Any = None


class Analyzed(Dated):
    result: Any = None

    def detail(self, group: str, name: str) -> str:
        try:
            return str(self.result[group][name] or "").strip().lower()
        except (KeyError, TypeError):
            return ""


class Orchestrated(Dated):
    success: Any = None
    ok: Any = None
    status: Any = None
    outcome: Any = None

    def succeeded(self) -> bool | None:
        """Returns whether the run succeeded, or None where the record does not say."""
        for flag in (self.success, self.ok):
            if flag is not None:
                return is_yes(flag)
        word = str(self.status or self.outcome).strip().lower()
        return word in _SUCCESS if word in _SUCCESS or word in _FAILURE else None


class Pattern(Struct):
    confidence: Any = None
    promoted: Any = False


class Error(Struct, rename="camel"):
    first_seen: Time | None = None
    last_seen: Time | None = None
    count: Tally | None = None
    priority: Any = None
    fix_applied: Any = False
    fix_verified: Any = False
    id: Any = None
    kind: Any = None
    type: Any = None
    category: Any = None


class CronSummary(Struct):
    enabled_jobs: Tally
    erroring_jobs: Tally
    thin_script_jobs: Tally | None = None

    def __post_init__(self) -> None:
        if self.erroring_jobs > self.enabled_jobs:
            raise ValueError("more erroring jobs than jobs")


class CronReport(Dated):
    summary: CronSummary
    generated_at: Time | None = None


class RuleCount(Struct):
    count: Tally | None = None
    candidates: list[Any] | None = None


def is_high(confidence: object) -> bool | None:
    """Returns whether a level, or a number from 0 to 1, is high. None for anything else."""
    word = str(confidence).strip().lower()
    try:
        return float(word) >= _HIGH_CONFIDENCE if 0 <= float(word) <= 1 else None
    except ValueError:
        return _LEVELS.get(word)
