"""Several variants of an agent that ran the same tasks together."""

from msgspec import Struct

from skills_eval.model.comparison import Comparison
from skills_eval.model.run import Gate, Interval, Run
from skills_eval.model.transcript import Usage


class VariantSummary(Struct, kw_only=True):
    """One row of the table. A variant that could not be reached has only a name and a problem."""

    name: str
    run_id: str | None = None
    overall_score: float | None = None
    confidence_interval: Interval | None = None
    cost_usd: float | None = None
    usage: Usage | None = None
    mean_latency_ms: float | None = None
    vs_first: Comparison | None = None
    gates: list[Gate] = []
    problem: str = ""  # why it has no run, or an incomplete one

    @classmethod
    def of(cls, run: Run) -> "VariantSummary":
        return cls(
            name=run.agent["variant"],
            run_id=run.run_id,
            overall_score=run.overall_score,
            confidence_interval=run.confidence_interval,
            cost_usd=run.usage.cost_usd if run.usage else None,
            usage=run.usage,
            mean_latency_ms=run.summary.mean_latency_ms,
            vs_first=run.trend_vs_last,
            gates=run.gates,
            problem=run.incomplete_reason,
        )


class Experiment(Struct, kw_only=True):
    experiment: str  # its id
    variants: list[VariantSummary]
    runs: list[Run] = []  # of those that have one; the JSON output leaves them out
