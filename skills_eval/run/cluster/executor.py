"""The executor through which the coordinator runs trials on a cluster."""

import pickle
import threading
import time
import uuid
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from copy import copy
from typing import Any, cast

from distributed import Client
from msgspec import json, structs

from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.model.errors import RunStopped
from skills_eval.model.run import TaskResult
from skills_eval.model.task import CommandTask
from skills_eval.run.cluster import connection, plugin
from skills_eval.run.cluster.shipment import SentTask, Shipment
from skills_eval.run.cluster.site import Facts, Order
from skills_eval.run.cluster.variants import Entrant, Variation
from skills_eval.run.remote import Receipt
from skills_eval.run.trial import Job, Trial, Variant, question

_MOST_IN_FLIGHT = 512  # the coordinator keeps the real limit
_POLL_SECONDS = 1
_SAME_EVERYWHERE = ("base_url", "versions")  # some are known only once an agent has run
_SHIPPED_VARIANT = Variant("", AgentSettings())  # a worker puts the one that it has in its place


def _merge(known: dict[str, Any], told: dict[str, Any]) -> None:
    """Adds one worker's facts. A list, such as the warnings, keeps the other workers' items."""
    for name, fact in told.items():
        if isinstance(fact, list):
            fact = [*(item for item in known.get(name, ()) if item not in fact), *fact]
        elif name in _SAME_EVERYWHERE and known.get(name, fact) != fact:
            raise RunStopped(
                f"The workers' agents differ in `{name}`: {known[name]} and {fact}. "
                "Set them up alike."
            )
        known[name] = fact


class ClusterExecutor(Executor):
    """Takes the coordinators' calls of `run_remotely`. Dask chooses the worker for each."""

    def __init__(
        self,
        address: str,
        shipment: Shipment,
        tasks: dict[str, SentTask],
        entrants: Sequence[Entrant],
    ) -> None:
        self.agent_facts: list[dict[str, Any]] = [{} for _ in entrants]
        self.judge_facts: dict[str, Any] = {}
        self._address, self._shipment = address, shipment
        self._tasks, self._entrants = tasks, entrants
        self._variation: Variation | None = None
        self._threads = ThreadPoolExecutor(_MOST_IN_FLIGHT)  # each awaits one trial
        self._cleanup = ExitStack()
        self._lock = threading.Lock()
        self._client: Client | None = None

    def connect(self) -> None:
        """Sets the run up on the workers, unless that is done."""
        if self._client is None:
            connected = connection.connected(self._address, self._shipment)
            self._client, by_worker = self._cleanup.enter_context(connected)
            for by_variant in by_worker:
                for number, facts in enumerate(by_variant):
                    self._note(number, facts)

    def varied(self, variation: Variation) -> "ClusterExecutor":
        """Returns an executor on the same connection, whose trials run with the variation."""
        other = copy(self)
        other._variation = variation
        return other

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        job, trial, _calls = args  # the workers have the job, and the scheduler keeps the budget
        return self._threads.submit(self._run, trial, self._number_of(job, trial.variant))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._cleanup.close()
        self._threads.shutdown(wait, cancel_futures=cancel_futures)

    def _number_of(self, job: Job, variant: Variant) -> int:
        """Returns the variant's place in the shipment. Any serves a trial that is only graded."""
        names = [(each.worker.job.id, each.variant.name) for each in self._entrants]
        wanted = job.id, variant.name
        return names.index(wanted) if wanted in names else 0

    def _run(self, trial: Trial, number: int) -> Receipt:
        if isinstance(trial.task, CommandTask):  # it examines the live workspace, and calls nothing
            return Receipt(self._entrants[number].worker.run(trial), 0, 0.0)
        if is_shipped := self._tasks.get(trial.task.id) == trial.task:
            trial = structs.replace(trial, task=question(trial.task.id, ""))
        trial = structs.replace(trial, variant=_SHIPPED_VARIANT)
        order = Order(
            trial, is_shipped, self._shipment.variants[number].variant.name, self._variation
        )
        with connection.reporting_failures(self._address):
            answer = self._await(pickle.dumps(order))
        if isinstance(answer, str):
            raise RunStopped(answer)
        receipt, facts = cast(tuple[Receipt, Facts], pickle.loads(answer))
        try:
            self._note(number, facts)
        except RunStopped as stop:  # its calls count all the same
            receipt.outcome = stop
        if isinstance(receipt.outcome, TaskResult):  # msgspec omits no default that was unpickled
            receipt.outcome = json.decode(json.encode(receipt.outcome), type=TaskResult)
        return receipt

    def _note(self, number: int, facts: Facts) -> None:
        with self._lock:
            _merge(self.agent_facts[number], facts.agent)
            _merge(self.judge_facts, facts.judge)
            self._entrants[number].worker.enforced_elsewhere.update(dict.fromkeys(facts.sandbox))

    def _await(self, order: bytes) -> bytes | str:
        """Returns a worker's answer. Raises RunStopped if the cluster stays without workers."""
        assert self._client, "connect() comes first"
        # Not Dask's own future, whose time-out can cancel the fetching of other results.
        dask: Executor = self._client.get_executor(pure=False)
        future = dask.submit(plugin.run_trial, self._shipment.job.id, uuid.uuid4().hex, order)
        staffed = time.monotonic()
        while time.monotonic() - staffed < connection.WORKER_SECONDS:
            if wait([future], _POLL_SECONDS).done:
                return future.result()
            if self._client.nthreads():
                staffed = time.monotonic()
        raise RunStopped(f"The cluster at {self._address} has no worker left. Start one.")
