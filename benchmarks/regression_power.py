"""False alarms and power of `compare`, beside two naive methods, and of the trend's decline flag.

The agent passes 80% of tasks, whose difficulty is drawn from Beta(1.2, 0.3). A drop lowers every
task's chance by the same factor.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from math import sqrt
from random import Random
from statistics import NormalDist, fmean

from benchmarks.measure import print_table
from benchmarks.simulation import (
    BLENDS,
    WEIGHTS,
    answer,
    difficulty,
    mode_plan,
    plan,
    unscored_run,
)
from skills_eval.model.run import FORMAT, MODES, HistoryLine, Mode, Run
from skills_eval.scoring.blend import score_run
from skills_eval.scoring.compare import compare
from skills_eval.scoring.paired import among_variants
from skills_eval.scoring.trend import series

ABILITY = 0.8
Rows = Iterator[list[object]]


def weeks(
    count: int,
    seed: int,
    tasks: int,
    drop: float = 0.0,
    pooled: int = 1,
    trials: tuple[int, int] = (1, 1),
    graded: bool = False,
) -> Iterator[tuple[list[Run], Run]]:
    """Baselines and a current run. `trials` are those of a task in each."""
    rng = Random(f"{seed} {tasks} {drop} {pooled} {trials} {graded}")
    before, after = plan(tasks, trials[0]), plan(tasks, trials[1])
    for _ in range(count):
        chances = [difficulty(rng, ABILITY) for _ in before]
        lowered = [chance * (1 - drop / ABILITY) for chance in chances]
        earlier = [answer(rng, before, chances, graded=graded) for _ in range(pooled)]
        baselines = [unscored_run(str(number), results) for number, results in enumerate(earlier)]
        yield baselines, unscored_run("now", answer(rng, after, lowered, graded=graded))


def caught(runs: Iterator[tuple[list[Run], Run]]) -> float:
    return fmean(compare(*week).verdict == "regressed" for week in runs)


def _mean_and_error(run: Run) -> tuple[float, float]:
    mean = fmean(result.score or 0.0 for result in run.task_results)
    return mean, sqrt(mean * (1 - mean) / len(run.task_results))


def _naive(baseline: Run, current: Run) -> tuple[bool, bool]:
    """Whether two means differ by their standard errors, and whether their 95% intervals part."""
    (before, error_before), (after, error_after) = map(_mean_and_error, (baseline, current))
    z = NormalDist().inv_cdf
    return (
        before - after > z(0.95) * sqrt(error_before**2 + error_after**2),
        before - after > z(0.975) * (error_before + error_after),
    )


def _false_alarms(count: int, seed: int) -> Rows:
    for tasks, pooled, trials in (
        (30, 1, (1, 1)),
        (120, 1, (1, 1)),
        (240, 1, (2, 2)),
        (120, 4, (1, 1)),
        (30, 4, (2, 1)),
    ):
        runs = weeks(count, seed, tasks, 0.0, pooled, trials, graded=True)
        found = [compare(*week) for week in runs]
        yield [
            tasks,
            pooled,
            f"{trials[0]}, {trials[1]}",
            fmean(each.verdict == "regressed" for each in found),
            fmean(each.verdict == "improved" for each in found),
            fmean(any(d.significant for d in each.dimension_changes.values()) for each in found),
        ]


def _variants(count: int, seed: int) -> Rows:
    for tasks in (25, 120):
        for variants in (2, 5):
            test = among_variants(variants)
            verdicts = (
                {compare([first], other, test).verdict for other in others}
                for others, first in weeks(count, seed, tasks, pooled=variants - 1, graded=True)
            )
            yield [
                tasks,
                variants,
                fmean(bool(each & {"improved", "regressed"}) for each in verdicts),
            ]


def _power(count: int, seed: int) -> Rows:
    for tasks in (105, 175, 210, 450):
        found = [
            (compare(runs, now).verdict == "regressed", *_naive(runs[0], now))
            for runs, now in weeks(count, seed, tasks, 0.1)
        ]
        ours, *naive = map(fmean, zip(*found, strict=True))
        pooled = caught(weeks(count, seed, tasks, 0.1, pooled=4)) if tasks <= 105 else ""
        yield [tasks, ours, pooled, *naive]


def _detectable(count: int, seed: int) -> Rows:
    for tasks, pooled, trials in ((30, 1, 1), (120, 1, 1), (240, 1, 2), (120, 4, 1)):
        layout = (pooled, (trials, trials), True)
        unchanged = (compare(*week) for week in weeks(count // 10, seed, tasks, 0.0, *layout))
        stated = fmean(each.detectable_drop or 100 for each in unchanged)
        found = [compare(*week) for week in weeks(count // 2, seed, tasks, stated / 100, *layout)]
        intervals = [each.confidence_interval or (0.0, 0.0) for each in found]
        yield [
            tasks,
            pooled,
            trials,
            f"{stated:.1f}",
            fmean(each.verdict == "regressed" for each in found),
            fmean(low <= -stated <= high for low, high in intervals),
        ]


def history(rng: Random, modes: Sequence[Mode], fall: float) -> list[HistoryLine]:
    """Runs spread evenly over 12 weeks, in which the agent loses `fall` of its pass rate."""
    chances: defaultdict[str, float] = defaultdict(lambda: difficulty(rng, ABILITY))
    lines = []
    for place, mode in enumerate(modes):
        elapsed, tasks = place / (len(modes) - 1), mode_plan(mode)
        own = (difficulty(rng, ABILITY) if t.kind == "probe" else chances[t.id] for t in tasks)
        results = answer(rng, tasks, [chance * (1 - fall * elapsed / ABILITY) for chance in own])
        scores = score_run(results, WEIGHTS, BLENDS, {}, None)
        when = datetime(2027, 1, 4, tzinfo=UTC) + timedelta(weeks=11) * elapsed
        line = HistoryLine(
            format=FORMAT,
            run_id=str(place),
            timestamp=when.isoformat(),
            mode=mode,
            agent="simulated",
            suite="builtin",
            lang="en",
            overall_score=scores.overall_score,
            confidence_interval=scores.confidence_interval,
            grade=scores.grade,
            dimension_scores={name: each.score for name, each in scores.dimensions.items()},
            tasks=sum(task.kind == "agent" for task in tasks),
            overfitted=bool(scores.overfitting and scores.overfitting.significant),
        )
        lines.append(line)
    return lines


def _is_flagged(runs: list[HistoryLine]) -> bool:
    found = series(runs)[0]
    return bool(found.declines or found.falls)


def _declines(count: int, seed: int) -> Rows:
    schedules = {
        "12 standard": [MODES[1]] * 12,
        "6 quick, then 6 standard": [MODES[0]] * 6 + [MODES[1]] * 6,
    }
    rng = Random(seed)
    for name, modes in schedules.items():
        yield [
            name,
            *(
                fmean(_is_flagged(history(rng, modes, fall)) for _ in range(repeats))
                for fall, repeats in ((0.0, count // 4), (0.11, count // 10), (0.22, count // 10))
            ),
        ]


_TABLES = {
    "alarms": (
        _false_alarms,
        [
            "Tasks",
            "Baselines",
            "Trials before, after",
            "`regressed`",
            "`improved`",
            "Any dimension",
        ],
    ),
    "power": (
        _power,
        ["Tasks", "Ours, 1 baseline", "Ours, 4 pooled", "Standard errors", "Intervals apart"],
    ),
    "detectable": (
        _detectable,
        ["Tasks", "Baselines", "Trials", "Stated drop", "Caught", "90% interval holds it"],
    ),
    "variants": (_variants, ["Tasks", "Identical variants", "Any called better or worse"]),
    "trend": (_declines, ["Weekly runs", "Unchanged", "1 point a week", "2 points a week"]),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weeks", type=int, default=1000, help="for each figure")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--table", choices=list(_TABLES), help="only this one")
    args = parser.parse_args()
    for name, (rows, header) in _TABLES.items():
        if args.table in (None, name):
            print_table(header, rows(args.weeks, args.seed))
            print()


if __name__ == "__main__":
    main()
