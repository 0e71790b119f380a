"""Derives evidence and metrics from the records."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate
from math import ceil
from typing import NamedTuple

from skills_eval.inputs.settings.scoring import LatencyScale
from skills_eval.model.evidence import Measurement
from skills_eval.telemetry.records import Records
from skills_eval.traces.period import Period
from skills_eval.traces.times import DAY

Evidence = dict[str, int | float]
REPEATED = 3  # times that an error must occur to count as repeated
FULL_STORE = 100  # entries in the window for which `reasoning_store_size` gives full marks
_TIME_TO_REFLECT = 7 * DAY


class _Share(NamedTuple):
    """A metric that is one count of the evidence over another."""

    part: str
    whole: str
    origin: Callable[[Records], object]  # true of the sources that it comes from
    good: bool = True


def _has(name: str) -> Callable[[Records], bool]:
    return lambda records: name in records.counts or name in records.values


def _requests(records: Records) -> object:
    return records.counts["model_messages"] or records.provider_errors


_SHARES = {
    "alert_rate": _Share("alert_days", "days_watched", _has("alerts"), good=False),
    "error_fix_rate": _Share("errors_fixed", "errors_tracked", _has("errors_tracked")),
    "error_verified_rate": _Share("errors_verified", "errors_fixed", _has("errors_tracked")),
    "finalize_approval_rate": _Share(
        "finalize_approvals", "finalize_decisions", _has("finalize_decisions")
    ),
    "orchestrator_success_rate": _Share(
        "orchestrator_successes", "orchestrator_outcomes", _has("orchestrator_outcomes")
    ),
    "pattern_promotion_rate": _Share(
        "patterns_promoted", "patterns_high_confidence", _has("patterns")
    ),
    "provider_error_rate": _Share("provider_errors", "model_requests", _requests, good=False),
    "rating_rate": _Share("ratings_up", "ratings", _has("ratings_up")),
    "reasoning_store_high_confidence_ratio": _Share(
        "reasoning_store_high_confidence", "reasoning_store_size", _has("reasoning_store_size")
    ),
    "recovery_rate": _Share("tool_recoveries", "tool_retries", _has("tool_retries")),
    "reflection_rate": _Share("errors_reflected_on", "errors_tracked", _has("reflections")),
    "regenerate_rate": _Share("regenerations", "replies", _has("regenerations"), good=False),
    "repeated_error_rate": _Share(
        "repeated_errors",
        "distinct_errors",
        lambda records: records.tracked_errors or records.tool_failures,
        good=False,
    ),
    "report_rate": _Share("reports", "replies", _has("reports"), good=False),
    "timeout_rate": _Share("timeouts", "model_requests", _requests, good=False),
    "tool_failure_rate": _Share(
        "tool_failures", "tool_calls", lambda records: records.tool_calls, good=False
    ),
}


def percentiles(counts: Mapping[float, int], *shares: float) -> Iterator[float]:
    """Yields percentiles, linear between the two nearest values as in NumPy and Excel."""
    values = sorted(counts)
    ends = list(accumulate(counts[value] for value in values))
    for share in shares:
        rank = share * (ends[-1] - 1)
        low, high = (values[bisect_right(ends, at)] for at in (int(rank), ceil(rank)))
        yield low + (high - low) * (rank - int(rank))


def evidence_of(records: Records, period: Period) -> Evidence:
    evidence: Evidence = {**records.values, **records.counts}
    evidence |= _of_transcripts(records) | _of_errors(records)
    if records.latencies:
        p50, p95 = (round(value, 2) for value in percentiles(records.latencies, 0.5, 0.95))
        evidence.update(p50_latency_ms=p50, p95_latency_ms=p95)
        evidence["latency_samples"] = records.latencies.total()
    if jobs := records.cron_jobs:  # first-hand, so it replaces a governor's report of them
        evidence.update(cron_jobs=len(jobs), cron_failing_jobs=sum(job.failing for job in jobs))
        evidence["cron_runs"] = sum(job.runs for job in jobs)
        evidence["cron_failed_runs"] = sum(job.failures for job in jobs)
    if size := evidence.get("reasoning_store_size"):
        high = evidence["reasoning_store_high_confidence"]
        evidence["reasoning_store_high_confidence_ratio"] = round(high / size, 4)
    return evidence | _of_activity(records, period)


def _of_transcripts(records: Records) -> Evidence:
    evidence: Evidence = {}
    if "turns" in records.counts or records.tool_calls or records.provider_errors:
        errors = records.provider_errors
        evidence["tool_calls"] = records.tool_calls.total()
        evidence["tool_failures"] = records.tool_failures.total()
        evidence["provider_errors"] = errors.total()
        evidence["timeouts"] = sum(n for error, n in errors.items() if error.kind == "timeout")
        evidence["model_requests"] = records.counts["model_messages"] + errors.total()
    if records.cost_usd:  # without prices, OpenClaw writes 0
        evidence["cost_usd"] = round(records.cost_usd, 6)
    return evidence


def _of_errors(records: Records) -> Evidence:
    evidence: Evidence = {}
    tracked = records.tracked_errors
    if times := [error.times for error in tracked] + list(records.tool_failures.values()):
        evidence["distinct_errors"] = len(times)
        evidence["repeated_errors"] = sum(count >= REPEATED for count in times)
    if tracked:
        fixed = records.counts["errors_fixed"]
        evidence["error_fix_rate_pct"] = round(100 * fixed / len(tracked), 2)
    if tracked and "reflections" in records.counts:
        evidence["errors_reflected_on"] = sum(
            any(0 <= day - error.since <= _TIME_TO_REFLECT for day in records.reflections)
            for error in tracked
        )
    return evidence


def _of_activity(records: Records, period: Period) -> Evidence:
    """Returns the replies and days that feedback and alerts are set against, if it worked."""
    evidence: Evidence = {}
    counts: Counter[str] = records.counts
    # These may all describe the same replies, so the largest is taken, not their sum.
    replies = max(counts["turns"], counts["messages_analyzed"], records.latencies.total())
    if "alerts" in counts and (replies or counts["alerts"]):
        evidence["days_watched"] = ceil(round((period.end - period.start) / DAY, 3))
        evidence["alert_days"] = len(records.alert_days)
    if "ratings_up" in counts:
        evidence["ratings"] = ratings = counts["ratings_up"] + counts["ratings_down"]
        if replies or ratings:  # complaints alone do not tell how many replies there were
            evidence["replies"] = max(
                replies, ratings + counts["regenerations"] + counts["reports"]
            )
    return evidence


def metrics_of(
    evidence: Evidence, records: Records, parts: Sequence[Records], latency: LatencyScale
) -> dict[str, Measurement]:
    metrics = {}

    def measure(name: str, score: float, n: float, origin: Callable[[Records], object]) -> None:
        source = ", ".join(dict.fromkeys(part.source for part in parts if origin(part)))
        metrics[name] = Measurement(min(1.0, max(0.0, score)), int(n), source)

    for name, share in _SHARES.items():
        if share.part in evidence and (whole := evidence.get(share.whole)):
            rate = evidence[share.part] / whole
            measure(name, rate if share.good else 1 - rate, whole, share.origin)
    if samples := evidence.get("latency_samples"):
        for name in ("p50_latency_ms", "p95_latency_ms"):
            measure(name, latency.score(evidence[name]), samples, lambda part: part.latencies)
    if "benchmark_pass_rate" in evidence:
        passed, tests = evidence["benchmark_pass_rate"] / 100, evidence.get("benchmark_tests", 1)
        measure("benchmark_pass_rate", passed, tests, _has("benchmark_pass_rate"))
    if size := evidence.get("reasoning_store_size"):
        measure("reasoning_store_size", size / FULL_STORE, size, _has("reasoning_store_size"))
    if jobs := records.cron_jobs:  # the job is the unit, or one that runs each minute would be all
        failing = sum(job.failures / job.runs for job in jobs)
        measure("cron_health", 1 - failing / len(jobs), len(jobs), lambda part: part.cron_jobs)
    elif total := evidence.get("cron_jobs"):
        measure("cron_health", 1 - evidence["cron_failing_jobs"] / total, total, _has("cron_jobs"))
    return metrics
