"""Groups history into series, and finds the falls and slow declines in them."""

from bisect import bisect_left, bisect_right, insort
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import combinations
from math import sqrt
from statistics import NormalDist, median

from skills_eval.model.run import HistoryLine
from skills_eval.model.trend import Decline, Fall, Series
from skills_eval.scoring.falls import LikeRuns, Track, falls_in, single_step, sudden_drops
from skills_eval.scoring.significance import holm, rounded

OVERALL = "overall"
_ALPHA = 0.025  # once for the overall score, and once for all dimensions together
_RECENT = timedelta(weeks=12)
_LEAST_RUNS, _MOST_RUNS = 12, 200  # the window's bounds, however often runs are made
_LEAST_FALL = 2.0  # points; a steady agent's latency can drift by less and mean nothing
_SAME_SIZE = 0.1  # runs whose numbers of tasks differ by more had another set of tasks


def series(history: Sequence[HistoryLine]) -> list[Series]:
    """Returns a series for each name, suite and language, in the order of their first runs."""
    grouped = defaultdict(list)
    for line in sorted((each for each in history if each.is_in_series), key=_time):
        grouped[line.agent, line.suite, line.lang].append(line)
    whole = {key: [run for run in runs if not run.partial] or runs for key, runs in grouped.items()}
    return [Series(*key, runs, *_declines_and_falls(_window(runs))) for key, runs in whole.items()]


def _time(line: HistoryLine) -> datetime:
    return datetime.fromisoformat(line.timestamp).astimezone()


def _declines_and_falls(runs: Sequence[HistoryLine]) -> tuple[list[Decline], list[Fall]]:
    groups = _like_runs(runs)
    steps = {place for group in groups for place in sudden_drops(group)}
    tracks = _tracks(groups, steps)
    p_values = {name: _chance_of_falling(own) for name, own in tracks.items()}
    p_values |= holm({name: p for name, p in p_values.items() if name != OVERALL})
    declines = []
    for name, p_value in p_values.items():
        own = [track for _, track in tracks[name] if len(track) > 1]
        if p_value >= _ALPHA or (points := _fitted_fall(own)) < _LEAST_FALL:
            continue
        if (place := single_step(max(own, key=len))) is not None:
            steps.add(place)
        else:
            declines.append(Decline(name, round(points, 2), sum(map(len, own)), rounded(p_value)))
    declines.sort(key=lambda each: (each.dimension != OVERALL, -each.points))
    falls = [fall for group in groups for fall in falls_in(group, steps)]
    return declines, sorted(falls, key=lambda fall: fall.timestamp)


def _window(runs: Sequence[HistoryLine]) -> list[HistoryLine]:
    """Returns the recent runs in which the agent answered its whole set of tasks."""
    usable = [run for run in runs if run.complete and run.tasks][-_MOST_RUNS:]
    recent = sum(_time(usable[-1]) - _time(run) <= _RECENT for run in usable)
    return usable[-max(recent, _LEAST_RUNS) :]


def _like_runs(runs: Sequence[HistoryLine]) -> list[LikeRuns]:
    """Groups runs by mode, weights and size, as only like runs are held against each other."""
    groups = defaultdict[tuple[str, int], LikeRuns](dict)
    sizes: defaultdict[str, list[int]] = defaultdict(list)
    for place, run in enumerate(runs):
        kind = f"{run.mode} {run.basis} {run.overfitted}"  # if so, its probes gave its score
        like = (size for size in sizes[kind] if abs(run.tasks - size) <= _SAME_SIZE * size)
        if (size := next(like, None)) is None:
            sizes[kind].append(size := run.tasks)
        groups[kind, size][place] = run
    return list(groups.values())


def _tracks(groups: Sequence[LikeRuns], steps: set[int]) -> dict[str, list[tuple[int, Track]]]:
    """Returns each dimension's tracks, with their numbers of tasks. A step begins a new track."""
    tracks = defaultdict[str, list[tuple[int, Track]]](list)
    for group in groups:
        tasks = next(iter(group.values())).tasks
        current: dict[str, Track] = {}
        for place, run in group.items():
            if place in steps:
                current = {}
            for name, score in {OVERALL: run.overall_score, **run.dimension_scores}.items():
                if name not in current:
                    tracks[name].append((tasks, current.setdefault(name, [])))
                current[name] += [] if score is None else [(place, score)]
    return {name: own for name, own in tracks.items() if any(track for _, track in own)}


def _chance_of_falling(tracks: Sequence[tuple[int, Track]]) -> float:
    """Returns the one-sided Mann-Kendall p over all tracks (Hirsch, Slack and Smith 1982)."""
    falls = variance = step = 0.0
    for tasks, track in tracks:
        if len(track) < 2:
            continue
        # A run of more tasks is less noisy and says more.
        weight = sqrt(tasks) / (len(track) + 1)
        seen: list[float] = []
        for _, score in track:
            falls += weight * (len(seen) - bisect_right(seen, score) - bisect_left(seen, score))
            insort(seen, score)
        ties = sum(map(_kendall_variance, Counter(seen).values()))
        variance += weight**2 * (_kendall_variance(len(seen)) - ties)
        step = max(step, weight)
    return NormalDist().cdf((step - falls) / sqrt(variance)) if variance > 0 else 1.0


def _kendall_variance(n: int) -> float:
    return n * (n - 1) * (2 * n + 5) / 18


def _fitted_fall(tracks: Sequence[Track]) -> float:
    """Returns the fall from the first run to the last, along the median slope (Sen 1968)."""
    slope = median(
        (later - earlier) / (end - start)
        for track in tracks
        for (start, earlier), (end, later) in combinations(track, 2)
    )
    return -slope * (max(track[-1][0] for track in tracks) - min(track[0][0] for track in tracks))
