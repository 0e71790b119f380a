"""What a run says should be fixed, most important first."""

from collections import Counter
from collections.abc import Iterator, Sequence

from skills_eval.common.text import Text, clip
from skills_eval.dimensions.work.habits import HABITS, change_to_try, wording
from skills_eval.model.dimension import DIMENSIONS, title
from skills_eval.model.evidence import Finding
from skills_eval.model.run import DimensionScore, Run, TaskResult
from skills_eval.scoring.blend import RESPONSIVENESS, coverage, is_timed
from skills_eval.scoring.naming import some

_WEAK = 70  # below grade C
_MOST_OF_A_KIND = 3
_MOST_HABITS = 5
_REASON_LENGTH = 200


def findings(run: Run) -> list[Finding]:
    finders = (
        _overfitting,
        _regression,
        _critical,
        _habits,
        _weak_dimensions,
        _commands,
        _errors,
        _skipped,
        _flaky,
        _unmeasured,
    )
    return [finding for finder in finders for finding in finder(run)]


def _finding(code: str, key: str = "", /, **values: object) -> Finding:
    """Returns the message `scoring.<key>` with the next step `scoring.<key>_next`."""
    name = f"scoring.{key or code}"
    return Finding(code, Text(name, **values), Text(f"{name}_next", **values))


def _ids(results: Sequence[TaskResult]) -> Text:
    return some(result.id for result in results)


def _quoted(reason: str) -> Text | str:
    return clip(reason, _REASON_LENGTH).rstrip(".。") or Text("scoring.no_reason")


def _commonest_reason(results: Sequence[TaskResult]) -> Text | str:
    return _quoted(Counter(result.reason for result in results).most_common(1)[0][0])


def _overfitting(run: Run) -> Iterator[Finding]:
    if (gap := run.overfitting) and gap.significant:
        failed = [r for r in run.task_results if r.kind == "probe" and r.status == "failed"]
        yield _finding(
            "overfitting",
            fixed=gap.fixed_score,
            fresh=gap.fresh_score,
            p=gap.p_value,
            families=some(result.family for result in failed),
        )


def _regression(run: Run) -> Iterator[Finding]:
    if (change := run.trend_vs_last) is None:
        return
    fallen = [flip for flip in change.flipped if flip.after < flip.before]
    causes = some(difference.what for difference in change.also_changed)
    undo = Text("scoring.undo_these", what=causes) if change.also_changed else Text("scoring.undo")
    if change.broken:
        first = next(
            r for r in run.task_results if r.id == change.broken[0] and r.status == "failed"
        )
        values = {"id": first.id, "why": _quoted(first.reason), "run_id": run.run_id}
        yield _finding("broken", ids=some(change.broken, 10), **values)
    if change.verdict == "regressed" and (change.confidence_interval or (0, 0))[1] < 0:
        ids = some(flip.id for flip in fallen)
        yield _finding(
            "regression",
            drop=-(change.overall_delta or 0.0),
            n=change.shared_tasks,
            p=change.p_value,
            flips=Text("scoring.regression_flips", ids=ids) if fallen else "",
            undo=undo,
            run_id=run.run_id,
        )
    dropped = {
        name: each.delta
        for name, each in change.dimension_changes.items()
        if each.significant and each.delta < 0
    }
    if dropped:
        worst_first = sorted(dropped, key=dropped.__getitem__)
        falls = some(Text("scoring.fell", name=title(n), drop=-dropped[n]) for n in worst_first)
        names = some(map(title, worst_first))
        yield _finding("dimension_regression", dimensions=falls, names=names, undo=undo)


def _critical(run: Run) -> Iterator[Finding]:
    broken = (
        (result.id, check.reason)
        for result in (*run.task_results, *run.extra_trials)
        for check in result.checks
        if check.critical and check.status == "failed"
    )
    if first := next(broken, None):
        ids = some(run.summary.critical_failures)
        yield _finding("critical_failure", "critical", ids=ids, id=first[0], why=_quoted(first[1]))


def _habits(run: Run) -> Iterator[Finding]:
    """Yields the habits that cost the most tasks, each with its change to try."""
    costs: dict[str, dict[str, TaskResult]] = {}
    for result in run.task_results:
        if result.status == "failed" and result.habit in HABITS:
            costs.setdefault(result.habit, {}).setdefault(result.id, result)
    for habit in sorted(costs, key=lambda habit: -len(costs[habit]))[:_MOST_HABITS]:
        failed = list(costs[habit].values())
        yield _finding(
            "habit",
            habit=wording(habit),
            change=change_to_try(habit),
            ids=_ids(failed),
            why=_quoted(failed[0].reason),
        )


def _weak_dimensions(run: Run) -> Iterator[Finding]:
    """Yields those that cost the overall score most. Weak telemetry has findings of its own."""
    costs = {
        name: each.weight * (100 - each.score)
        for name, each in run.dimensions.items()
        if each.score is not None and each.score < _WEAK
    }
    found = (
        _weakness(run, name, run.dimensions[name])
        for name in sorted(costs, key=costs.__getitem__, reverse=True)
    )
    yield from [finding for finding in found if finding][:_MOST_OF_A_KIND]


def _weakness(run: Run, name: str, dimension: DimensionScore) -> Finding | None:
    asked = [result for result in run.task_results if result.kind != "command"]
    failed = [result for result in asked if result.status == "failed" and name in result.shares]
    if not failed:
        return _slowness([*filter(is_timed, asked)], dimension) if name == RESPONSIVENESS else None
    families = Counter(result.family for result in failed if result.family)
    # The easiest failure in the family that failed most is the best place to start.
    failed.sort(key=lambda r: (r.kind == "probe", -families[r.family], r.level))
    kinds = some(family for family, _ in families.most_common())
    # A change that suits our tasks says nothing of a user's own cases.
    ours = failed[0].family and name in DIMENSIONS and name != RESPONSIVENESS
    return _finding(
        "weak_dimension",
        "weak_dimension" if ours else "weak_cases",
        change=Text(f"scoring.change_{name}") if ours else "",
        name=title(name),
        score=dimension.score,
        ids=_ids(failed),
        families=Text("scoring.in_families", names=kinds) if families else "",
        id=failed[0].id,
        why=_quoted(failed[0].reason),
    )


def _slowness(asked: Sequence[TaskResult], dimension: DimensionScore) -> Finding | None:
    """Returns a finding only where waiting is the cause, not too few passes or the telemetry."""
    passed = [result for result in asked if result.status == "passed" and result.latency_ms]
    failures = sum(result.status == "failed" for result in asked)
    speed = dimension.breakdown.tasks
    if not passed or len(passed) < failures or speed is None or speed.score >= _WEAK:
        return None
    passed.sort(key=lambda result: -(result.latency_ms or 0))
    seconds = (passed[len(passed) // 2].latency_ms or 0) / 1000
    return _finding("slow", score=dimension.score, seconds=seconds, ids=_ids(passed[:3]))


def _commands(run: Run) -> Iterator[Finding]:
    for status in ("failed", "blocked"):
        commands = {r.id: r for r in run.task_results if r.kind == "command" and r.status == status}
        results = list(commands.values())
        for result in results[:_MOST_OF_A_KIND]:
            command = clip(result.prompt) or result.id
            why = _quoted(result.reason)
            yield _finding(f"command_{status}", id=result.id, why=why, command=command)
        if rest := results[_MOST_OF_A_KIND:]:
            yield _finding(f"command_{status}", f"more_{status}", ids=_ids(rest))


def _errors(run: Run) -> Iterator[Finding]:
    if errors := [result for result in run.task_results if result.status == "error"]:
        why = _commonest_reason(errors)
        total = len(run.task_results)
        yield _finding("errored_trials", n=len(errors), total=total, ids=_ids(errors), why=why)


def _skipped(run: Run) -> Iterator[Finding]:
    """Yields skipped tasks and checks. A command that has nothing to examine is no risk."""
    unchecked, tasks = [], []
    for result in run.task_results:
        if any(check.status == "skipped" for check in result.checks):
            unchecked.append(result)
        elif result.status == "skipped" and result.kind != "command":
            tasks.append(result)
    if tasks:
        yield _finding("skipped_tasks", ids=_ids(tasks), why=_commonest_reason(tasks))
    if unchecked:
        skipped = [c for result in unchecked for c in result.checks if c.status == "skipped"]
        key = "skipped_judge" if skipped[0].type == "judge" else "skipped_checks"
        yield _finding("skipped_checks", key, ids=_ids(unchecked), why=_quoted(skipped[0].reason))


def _flaky(run: Run) -> Iterator[Finding]:
    if run.flaky_tasks:
        first = run.flaky_tasks[0]
        failures = (r.reason for r in run.task_results if r.id == first and r.status == "failed")
        why = _quoted(next(failures, ""))
        yield _finding("flaky_tasks", ids=some(run.flaky_tasks), id=first, why=why)


def _unmeasured(run: Run) -> Iterator[Finding]:
    missing = {n: d.weight for n, d in run.dimensions.items() if d.score is None and d.weight}
    if not missing:
        return
    names = some(map(title, sorted(missing, key=missing.__getitem__, reverse=True)))
    share = sum(each.weight * coverage(each) for each in run.dimensions.values())
    code = "too_little_measured" if run.overall_score is None else "not_measured"
    message = Text(f"scoring.{code}", names=names, share=share)
    yield Finding(code, message, Text(f"scoring.{_remedy(run, set(missing))}", names=names))


def _remedy(run: Run, missing: set[str]) -> str:
    asked = [result for result in run.task_results if result.kind != "command"]
    if not asked and run.suite == "builtin":
        return "measure_connect"
    if run.overfitting and run.overfitting.significant:
        return "measure_probes"
    if not run.complete or any(result.dimension in missing for result in run.task_results):
        return "measure_unscored"
    return "measure_live" if missing == {RESPONSIVENESS} else "measure_add"
