"""What else differs between two runs: shown beside the verdict, never part of the test."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any

from skills_eval.common.text import Text, render
from skills_eval.model.comparison import Difference
from skills_eval.model.run import DimensionScore, Run
from skills_eval.scoring.naming import some
from skills_eval.scoring.trials import pairs_with, system_of

_ABSENT = "-"


def also_changed(baselines: Sequence[Run], current: Run) -> list[Difference]:
    now = _setup(current)
    earlier = [_setup(run) for run in baselines]
    differences = []
    for what in dict.fromkeys(key for setup in (now, *earlier) for key in setup):
        before = list(dict.fromkeys(setup.get(what, _ABSENT) for setup in earlier))
        after = now.get(what, _ABSENT)
        if before != [after]:
            differences.append(Difference(what, " / ".join(before), after))
    return [*differences, *_weights(baselines, current), *_tasks(baselines, current)]


def untested_deltas(baselines: Sequence[Run], current: Run, tested: set[str]) -> dict[str, float]:
    """Returns the changes in latency, in telemetry and in dimensions that have no shared task."""
    earlier = [_readings(run) for run in baselines]
    deltas = {
        name: value - fmean(before)
        for name, value in _readings(current).items()
        if (before := [readings[name] for readings in earlier if name in readings])
    }
    for name, dimension in current.dimensions.items():
        if name not in tested:
            before_runs = [run.dimensions[name] for run in baselines if name in run.dimensions]
            if (delta := _like_for_like(before_runs, dimension)) is not None:
                deltas[name] = delta
    return {name: round(delta, 4) for name, delta in deltas.items()}


def _setup(run: Run) -> dict[str, str]:
    agent = {key: value for key, value in run.agent.items() if key not in ("name", "example")}
    ours = {"smartness-eval": run.version, "mode": run.mode, "suite": run.suite, "lang": run.lang}
    return dict(_flattened(agent)) | ours


def _flattened(fields: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in fields.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{key}.")
        elif value is not None:
            yield f"{prefix}{key}", str(value)


def _weights(baselines: Sequence[Run], current: Run) -> Iterator[Difference]:
    def shares(run: Run) -> dict[str, str]:
        return {name: f"{each.weight:.1%}" for name, each in run.dimensions.items()}

    now = shares(current)
    before = next((other for other in map(shares, baselines) if other != now), now)
    if names := [name for name in before | now if before.get(name) != now.get(name)]:
        yield Difference(
            "weights",
            *(", ".join(f"{n} {side.get(n, _ABSENT)}" for n in names) for side in (before, now)),
        )


def _tasks(baselines: Sequence[Run], current: Run) -> Iterator[Difference]:
    earlier = [r for run in baselines for r in run.task_results if r.kind != "probe"]
    before = {result.id: result for result in earlier}
    now = {result.id: result for result in current.task_results if result.kind != "probe"}
    kept = {name: result for name, result in now.items() if name in before}
    changes = {
        "tasks_added": [name for name in now if name not in before],
        "tasks_removed": [name for name in before if name not in now],
        "tasks_edited": [name for name, r in kept.items() if not pairs_with(before[name], r)],
        "tasks_reweighted": [name for name, r in kept.items() if r.weight != before[name].weight],
    }
    for what, ids in changes.items():
        if ids:
            listed = render(some(ids), current.lang)
            sides = (listed, _ABSENT) if what == "tasks_removed" else (_ABSENT, listed)
            yield Difference(render(Text(f"scoring.{what}"), current.lang), *sides)
    edits = defaultdict(list)
    for name, result in kept.items():
        sides = system_of(before[name]), system_of(result)
        if sides[0] != sides[1] and result.transcripts and not result.family:
            edits[sides].append(name)
    for (then, today), ids in edits.items():
        what = render(Text("scoring.system_of", ids=some(ids)), current.lang)
        yield Difference(what, then or _ABSENT, today or _ABSENT)


def _readings(run: Run) -> dict[str, float]:
    latency = run.summary.mean_latency_ms
    return {**run.evidence, **({} if latency is None else {"mean_latency_ms": latency})}


def _like_for_like(baselines: Sequence[DimensionScore], current: DimensionScore) -> float | None:
    """Returns the change in the signals that both sides have, so that a lost file is not a fall."""
    earlier = [_parts(dimension) for dimension in baselines]
    changes, weights = [], []
    for name, (score, weight) in _parts(current).items():
        if before := [parts[name][0] for parts in earlier if name in parts]:
            changes.append(score - fmean(before))
            weights.append(weight)
    return round(fmean(changes, weights), 2) if any(weights) else None


def _parts(dimension: DimensionScore) -> dict[str, tuple[float, float]]:
    tasks, telemetry = dimension.breakdown.tasks, dimension.breakdown.telemetry
    metrics = telemetry.metrics if telemetry else {}
    parts = {name: (metric.score, metric.weight) for name, metric in metrics.items()}
    return parts | ({"tasks": (tasks.score, tasks.weight)} if tasks else {})
