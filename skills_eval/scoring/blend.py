"""Tasks, probes and telemetry into dimension scores, and those into the overall score."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from skills_eval.inputs.settings.scoring import LatencyScale
from skills_eval.model.dimension import LEVELS
from skills_eval.model.evidence import Measurement
from skills_eval.model.run import (
    Breakdown,
    DimensionScore,
    Interval,
    MetricScore,
    Overfitting,
    Signal,
    TaskResult,
)
from skills_eval.scoring.intervals import Estimate, points
from skills_eval.scoring.overfitting import overfitting
from skills_eval.scoring.trials import (
    ScoredTask,
    could_hide_a_failure,
    counting_unscored_as,
    is_generated,
    scored_tasks,
)

RESPONSIVENESS = "responsiveness"
_GRADES = ((90, "A"), (80, "B"), (70, "C"), (0, "D"))
_DEFAULT_BLEND = {"tasks": 80.0, "probes": 20.0}
_ENOUGH_RECORDS = 5  # a metric with fewer gets that fraction of its weight
_RECORDS_ALONE = 10  # for telemetry to cover a dimension that has no tasks
_COMMAND_SHARE = 0.25  # of a task signal, at most, beside generated tasks


@dataclass(frozen=True, slots=True)
class Scores:
    overall_score: float | None
    confidence_interval: Interval | None
    grade: str | None
    dimensions: dict[str, DimensionScore]
    overfitting: Overfitting | None
    score_range: Interval | None = None


class _Part(NamedTuple):
    weight: float
    estimate: Estimate
    n: int = 1


def score_run(
    results: Sequence[TaskResult],
    weights: Mapping[str, float],
    blends: Mapping[str, Mapping[str, float]],
    metrics: Mapping[str, Measurement],
    latency: LatencyScale | None,
) -> Scores:
    """Scores each dimension in `weights`. Without `latency`, speed is not scored.

    Trials that went unscored widen the intervals, to hold whatever they could have scored.
    """
    tasks = list(scored_tasks(results).values())
    score = partial(_score, weights, blends, metrics, latency, overfitting(tasks))
    scores = score(tasks)
    if not any(map(could_hide_a_failure, results)):
        return scores
    worst, best = (
        score(list(scored_tasks(counting_unscored_as(results, each)).values())) for each in (0, 1)
    )
    for name, dimension in scores.dimensions.items():
        ends = (each.dimensions[name].confidence_interval for each in (worst, best))
        dimension.confidence_interval = _spanning(dimension.confidence_interval, *ends)
    if scores.overall_score is None or worst.overall_score is None or best.overall_score is None:
        return scores
    ends = (each.confidence_interval for each in (worst, best))
    return replace(
        scores,
        confidence_interval=_spanning(scores.confidence_interval, *ends),
        score_range=(worst.overall_score, best.overall_score),
    )


def _spanning(interval: Interval | None, *others: Interval | None) -> Interval | None:
    ends = [end for each in (interval, *others) if each for end in each]
    return interval and (min(ends), max(ends))


def _score(
    weights: Mapping[str, float],
    blends: Mapping[str, Mapping[str, float]],
    metrics: Mapping[str, Measurement],
    latency: LatencyScale | None,
    gap: Overfitting | None,
    tasks: Sequence[ScoredTask],
) -> Scores:
    memorised = gap is not None and gap.significant
    filed = _file(tasks)
    if latency:
        trusted = [task for task in tasks if not (memorised and is_generated(task.first))]
        if speed := _speed(trusted, latency):
            # Beside cases filed under responsiveness, it counts as an average dimension's tasks.
            filed[RESPONSIVENESS]["speed"] = [speed._replace(weight=speed.n / (len(weights) or 1))]

    total = sum(weights.values()) or 1.0
    dimensions, measured, covered = {}, [], 0.0
    for name, weight in weights.items():
        blend = blends.get(name, _DEFAULT_BLEND)
        signals = _task_signals(filed[name], blend, memorised)
        estimate, dimensions[name] = _dimension(weight / total, signals, blend, metrics)
        if estimate and weight:
            measured.append((weight / total, estimate))
            covered += weight / total * coverage(dimensions[name])
    if round(covered, 9) < 0.5:
        return Scores(None, None, None, dimensions, gap)
    overall = Estimate.blend(measured)
    grade = next(letter for least, letter in _GRADES if overall.score >= least)
    return Scores(overall.score, overall.interval, grade, dimensions, gap)


def coverage(dimension: DimensionScore) -> float:
    """Returns how far a dimension counts as measured: a few records must not add up to a grade."""
    signals = dimension.breakdown
    if signals.tasks or signals.probes:
        return 1.0
    return min(1.0, signals.telemetry.n / _RECORDS_ALONE) if signals.telemetry else 0.0


def _file(tasks: Sequence[ScoredTask]) -> Mapping[str, defaultdict[str, list[_Part]]]:
    """Groups tasks by dimension, then as "generated", "probe", "command" or a user's "agent"."""
    filed: defaultdict[str, defaultdict[str, list[_Part]]] = defaultdict(lambda: defaultdict(list))
    for task in tasks:
        result = task.first
        sort = "generated" if is_generated(result) else result.kind
        estimate = Estimate.of_task(result.id, task.score)
        for dimension, share in task.shares.items():
            if weight := result.weight * share:
                filed[dimension][sort].append(_Part(weight, estimate))
    return filed


def is_timed(result: TaskResult) -> bool:
    """Tells whether its latency counts. Thinking long about a hard task is no slowness."""
    return result.kind != "command" and result.level < LEVELS[-1]


def _speed(tasks: Sequence[ScoredTask], scale: LatencyScale) -> _Part | None:
    """Returns the mean latency score of passed tasks, counted as at least half of those tried."""
    asked = [task for task in tasks if is_timed(task.first)]
    if all(trial.latency_ms is None for task in asked for trial in task.trials):
        return None
    earned = passed = 0.0
    for task in asked:
        for trial in task.trials:
            if trial.status == "passed" and trial.latency_ms is not None:
                passed += 1 / len(task.trials)
                earned += scale.score(trial.latency_ms) / len(task.trials)
    divisor = max(passed, len(asked) / 2)
    # Below half, the score rises and falls with the tasks' own, so it shares their noise.
    if passed < divisor:
        estimate = Estimate(earned / divisor, {task.first.id: 1 / divisor for task in asked})
    else:
        estimate = Estimate.of_records(("speed",), earned / divisor, round(divisor) or 1)
    return _Part(1.0, estimate, len(asked))


def _task_signals(
    filed: defaultdict[str, list[_Part]], blend: Mapping[str, float], memorised: bool
) -> dict[str, _Part]:
    generated, commands = filed["generated"], filed["command"]
    others = [*filed["agent"], *filed["speed"]]
    if commands and (generated or filed["speed"]):
        # A tidy workspace must not pass for a capable agent.
        allowed = _weight([*generated, *others]) * _COMMAND_SHARE / (1 - _COMMAND_SHARE)
        shrink = min(1.0, allowed / _weight(commands))
        commands = [part._replace(weight=part.weight * shrink) for part in commands]
    fixed = [*generated, *others, *commands]
    task_weight, probe_weight = blend.get("tasks", 0.0), blend.get("probes", 0.0)
    if memorised and generated:
        forfeited = task_weight * _weight(generated) / _weight(fixed)
        task_weight, probe_weight = task_weight - forfeited, probe_weight + forfeited
        fixed = [*others, *commands]
    signals = {"tasks": (task_weight, fixed), "probes": (probe_weight, filed["probe"])}
    return {
        name: _merge(parts)._replace(weight=weight)
        for name, (weight, parts) in signals.items()
        if parts and weight > 0
    }


def _dimension(
    weight: float,
    signals: dict[str, _Part],
    blend: Mapping[str, float],
    metrics: Mapping[str, Measurement],
) -> tuple[Estimate | None, DimensionScore]:
    readings = {
        name: _Part(
            share * min(1.0, metric.n / _ENOUGH_RECORDS),
            Estimate.of_records(("metric", name), metric.score, metric.n),
            metric.n,
        )
        for name, share in blend.items()
        if share > 0 and (metric := metrics.get(name)) and metric.n > 0
    }
    if readings:
        signals = {**signals, "telemetry": _merge(list(readings.values()))}
    if not signals:
        return None, DimensionScore(None, None, weight, Breakdown())
    total, estimate, _ = _merge(list(signals.values()))
    shown = {
        name: Signal(part.estimate.score, part.weight / total, part.n, part.estimate.interval)
        for name, part in signals.items()
    }
    for name, part in readings.items():
        shown["telemetry"].metrics[name] = MetricScore(
            points(metrics[name].score), part.weight / total, part.n, metrics[name].source
        )
    return estimate, DimensionScore(estimate.score, estimate.interval, weight, Breakdown(**shown))


def _weight(parts: Sequence[_Part]) -> float:
    return sum(part.weight for part in parts)


def _merge(parts: Sequence[_Part]) -> _Part:
    estimate = Estimate.blend((part.weight, part.estimate) for part in parts)
    return _Part(_weight(parts), estimate, sum(part.n for part in parts))
