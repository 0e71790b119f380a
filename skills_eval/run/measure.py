"""Lists and runs the trials that make a run's score, and the few calls that follow them."""

import os
from collections.abc import Sequence
from statistics import median

from msgspec import structs

from skills_eval.common.text import Text, render
from skills_eval.model.agent import Agent
from skills_eval.model.run import Opinion, Run, TaskResult
from skills_eval.model.task import AgentTask, CaseTask, Task
from skills_eval.model.verdict import Verdict
from skills_eval.run.coordinator import Coordinator, run_together
from skills_eval.run.generated import fixed_task, probes
from skills_eval.run.listener import Listener
from skills_eval.run.setup import Setup
from skills_eval.run.trial import OpinionTask, Trial, Variant, result_of
from skills_eval.run.worker import Worker
from skills_eval.scoring.blend import is_timed

Batch = tuple[Coordinator, Agent | None, Sequence[Trial]]  # what one variant is to run

_RETIMED = 3
_CLEAR_QUEUE = 0.6  # replies vary, so a smaller gain is no evidence of a queue


def list_trials(setup: Setup, agent: Agent | None, seed: int) -> list[Trial]:
    plan, repeats, lang = setup.plan, setup.settings.repeats, setup.settings.lang
    each, variant = repeats or (agent and agent.recorded_trials) or setup.mode.trials, setup.variant
    tasks = [*(fixed_task(slot, lang) for slot in plan.slots if agent), *plan.tasks]
    trials = [
        Trial(task, variant, number)
        for task in tasks
        for number in range((repeats or 1) if task.kind == "command" else each)
    ]
    if agent and agent.live and not plan.alone:
        # Last and once each: by the time that a probe is in the journal, it is of no more use.
        trials += (Trial(t, variant) for t in probes(plan.slots, setup.mode.probes, seed, lang))
    return trials


def fixed_tasks(trials: Sequence[Trial]) -> dict[str, Task]:
    """Returns, by id, the tasks that pair between runs."""
    tasks = (trial.task for trial in trials if not isinstance(trial.task, OpinionTask))
    return {task.id: task for task in tasks if task.kind != "probe"}


def check_folders(worker: Worker, variant: Variant, agent: Agent, trials: Sequence[Trial]) -> None:
    """Raises InputError, before any call, for a workspace or files that cannot be copied."""
    workspace = worker.workspace(variant, agent)
    tasks = [t.task for t in trials if isinstance(t.task, AgentTask) and t.task.needs_real_tools]
    if tasks or agent.always_in_folder:
        workspace.check()
    for task in tasks:
        if isinstance(task, CaseTask) and (task.files or task.fixtures):
            workspace.check(task.folder_files)


def _announce(batches: Sequence[Batch], listener: Listener) -> None:
    tasks = [
        trial.task
        for coordinator, agent, trials in batches
        for trial in (trials if agent and agent.live else ())
        if isinstance(trial.task, AgentTask) and not coordinator.is_done(trial)
    ]
    if tasks:
        worker = batches[0][0].worker
        key = "run.will_call_and_judge" if worker.judge else "run.will_call"
        own_loop = any(agent and agent.pays_own_calls for _, agent, _ in batches)
        calls = sum(task.calls for task in tasks)
        amount = Text("run.at_least" if own_loop else "run.about", count=calls)
        message = Text(key, calls=amount, trials=len(tasks))
        listener.note(render(message, worker.job.settings.lang))


def run_side_by_side(batches: Sequence[Batch], listener: Listener) -> list[list[TaskResult]]:
    """Returns a result for each trial. Commands come last, so as not to slow the agent down."""

    def of_kind(commands: bool) -> list[tuple[Coordinator, list[Trial]]]:
        return [
            (coordinator, [t for t in trials if (t.task.kind == "command") == commands])
            for coordinator, _, trials in batches
        ]

    _announce(batches, listener)
    done = [coordinator.is_done(t) for coordinator, _, trials in batches for t in trials]
    listener.begin(len(done), sum(done))
    try:
        answered = map(iter, run_together(of_kind(False)))
        executed = map(iter, run_together(of_kind(True), os.cpu_count()))
    finally:
        listener.end()
    not_run = Verdict("skipped", None, Text("run.not_run"))
    return [
        [
            next(commands if trial.task.kind == "command" else others)
            or result_of(trial, not_run, coordinator.worker.job.settings.lang)
            for trial in trials
        ]
        for (coordinator, _, trials), others, commands in zip(
            batches, answered, executed, strict=True
        )
    ]


def run_trials(
    trials: Sequence[Trial], agent: Agent | None, coordinator: Coordinator, listener: Listener
) -> list[TaskResult]:
    return run_side_by_side([(coordinator, agent, trials)], listener)[0]


def load_factor(
    trials: Sequence[Trial], results: Sequence[TaskResult], coordinator: Coordinator
) -> float:
    """Returns how much of the latency is the agent's own.

    A server that answers one call at a time makes ours wait for each other. Where latency would
    cost points, a few tasks are timed again alone.
    """
    settings = coordinator.worker.job.settings
    timed = [
        (trial, result.latency_ms)
        for trial, result in zip(trials, results, strict=True)
        if is_timed(result) and result.status == "passed" and result.latency_ms
    ]
    waits = [latency for _, latency in timed]
    if settings.concurrency == 1 or not timed or median(waits) <= settings.latency.fast_ms:
        return 1.0
    sample = timed[:: max(1, len(timed) // _RETIMED)][:_RETIMED]
    alone = coordinator.run([structs.replace(t, purpose="timing") for t, _ in sample], width=1)
    ratios = [
        result.latency_ms / loaded
        for result, (_, loaded) in zip(alone, sample, strict=True)
        if result and result.latency_ms
    ]
    factor = median(ratios or [1.0])
    return max(round(factor, 3), 1 / settings.concurrency) if factor < _CLEAR_QUEUE else 1.0


def add_opinions(run: Run, variant: Variant, coordinator: Coordinator) -> None:
    """Asks the judge about each dimension. A run that has no calls left for it is incomplete."""
    tasks = (
        OpinionTask(
            id=name,
            digest="",
            dimensions={name: 1.0},
            results=[result for result in run.task_results if name in result.shares],
        )
        for name in run.dimensions
    )
    for result in coordinator.run([Trial(task, variant, purpose="opinion") for task in tasks]):
        if result and result.status != "skipped":
            grade = None if result.score is None else round(10 * result.score, 6)
            run.dimensions[result.id].judge = Opinion(grade, result.reason)
    if coordinator.stop:
        run.complete, run.incomplete_reason, run.grade = False, str(coordinator.stop), None
