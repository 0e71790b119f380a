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
    assert series([*lines(earlier), *lines(later, 6)])[0].is_down
    assert not series([*lines(earlier), *lines(later, 6, **unlike)])[0].is_down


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
    histories = (lines([rng.gauss(80, 3) for _ in range(12)]) for _ in range(400))
    alarms = sum(bool(each.declines or each.falls) for [each] in map(series, histories))
    assert alarms <= 20


@pytest.mark.parametrize(
    ("scores", "at"),
    [
        ([82, 83, 82.5, 82, 81.5, 61], 5),
        ([82, 81, 61, 60, 61, 60, 59, 60], 2),
        ([80, 80.5, 80, 79.5, 80, 79.6, 76, 75.5, 76, 75.4, 75.6, 75], 6),
    ],
    ids=["the latest run", "early on", "a small step"],
)
def test_one_step_is_a_fall_and_no_slow_decline(scores, at):
    [found] = series(lines(scores))
    [fall] = found.falls
    assert (fall.run_id, fall.before, fall.after) == (str(at), scores[at - 1], scores[at])
    assert (found.declines, fall.recovered) == ([], False)


def test_a_second_run_can_be_a_fall_if_it_is_beyond_the_interval():
    history = lines([82, 61, 58])
    for line in history:
        line.confidence_interval = (line.overall_score - 8, line.overall_score + 8)
    [fall] = series(history)[0].falls
    assert (fall.run_id, fall.dimensions) == ("1", {"b": (82, 61)})


def test_a_run_scored_on_its_probes_alone_is_no_fall():
    steady = lines([82, 83, 82.5, 82, 81.5])
    assert series([*steady, *lines([58], 5)])[0].falls
    assert not series([*steady, *lines([58], 5, overfitted=True), *lines([82], 6)])[0].falls


def test_a_gate_that_stays_red_is_one_fall_until_it_recovers():
    red = [*lines([100]), *lines([96, 96, 96], 1, regressed=True, broken=1, model="other")]
    [fall] = series(red)[0].falls
    assert (fall.run_id, fall.broken, fall.changes[0].path) == ("1", 1, "model")
    assert series(red)[0].is_down
    assert not series([*red, *lines([100], 4)])[0].is_down


def test_a_slide_before_a_fall_is_measured_without_it():
    [found] = series(lines([*SLIDING, 40]))
    assert [fall.run_id for fall in found.falls] == ["8"]
    assert found.declines[0].points == declines(lines(SLIDING))[0].points
