"""Kills runs at random moments, and starts many at once, then looks for what was lost.

A trial counts as finished once `--verbose` has printed it. It is lost if it is ever run again
before its run is stored, or if the stored run lacks it.
"""

import argparse
import re
import subprocess
import tempfile
import time
from contextlib import suppress
from dataclasses import astuple, dataclass
from pathlib import Path
from random import Random

import orjson

from benchmarks.endpoint import EVAL, serving, sum_cases
from benchmarks.measure import print_table
from skills_eval.model.errors import InputError
from skills_eval.store.runs import Store, read_run

CASES = 200


@dataclass
class Tally:
    kills: int = 0
    finished_trials: int = 0
    lost_trials: int = 0
    stored_runs: int = 0
    unreadable_files: int = 0


def _start(workspace: Path, url: str, *more: str) -> subprocess.Popen[str]:
    suite = workspace / "sums.json"
    if not suite.exists():
        suite.write_bytes(orjson.dumps(sum_cases(CASES)))
    command = [*EVAL, "--suite", suite.name, "--agent", "openai:sum", "--base-url", url, *more]
    return subprocess.Popen(
        command, cwd=workspace, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    )


def _inspect(workspace: Path, tally: Tally) -> Tally:
    store = Store(workspace)
    history = store.history()
    tally.stored_runs = len(history.lines)
    tally.unreadable_files = len(history.damaged)
    for path in {
        *store.root.glob("runs/*.json"),
        *(store.run_path(h.run_id) for h in history.lines),
    }:
        try:
            tally.lost_trials += CASES - read_run(path).summary.counts["passed"]
        except InputError:
            tally.unreadable_files += 1
    reports = store.root.glob("reports/*.md")
    tally.unreadable_files += sum(not path.read_bytes().endswith(b"-->\n") for path in reports)
    return tally


def kill_repeatedly(workspace: Path, kills: int) -> Tally:
    tally, luck = Tally(), Random(1)
    with serving(delay=0.01) as url:
        started = time.monotonic()
        _start(workspace, url).communicate()
        whole = time.monotonic() - started
        unstored: set[str] = set()
        while tally.kills < kills or unstored:
            stored_before = len(Store(workspace).history().lines)
            process = _start(workspace, url, "--resume", "--verbose")
            with suppress(subprocess.TimeoutExpired):
                process.wait(luck.uniform(0, whole) if tally.kills < kills else None)
            process.kill()
            finished = set(re.findall(r"^passed +(\S+)\n", process.communicate()[1], re.MULTILINE))
            tally.kills += process.returncode < 0
            tally.finished_trials += len(finished)
            tally.lost_trials += len(finished & unstored)
            stored = len(Store(workspace).history().lines) > stored_before
            unstored = set() if stored else unstored | finished
    return _inspect(workspace, tally)


def run_at_once(workspace: Path, runs: int) -> Tally:
    with serving() as url:
        for process in [_start(workspace, url) for _ in range(runs)]:
            process.communicate()
    return _inspect(workspace, Tally(finished_trials=runs * CASES))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--runs", type=int, default=20)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as other:
        tallies = {
            "SIGKILL, then --resume": kill_repeatedly(Path(one), args.kills),
            f"{args.runs} runs at once": run_at_once(Path(other), args.runs),
        }
    header = ["Test", "Kills", "Finished trials", "Lost", "Stored runs", "Unreadable files"]
    print_table(header, ([name, *astuple(tally)] for name, tally in tallies.items()))


if __name__ == "__main__":
    main()
