"""Runs conversations side by side, without letting that load count against the agent."""

import threading
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from skills_eval.model.agent import Request
from skills_eval.model.errors import (
    AgentFailed,
    AgentTimedOut,
    AgentUnavailable,
    BudgetSpent,
    EndpointTimedOut,
    EvalError,
    TrialError,
)
from skills_eval.model.run import TaskResult
from skills_eval.model.transcript import Message
from skills_eval.run.trial import Stage, Trial, converse, new_session

PING_SECONDS = 60


def ping(stage: Stage) -> None:
    """One trivial call. Raises whatever the agent raises."""
    assert stage.agent
    stage.allowance.spend()
    prompt = [Message("user", "Reply with the word OK.")]
    session, allowance = new_session(), stage.allowance
    stage.agent.respond(
        Request(prompt, timeout=stage.timeout, session=session, allowance=allowance)
    )


class Runner:
    """`finished` gets each result as it comes, from one thread at a time."""

    def __init__(
        self, stage: Stage, concurrency: int, finished: Callable[[TaskResult], None]
    ) -> None:
        self._stage = stage
        self._concurrency = concurrency
        self._finished = finished
        self._lock = threading.Lock()
        self._waiting: deque[Trial] = deque()
        self._timed_out: list[tuple[Trial, AgentTimedOut]] = []
        self._stops: list[EvalError] = []
        self._interrupted = self._any_finished = False

    def run(self, trials: Iterable[Trial]) -> None:
        """Raises RunStopped once the calls in flight, which are paid for, have been recorded."""
        self._waiting.extend(trials)
        while self._waiting and self._concurrency > 1:
            self._run_together()
            if not self._any_finished:  # spares a second long wait for an endpoint that hangs
                self._rule_out_outage([timeout for _, timeout in self._timed_out])
            answered = [self._run_alone(trial) for trial, _ in self._timed_out]
            self._timed_out.clear()
            if any(answered):  # so the load was ours
                self._concurrency //= 2
        while self._waiting:
            self._run_alone(self._waiting.popleft())

    def _run_together(self) -> None:
        workers = min(self._concurrency, len(self._waiting))
        pool = ThreadPoolExecutor(workers)
        try:
            for worker in [pool.submit(self._work) for _ in range(workers)]:
                worker.result()
        except BaseException:
            self._interrupted = True
            self._stage.allowance.stopped.set()
            raise
        finally:
            pool.shutdown(wait=False)
        if self._stops:
            raise self._stops[0]

    def _work(self) -> None:
        while not (self._timed_out or self._stops or self._interrupted):
            try:
                trial = self._waiting.popleft()
            except IndexError:
                return
            try:
                self._record(converse(trial, self._stage))
            except AgentTimedOut as timeout:
                self._timed_out.append((trial, timeout))
            except EvalError as stop:
                self._stops.append(stop)
                if not isinstance(stop, BudgetSpent):
                    self._stage.allowance.stopped.set()

    def _run_alone(self, trial: Trial) -> bool:
        """Whether the agent answered in time."""
        timeouts: list[AgentTimedOut] = []
        result = converse(trial, self._stage, timeouts.append)
        self._rule_out_outage(timeouts)
        self._record(result)
        return not timeouts

    def _rule_out_outage(self, timeouts: list[AgentTimedOut]) -> None:
        if not any(isinstance(timeout, EndpointTimedOut) for timeout in timeouts):
            return
        seconds = min(self._stage.timeout, PING_SECONDS)
        try:
            ping(replace(self._stage, timeout=seconds))
        except (AgentFailed, TrialError):
            raise AgentUnavailable(
                f"The agent timed out, and gave no answer to a trivial prompt in {seconds:g} s. "
                "Check its server, or raise --timeout."
            ) from None

    def _record(self, result: TaskResult) -> None:
        with self._lock:
            self._any_finished = True
            if not self._interrupted:  # an agent that we killed did not fail
                self._finished(result)
