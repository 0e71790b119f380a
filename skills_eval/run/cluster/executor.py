"""The executor through which the coordinator runs trials on a cluster."""

import pickle
import threading
import time
import uuid
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from typing import Any, cast

from distributed import Client
from msgspec import json, structs

from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.model.errors import RunStopped
from skills_eval.model.run import TaskResult
from skills_eval.model.task import CommandTask
from skills_eval.run.cluster import connection, plugin
from skills_eval.run.cluster.shipment import SentTask, Shipment
from skills_eval.run.cluster.site import Facts
from skills_eval.run.remote import Receipt
from skills_eval.run.trial import Trial, Variant, question
from skills_eval.run.worker import Worker

_MOST_IN_FLIGHT = 512  # the coordinator keeps the real limit
_POLL_SECONDS = 1
_SHIPPED_VARIANT = Variant("", AgentSettings())  # a worker puts the one that it has in its place


def _merge(known: dict[str, Any], told: dict[str, Any]) -> None:
    """Adds one worker's facts. A list, such as the warnings, keeps the other workers' items."""
    for name, fact in told.items():
        if isinstance(fact, list):
            fact = [*(item for item in known.get(name, ()) if item not in fact), *fact]
        known[name] = fact


class ClusterExecutor(Executor):
    """Takes the coordinator's calls of `run_remotely`. Dask chooses the worker for each."""

    def __init__(
        self, address: str, shipment: Shipment, tasks: dict[str, SentTask], local: Worker
    ) -> None:
        self.agent_facts: dict[str, Any] = {}
        self.judge_facts: dict[str, Any] = {}
        self._address, self._shipment, self._tasks, self._local = address, shipment, tasks, local
        self._threads = ThreadPoolExecutor(_MOST_IN_FLIGHT)  # each awaits one trial
        self._cleanup = ExitStack()
        self._lock = threading.Lock()
        self._client: Client

    def connect(self) -> None:
        connected = connection.connected(self._address, self._shipment)
        self._client = self._cleanup.enter_context(connected)

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        _job, trial, calls = args  # the workers have the job already
        return self._threads.submit(self._run, trial, calls)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._cleanup.close()
        self._threads.shutdown(wait, cancel_futures=cancel_futures)

    def _run(self, trial: Trial, calls: int | None) -> Receipt:
        if isinstance(trial.task, CommandTask):  # it examines the live workspace, and calls nothing
            return Receipt(self._local.run(trial), 0, 0.0)
        if is_shipped := self._tasks.get(trial.task.id) == trial.task:
            trial = structs.replace(trial, task=question(trial.task.id, ""))
        trial = structs.replace(trial, variant=_SHIPPED_VARIANT)
        with connection.reporting_failures(self._address):
            answer = self._await(pickle.dumps((trial, is_shipped, calls)))
        if isinstance(answer, str):
            raise RunStopped(answer)
        receipt, facts = cast(tuple[Receipt, Facts], pickle.loads(answer))
        with self._lock:
            _merge(self.agent_facts, facts.agent)
            _merge(self.judge_facts, facts.judge)
            self._local.enforced_elsewhere.update(dict.fromkeys(facts.sandbox))
        if isinstance(receipt.outcome, TaskResult):  # msgspec omits no default that was unpickled
            receipt.outcome = json.decode(json.encode(receipt.outcome), type=TaskResult)
        return receipt

    def _await(self, order: bytes) -> bytes | str:
        """Returns a worker's answer. Raises RunStopped if the cluster stays without workers."""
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
