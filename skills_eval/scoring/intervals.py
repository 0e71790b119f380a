"""Weighted means of tasks and records, and their 95% intervals."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from math import ceil, floor, sqrt
from statistics import NormalDist

from skills_eval.model.run import Interval

_Z = NormalDist().inv_cdf(0.975)
_DOUBT = 4  # imagined tasks, half of them passed, so that alike scores do not look too precise
_LEAST_DISPERSION = 0.5


def wilson(mean: float, n: float) -> Interval:
    """The 95% score interval (Wilson 1927), from 0 to 1. `n` need not be whole."""
    if n <= 0:
        return 0.0, 1.0
    pull = _Z**2 / n
    centre = (mean + pull / 2) / (1 + pull)
    half = sqrt(max(0.0, mean * (1 - mean)) * pull + pull**2 / 4) / (1 + pull)
    return max(0.0, min(mean, centre - half)), min(1.0, max(mean, centre + half))


def points(share: float) -> float:
    """From the scale of 0 to 1 to that of reports."""
    return round(100 * share, 2) + 0.0  # the sum turns -0.0 into 0.0


def outward(low: float, high: float) -> Interval:
    """In points, rounded outward so that the interval keeps its width and its estimate."""
    return floor(round(low * 1e4, 6)) / 100, ceil(round(high * 1e4, 6)) / 100


@dataclass(frozen=True, slots=True)
class Estimate:
    """A weighted mean from 0 to 1 that remembers how much it leans on each source of noise.

    A task or metric that counts toward several dimensions stays one source in the overall score.
    """

    mean: float
    leverage: Mapping[Hashable, float]
    partial: float = 0.0  # the mean of x(1 - x): variance that partial scores do not have

    @classmethod
    def of_task(cls, key: Hashable, score: float) -> "Estimate":
        return cls(score, {key: 1.0}, score * (1 - score))

    @classmethod
    def of_records(cls, key: Hashable, rate: float, records: int) -> "Estimate":
        return cls(rate, {key: 1 / sqrt(records)})

    @classmethod
    def blend(cls, parts: Iterable[tuple[float, "Estimate"]]) -> "Estimate":
        """The mean of (weight, estimate) pairs; the weights are rescaled to sum to 1."""
        total = mean = partial = 0.0
        leverage: defaultdict[Hashable, float] = defaultdict(float)
        for weight, part in parts:
            total += weight
            mean += weight * part.mean
            partial += weight * part.partial
            for key, share in part.leverage.items():
                leverage[key] += weight * share
        scaled = {key: share / total for key, share in leverage.items()}
        return cls(mean / total, scaled, partial / total)

    @property
    def score(self) -> float:
        return points(self.mean)

    @property
    def interval(self) -> Interval:
        """Wilson's interval at the effective sample size (Kish 1965), in points."""
        n = 1 / sum(share * share for share in self.leverage.values())
        mean = (self.mean * n + _DOUBT / 2) / (n + _DOUBT)
        partial = self.partial * n / (n + _DOUBT)
        dispersion = 1 - partial / (mean * (1 - mean))
        return outward(*wilson(self.mean, n / max(dispersion, _LEAST_DISPERSION)))
