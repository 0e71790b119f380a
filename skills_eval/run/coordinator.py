"""Runs trials on an executor. Only the coordinator keeps the budget and the journal."""

import os
from collections.abc import Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import nullcontext
from operator import attrgetter
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, cast

from skills_eval.model.errors import BudgetSpent, EvalError
from skills_eval.model.run import TaskResult
from skills_eval.run.listener import Listener
from skills_eval.run.one_core import LEAST_TRIALS, are_plain, threads_on_one_core
from skills_eval.run.schedule import Scheduler, Ticket
from skills_eval.run.spending import Spending
from skills_eval.run.trial import Trial, TrialKey
from skills_eval.run.worker import Worker
from skills_eval.store.journal import Journal

if TYPE_CHECKING:
    from skills_eval.run.remote import Receipt

_JOURNALLED = ("score", "retrial", "establish")
_STARTED = attrgetter("started")
_CALLS_IN_HAND = 4  # times a task's shortest way, for a trial in another process


class Coordinator:
    """Without an `executor`, trials run on threads that share `worker`."""

    def __init__(
        self, worker: Worker, listener: Listener, executor: Executor | None = None
    ) -> None:
        settings = worker.job.settings
        self.worker = worker
        self.journal: Journal | None = None
        self.agent_usage, self.judge_usage = Spending(), Spending()
        self.started = 0  # of the trials that were last enqueued
        self.stop: EvalError | None = None  # why no further trial starts
        self._listener = listener
        self._executor = executor
        self._threads = ThreadPoolExecutor(max(settings.concurrency, os.cpu_count() or 1))
        self._scheduler = Scheduler(settings.concurrency, settings.timeout, settings.lang)
        self._earlier: dict[TrialKey, TaskResult] = {}
        self._granted: dict[Ticket, int] = {}  # calls that trials in other processes may make

    def run_on(self, executor: Executor) -> None:
        self._executor = executor

    def resume(self, results: Sequence[TaskResult]) -> int:
        """Takes these results in place of their trials, but for errors. Returns how many."""
        self._earlier = {(r.id, r.trial, r.purpose): r for r in results if r.score is not None}
        self._scheduler.answered = len(self._earlier)
        for result in self._earlier.values():
            self._count(result)
        return len(self._earlier)

    def is_done(self, trial: Trial) -> bool:
        return trial.key in self._earlier

    def run(self, trials: Sequence[Trial], width: int | None = None) -> list[TaskResult | None]:
        """Returns each trial's result, or None where `stop` came first.

        `width` replaces the run's concurrency. Calls in flight are paid for, so they are awaited.
        """
        return run_together([(self, trials)], width)[0]

    def enqueue(self, trials: Sequence[Trial]) -> list[Ticket]:
        tickets = [Ticket(trial, self._earlier.get(trial.key)) for trial in trials]
        for ticket in tickets:
            ticket.settled = ticket.result is not None
        self._scheduler.add(ticket for ticket in tickets if not ticket.settled)
        self.started = 0
        return tickets

    def start_next(
        self, width: int | None, threads: Executor | None
    ) -> tuple[Ticket, Future[Any]] | None:
        if self.stop or not (ticket := self._scheduler.next(width)):
            return None
        self.started += 1
        return ticket, self._submit(ticket, threads or self._threads)

    def finish(self, ticket: Ticket, future: Future[Any]) -> None:
        for settled in self._collect(ticket, future):
            self._record(settled)

    def drop_the_rest(self) -> None:
        for ticket in self._scheduler.clear():
            self._record(ticket)

    def close(self) -> None:
        self._threads.shutdown(wait=False)
        if self.journal:
            self.journal.close()
        self.worker.close()

    def _submit(self, ticket: Ticket, threads: Executor) -> Future[Any]:
        if self._executor is None:
            return threads.submit(self.worker.run, ticket.trial)
        from skills_eval.run.remote import run_remotely

        allowance, calls = self.worker.allowance, None
        if allowance.budget is not None:
            calls = allowance.budget - allowance.calls - sum(self._granted.values())
            if not ticket.alone:
                calls = min(calls, _CALLS_IN_HAND * getattr(ticket.trial.task, "calls", 1))
            self._granted[ticket] = calls
        if allowance.max_cost is not None and allowance.cost_usd >= allowance.max_cost:
            calls = 0
        return self._executor.submit(run_remotely, self.worker.job, ticket.trial, calls)

    def _outcome(self, ticket: Ticket, future: Future[Any]) -> TaskResult | None:
        """Returns the result, or None if the trial is to run again. Raises what stopped it."""
        if self._executor is None:
            return cast(TaskResult, future.result())
        receipt: Receipt = future.result()
        allowance = self.worker.allowance
        granted = self._granted.pop(ticket, None)
        allowance.calls += receipt.calls
        allowance.charge(receipt.cost_usd)
        if isinstance(receipt.outcome, BudgetSpent):
            allowance.check()
            if granted is not None and receipt.calls >= granted:
                self._scheduler.try_alone(ticket)  # it ran out of its share, not of the budget
                return None
        if isinstance(receipt.outcome, EvalError):
            raise receipt.outcome
        return receipt.outcome

    def _collect(self, ticket: Ticket, future: Future[Any]) -> list[Ticket]:
        self._scheduler.release()
        try:
            result = self._outcome(ticket, future)
            if result is None:
                return []
            self._count(result, paid_now=not ticket.trial.recorded)
            return self._scheduler.hear(ticket, result)
        except EvalError as stop:
            self.stop = self.stop or stop
            if not isinstance(stop, BudgetSpent):
                self.worker.allowance.stopped.set()
            return []

    def _count(self, result: TaskResult, paid_now: bool = True) -> None:
        if paid_now:
            self.agent_usage.add(result.usage, result.latency_ms is not None)
        self.judge_usage.add(result.judge_usage, called=False)

    def _record(self, ticket: Ticket) -> None:
        assert ticket.result
        ticket.settled = True
        if self.journal and ticket.trial.purpose in _JOURNALLED:
            self.journal.add(ticket.result)
        if ticket.trial.purpose == "score":
            name, own = ticket.trial.variant.name, self.worker.job.settings.name
            self._listener.finished(ticket.result, "" if name == own else name)


def run_together(
    batches: Sequence[tuple[Coordinator, Sequence[Trial]]], width: int | None = None
) -> list[list[TaskResult | None]]:
    """Runs each coordinator's trials within one concurrency. The one that is behind goes next."""
    coordinators = [coordinator for coordinator, _ in batches]
    tickets = [coordinator.enqueue(trials) for coordinator, trials in batches]
    room = width or max((each.worker.job.settings.concurrency for each in coordinators), default=0)
    many = sum(map(len, tickets)) >= LEAST_TRIALS
    plain = many and all(are_plain(each.worker, trials) for each, trials in batches)
    try:
        with threads_on_one_core(room) if plain else nullcontext() as threads:
            _keep_in_flight(coordinators, room, width, threads)
    except BaseException:
        for coordinator in coordinators:
            coordinator.worker.allowance.stopped.set()
        raise
    for coordinator in coordinators:
        coordinator.drop_the_rest()
    return [[each.result if each.settled else None for each in batch] for batch in tickets]


def _keep_in_flight(
    coordinators: Sequence[Coordinator], room: int, width: int | None, threads: Executor | None
) -> None:
    finished: SimpleQueue[Future[Any]] = SimpleQueue()
    flying: dict[Future[Any], tuple[Coordinator, Ticket]] = {}
    while True:
        for coordinator in sorted(coordinators, key=_STARTED) if len(flying) < room else ():
            if started := coordinator.start_next(width, threads):
                flying[started[1]] = coordinator, started[0]
                started[1].add_done_callback(finished.put)
                break
        else:
            if not flying:
                return
            coordinator, ticket = flying.pop(future := finished.get())
            coordinator.finish(ticket, future)
