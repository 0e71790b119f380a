"""Time and memory of every command at three sizes, on Linux: python -m benchmarks.scale

Growth is what the largest size costs beyond the smallest, over what the usual size does. At ten
times the input, 10 is linear; a cost that hardly depends on the input gives less.
"""

import argparse
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain
from operator import methodcaller as run
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from benchmarks import endpoint
from benchmarks.measure import Cost, machine, print_table, take_turns
from benchmarks.scale_inputs import SUITE_FORMATS, Cases, StoredRuns, Team, Workspace
from skills_eval.cli.arguments import FORMATS
from skills_eval.inputs.settings.workspace import named_workspace

_NOISE_SECONDS, _NOISE_MB = 0.1, 4  # a smaller difference is not divided by
_WORSE_THAN_LINEAR = 15
_PAGES = ("terminal", "html")


@dataclass(frozen=True, slots=True)
class Series:
    workspace: type[Workspace]
    small: int
    usual: int
    jobs: Mapping[str, Callable[[Workspace], Cost]]


def _typed(*lines: str) -> dict[str, Callable[[Workspace], Cost]]:
    return {f"`{line}`": run("command", *line.split()) for line in lines}


SERIES = {
    "cases": Series(
        Cases,
        small=30,
        usual=2000,
        jobs={
            "`check.py --suite`": run("check"),
            "`tasks --suite`": run("tasks"),
            **{f"`--suite`, {form.upper()}": run("evaluate", form) for form in SUITE_FORMATS},
            "Python API, a function as the agent": run("api"),
            "`--compare-last`, replies replayed": run("compare_last"),
            **{f"`show --format {form}`": run("show", form) for form in FORMATS},
            **{f"`compare --format {form}`": run("compare", form) for form in _PAGES},
        },
    ),
    "runs": Series(
        StoredRuns,
        small=5,
        usual=500,
        jobs={
            "`check.py`": run("check"),
            **_typed("--help", "tasks", "--mode quick", "--mode quick --compare-last"),
            **_typed(*(f"{name} --format {form}" for name in ("show", "trend") for form in _PAGES)),
        },
    ),
    "agents": Series(Team, small=5, usual=200, jobs={"`team check`": run("check")}),
}


def _growth(small: float, usual: float, largest: float, noise: float) -> str:
    growth = max(largest - small, 0) / max(usual - small, noise)
    return f"**{growth:.0f}**" if growth > _WORSE_THAN_LINEAR else f"{growth:.0f}"


def _rows(unit: str, base_url: str, repeats: int, matching: str) -> Iterator[list[str]]:
    series = SERIES[unit]
    sizes = {f"{size:,}": size for size in (series.small, series.usual, 10 * series.usual)}
    jobs = {name: job for name, job in series.jobs.items() if matching in name}
    if not jobs:
        return
    with TemporaryDirectory() as root:
        workspaces = {
            label: series.workspace(Path(mkdtemp(dir=root)), size, base_url)
            for label, size in sizes.items()
        }
        for name, job in jobs.items():
            sides = {label: partial(job, workspace) for label, workspace in workspaces.items()}
            next(iter(sides.values()))()  # warm-up
            small, usual, largest = take_turns(sides, repeats).values()
            yield [
                name,
                f"{' / '.join(sizes)} {unit}",
                *map(str, (small, usual, largest)),
                _growth(small.cpu_seconds, usual.cpu_seconds, largest.cpu_seconds, _NOISE_SECONDS),
                _growth(small.peak_mb, usual.peak_mb, largest.peak_mb, _NOISE_MB),
            ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SERIES, default=list(SERIES))
    parser.add_argument("--matching", default="", help="only commands whose row holds this text")
    parser.add_argument("--repeats", type=int, default=1)
    options = parser.parse_args()
    if real := named_workspace(None):  # the example would give way to that workspace's agent
        parser.error(f"it would run in {real}. Use a checkout outside it, with no OPENCLAW_* set.")
    print(f"{machine()}. Whole processes, medians of {options.repeats}.\n")
    header = ["Command", "Sizes", "Small", "Usual", "Ten times", "CPU growth", "Memory growth"]
    with endpoint.serving() as base_url:
        rows = (_rows(unit, base_url, options.repeats, options.matching) for unit in options.only)
        print_table(header, chain.from_iterable(rows))


if __name__ == "__main__":
    main()
