"""The statistics of a comparison: one change, tested over tasks that each weigh the same."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import copysign, sqrt
from statistics import NormalDist, fmean

from skills_eval.model.run import Interval
from skills_eval.scoring.intervals import outward, points
from skills_eval.scoring.significance import chance_of_lower
from skills_eval.scoring.trials import ScoredTask

ALPHA = 0.05  # in each direction
_NORMAL = NormalDist()
_Z = _NORMAL.inv_cdf(1 - ALPHA)
_Z_POWER = _NORMAL.inv_cdf(0.8)
_SMALLEST = 1e-4  # the least change that a report can show


@dataclass(frozen=True, slots=True)
class Test:
    """How a comparison is tested."""

    alpha: float = ALPHA  # for the average, in each direction
    dimension_alpha: float = ALPHA  # two-sided, for all dimensions together
    by_trial: bool = False  # the baseline is a pool of single trials, not one run


class Pair:
    """One task in the current run and in each baseline that scored it."""

    __slots__ = ("after", "baselines", "before", "current")

    def __init__(self, baselines: Sequence[ScoredTask], current: ScoredTask) -> None:
        self.baselines = baselines
        self.current = current
        self.before = sum(task.score for task in baselines) / len(baselines)
        self.after = current.score

    @property
    def change(self) -> float:
        return self.after - self.before


@dataclass(frozen=True, slots=True)
class Change:
    delta: float  # from -1 to 1
    p_value: float  # one-sided, in the direction of `delta`
    significant: bool = False


def change_of(pairs: Sequence[Pair], test: Test) -> Change:
    """Tests the change. For an unchanged agent, any of a task's runs could be the current one."""
    delta = fmean(pair.change for pair in pairs)
    if abs(delta) < _SMALLEST:
        return Change(delta, 0.5)
    by_run, by_sign, by_trial, even = [], [], [], True
    for pair in pairs:
        trials = pair.current.scores
        even = even and all(len(task.scores) == len(trials) for task in pair.baselines)
        by_run.append(([pair.after], [task.score for task in pair.baselines]))
        by_sign.append(([pair.after], [pair.before]))
        by_trial.append((trials, [score for task in pair.baselines for score in task.scores]))
    # Means of unequal numbers of trials cannot swap places. Single trials can, and the sign test
    # keeps the task as the unit, so both must agree.
    strata = [by_trial] if test.by_trial else [by_run] if even else [by_sign, by_trial]
    p_value = max(chance if delta < 0 else 1 - chance for chance in map(chance_of_lower, strata))
    return Change(delta, p_value, p_value < test.alpha)


def interval(pairs: Sequence[Pair], change: Change) -> Interval:
    """Returns the 90% interval in points. It leaves out zero just if the change is significant."""
    size = abs(change.delta)
    # One imagined flip each way, so that runs in which nothing flipped do not look certain.
    half = _Z * sqrt(_squares(pairs) + 2) / len(pairs)
    near, far = size - half, size + half
    if (near > 0) != change.significant:
        # Where the two disagree, the exact test sets the limit (Miettinen 1976).
        z = -_NORMAL.inv_cdf(max(change.p_value, 1e-12)) if change.p_value < 0.5 else 0.0
        near = size * (1 - _Z / max(z, _Z / 2))
    near = max(near, _SMALLEST) if change.significant else min(near, -_SMALLEST)
    ends = (max(near, -1.0), min(far, 1.0))
    return outward(*sorted(end * copysign(1, change.delta) for end in ends))


def detectable_drop(pairs: Sequence[Pair], test: Test) -> float | None:
    """Returns the least drop, in points, that would be called a regression 80% of the time.

    A drop turns passes into failures at random, which is noise of its own, so the answer is well
    above zero for a deterministic agent too. None where even failing every task would be missed.
    """
    n = len(pairs)
    noise = (_squares(pairs) + 0.5) / n
    runs = fmean(
        sum(len(task.scores) if test.by_trial else 1 for task in pair.baselines) for pair in pairs
    )
    z = _NORMAL.inv_cdf(1 - test.alpha)
    level = fmean(pair.before for pair in pairs)
    # A failure adds noise only in a task that would otherwise have agreed with its baseline.
    steady = max(0.5, 1 - noise * 2 * runs / (runs + 1) / level) if level else 1.0

    def is_caught(drop: float) -> bool:
        threshold = z * sqrt(noise + steady * drop / runs)
        scatter = _Z_POWER * sqrt(noise + max(0.0, steady * drop - drop**2))
        return drop * sqrt(n) >= threshold + scatter

    # No more than there is to lose.
    drops = (step / 1000 for step in range(1, round(level * 1000) + 1))
    return next((points(drop) for drop in drops if is_caught(drop)), None)


def _squares(pairs: Sequence[Pair]) -> float:
    mean = fmean(pair.change for pair in pairs)
    return sum((pair.change - mean) ** 2 for pair in pairs)


def among_variants(count: int) -> Test:
    """Returns the test for each of so many variants against the first (Bonferroni).

    Together, in both directions and in all dimensions, they have 5% of false alarms.
    """
    comparisons = max(count - 1, 1)
    return Test(alpha=0.021 / comparisons, dimension_alpha=0.01 / comparisons)
