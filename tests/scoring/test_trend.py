from datetime import UTC, datetime, timedelta
from random import Random

import pytest
from scipy import stats

from skills_eval.model.run import HistoryLine
from skills_eval.scoring.trend import series

SLIDING = [80, 79, 79.5, 77, 76, 76.5, 74, 73]


def lines(scores, start=0, days=7, **fields):
    defaults = {"format": 1, "mode": "standard", "agent": "a", "suite": "builtin", "lang": "en"}
    return [
        HistoryLine(
            run_id=str(n),
            timestamp=(datetime(2027, 1, 4, tzinfo=UTC) + timedelta(n * days)).isoformat(),
            overall_score=score,
            confidence_interval=None,
            grade=None,
            **defaults | {"tasks": 120, "dimension_scores": {"a": 50, "b": score}} | fields,
        )
        for n, score in enumerate(scores, start)
    ]


def declines(history):
    (only,) = series(history)
    return only.declines


def test_unlike_runs_are_separate_series_oldest_first():
    others = [lines([1], 5, agent="b"), lines([1], 6, suite="s.yaml"), lines([1], 7, lang="zh")]
    found = series([*(line for each in others for line in each), *reversed(lines([1, 2, 3]))])
    assert [len(each.runs) for each in found] == [3, 1, 1, 1]
    assert [run.overall_score for run in found[0].runs] == [1, 2, 3]
    assert series([]) == []


def test_a_slow_decline_is_flagged_with_its_size():
    overall, dimension = declines(lines(SLIDING))
    assert (overall.dimension, overall.runs, dimension.dimension) == ("overall", 8, "b")
    assert overall.points == pytest.approx(-7 * stats.theilslopes(SLIDING).slope)
    exact = stats.kendalltau(range(8), SLIDING, alternative="less").pvalue
    assert overall.p_value == pytest.approx(exact, abs=0.002)


@pytest.mark.parametrize(
    "scores",
    [SLIDING[::-1], [80] * 12, [80] * 11 + [20], [80, 70, 60], [80 - n / 50 for n in range(12)]],
    ids=["rise", "flat", "one bad week", "too few", "too slight"],
)
def test_what_is_no_decline(scores):
    assert declines(lines(scores)) == []


@pytest.mark.parametrize(
    "unlike", [{"mode": "deep"}, {"complete": False}, {"tasks": 0}, {"tasks": 150}]
)
def test_runs_that_measure_something_else_cannot_fake_a_decline(unlike):
    earlier, later = [80, 81, 79, 80, 81, 79], [61, 60, 59, 61, 60, 59]
    assert declines([*lines(earlier), *lines(later, 6)])
    assert not declines([*lines(earlier), *lines(later, 6, **unlike)])


def test_unscored_runs_and_a_few_errors_do_not_hide_a_decline():
    history = [*lines(SLIDING[:4]), *lines([None], 4), *lines(SLIDING[4:], 5, tasks=114)]
    assert declines(history)[0].runs == 8


def test_only_recent_runs_count():
    assert not declines(lines([*SLIDING, *[73] * 12]))
    assert declines(lines([*range(40, 80), *range(80, 68, -1)]))
    daily = declines(lines([100 - max(n - 4900, 0) / 10 for n in range(5000)], days=1))
    assert daily[0].runs == 85


def test_noise_is_rarely_flagged():
    rng = Random(0)
    alarms = sum(bool(declines(lines([rng.gauss(80, 3) for _ in range(12)]))) for _ in range(400))
    assert alarms <= 20
