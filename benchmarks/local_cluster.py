"""Starts a real Dask scheduler and workers on loopback, for the benchmark and the tests."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from benchmarks.measure import ROOT

# Without a dashboard, Dask still serves health pages, by default to the whole network.
_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
_START_SECONDS = 60


class LocalCluster:
    """Each process has a folder of its own, and none of this process's variables but PATH."""

    def __init__(self, folder: Path, cleanup: ExitStack, options: Sequence[str]) -> None:
        self.folder, self._cleanup, self._options = folder, cleanup, options
        file = folder / "scheduler.json"
        self.scheduler = self._start(["scheduler", "--port", "0", "--scheduler-file", str(file)])
        deadline = time.monotonic() + _START_SECONDS
        while not (file.exists() and file.read_text().endswith("}")):
            if time.monotonic() > deadline or self.scheduler.poll() is not None:
                raise RuntimeError(f"The scheduler did not start. See the log in {folder}.")
            time.sleep(0.05)
        self.address: str = json.loads(file.read_text())["address"]

    def add_worker(
        self, threads: int, variables: Mapping[str, str] | None = None, prefix: Sequence[str] = ()
    ) -> subprocess.Popen[bytes]:
        """Starts a worker, and does not wait for it. `prefix` is a command that runs it."""
        arguments = ["worker", self.address, "--nthreads", str(threads), "--no-nanny"]
        return self._start(arguments, variables, prefix)

    def _start(
        self,
        arguments: Sequence[str],
        variables: Mapping[str, str] | None = None,
        prefix: Sequence[str] = (),
    ) -> subprocess.Popen[bytes]:
        own = Path(mkdtemp(dir=self.folder))
        places = {"HOME": str(own / "home"), "TMPDIR": str(own / "tmp")}
        for place in places.values():
            Path(place).mkdir()
        environment = {"PATH": os.environ["PATH"], "PYTHONPATH": str(ROOT), **places}
        with (own / "log").open("wb") as log:
            process = subprocess.Popen(
                [*prefix, sys.executable, "-m", "dask", *arguments, *_LOOPBACK, *self._options],
                cwd=own,
                env={**environment, **(variables or {})},
                stdout=log,
                stderr=log,
            )
        self._cleanup.enter_context(process)
        self._cleanup.callback(process.kill)
        return process


@contextmanager
def local_cluster(options: Sequence[str] = ()) -> Iterator[LocalCluster]:
    """Yields a cluster with no worker yet. `options` go to each of its processes."""
    with TemporaryDirectory() as folder, ExitStack() as cleanup:
        yield LocalCluster(Path(folder), cleanup, options)
