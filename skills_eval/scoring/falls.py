"""Finds the runs in which a score fell at once, as opposed to sliding."""

from collections.abc import Container, Iterator, Sequence
from itertools import pairwise
from math import inf, sqrt
from statistics import fmean, linear_regression, stdev

from skills_eval.model.comparison import AgentChange
from skills_eval.model.run import HistoryLine
from skills_eval.model.trend import Fall

LikeRuns = dict[int, HistoryLine]  # runs of one set of tasks, by their place in the series
Track = list[tuple[int, float]]  # scores, each with its run's place

_LEVEL_RUNS = 8  # the runs before a drop that give the level and its noise
_LEAST_RUNS_FOR_NOISE = 5
_STANDARD_ERRORS, _DEVIATIONS = 3, 6
_STEP_MISFIT = 1 / 4  # a step must leave no more than this share of a line's squared error
_LEAST_DIMENSION_DROP = 5.0


def sudden_drops(runs: LikeRuns) -> Iterator[int]:
    """Yields the place of each run that is far below both the run before it and their level."""
    earlier: list[float] = []
    for place, run in runs.items():
        if (score := run.overall_score) is None:
            continue
        if earlier and min(earlier[-1], fmean(earlier)) - score > _noise_limit(earlier, run):
            yield place
            earlier = []
        earlier = [*earlier, score][-_LEVEL_RUNS:]


def _noise_limit(earlier: Sequence[float], run: HistoryLine) -> float:
    """Returns the largest drop that noise explains, by the run's interval or by earlier runs."""
    limit = inf
    if run.confidence_interval:
        low, high = run.confidence_interval
        limit = _STANDARD_ERRORS * (high - low) / 2 / 1.96
    if len(earlier) >= _LEAST_RUNS_FOR_NOISE:
        # An agent that has never varied can still miss one task by chance.
        limit = min(limit, _DEVIATIONS * max(stdev(earlier), 100 / run.tasks))
    return limit * sqrt(1 + 1 / len(earlier))


def single_step(track: Track) -> int | None:
    """Returns the place of one step down, if that fits the scores far better than a line."""
    places, scores = zip(*track, strict=True)
    slope, intercept = linear_regression(places, scores)
    off_line = sum((score - intercept - slope * place) ** 2 for place, score in track)
    off_step, at = min(
        (_squared_error(scores[:n]) + _squared_error(scores[n:]), n) for n in range(1, len(track))
    )
    is_step = off_step < _STEP_MISFIT * off_line and scores[at] < scores[at - 1]
    return places[at] if is_step else None


def _squared_error(scores: Sequence[float]) -> float:
    mean = fmean(scores)
    return sum((score - mean) ** 2 for score in scores)


def falls_in(runs: LikeRuns, steps: Container[int]) -> Iterator[Fall]:
    """Yields a fall for each of the steps, and for each run that a comparison first found worse."""
    scored = [(place, run) for place, run in runs.items() if run.overall_score is not None]
    for (_, previous), (place, run) in pairwise(scored):
        is_lower = (run.overall_score or 0) < (previous.overall_score or 0)
        newly_broken = run.broken > previous.broken and (is_lower or not previous.regressed)
        newly_worse = run.regressed and not previous.regressed and is_lower
        if place in steps or newly_worse or (newly_broken and _differ(previous, run)):
            yield _fall(previous, run, latest=scored[-1][1])


def _differ(previous: HistoryLine, run: HistoryLine) -> bool:
    """Tells whether any score moved. If none did, the cases broke before a gate looked."""
    return previous.dimension_scores != run.dimension_scores


def _fall(previous: HistoryLine, run: HistoryLine, latest: HistoryLine) -> Fall:
    overall = previous.overall_score or 0.0, run.overall_score or 0.0
    dimensions = _fallen_dimensions(previous, run)
    now = [(overall, latest.overall_score)] if overall[1] < overall[0] else []
    now += [(pair, latest.dimension_scores.get(name)) for name, pair in dimensions.items()][:1]
    is_back = all(score is not None and score > fmean(pair) for pair, score in now)
    return Fall(
        run.run_id,
        run.timestamp,
        previous.run_id,
        *overall,
        dimensions,
        broken=run.broken,
        recovered=is_back and not latest.regressed,
        changes=[AgentChange("model", "modified")] if previous.model != run.model else None,
    )


def _fallen_dimensions(previous: HistoryLine, run: HistoryLine) -> dict[str, tuple[float, float]]:
    """Returns those that fell at least half as far as the worst one, the worst first."""
    pairs = {
        name: (before, after)
        for name, after in run.dimension_scores.items()
        if after is not None and (before := previous.dimension_scores.get(name)) is not None
    }
    drops = {name: before - after for name, (before, after) in pairs.items()}
    least = max(max(drops.values(), default=0) / 2, _LEAST_DIMENSION_DROP)
    return {n: pairs[n] for n in sorted(drops, key=lambda n: -drops[n]) if drops[n] >= least}
