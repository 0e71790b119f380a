"""Runs a run's commands in the sandbox, one on each core."""

import os
import shlex
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from pathlib import Path

from skills_eval.common.secrets import redact, redacted
from skills_eval.common.text import Text
from skills_eval.environments.sandbox.box import Sandbox
from skills_eval.environments.sandbox.commands import run_command
from skills_eval.inputs.settings.sandbox import SandboxSettings
from skills_eval.model.run import TaskResult
from skills_eval.model.task import CommandTask
from skills_eval.run.trial import Stage, Trial, record, verdict_of

MAX_STORED_OUTPUT = 20_000  # characters


def _result(trial: Trial, sandbox: Sandbox, stage: Stage) -> TaskResult:
    task = trial.task
    assert isinstance(task, CommandTask)
    try:
        verdict, outcome = run_command(task, sandbox, stage.timeout)
    except Exception as error:
        verdict, outcome = verdict_of(error), None
    line = task.command if isinstance(task.command, str) else shlex.join(task.command)
    result = record(trial, verdict, stage.lang, line)
    if outcome:
        result.reply = redact(outcome.stdout)[:MAX_STORED_OUTPUT]
        result.cpu_seconds = round(outcome.cpu_seconds, 3)
        result.peak_memory_mb = outcome.peak_memory_mb
    return redacted(result)


def run_commands(
    trials: Sequence[Trial],
    workspace: Path,
    settings: SandboxSettings,
    stage: Stage,
    finished: Callable[[TaskResult], None],
) -> list[Text]:
    """Returns what the sandbox enforced."""
    with closing(Sandbox(workspace, settings)) as sandbox:
        pool = ThreadPoolExecutor(os.cpu_count())
        try:
            for done in as_completed([pool.submit(_result, t, sandbox, stage) for t in trials]):
                finished(done.result())
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        return sandbox.enforced()
