"""A run against one or more baselines, task by task."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Literal

from skills_eval.common.text import Text, render
from skills_eval.model.comparison import Comparison, DimensionChange, Flip
from skills_eval.model.run import Run, TaskResult
from skills_eval.model.transcript import Message, Transcript
from skills_eval.scoring.differences import also_changed, untested_deltas
from skills_eval.scoring.intervals import points
from skills_eval.scoring.paired import Pair, Test, change_of, detectable_drop, interval
from skills_eval.scoring.significance import holm, rounded
from skills_eval.scoring.trials import ScoredTask, is_generated, pairs_with, scored_tasks, system_of

_FLIP = 0.5  # the least change in a task's score that counts as a flip, whatever its status
_PLAIN = Test()


def compare(baselines: Sequence[Run], current: Run, test: Test = _PLAIN) -> Comparison:
    """Compares a run with its baselines, which are pooled as runs of one unchanged agent."""
    # A run given twice is no more evidence than once.
    baselines = list({run.run_id: run for run in baselines}.values())
    if not baselines:
        return _not_comparable(baselines, current, Text("scoring.no_baseline"))
    if "twin" not in current.agent and any("twin" in run.agent for run in baselines):
        return _not_comparable(baselines, current, Text("scoring.set_by_twin"))
    alike = [run for run in baselines if (run.suite, run.lang) == (current.suite, current.lang)]
    # Memorised answers in a baseline would make an honest run look like a regression.
    usable = [run for run in baselines if not is_overfitted(run) and run.lang == current.lang]
    pairs = _pair(usable, current)
    if not pairs or _misses_the_agent(pairs, [*usable, current]):
        return _not_comparable(baselines, current, _why_unpaired(alike, baselines[-1], current))
    change = change_of(pairs, test)
    dimensions = _dimension_changes(pairs, current, test)
    verdict: Literal["regressed", "improved", "no_detectable_change"] = "no_detectable_change"
    if change.significant:
        verdict = "regressed" if change.delta < 0 else "improved"
    if any(each.significant and each.delta < 0 for each in dimensions.values()):
        verdict = "regressed"
    # Memorising can hide a fall or fake a rise, but a fall in spite of it is real.
    if is_overfitted(current) and verdict != "regressed":
        return _not_comparable(baselines, current, Text("scoring.current_overfitted"))
    return Comparison(
        verdict=verdict,
        overall_delta=points(change.delta),
        confidence_interval=interval(pairs, change),
        p_value=rounded(change.p_value),
        detectable_drop=detectable_drop(pairs, test),
        dimension_deltas={name: each.delta for name, each in dimensions.items()},
        degradation_alert=verdict == "regressed",
        system_changed=[pair.current.first.id for pair in pairs if _system_changed(pair)],
        baseline_run_ids=[run.run_id for run in usable],
        shared_tasks=len(pairs),
        dimension_changes=dimensions,
        flipped=[_flip(pair) for pair in sorted(filter(_flipped, pairs), key=lambda p: p.change)],
        also_changed=also_changed(usable, current),
        untested_deltas=untested_deltas(usable, current, set(dimensions)),
    )


def is_overfitted(run: Run) -> bool:
    return run.overfitting is not None and run.overfitting.significant


def _pair(baselines: Sequence[Run], current: Run) -> list[Pair]:
    earlier = defaultdict[str, list[ScoredTask]](list)
    for run in baselines:
        for task in scored_tasks(run.task_results).values():
            earlier[task.first.id].append(task)
    return [
        Pair(before, task)
        for task in scored_tasks(current.task_results).values()
        if task.first.kind != "probe"
        if (before := [t for t in earlier[task.first.id] if pairs_with(t.first, task.first)])
    ]


def _system_changed(pair: Pair) -> bool:
    now = pair.current.first
    return not now.family and system_of(pair.baselines[-1].trials[-1]) != system_of(now)


def _misses_the_agent(pairs: Sequence[Pair], runs: Sequence[Run]) -> bool:
    """Tells whether only commands pair, which cannot vouch for a run that was about an agent."""
    return all(pair.current.first.kind == "command" for pair in pairs) and any(
        is_generated(result) for run in runs for result in run.task_results
    )


def _why_unpaired(alike: Sequence[Run], baseline: Run, current: Run) -> Text:
    if alike and all(map(is_overfitted, alike)):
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


def _dimension_changes(
    pairs: Sequence[Pair], current: Run, test: Test
) -> dict[str, DimensionChange]:
    filed = defaultdict[str, list[Pair]](list, {name: [] for name in current.dimensions})
    for pair in pairs:
        for name in pair.current.shares:
            filed[name].append(pair)
    changes = {name: change_of(own, test) for name, own in filed.items() if own}
    # An arrow is marked in either direction, so these tests are two-sided.
    adjusted = holm({name: 2 * change.p_value for name, change in changes.items()})
    return {
        name: DimensionChange(
            points(change.delta),
            len(filed[name]),
            rounded(adjusted[name]),
            adjusted[name] < test.dimension_alpha,
            points(fmean(pair.before for pair in filed[name])),
            points(fmean(pair.after for pair in filed[name])),
        )
        for name, change in changes.items()
    }


def _flipped(pair: Pair) -> bool:
    """Tells whether it went from mostly passing to mostly failing or back, or moved as far."""
    before = sum(map(_pass_rate, pair.baselines)) / len(pair.baselines)
    return max(abs(pair.change), abs(_pass_rate(pair.current) - before)) >= _FLIP


def _pass_rate(task: ScoredTask) -> float:
    return task.passes / len(task.trials)


def _flip(pair: Pair) -> Flip:
    """Returns a flip with the two trials that show it best, and the same conversation of each."""
    fell = pair.change < 0
    before = _extreme(pair.baselines, best=fell)
    after = _extreme([pair.current], best=not fell)
    failing = after if fell else before
    shown = [_conversation(result, failing) for result in (before, after)]
    replies = [
        Transcript(each).reply if each else r.reply
        for each, r in zip(shown, (before, after), strict=True)
    ]
    whole = any(sum(message.role != "system" for message in each) > 2 for each in shown)
    return Flip(
        id=after.id,
        dimension=after.dimension,
        before=round(pair.before, 4),
        after=round(pair.after, 4),
        prompt=failing.prompt,
        reply_before=replies[0],
        reply_after=replies[1],
        reason=failing.reason,
        transcript_before=shown[0] if whole else [],
        transcript_after=shown[1] if whole else [],
    )


def _conversation(result: TaskResult, failing: TaskResult) -> list[Message]:
    """Returns the result's messages in the conversation that `failing` failed."""
    if failing.transcript_facts:
        return next(iter(result.transcripts[failing.conversation :]), [])
    asked = Message("user", failing.prompt)  # release 0.1 did not store which it was
    return next((messages for messages in result.transcripts if asked in messages), [])


def _extreme(tasks: Sequence[ScoredTask], *, best: bool) -> TaskResult:
    trials = [trial for task in tasks for trial in task.trials]
    return (max if best else min)(trials, key=lambda trial: trial.score or 0.0)
