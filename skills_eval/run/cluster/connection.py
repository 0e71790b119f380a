"""Connects to a Dask cluster, reserves it, and has each worker set the run up."""

import logging
import pickle
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pkgutil import resolve_name

from distributed import Client, Lock, Security

from skills_eval import __version__
from skills_eval.model.errors import EvalError, InputError, RunStopped, summary_of
from skills_eval.run.cluster import plugin
from skills_eval.run.cluster.address import is_protected
from skills_eval.run.cluster.ledger import LEDGER
from skills_eval.run.cluster.likeness import software
from skills_eval.run.cluster.shipment import Shipment
from skills_eval.run.cluster.site import Facts

_DASK_LOGS = ("distributed", "tornado.application")  # with tracebacks of failures that we report
CONNECT_SECONDS = 10
WORKER_SECONDS = 60  # that a run waits while the cluster has no worker


@contextmanager
def reporting_failures(address: str) -> Iterator[None]:
    """Turns what Dask raises into RunStopped."""
    try:
        yield
    except EvalError:
        raise
    except Exception as error:
        raise RunStopped(
            f"The cluster at {address} failed ({summary_of(error)}). Check that its scheduler and "
            f"workers are running, and that each has smartness-eval {__version__}."
        ) from None


def _security(address: str) -> Security:
    security = Security(require_encryption=address.startswith("tls://"))
    own = security.get_tls_config_for_role("client")
    if security.require_encryption and not (own["ca_file"] and own["cert"]):
        raise InputError(
            f"--cluster {address} needs certificates. Set DASK_DISTRIBUTED__COMM__TLS__CA_FILE, "
            "DASK_DISTRIBUTED__COMM__TLS__CLIENT__CERT and "
            "DASK_DISTRIBUTED__COMM__TLS__CLIENT__KEY."
        )
    return security


def _check_cluster(client: Client) -> None:
    """Raises InputError, before any file is sent, for an open port or another release."""
    # A scheduler that was reached on loopback may listen to the network too.
    for address in (client.scheduler_info()["address"], *client.nthreads()):
        if not is_protected(address):
            raise InputError(
                f"The cluster listens at {address}, beyond loopback and without TLS. Start its "
                "scheduler and workers with `--host 127.0.0.1`, or give them certificates."
            )
    versions = client.run(resolve_name, "skills_eval:__version__", on_error="return")
    for address, version in versions.items():
        if version != __version__:
            found = f"smartness-eval {version}" if isinstance(version, str) else "no smartness-eval"
            raise InputError(
                f"The worker {address} is refused. It has {found}, and this machine has "
                f"{__version__}. Install the same there, and start the worker again."
            )


def _reserve(client: Client, cleanup: ExitStack) -> None:
    """Keeps other runs out, since a process holds the `python` checks of only one."""
    with client.as_current():
        lock = Lock(plugin.NAME)
        if not lock.acquire(timeout=1):
            raise RunStopped(
                "Another run is using the cluster. Wait for it to end or, if it was killed, for a "
                "minute."
            )
    cleanup.callback(lock.release)


@contextmanager
def connected(address: str, shipment: Shipment) -> Iterator[tuple[Client, list[list[Facts]]]]:
    """Yields a client whose workers are ready, and each worker's facts for each variant.

    Leaving stops their trials and removes the files.
    """
    run_id, cleanup = shipment.job.id, ExitStack()
    for log in map(logging.getLogger, _DASK_LOGS):
        cleanup.callback(log.setLevel, log.level)
        log.setLevel(logging.CRITICAL)
    try:
        with reporting_failures(address):
            security = _security(address)
            client = Client(
                address, timeout=CONNECT_SECONDS, security=security, set_as_default=False
            )
            cleanup.callback(client.close)
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
            _check_cluster(client)
            _reserve(client, cleanup)
            cleanup.callback(client.set_metadata, LEDGER, {})
            cleanup.callback(client.unregister_worker_plugin, plugin.NAME)
            sent = plugin.RunPlugin(run_id, software(), pickle.dumps(shipment))
            client.register_plugin(sent, plugin.NAME)
            answers = client.run(plugin.set_up, run_id).values()
            for refusal in (answer for answer in answers if isinstance(answer, str)):
                raise InputError(refusal)
        yield client, list(map(pickle.loads, answers))
    finally:
        with suppress(Exception):  # the results are in hand, even if the cluster is gone
            cleanup.close()
