"""Times smartness-eval beside its peers and plain loops, on Linux: python -m benchmarks.speed

The peers are installed once, which needs pip's and npm's registries and Node 22.22 or newer.
Everything is then timed in a network namespace with loopback alone.
"""

import argparse
import math
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import command_speed, endpoint, telemetry_speed
from benchmarks.measure import Cost, machine, print_table, take_turns
from benchmarks.peers.contest import IN_FLIGHT, PEERS, Contest
from benchmarks.peers.install import INSPECT_AI, PROMPTFOO, PYDANTIC_EVALS, Package
from skills_eval import __version__

_LOOPBACK_ALONE = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
_SLOW_CALLS = 160  # about a standard run


@dataclass(frozen=True, slots=True)
class Row:
    work: str
    others: str
    ours: str
    speed: float  # the fastest other's time over ours
    target: str
    met: bool

    def cells(self) -> list[str]:
        verdict = "yes" if self.met else "**no**"
        return [self.work, self.others, self.ours, f"{self.speed:.2f}x", self.target, verdict]


@dataclass(frozen=True, slots=True)
class Bench:
    peers: dict[Package, Path]
    stub: Path | None
    repeats: int

    @contextmanager
    def contest(self, count: int, delay: float = 0.0) -> Iterator[Contest]:
        serving = _stub(self.stub, delay) if self.stub else endpoint.serving(delay)
        with serving as base_url, TemporaryDirectory() as folder:
            yield Contest(Path(folder), base_url, count)

    def sides(self, contest: Contest) -> dict[str, Callable[[], Cost]]:
        return {"ours": contest.ours} | {
            f"{peer.name} {peer.version}": partial(PEERS[peer], contest, folder)
            for peer, folder in self.peers.items()
        }


@contextmanager
def _stub(script: Path, delay: float) -> Iterator[str]:
    command = [sys.executable, str(script), "--delay", str(delay)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def _cases(
    bench: Bench, count: int, factor: int, only: Package | None = None, in_folders: bool = False
) -> Iterator[Row]:
    if only:
        bench = replace(bench, peers={only: bench.peers[only]})
    with bench.contest(IN_FLIGHT) as contest:
        warm_up = replace(contest, in_folders=in_folders)
        take_turns(bench.sides(warm_up), 1)
        # In the same folder, because tools set up their homes on a first run.
        costs = take_turns(bench.sides(replace(warm_up, count=count)), bench.repeats)
    ours = costs.pop("ours")
    peers = sorted(costs.items(), key=lambda peer: peer[1].seconds)
    speed = peers[0][1].seconds / ours.seconds
    lean = not in_folders or ours.peak_mb <= peers[0][1].peak_mb / 2
    others = "; ".join(f"{name}: {cost}" for name, cost in peers)
    target = f"{factor}x" + (", confined, in half the memory" if in_folders else " the fastest")
    work = f"{count:,} {'folder trials' if in_folders else 'cases'}"
    yield Row(work, others, str(ours), speed, target, speed >= factor and lean)


def _commands(bench: Bench) -> Iterator[Row]:
    for row in command_speed.measure(repeats=bench.repeats):
        others = f"one plain subprocess after another: {row.plain.seconds:.2f} s"
        ours = f"{row.ours.seconds:.2f} s"
        yield Row(row.job, others, ours, row.speedup, "1.5x, fully confined", row.speedup >= 1.5)


def _latency_file(bench: Bench) -> Iterator[Row]:
    for files in telemetry_speed.written(["latency"]):
        row = files.compare("all", bench.repeats)
        speed = row.plain.seconds / row.ours.seconds
        met = speed >= 2 and row.ours.peak_mb <= row.plain.peak_mb / 2
        work = f"A latency file of 2 million records, {row.size_mb:.0f} MB"
        others = f"`json.load` and a loop: {row.plain}"
        yield Row(work, others, str(row.ours), speed, "2x in half the memory", met)


def _transcripts(bench: Bench) -> Iterator[Row]:
    for files in telemetry_speed.written(["jsonl", "sqlite"]):
        row = files.compare("all", bench.repeats)
        outside = min(files.read("ours", "none")[0].seconds for _ in range(bench.repeats))
        speed = row.plain.seconds / row.ours.seconds
        met = speed >= 2 and row.ours.peak_mb < 150 and outside <= row.plain.seconds / 10
        ours = f"{row.ours}; {outside:.2f} s with all of it outside the window"
        target = "2x, under 150 MB; outside the window, a tenth of the loop's time"
        work = f"1 GB of transcripts ({row.work}, {row.size_mb:,.0f} MB on disk)"
        yield Row(work, f"a `json.loads` loop: {row.plain}", ours, speed, target, met)


def _slow_agent(bench: Bench) -> Iterator[Row]:
    with bench.contest(_SLOW_CALLS, delay=1.0) as contest:
        ours = take_turns({"ours": contest.ours}, bench.repeats)["ours"]
    ideal = math.ceil(_SLOW_CALLS / IN_FLIGHT)
    excess = ours.seconds / ideal - 1
    work = f"An agent with 1 s latency, {_SLOW_CALLS} calls"
    others, figures = f"calls ÷ concurrency: {ideal} s", f"{ours}; {excess:+.1%}"
    yield Row(work, others, figures, ideal / ours.seconds, "within 5%", excess <= 0.05)


_WITH_PEERS: dict[str, Callable[[Bench], Iterator[Row]]] = {
    "30": partial(_cases, count=30, factor=4),
    "2000": partial(_cases, count=2000, factor=2),
    "20000": partial(_cases, count=20_000, factor=2, only=PYDANTIC_EVALS),
    "20-folders": partial(_cases, count=20, factor=5, only=INSPECT_AI, in_folders=True),
    "200-folders": partial(_cases, count=200, factor=3, only=INSPECT_AI, in_folders=True),
}
ROWS = _WITH_PEERS | {
    "commands": _commands,
    "latency-file": _latency_file,
    "transcripts": _transcripts,
    "slow-agent": _slow_agent,
}


def _can_isolate() -> bool:
    trial = [*_LOOPBACK_ALONE, "true"]
    return bool(shutil.which("unshare")) and not subprocess.run(trial).returncode


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    cache = Path.home() / ".cache" / "smartness-eval" / "peers"
    parser.add_argument("--peers-dir", type=Path, default=cache, help=f"default: {cache}")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument(
        "--stub", type=Path, help="another endpoint: a script that takes --delay and prints its URL"
    )
    parser.add_argument("--no-node", action="store_true", help="leave promptfoo out")
    parser.add_argument("--repeats", type=int, default=3, help="timed runs of each tool")
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")
    if options.stub and not options.stub.is_file():
        parser.error(f"--stub: {options.stub} is not a file")
    return options


def main() -> None:
    options = _options()
    wanted = list(PEERS) if _WITH_PEERS.keys() & options.rows else []
    will_isolate = not options.isolated and _can_isolate()
    if wanted and options.no_node:
        wanted.remove(PROMPTFOO)
    elif wanted and not (options.isolated or will_isolate):
        wanted.remove(PROMPTFOO)
        print("promptfoo is left out: it connects to its makers, and `unshare -rn` fails here.\n")
    peers = {peer: peer.installed(options.peers_dir.resolve()) for peer in wanted}
    if will_isolate:
        again = [sys.executable, "-m", "benchmarks.speed", *sys.argv[1:], "--isolated"]
        os.execvp(_LOOPBACK_ALONE[0], [*_LOOPBACK_ALONE, *again])

    bench = Bench(peers, options.stub, options.repeats)
    print(f"smartness-eval {__version__}; {machine()}.")
    print(f"Whole processes, medians of {bench.repeats}, {IN_FLIGHT} calls or 8 folders at once.\n")
    rows = (row.cells() for name in options.rows for row in ROWS[name](bench))
    print_table(["Work", "Others", "Ours", "Speed", "Target", "Met"], rows)


if __name__ == "__main__":
    main()
