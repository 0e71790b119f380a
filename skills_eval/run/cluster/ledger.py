"""Keeps a run's spending on the Dask scheduler, where workers share it and it outlives them."""

import threading
from typing import Any

from distributed import Client, Scheduler

from skills_eval.inputs.settings.model import Settings
from skills_eval.model.agent import Allowance
from skills_eval.model.errors import BudgetSpent

LEDGER = "smartness-eval-ledger"  # its key in the scheduler's metadata


def _take_call(key: list[Any], budget: int, dask_scheduler: Scheduler) -> bool:
    """Runs on the scheduler, one call at a time, so no two workers take the last one."""
    calls: int = dask_scheduler.get_metadata(key, 0)
    dask_scheduler.set_metadata(key, calls + 1)
    return calls < budget


class Ledger:
    """One worker's entries. Threads may share one."""

    def __init__(self, client: Client, run_id: str, worker_id: str) -> None:
        self._client, self._key, self._worker_id = client, [LEDGER, run_id], worker_id
        self._cost_usd = 0.0
        self._lock = threading.Lock()

    def spent_by(self, attempt: str) -> tuple[int, float]:
        calls, cost_usd = self._client.get_metadata([*self._key, "trials", attempt], (0, 0.0))
        return calls, cost_usd

    def note(self, attempt: str, calls: int, cost_usd: float) -> None:
        self._client.set_metadata([*self._key, "trials", attempt], (calls, cost_usd))

    def take_call(self, budget: int) -> bool:
        """Counts a call of any worker or variant. Returns whether the budget has room for it."""
        return bool(self._client.run_on_scheduler(_take_call, [*self._key, "calls"], budget))

    def add_cost(self, cost_usd: float) -> None:
        with self._lock:
            self._cost_usd += cost_usd
            self._client.set_metadata([*self._key, "workers", self._worker_id], self._cost_usd)

    def total_cost(self) -> float:
        """Returns what all workers have spent in this run."""
        return float(sum(self._client.get_metadata([*self._key, "workers"], {}).values()))


class SharedAllowance(Allowance):
    """One trial's calls. When Dask runs a lost trial again, it begins with what was spent."""

    def __init__(self, settings: Settings, ledger: Ledger, attempt: str) -> None:
        super().__init__(settings.budget, settings.max_cost)
        self._ledger, self._attempt = ledger, attempt
        self.calls, self.cost_usd = ledger.spent_by(attempt)

    def spend(self) -> None:
        if self.max_cost is not None and self._ledger.total_cost() >= self.max_cost:
            raise BudgetSpent(f"The limit of ${self.max_cost:g} is spent.")
        if self.budget is not None and not self._ledger.take_call(self.budget):
            raise BudgetSpent(f"The budget of {self.budget} calls is spent.")
        super().spend()
        self._ledger.note(self._attempt, self.calls, self.cost_usd)

    def charge(self, cost_usd: float | None) -> None:
        super().charge(cost_usd)
        if cost_usd and self.max_cost is not None:
            self._ledger.note(self._attempt, self.calls, self.cost_usd)
            self._ledger.add_cost(cost_usd)
