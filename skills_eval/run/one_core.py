"""Keeps a large batch of plain trials on one core, where threads hand over the GIL far faster.

Processes and threads inherit that, so it is only for trials that start no program and run no code
of a user or a plugin.
"""

import os
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress

from skills_eval.model.task import CaseTask
from skills_eval.run.trial import Trial
from skills_eval.run.worker import Worker

LEAST_TRIALS = 500  # fewer gain nothing that a user would notice
_HTTP_AGENTS = {"openai", "openai_responses", "anthropic", "service"}


def _only_calls_http(agent: object) -> bool:
    return type(agent).__module__.removeprefix("skills_eval.agents.") in _HTTP_AGENTS


def are_plain(worker: Worker, trials: Sequence[Trial]) -> bool:
    """Tells whether all the trials are written cases for a built-in HTTP agent and its checks."""
    from skills_eval.grading.checks.builtin import CHECKS

    ours = {name for name, kind in worker.registry.checks.items() if CHECKS.get(name) is kind}
    ours.discard("python")
    return (worker.judge is None or _only_calls_http(worker.judge)) and all(
        isinstance(task := trial.task, CaseTask)
        and not task.needs_real_tools
        and _only_calls_http(worker.connected(trial.variant))
        and all(check["type"] in ours for part in task.conversations for check in part.checks)
        for trial in trials
    )


@contextmanager
def threads_on_one_core(count: int) -> Iterator[ThreadPoolExecutor]:
    """Yields threads that share the caller's present core with it, and end with the block."""
    threads = ThreadPoolExecutor(count)
    with ExitStack() as restore:
        restore.callback(threads.shutdown, wait=False)
        if sys.platform == "linux":
            import psutil

            with suppress(OSError):
                before = os.sched_getaffinity(0)  # 0 is this thread alone
                os.sched_setaffinity(0, {psutil.Process(threading.get_native_id()).cpu_num()})
                restore.callback(os.sched_setaffinity, 0, before)
        yield threads
