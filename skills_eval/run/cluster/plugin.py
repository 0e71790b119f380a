"""The Dask side of a worker. Dask gives the plugin to each one, also to those that join later.

A worker of another version must be able to refuse, so these names and arguments stay as they are,
and all else travels as bytes that are read only after the versions are compared.
"""

import asyncio
import pickle
import threading

from distributed import Reschedule, Worker, WorkerPlugin, get_client, get_worker

from skills_eval.common.secrets import redact
from skills_eval.model.errors import EvalError, RunStopped, summary_of
from skills_eval.model.run import TaskResult
from skills_eval.run.cluster.ledger import Ledger, SharedAllowance
from skills_eval.run.cluster.likeness import software
from skills_eval.run.cluster.site import Order, Site
from skills_eval.run.remote import Receipt

NAME = "smartness-eval"  # one for all runs, so that each clears what a killed one left


class RunPlugin(WorkerPlugin):
    def __init__(self, run_id: str, wanted_software: str, shipment: bytes) -> None:
        self.run_id, self._wanted_software, self._shipment = run_id, wanted_software, shipment

    def setup(self, worker: Worker) -> None:
        self._worker = worker
        self._site: Site | str | None = None  # or why this worker is refused
        self._ledger: Ledger | None = None
        self._stopped, self._lock = threading.Event(), threading.Lock()

    async def teardown(self, worker: Worker) -> None:
        self._stopped.set()
        await asyncio.to_thread(self._close)

    def site(self) -> Site | str:
        """Returns the run as it is set up here, or why it cannot be."""
        with self._lock:
            if self._site is None:
                self._site = self._open()
            return self._site

    def run(self, attempt: str, order: bytes) -> bytes | str:
        """Returns a trial's receipt and this worker's facts, or why this worker is refused."""
        if isinstance(site := self.site(), str):
            return site
        asked: Order = pickle.loads(order)
        with self._lock:
            ledger = self._ledger = self._ledger or Ledger(
                get_client(), self.run_id, self._worker.id
            )
        allowance = SharedAllowance(site.job.settings, ledger, attempt)
        allowance.stopped = self._stopped
        try:
            outcome: TaskResult | EvalError = site.run(asked, allowance)
        except EvalError as stop:
            outcome = type(stop)(redact(str(stop)))
        if self._stopped.is_set():  # the worker is shutting down, which is no fault of the agent's
            raise Reschedule
        receipt = Receipt(outcome, allowance.calls, allowance.cost_usd)
        return pickle.dumps((receipt, site.facts(asked.variant)))

    def _open(self) -> Site | str:
        shipment, self._shipment = self._shipment, b""
        if self._stopped.is_set():
            raise Reschedule
        if software() != self._wanted_software:
            problem = (
                f"It has {software()}, and this machine has {self._wanted_software}. "
                "Install the same there, and start the worker again."
            )
        else:
            try:
                return Site(pickle.loads(shipment))
            except Exception as error:
                problem = redact(str(error) if isinstance(error, EvalError) else summary_of(error))
        return f"The worker {self._worker.address} is refused. {problem}"

    def _close(self) -> None:
        with self._lock:
            if isinstance(self._site, Site):
                self._site.close()


def _plugin(worker: Worker, run_id: str) -> RunPlugin:
    plugin = worker.plugins.get(NAME)
    if not isinstance(plugin, RunPlugin) or plugin.run_id != run_id:
        raise RunStopped(f"The worker {worker.address} does not have this run's files.")
    return plugin


async def set_up(run_id: str, dask_worker: Worker) -> bytes | str:
    """Sets the run up on a worker. Returns its facts for each variant, or why it is refused."""
    site = await asyncio.to_thread(_plugin(dask_worker, run_id).site)
    return site if isinstance(site, str) else pickle.dumps([*map(site.facts, site.variants)])


def run_trial(run_id: str, attempt: str, order: bytes) -> bytes | str:
    return _plugin(get_worker(), run_id).run(attempt, order)
