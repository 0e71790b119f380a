"""Runs a trial in another process, which makes a worker of its own from the job."""

from multiprocessing.util import Finalize
from pathlib import Path

from msgspec import Struct

from skills_eval.common.secrets import redact, remember_environment
from skills_eval.model.agent import Allowance
from skills_eval.model.errors import EvalError
from skills_eval.model.run import TaskResult
from skills_eval.run.setup import load_plugins
from skills_eval.run.trial import Job, Trial
from skills_eval.run.worker import Worker

_workers: dict[str, Worker] = {}


class Receipt(Struct):
    """A trial's result, or what stopped it, and what it spent."""

    outcome: TaskResult | EvalError
    calls: int
    cost_usd: float


def _worker(job: Job) -> Worker:
    if job.id not in _workers:
        remember_environment()
        workspace = Path(job.workspace)
        worker = Worker(job, load_plugins(workspace, job.settings), Allowance())
        Finalize(None, worker.close, exitpriority=1)  # a pool's process skips `atexit`
        if job.judge:
            worker.add_judge(worker.registry.agent(job.judge, job.settings, workspace))
        _workers[job.id] = worker
    return _workers[job.id]


def run_remotely(job: Job, trial: Trial, calls: int | None) -> Receipt:
    """Runs one trial within so many calls. A process must be given one trial at a time."""
    allowance = Allowance(calls)
    try:
        worker = _worker(job)
        worker.allowance = allowance
        outcome: TaskResult | EvalError = worker.run(trial)
    except EvalError as stop:
        outcome = type(stop)(redact(str(stop)))
    return Receipt(outcome, allowance.calls, allowance.cost_usd)
