"""Grades stored results again, so that a mended check never shows as a change in the agent."""

from collections.abc import Mapping, Sequence

from msgspec import structs

from skills_eval.model.run import Run, TaskResult
from skills_eval.model.task import CaseTask, CommandTask, Task
from skills_eval.run.coordinator import Coordinator
from skills_eval.run.recorded import asks_the_same, is_unedited
from skills_eval.run.trial import Trial, Variant


def _as_of_today(result: TaskResult, task: Task) -> TaskResult:
    """Returns the stored verdict under the task's present digests, so that the two pair."""
    result = structs.replace(result, digest=task.digest, shipped=task.shipped)
    if isinstance(task, CaseTask):
        result.asked, result.graded = task.asked, task.graded
    return result


def _is_whole(again: TaskResult, stored: TaskResult) -> bool:
    """Tells whether grading again came to a verdict wherever the first grading did."""
    unknown = [
        sum(c.score is None and (c.type, c.status) != ("judge", "skipped") for c in each.checks)
        for each in (again, stored)
    ]
    blocked = again.status == "blocked"  # a check that could not see, and used to pass for that
    return bool(again.transcripts) and (blocked or unknown[0] <= unknown[1])


def regrade(
    results: Sequence[TaskResult],
    tasks: Mapping[str, Task],
    coordinator: Coordinator,
    always_rejudge: bool = False,
) -> list[TaskResult]:
    """Returns each result as today's tasks grade it, or as it is if its task asks something else.

    A stored verdict stands where the transcripts do not allow a new one. Unless `always_rejudge`,
    the judge is not asked again about what the same model has graded.
    """
    worker = coordinator.worker
    judge = worker.judge and worker.judge.describe().get("model")
    variant = Variant("", worker.job.settings.agent)
    trials: dict[int, Trial] = {}
    for place, result in enumerate(results):
        task = tasks.get(result.id)
        if task and not isinstance(task, CommandTask) and asks_the_same(task, result):
            rejudge = bool(judge) if always_rejudge else result.judge != judge
            trials[place] = Trial(task, variant, place, "regrade", None, result, rejudge)
    # Without a judge there is nothing to wait for, and threads would only slow it down.
    graded = coordinator.run([*trials.values()]) if judge else map(worker.run, trials.values())
    again = dict(zip(trials, graded, strict=True))
    regraded = []
    for place, result in enumerate(results):
        task, new = tasks.get(result.id), again.get(place)
        if new and _is_whole(new, result):
            regraded.append(new)
        else:
            fits = task and is_unedited(task, result)
            regraded.append(_as_of_today(result, task) if task and fits else result)
    return regraded


def with_judge_named(run: Run) -> list[TaskResult]:
    """Returns the run's results. Release 0.1 named the judge once, for all of them."""
    judge = str(run.agent.get("judge") or "")
    return [
        structs.replace(result, judge=judge) if judge and not result.transcript_facts else result
        for result in run.task_results
    ]


def regraded_run(run: Run, tasks: Mapping[str, Task], coordinator: Coordinator) -> Run:
    """Returns a baseline with its results graded again. Its own scores are left as they were."""
    return structs.replace(run, task_results=regrade(with_judge_named(run), tasks, coordinator))
