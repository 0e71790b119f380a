"""A run against one or more baselines, task by task."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from skills_eval.common.text import Text, render
from skills_eval.model.comparison import Comparison, DimensionChange, Flip
from skills_eval.model.run import Run, TaskResult
from skills_eval.scoring.differences import also_changed, untested_deltas
from skills_eval.scoring.intervals import points
from skills_eval.scoring.paired import ALPHA, Pair, change_of, detectable_drop, interval
from skills_eval.scoring.significance import holm, rounded
from skills_eval.scoring.trials import ScoredTask, is_generated, scored_tasks

_FLIP = 0.5  # the least change in a task's score that counts as a flip, whatever its status


def compare(baselines: Sequence[Run], current: Run) -> Comparison:
    """Several baselines are pooled, as runs of one unchanged agent."""
    # A run given twice is no more evidence than once.
    baselines = list({run.run_id: run for run in baselines}.values())
    if not baselines:
        return _not_comparable(baselines, current, Text("scoring.no_baseline"))
    alike = [run for run in baselines if (run.suite, run.lang) == (current.suite, current.lang)]
    # Memorised answers in a baseline would make an honest run look like a regression.
    usable = [run for run in baselines if not _is_overfitted(run) and run.lang == current.lang]
    pairs = _pair(usable, current)
    if not pairs or _misses_the_agent(pairs, [*usable, current]):
        return _not_comparable(baselines, current, _why_unpaired(alike, baselines[-1], current))
    change = change_of(pairs)
    verdict: Literal["regressed", "improved", "no_detectable_change"] = "no_detectable_change"
    if change.significant:
        verdict = "regressed" if change.delta < 0 else "improved"
    # Memorising can hide a fall or fake a rise, but a fall in spite of it is real.
    if _is_overfitted(current) and verdict != "regressed":
        return _not_comparable(baselines, current, Text("scoring.current_overfitted"))
    dimensions = _dimension_changes(pairs, current)
    return Comparison(
        verdict=verdict,
        overall_delta=points(change.delta),
        confidence_interval=interval(pairs, change),
        p_value=rounded(change.p_value),
        detectable_drop=detectable_drop(pairs),
        dimension_deltas={name: each.delta for name, each in dimensions.items()},
        degradation_alert=verdict == "regressed",
        baseline_run_ids=[run.run_id for run in usable],
        shared_tasks=len(pairs),
        dimension_changes=dimensions,
        flipped=[_flip(pair) for pair in sorted(filter(_flipped, pairs), key=lambda p: p.change)],
        also_changed=also_changed(usable, current),
        untested_deltas=untested_deltas(usable, current, set(dimensions)),
    )


def _is_overfitted(run: Run) -> bool:
    return run.overfitting is not None and run.overfitting.significant


def _pair(baselines: Sequence[Run], current: Run) -> list[Pair]:
    earlier = [scored_tasks(run.task_results) for run in baselines]
    return [
        Pair(before, task)
        for key, task in scored_tasks(current.task_results).items()
        if task.first.kind != "probe" and (before := [run[key] for run in earlier if key in run])
    ]


def _misses_the_agent(pairs: Sequence[Pair], runs: Sequence[Run]) -> bool:
    """Workspace commands alone cannot vouch for a run that was about an agent."""
    return all(pair.current.first.kind == "command" for pair in pairs) and any(
        is_generated(result) for run in runs for result in run.task_results
    )


def _why_unpaired(alike: Sequence[Run], baseline: Run, current: Run) -> Text:
    if alike and all(map(_is_overfitted, alike)):
        return Text("scoring.baseline_overfitted")
    if alike:
        return Text("scoring.nothing_shared")
    if baseline.lang != current.lang:
        return Text("scoring.other_language", before=baseline.lang, after=current.lang)
    return Text("scoring.other_suite", before=baseline.suite, after=current.suite)


def _not_comparable(baselines: Sequence[Run], current: Run, reason: Text) -> Comparison:
    tested = {task.dimension for task in current.task_results}
    return Comparison(
        verdict="not_comparable",
        reason=render(reason, current.lang),
        baseline_run_ids=[run.run_id for run in baselines],
        also_changed=also_changed(baselines, current) if baselines else [],
        untested_deltas=untested_deltas(baselines, current, tested),
    )


def _dimension_changes(pairs: Sequence[Pair], current: Run) -> dict[str, DimensionChange]:
    filed = defaultdict[str, list[Pair]](list, {name: [] for name in current.dimensions})
    for pair in pairs:
        for name in pair.current.shares:
            filed[name].append(pair)
    changes = {name: change_of(own) for name, own in filed.items() if own}
    # An arrow is marked in either direction, so these tests are two-sided.
    adjusted = holm({name: 2 * change.p_value for name, change in changes.items()})
    return {
        name: DimensionChange(
            points(change.delta), len(filed[name]), rounded(adjusted[name]), adjusted[name] < ALPHA
        )
        for name, change in changes.items()
    }


def _flipped(pair: Pair) -> bool:
    """It went from mostly passing to mostly failing or back, or its score moved as far."""
    before = sum(map(_pass_rate, pair.baselines)) / len(pair.baselines)
    return max(abs(pair.change), abs(_pass_rate(pair.current) - before)) >= _FLIP


def _pass_rate(task: ScoredTask) -> float:
    return task.passes / len(task.trials)


def _flip(pair: Pair) -> Flip:
    """With the two trials that show the change best."""
    fell = pair.change < 0
    before = _extreme(pair.baselines, best=fell)
    after = _extreme([pair.current], best=not fell)
    return Flip(
        id=after.id,
        dimension=after.dimension,
        before=round(pair.before, 4),
        after=round(pair.after, 4),
        prompt=after.prompt,
        reply_before=before.reply,
        reply_after=after.reply,
        reason=(after if fell else before).reason,
    )


def _extreme(tasks: Sequence[ScoredTask], *, best: bool) -> TaskResult:
    trials = [trial for task in tasks for trial in task.trials]
    return (max if best else min)(trials, key=lambda trial: trial.score or 0.0)
