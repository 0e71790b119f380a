"""The few calls that come after the trials: timing without our load, and the judge's opinions."""

from contextlib import suppress
from statistics import median

from skills_eval.inputs.settings.model import Settings
from skills_eval.model.errors import RunStopped, TrialEnded
from skills_eval.model.run import Run, TaskResult
from skills_eval.run.trial import Stage, Trial, converse
from skills_eval.scoring.blend import is_timed

_RETIMED = 3
_CLEAR_QUEUE = 0.6  # replies vary, so a smaller gain is no evidence of a queue


def load_factor(
    trials: list[Trial], results: list[TaskResult], stage: Stage, settings: Settings
) -> float:
    """How much of the latency is the agent's own.

    A server that answers one call at a time makes ours wait for each other. Where latency would
    cost points, a few tasks are timed again alone.
    """
    timed = [
        (trial, result.latency_ms)
        for trial, result in zip(trials, results, strict=True)
        if is_timed(result) and result.status == "passed" and result.latency_ms
    ]
    waits = [latency for _, latency in timed]
    if settings.concurrency == 1 or not timed or median(waits) <= settings.latency.fast_ms:
        return 1.0
    ratios = []
    with suppress(RunStopped, TrialEnded):
        for trial, loaded in timed[:: max(1, len(timed) // _RETIMED)][:_RETIMED]:
            if alone := converse(trial, stage).latency_ms:
                ratios.append(alone / loaded)
    factor = median(ratios or [1.0])
    return max(round(factor, 3), 1 / settings.concurrency) if factor < _CLEAR_QUEUE else 1.0


def add_opinions(run: Run, stage: Stage) -> None:
    from concurrent.futures import ThreadPoolExecutor

    from skills_eval.grading.checks.judge import rubric_opinion

    def opine(name: str) -> None:
        run.dimensions[name].judge = rubric_opinion(
            stage.ask_judge, name, run.task_results, run.lang
        )

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(opine, run.dimensions))
