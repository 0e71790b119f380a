"""Decides how often a case that used to pass must fail in a row to be called broken.

A noisy agent's cases each have a chance of passing, which we take to follow a Beta distribution.
A case is broken once its failures would be too unlikely for an unchanged agent, given its record
and how noisy the other cases are. For an agent that has shown no noise, a fixed number will do.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from math import exp, lgamma

from skills_eval.model.run import TaskResult
from skills_eval.model.standard import CaseRecord

FALSE_ALARMS = 0.008  # a run, over all of its cases
MOST_FAILURES = 40  # a case that would need more is too flaky to tell, and is not tried again
_MOST_IF_NEVER_FAILED = 150  # after one earlier pass, a very noisy agent needs about 100
_LEAST_FAILURES = {1: 20, 2: 12}  # by the number of earlier passes
_USUAL_FAILURES = 8
_FAILURES_TO_NAME = 4  # once the average has regressed, and retrials only name the cases
_TELLING_STREAK = 3
_PRIORS = [
    (mean * size, (1 - mean) * size)
    for mean in (0.1, 0.3, 0.5, 0.65, 0.8, 0.9, 0.97)
    for size in (0.03, 0.1, 0.3, 0.7, 1.5, 3, 8)
]

Tally = tuple[int, int]  # passes, failures


def tally(results: Iterable[TaskResult]) -> Tally:
    statuses = [result.status for result in results]
    return statuses.count("passed"), statuses.count("failed")


def shows_noise(trials: Iterable[Sequence[TaskResult]]) -> bool:
    """Tells whether any task got different scores in its trials of one run."""
    return any(len({r.score for r in each if r.score is not None}) > 1 for each in trials)


def _log_beta(a: float, b: float) -> float:
    return lgamma(a) + lgamma(b) - lgamma(a + b)


class _Noise:
    """The Beta distributions that could lie behind these tallies, each with its weight."""

    def __init__(self, tallies: Iterable[Tally]) -> None:
        counted = Counter(tallies).items()
        logs = [
            sum(n * (_log_beta(a + s, b + f) - _log_beta(a, b)) for (s, f), n in counted)
            for a, b in _PRIORS
        ]
        weights = [exp(log - max(logs)) for log in logs]
        self._priors = [(w, *p) for w, p in zip(weights, _PRIORS, strict=True) if w > 1e-4]

    def _chance(self, passes: int, failures: int) -> float:
        return sum(
            weight * exp(_log_beta(a + passes, b + failures) - _log_beta(a, b))
            for weight, a, b in self._priors
        )

    def failures_needed(self, record: Tally, level: float) -> int | None:
        """Returns the shortest run of failures whose chance after this record is within `level`."""
        passes, failures = record
        limit = level * self._chance(passes, failures)
        lengths = range(1, (MOST_FAILURES if failures else _MOST_IF_NEVER_FAILED) + 1)
        found = bisect_left(
            lengths, True, key=lambda n: self._chance(passes, failures + n) <= limit
        )
        return next(iter(lengths[found:]), None)


def used_to_pass(record: CaseRecord) -> bool:
    return record.streak >= _TELLING_STREAK or tally(record.trials)[0] > 0


def _best_tallies(record: CaseRecord) -> list[Tally]:
    """Returns its record and, for a case that has been mended since, its latest passes."""
    recent = [(record.streak, 0)] if record.streak >= _TELLING_STREAK else []
    return [each for each in (tally(record.trials), *recent) if each[0]]


def failures_needed(
    records: Mapping[str, CaseRecord],
    now: Mapping[str, Sequence[TaskResult]],
    noisy: bool,
    regressed: bool,
) -> dict[str, int]:
    """Returns, for each case that used to pass and has not passed now, the failures that break it.

    `now` has each case's trials in this run, and `regressed` says that the average has fallen.
    """
    held = [name for name, record in records.items() if name in now and used_to_pass(record)]
    suspects = {name: records[name] for name in held if not tally(now[name])[0]}
    noise = None
    if suspects and (noisy or shows_noise(now.values())):
        # A suspect's failures are the thing in question, so they are no evidence of noise.
        noise = _Noise(
            tally([*(records[name].trials if name in records else ()), *trials])
            if name not in suspects
            else tally(records[name].trials)
            for name, trials in now.items()
        )
    needed: dict[str, int] = {}
    known: dict[Tally, int | None] = {}
    for name, record in suspects.items():
        options = [MOST_FAILURES] if record.broken else []
        for each in _best_tallies(record):
            if each not in known:
                known[each] = noise.failures_needed(each, FALSE_ALARMS / len(held)) if noise else 1
            least = (
                _FAILURES_TO_NAME if regressed else _LEAST_FAILURES.get(each[0], _USUAL_FAILURES)
            )
            if length := known[each]:
                options.append(max(length, least))
        if options:
            needed[name] = min(options)
    return needed
