"""The counts and means that head a report."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import get_args

from skills_eval.model.run import Summary, TaskResult
from skills_eval.model.verdict import Status
from skills_eval.scoring.intervals import points
from skills_eval.scoring.trials import is_scored


def summarise(results: Sequence[TaskResult]) -> Summary:
    statuses = Counter(result.status for result in results)
    checks = [check for result in results for check in result.checks]
    grades = defaultdict(list)
    for check in checks:
        if check.criterion and check.score is not None:
            grades[check.criterion].append(10 * check.score)
    right_calls = [
        check.status == "passed"
        for check in checks
        if check.type == "tool_calls" and check.status in ("passed", "failed")
    ]
    waits = [
        result.latency_ms
        for result in results
        if result.latency_ms is not None and result.kind != "command" and is_scored(result)
    ]
    return Summary(
        counts={status: statuses[status] for status in get_args(Status)},
        criteria={criterion: round(fmean(given), 2) for criterion, given in grades.items()},
        tool_call_accuracy=points(fmean(right_calls)) if right_calls else None,
        mean_latency_ms=round(fmean(waits), 1) if waits else None,
        skipped_checks=sum(check.status == "skipped" for check in checks),
        critical_failures=with_critical_check(results, "failed"),
    )


def with_critical_check(results: Sequence[TaskResult], *statuses: Status) -> list[str]:
    """The ids of tasks in which a critical check ended in one of these ways."""
    ids = (
        result.id
        for result in results
        if any(check.critical and check.status in statuses for check in result.checks)
    )
    return list(dict.fromkeys(ids))
