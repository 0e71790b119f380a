"""False alarms, power and cost of `--fail-on-regression`, over simulated years of weekly runs.

Only the agent's answers are simulated. The standard, the retrials and the tests are the product's.
"""

import argparse
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random
from statistics import fmean, median

from benchmarks.measure import print_table
from benchmarks.simulation import Planned, answer, difficulty, plan, unscored_run
from skills_eval.model.run import Purpose, Run, TaskResult
from skills_eval.scoring.compare import compare
from skills_eval.scoring.gates import evaluate_gates
from skills_eval.scoring.regression import AGAINST_RUNS, Reference, hold_to_reference, to_establish
from skills_eval.scoring.standard import after_gate, as_baseline, begun_with

SOLID = 0.9  # the chance of passing from which a case counts as solid
# Of tau-bench's 50 airline tasks, so many passed 0, 1, 2, 3 and 4 of their four trials.
_TAU_BENCH = (14, 12, 10, 4, 10)
NOISE: dict[str, Callable[[Random], float]] = {
    "Beta(1.2, 0.3)": lambda rng: difficulty(rng, 0.8),
    "tau-bench": lambda rng: rng.choices(range(5), _TAU_BENCH)[0] / 4,
}
Rows = Iterator[list[object]]


def _layout(size: int) -> list[Planned]:
    """Returns a user's suite, which has one dimension, or else built-in tasks in all of them."""
    return [replace(task, dimension="cases") if size < 100 else task for task in plan(size, 1)]


@dataclass
class Project:
    """One simulated agent with its standard, which begins with a gated or an ungated run."""

    rng: Random
    noise: str
    size: int
    gated_first: bool = True

    def __post_init__(self) -> None:
        self.tasks = {task.id: task for task in _layout(self.size)}
        self.chances = {name: NOISE[self.noise](self.rng) for name in self.tasks}
        self.first = self._run()
        if self.gated_first:
            self.first.extra_trials = self._try(to_establish({}, self.first), "establish")
        self.standard = begun_with([self.first])

    def _try(self, ids: Sequence[str], purpose: Purpose) -> list[TaskResult]:
        tasks, chances = [self.tasks[n] for n in ids], [self.chances[n] for n in ids]
        results = answer(self.rng, tasks, chances, graded=False)
        for result in results:
            result.purpose = purpose
        return results

    def _run(self) -> Run:
        return unscored_run(str(self.rng.random()), self._try(list(self.tasks), "score"))

    def week(self) -> Run:
        """Returns one gated run, which the standard takes note of."""
        run, standard = self._run(), self.standard
        reference = Reference(
            [as_baseline(standard, standard.cases)], standard.cases, standard.noisy
        )
        run.trend_vs_last = hold_to_reference(
            reference, run, self._try, to_establish(reference.cases, run)
        )
        run.gates = evaluate_gates(run, None, True)
        after_gate(standard, run)
        return run

    def pinned(self) -> bool:
        """Tells whether one run fails a gate whose `--baseline` is the first run."""
        reference = Reference([self.first], self.standard.cases, test=AGAINST_RUNS)
        return hold_to_reference(reference, self._run(), self._try).verdict == "regressed"

    def lower(self, points: float, healthy: dict[str, float]) -> None:
        """Takes so many points off the healthy mean, by one factor for every task."""
        factor = max(0.0, 1 - points / 100 / fmean(healthy.values()))
        self.chances = {name: chance * factor for name, chance in healthy.items()}


def _is_red(run: Run) -> bool:
    return run.gates[0].outcome != "passed"


def _projects(
    count: int, seed: int, noise: str, size: int, gated: bool = True
) -> Iterator[Project]:
    rng = Random(f"{seed} {noise} {size} {gated}")
    return (Project(rng, noise, size, gated) for _ in range(count))


def _alarms(count: int, seed: int) -> Rows:
    for noise in NOISE:
        for size in (25, 120):
            second = [
                fmean(_is_red(each.week()) for each in _projects(count, seed, noise, size, gated))
                for gated in (False, True)
            ]
            second.append(
                fmean(each.pinned() for each in _projects(count, seed, noise, size, False))
            )
            tally = Counter[str]()
            for each in _projects(count // 10, seed + 1, noise, size):
                for run in (each.week() for _ in range(52)):
                    tally.update(runs=1, red=_is_red(run), extra=len(run.extra_trials))
            runs = tally["runs"]
            yield [noise, size, *second, tally["red"] / runs, tally["extra"] / runs / size]


def _catches(each: Project, weeks: int) -> bool | None:
    for _ in range(weeks):
        each.week()
    if not (solid := [name for name, chance in each.chances.items() if chance >= SOLID]):
        return None
    each.chances[name := each.rng.choice(solid)] = 0.0
    change = each.week().trend_vs_last
    return bool(change and name in change.broken)


def _breaks(count: int, seed: int) -> Rows:
    for noise in NOISE:
        found = (
            [_catches(each, weeks) for each in _projects(count, seed, noise, 25, gated)]
            for gated, weeks in ((False, 0), (True, 0), (True, 5))
        )
        yield [noise, *(fmean(one for one in every if one is not None) for every in found)]


def _points_lost(each: Project) -> int:
    healthy = each.chances
    for points in range(1, 40):
        each.lower(points, healthy)
        if _is_red(each.week()):
            break
    return points


def _slides(count: int, seed: int) -> Rows:
    for noise in NOISE:
        for size in (25, 120):
            lost = [_points_lost(each) for each in _projects(count // 4, seed, noise, size)]
            yield [noise, size, f"{median(lost):g}", fmean(points < 15 for points in lost)]


def _dropped(each: Project) -> Project:
    each.lower(10, each.chances)
    return each


def _after_a_drop(each: Project) -> tuple[bool, bool]:
    run = _dropped(each).week()
    return compare([each.first], run).verdict == "regressed", _is_red(run)


def _power(count: int, seed: int) -> Rows:
    for noise in NOISE:
        for size in (105, 175):
            ungated, gated = (
                [_after_a_drop(each) for each in _projects(count, seed, noise, size, first)]
                for first in (False, True)
            )
            plain = fmean(found for found, _ in (*ungated, *gated))
            pinned = fmean(_dropped(p).pinned() for p in _projects(count, seed, noise, size, False))
            yield [
                noise,
                size,
                plain,
                *(fmean(red for _, red in x) for x in (ungated, gated)),
                pinned,
            ]


_SECOND = ["After an ungated run", "After a gated run"]
_TABLES = {
    "alarms": (_alarms, ["Noise", "Cases", *_SECOND, "`--baseline`", "Over a year", "Extra calls"]),
    "breaks": (_breaks, ["Noise", *_SECOND, "After six gated runs"]),
    "slides": (_slides, ["Noise", "Cases", "Points lost, median", "Stopped before 15"]),
    "power": (_power, ["Noise", "Tasks", "`--compare-last`", *_SECOND, "`--baseline`"]),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agents", type=int, default=1000, help="for each figure")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--table", choices=list(_TABLES), help="only this one")
    args = parser.parse_args()
    for name, (rows, header) in _TABLES.items():
        if args.table in (None, name):
            print_table(header, rows(args.agents, args.seed))
            print(flush=True)


if __name__ == "__main__":
    main()
