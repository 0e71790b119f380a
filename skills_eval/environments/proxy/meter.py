"""Counts the model calls of one trial, and remembers how they went."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from skills_eval.common.text import Text
from skills_eval.environments.proxy.endpoint import Failure, ModelEndpoint
from skills_eval.model.agent import Allowance
from skills_eval.model.errors import AgentFailed, RunStopped
from skills_eval.model.transcript import Usage


class Meter:
    """The model calls that an agent program makes with `token` during one turn."""

    def __init__(
        self, upstream: ModelEndpoint, token: str, allowance: Allowance, cap: int, made: int
    ):
        self.token = token
        self.calls = 0
        self.usage: Usage | None = None
        self.failures: list[Failure] = []
        self.last_failure: Failure | None = None  # None again once a later call succeeds
        self.refusal: RunStopped | AgentFailed | None = None
        self.in_flight = 0
        self._upstream = upstream
        self._allowance = allowance
        self._cap = cap
        self._earlier_calls = made
        self._changed = threading.Condition()

    def raise_if_refused(self) -> None:
        """Raises what made the proxy refuse a call: a spent budget, a stop or the trial's cap.

        Call it after every turn, because a program may report success all the same.
        """
        if isinstance(self.refusal, AgentFailed):
            self.raise_if_upstream_failed()  # retries in an outage may have used up the cap
        if self.refusal:
            raise self.refusal

    def raise_if_upstream_failed(self) -> None:
        """Raises the meaning of the last call's failure. Call it when the program has failed."""
        if self.last_failure:
            raise self._upstream.error_for(self.last_failure)

    @contextmanager
    def call(self) -> Iterator[bool]:
        """Pays for one call, and yields whether it may be made."""
        with self._changed:
            allowed = self._spend()
            self.in_flight += 1
        try:
            yield allowed
        finally:
            with self._changed:
                self.in_flight -= 1
                self._changed.notify_all()

    def record(self, usage: Usage | None, failure: Failure | None) -> None:
        with self._changed:
            if usage:
                self._allowance.charge(usage.cost_usd)
                self.usage = self.usage + usage if self.usage else usage
            if failure:
                self.failures.append(failure)
            self.last_failure = failure

    def settle(self, seconds: float) -> None:
        """Waits for calls to be recorded: a program can end before its last stream is closed."""
        with self._changed:
            self._changed.wait_for(lambda: not self.in_flight, seconds)

    def _spend(self) -> bool:
        if self._earlier_calls + self.calls >= self._cap:
            reason = Text("environments.proxy.too_many_calls", limit=self._cap)
            self.refusal = self.refusal or AgentFailed(reason)
            return False
        try:
            self._allowance.spend()
        except RunStopped as stop:
            self.refusal = stop
            return False
        self.calls += 1
        return True
