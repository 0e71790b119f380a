"""Time and memory of the commands at a usual size and ten times it: python -m benchmarks.scale

It runs on Linux, with a scripted model that answers at once. `--all` times every command, adds a
small size, and shows CPU time, which a busy machine disturbs less. Growth is what the largest
size costs beyond the smallest, over what the usual size does, so 10 is linear.

Each row varies one input of a workspace that has 30 cases, 2,000 files, 10 skills and 20 facts.
"""

import argparse
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from operator import methodcaller as run
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import Cost, machine, print_table, take_turns
from benchmarks.scale_inputs import SUITE_FORMATS, Size
from benchmarks.scale_jobs import GATE, Project
from benchmarks.scale_model import serving
from skills_eval.cli.arguments import FORMATS
from skills_eval.inputs.settings.workspace import named_workspace

Jobs = Mapping[str, Callable[[Project], Cost]]

_NOISE_SECONDS, _NOISE_MB = 0.1, 4  # a smaller difference is not divided by
_WORSE_THAN_LINEAR = 15


@dataclass(frozen=True, slots=True)
class Series:
    unit: str
    usual: int
    jobs: Jobs
    further_jobs: Jobs = field(default_factory=dict)


def _typed(*lines: str) -> Jobs:
    return {f"`{re.sub(' GOOD| BAD', '', line)}`": run("command", line) for line in lines}


_GATED = {"`--fail-on-regression`": run("evaluate", GATE)}
_EXPLAINED = {"A red gate with `--explain`": run("explain")}
_DRAFT, _SKILL_TEST = {"`cases draft`": run("draft")}, {"`skills test`": run("skill_test")}
_API_GATE = "assert_passed(evaluate('cases.json', fail_on_regression=True))"
_API_VARIANTS = "assert evaluate_variants('cases.json', variants=['current', 'terse']).runs[1]"
SERIES = {
    "cases": Series(
        "cases",
        300,
        {
            **_GATED,
            **_EXPLAINED,
            "Two variants": run("variants"),
            "`evaluate()` with the gate": run("api", _API_GATE),
            **_typed("regrade BAD", "compare GOOD BAD", "show BAD --format html"),
        },
        {
            "`evaluate_variants()`": run("api", _API_VARIANTS),
            **{f"`--suite`, {f}": run("evaluate", f"--suite cases.{f}") for f in SUITE_FORMATS},
            **_typed(*(f"show BAD --format {form}" for form in FORMATS if form != "html")),
            **_typed("compare GOOD BAD --format html", "accept GOOD"),
            **_typed(*(f"{name} --suite cases.json" for name in ("tasks", "check", "--dry-run"))),
        },
    ),
    "runs": Series(
        "earlier runs",
        500,
        {**_GATED, **_typed("trend --format html")},
        {
            "`evaluate()` with the gate": run("api", _API_GATE),
            "`--compare-last`": run("evaluate", "--suite cases.json --compare-last"),
            **_EXPLAINED,
            **_typed("trend --format terminal", "show --format html", "accept GOOD", "--help"),
        },
    ),
    "files": Series("files", 2000, {**_GATED}, {**_EXPLAINED, **_SKILL_TEST, **_typed("check")}),
    "facts": Series("facts", 30, _DRAFT),  # one run of it takes at most 60
    "skills": Series(
        "skills", 50, {"`skills`": run("skills"), **_SKILL_TEST}, {**_GATED, **_DRAFT}
    ),
    "log_mb": Series(
        "MB of logs", 10, {"`review`": run("review"), "`cases from`": run("case_from_turn")}
    ),
    "agents": Series("agents", 200, {"`team check`": run("team")}),
}


def _growth(small: float, usual: float, largest: float, noise: float) -> str:
    growth = max(largest - small, 0) / max(usual - small, noise)
    return f"**{growth:.0f}**" if growth > _WORSE_THAN_LINEAR else f"{growth:.0f}"


def _in_detail(small: Cost, usual: Cost, largest: Cost) -> list[str]:
    return [
        *(f"{cost.cpu_seconds:.2f} s, {cost.peak_mb:,.0f} MB" for cost in (small, usual, largest)),
        _growth(small.cpu_seconds, usual.cpu_seconds, largest.cpu_seconds, _NOISE_SECONDS),
        _growth(small.peak_mb, usual.peak_mb, largest.peak_mb, _NOISE_MB),
    ]


def _rows(varied: str, base_url: str, options: argparse.Namespace) -> Iterator[list[str]]:
    series = SERIES[varied]
    jobs = {**series.jobs, **(series.further_jobs if options.all else {})}
    if not (jobs := {name: job for name, job in jobs.items() if options.matching in name}):
        return
    counts = [*[series.usual // 10] * options.all, series.usual, 10 * series.usual]
    with TemporaryDirectory() as root:
        projects = {
            str(n): Project(Path(root, str(n), "agent"), Size(**{varied: n}), base_url)
            for n in counts
        }
        for name, job in jobs.items():
            sides = {count: partial(job, project) for count, project in projects.items()}
            costs = take_turns(sides, options.repeats).values()
            figures = _in_detail(*costs) if options.all else map(str, costs)
            yield [name, f"{series.usual:,} {series.unit}", *figures]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true")
    parser.add_argument("--only", nargs="+", choices=SERIES, default=list(SERIES))
    parser.add_argument("--matching", default="", help="only commands whose row holds this text")
    parser.add_argument("--repeats", type=int, default=1)
    options = parser.parse_args()
    if real := named_workspace(None):  # the commands would run that workspace's agent
        parser.error(f"it would run in {real}. Use a checkout outside it, with no OPENCLAW_* set.")
    clock = "CPU time" if options.all else "Wall time"
    print(f"{machine()}. {clock} of whole processes, medians of {options.repeats}.\n")
    header = ["At that size", "At ten times that"]
    if options.all:
        header = ["At a tenth", *header, "CPU growth", "Memory growth"]
    with serving() as base_url:
        rows = (row for varied in options.only for row in _rows(varied, base_url, options))
        print_table(["Command", "Usual size", *header], rows)


if __name__ == "__main__":
    main()
