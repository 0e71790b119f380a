"""Decides which trial runs next, and which must be tried again before its result counts.

A time-out beside other trials is tried again alone, in case our own load caused it. A rejected
request is tried again at the end, and fails if it is rejected again while others are answered.
"""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field

from msgspec import structs

from skills_eval.common.text import Lang, Text, render
from skills_eval.model.errors import AgentUnavailable
from skills_eval.model.run import TaskResult
from skills_eval.run.trial import Trial, Variant, question

PING_SECONDS = 60
_PING = question("ping", "Reply with the word OK.")


def ping(variant: Variant, seconds: float) -> Trial:
    """Returns a trivial trial, which tells an outage from a hard task."""
    return Trial(_PING, variant, purpose="ping", timeout=seconds)


@dataclass(slots=True, eq=False)
class Ticket:
    """A trial's place in the schedule. `result` is that of its latest attempt."""

    trial: Trial
    result: TaskResult | None = None
    settled: bool = False  # its result counts
    alone: bool = False
    timed_out_alone: bool = False
    rejected: bool = False
    waiting: list["Ticket"] = field(default_factory=list)  # on a ping: those that it decides


def _cause(result: TaskResult) -> str:
    return next(
        (f.ending.cause for f in result.transcript_facts if f.ending and f.ending.cause), ""
    )


class Scheduler:
    def __init__(self, concurrency: int, timeout: float, lang: Lang) -> None:
        self.concurrency = concurrency
        self.in_flight = 0
        self.answered = 0
        self._ping_seconds = min(timeout, PING_SECONDS)
        self._lang = lang
        self._queue: deque[Ticket] = deque()
        self._alone: deque[Ticket] = deque()
        self._rejected_once: list[Ticket] = []
        self._rejected_twice: list[Ticket] = []
        self._failing: set[str] = set()  # tasks whose rejection is known to be their own
        self._control: Trial | None = None  # a short trial that was answered
        self._busy_alone = self._slowed = self._pinged = False

    def add(self, tickets: Iterable[Ticket]) -> None:
        self._queue.extend(tickets)

    def clear(self) -> list[Ticket]:
        """Drops what has not started. Returns the rejected tickets, which stay errors."""
        rejected = [*self._rejected_once, *self._rejected_twice]
        for waiting in (self._queue, self._alone, self._rejected_once, self._rejected_twice):
            waiting.clear()
        return rejected

    def next(self, width: int | None = None) -> Ticket | None:
        """Returns a ticket to start now. None: wait for those in flight, or else all is done."""
        if not (self._queue or self._alone or self.in_flight):
            self._return_to_rejected()
        if self._alone or self._busy_alone:
            if self.in_flight:
                return None
            ticket = self._alone.popleft()
            self._busy_alone = True
        elif self._queue and self.in_flight < (width or self.concurrency):
            ticket = self._queue.popleft()
            self._slowed = False
        else:
            return None
        self.in_flight += 1
        return ticket

    def try_alone(self, ticket: Ticket) -> None:
        ticket.alone = True
        self._alone.append(ticket)

    def release(self) -> None:
        """Notes that a trial is no longer in flight, with or without a result."""
        self.in_flight -= 1
        self._busy_alone = False

    def hear(self, ticket: Ticket, result: TaskResult) -> list[Ticket]:
        """Returns the tickets that this result settles. Raises AgentUnavailable in an outage."""
        if ticket.waiting:
            return self._hear_ping(ticket, result)
        if ticket.trial.recorded:
            ticket.result = result
            return [ticket]
        before, ticket.result, cause = ticket.result, result, _cause(result)
        if cause == "rejected":
            return self._hear_rejection(ticket)
        if cause:
            return self._hear_timeout(ticket, cause == "endpoint_timeout")
        if result.transcript_facts and not any(f.ending for f in result.transcript_facts):
            self.answered += 1
            if not self._control or len(result.transcripts[0]) <= 2:
                self._control = ticket.trial
        if before and ticket.alone and not self._slowed:  # so the load was ours
            self.concurrency, self._slowed = max(1, self.concurrency // 2), True
        return [ticket]

    def _hear_timeout(self, ticket: Ticket, remote: bool) -> list[Ticket]:
        if self.concurrency > 1 and not ticket.alone:
            self.try_alone(ticket)
            if remote and not (self.answered or self._pinged):  # spares a second long wait
                self._ask_ping([ticket])
        elif remote:
            ticket.timed_out_alone = True
            self._ask_ping([ticket])
        else:
            return [ticket]
        return []

    def _hear_rejection(self, ticket: Ticket) -> list[Ticket]:
        if ticket.trial.task.id in self._failing:
            self._fail(ticket)
            return [ticket]
        (self._rejected_twice if ticket.rejected else self._rejected_once).append(ticket)
        ticket.rejected = True
        return []

    def _return_to_rejected(self) -> None:
        if self._rejected_once:
            self._queue.extend(self._rejected_once)
            self._rejected_once.clear()
        elif self._rejected_twice and self.answered:
            # An endpoint that has begun to reject everything is an outage.
            control = self._control and structs.replace(self._control, purpose="ping")
            self._ask_ping(list(self._rejected_twice), control)

    def _ask_ping(self, waiting: list[Ticket], trial: Trial | None = None) -> None:
        self._pinged = True
        trial = trial or ping(waiting[0].trial.variant, self._ping_seconds)
        self._alone.appendleft(Ticket(trial, alone=True, waiting=waiting))

    def _hear_ping(self, ticket: Ticket, result: TaskResult) -> list[Ticket]:
        answered = not any(facts.ending for facts in result.transcript_facts)
        if ticket.waiting == self._rejected_twice:
            self._rejected_twice.clear()
            for rejected in ticket.waiting if answered else ():
                self._fail(rejected)
            return ticket.waiting
        if not answered:
            raise AgentUnavailable(
                "The agent timed out, and gave no answer to a trivial prompt in "
                f"{self._ping_seconds:g} s. Check its server, or raise --timeout."
            )
        return [waiting for waiting in ticket.waiting if waiting.timed_out_alone]

    def _fail(self, ticket: Ticket) -> None:
        assert ticket.result
        self._failing.add(ticket.trial.task.id)
        for facts in ticket.result.transcript_facts:
            if facts.ending and facts.ending.cause == "rejected":
                reason = render(Text("run.rejected", reason=facts.ending.reason), self._lang)
                facts.ending.status, facts.ending.reason = "failed", reason
                failure = {"status": "failed", "score": 0.0, "reason": reason}
                ticket.result = structs.replace(ticket.result, **failure)
