"""Times a suite on two Dask workers against one, with an agent that sleeps before each reply."""

import argparse
import json
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from distributed import Client

from benchmarks.endpoint import EVAL, serving, sum_cases
from benchmarks.local_cluster import local_cluster
from benchmarks.measure import Cost, NoFigure, machine, print_table, take_turns, timed

THREADS = 4  # of each worker


def _run(folder: Path, url: str, address: str, count: int) -> Cost:
    options = ["--suite", "suite.json", "--workspace", ".", "--format", "json", "--repeats", "1"]
    options += ["--agent", "openai:sum", "--base-url", url, "--concurrency", str(2 * THREADS)]
    cost, output = timed([*EVAL, *options, "--cluster", address], folder)
    if [result["status"] for result in json.loads(output)["task_results"]] != ["passed"] * count:
        raise NoFigure("The trials did not all pass, so there is no figure.")
    return cost


def measure(count: int, sleep: float, repeats: int) -> dict[str, Cost]:
    """Returns the cost of the whole command on one worker, and on two."""
    with TemporaryDirectory() as folder, serving(sleep) as url, ExitStack() as clusters:
        Path(folder, "suite.json").write_text(json.dumps(sum_cases(count)))
        sides = {}
        for name, workers in (("one", 1), ("two", 2)):
            cluster = clusters.enter_context(local_cluster())
            for _ in range(workers):
                cluster.add_worker(THREADS)
            with Client(cluster.address) as client:
                client.wait_for_workers(workers, timeout=60)
            sides[name] = partial(_run, Path(folder), url, cluster.address, count)
        return take_turns(sides, repeats)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=200)
    parser.add_argument("--sleep", type=float, default=1.0, help="seconds before each reply")
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    print(machine())
    one, two = (cost.seconds for cost in measure(args.cases, args.sleep, args.repeats).values())
    row = [args.cases, f"{args.sleep:g} s", f"{one:.1f} s", f"{two:.1f} s", f"{one / two:.2f}x"]
    print_table(["Cases", "Sleep", "One worker", "Two workers", "Throughput"], [row])


if __name__ == "__main__":
    main()
