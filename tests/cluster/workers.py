"""Workers that cannot see the tests' folders, and what their results are held to."""

import shutil
import subprocess
import time

KEY = "sk-only-on-the-workers"
MEASURED = {"latency_ms", "mean_latency_ms", "extra_ms", "cpu_seconds", "peak_memory_mb"}
COMPARED = ("task_results", "overall_score", "calls", "usage", "agent", "sandbox", "snapshot")


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class Cluster:
    def __init__(self, started, client, hidden):
        self.started, self.option = started, ["--cluster", started.address]
        self.client = client
        self.workers = []
        # Where the system allows it, each worker has an empty folder in place of the tests' own.
        hide = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs none "$0" && exec "$@"', str(hidden)]
        works = shutil.which("unshare") and not subprocess.run([*hide, "true"]).returncode
        self._prefix = hide if works else []

    def add_worker(self, threads=2, **variables):
        worker = self.started.add_worker(threads, {"MODEL_KEY": KEY, **variables}, self._prefix)
        self.workers.append(worker)
        return worker

    def settle(self):
        alive = sum(worker.poll() is None for worker in self.workers)
        until(lambda: self._statuses() == ["running"] * alive)  # a new one is listed before that

    def _statuses(self):
        workers = self.client.scheduler_info()["workers"]
        return [worker["status"] for worker in workers.values()]

    def files(self, name):
        return list(self.started.folder.glob(f"*/tmp/smartness-eval-folders-*/files/**/{name}"))


def untimed(value):
    if isinstance(value, dict):
        return {key: untimed(item) for key, item in value.items() if key not in MEASURED}
    return [untimed(item) for item in value] if isinstance(value, list) else value


def assert_equal_runs(remote, local):
    for field in COMPARED:
        assert untimed(remote.get(field)) == untimed(local.get(field)), field
