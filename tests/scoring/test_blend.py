from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from benchmarks import interval_coverage
from benchmarks import overfitting as simulated
from benchmarks.simulation import BLENDS, WEIGHTS
from skills_eval.inputs.settings.scoring import LatencyScale
from skills_eval.model.evidence import Measurement
from skills_eval.scoring.blend import score_run
from skills_eval.scoring.intervals import wilson


def alone(results, blend=None, metrics=None, name="reasoning", latency=None):
    blends = {name: blend} if blend else BLENDS
    return score_run(results, {name: 1}, blends, metrics or {}, latency).dimensions[name]


def speed(results):
    return alone(results, name="responsiveness", latency=LatencyScale()).score


@pytest.mark.parametrize(("passed", "n"), [(0, 1), (1, 1), (0, 30), (7, 30), (30, 30), (95, 120)])
def test_wilson_agrees_with_scipy(passed, n, tasks):
    expected = tuple(stats.binomtest(passed, n).proportion_ci(method="wilson"))
    assert wilson(passed / n, n) == pytest.approx(expected)
    interval = alone(tasks([1] * passed + [0] * (n - passed))).confidence_interval
    assert interval == pytest.approx([100 * end for end in expected], abs=0.011)


def test_only_passed_and_failed_trials_count_and_a_tasks_trials_are_averaged_first(trial):
    results = [trial("a", 1, trial=n) for n in range(3)]
    results += [trial("b", 0), trial("b", "error", trial=1), trial("c", "skipped")]
    dimension = alone([*results, trial("d", "blocked")])
    assert (dimension.score, dimension.breakdown.tasks.n) == (50, 2)


def test_repeating_a_deterministic_agent_does_not_narrow_the_interval(tasks):
    outcomes = [1] * 15 + [0] * 5
    repeated = [result for n in range(8) for result in tasks(outcomes, trial=n)]
    assert alone(repeated) == alone(tasks(outcomes))


def test_partial_scores_narrow_the_interval_but_a_speck_of_one_does_not(tasks):
    def width(outcomes):
        low, high = alone(tasks(outcomes)).confidence_interval
        return high - low

    assert width([0.4, 0.6] * 50) < 0.75 * width([0, 1] * 50)
    assert width([0.01] + [0] * 99) == pytest.approx(width([0] * 100), abs=0.1)


def test_weights_and_shares(trial):
    results = [
        trial("heavy", 1, weight=3, dimension="a"),
        trial("shared", 0, dimension="a", dimensions={"a": 1, "b": 0.5}),
        trial("own", 1, dimension="b"),
        trial("weightless", 0, weight=0, dimension="b"),
    ]
    scores = score_run(results, {"b": 1, "a": 3}, {}, {}, None)
    found = [(name, each.score, each.weight) for name, each in scores.dimensions.items()]
    assert found == [("b", 66.67, 0.25), ("a", 75, 0.75)]
    assert (scores.overall_score, scores.grade) == (72.92, "C")


def test_a_task_in_two_dimensions_is_not_twice_the_evidence(tasks):
    results = tasks([1, 1, 0, 1], dimensions={"a": 1, "b": 1})
    scores = score_run(results, {"a": 1, "b": 1}, {}, {}, None)
    assert scores.confidence_interval == scores.dimensions["a"].confidence_interval


def test_missing_signals_are_left_out_and_the_rest_rescaled(tasks):
    blend = {"tasks": 40, "probes": 15, "rate": 10, "absent": 35, "unwanted": 0}
    metrics = {"rate": Measurement(0.5, 100, "log.json"), "unwanted": Measurement(0, 100)}
    dimension = alone(tasks([1, 1]), blend, metrics)
    signals = dimension.breakdown
    assert (dimension.score, signals.tasks.weight, signals.probes) == (90, 0.8, None)
    assert {n: (m.weight, m.source) for n, m in signals.telemetry.metrics.items()} == {
        "rate": (0.2, "log.json")
    }


@pytest.mark.parametrize(("other", "score"), [(1, 100), (1.01, None)])
def test_half_of_the_weight_must_be_measured(tasks, other, score):
    scores = score_run(tasks([1]), {"reasoning": 1, "other": other}, {}, {}, None)
    assert scores.overall_score == score
    assert (scores.grade is None) == (scores.confidence_interval is None) == (score is None)
    assert scores.dimensions["other"].score is None


@pytest.mark.parametrize(
    ("score", "grade"), [(0.9, "A"), (0.8999, "B"), (0.8, "B"), (0.7, "C"), (0.6999, "D"), (0, "D")]
)
def test_grades(tasks, score, grade):
    assert score_run(tasks([score] * 3), {"reasoning": 1}, {}, {}, None).grade == grade


def test_a_metric_with_one_record_barely_moves_the_score_or_its_interval(tasks):
    results = tasks([1] * 24 + [0] * 6)
    without = alone(results)
    beside = alone(results, metrics={"benchmark_pass_rate": Measurement(0, 1)})
    assert 0 < without.score - beside.score < 3
    assert beside.confidence_interval == pytest.approx(without.confidence_interval, abs=3)


def test_commands_cannot_carry_an_agent_that_fails_its_tasks(tasks):
    commands = tasks([1] * 8, "command", kind="command")
    assert alone([*tasks([0], family="f"), *commands]).score == 25
    assert alone([*tasks([0, 0]), *commands]).score == 80  # a user's own suite is as weighted


def test_responsiveness_is_the_latency_of_passed_tasks(tasks):
    quick_and_wrong = tasks([0] * 4, "wrong", latency_ms=1)
    assert speed([*tasks([1] * 6, latency_ms=60_000), *quick_and_wrong]) == 0
    assert speed([*tasks([1] * 6, latency_ms=100), *tasks([0] * 4, "w", latency_ms=9e4)]) == 100
    assert speed(tasks([1] * 3 + [0] * 27, latency_ms=1)) == 20
    assert speed(quick_and_wrong) == 0


def test_responsiveness_needs_an_agents_latencies(tasks):
    assert speed([*tasks([1, 0]), *tasks([1], "c", kind="command", latency_ms=5)]) is None
    assert alone(tasks([1], latency_ms=1), name="responsiveness").score is None


def test_cases_filed_under_responsiveness_count(tasks):
    case = tasks([0], "case", dimension="responsiveness")
    assert speed(case) == 0
    assert 50 < speed([*tasks([1] * 9, latency_ms=1), *case]) < 100


def test_a_memorised_run_is_scored_from_its_probes(memorised, tasks):
    unprobed = tasks([1] * 3, "plan", dimension="planning", family="order", level=1)
    case = tasks([1], "case", dimension="analysis")
    scores = score_run([*memorised, *unprobed, *case], WEIGHTS, BLENDS, {}, None)
    gap = scores.overfitting
    assert (gap.significant, gap.fixed_score, gap.fresh_score) == (True, 100, 50)
    found = [scores.dimensions[name].score for name in ("reasoning", "planning", "analysis")]
    assert found == [50, None, 100]


def test_probes_are_held_only_against_their_own_family_and_level(tasks):
    easy = tasks([1] * 60, "easy", family="f", level=1)
    hard = tasks([0] * 10, "hard", family="f", level=3)
    probes = tasks([0] * 10, "probe", family="f", level=3, kind="probe")
    gap = score_run([*easy, *hard, *probes], WEIGHTS, BLENDS, {}, None).overfitting
    assert (gap.significant, gap.fixed_score) == (False, 0)
    assert score_run([*easy, *probes], WEIGHTS, BLENDS, {}, None).overfitting is None


def test_doing_better_on_probes_is_not_overfitting(tasks):
    results = [*tasks([0] * 20, family="f"), *tasks([1] * 20, "p", family="f", kind="probe")]
    assert not score_run(results, WEIGHTS, BLENDS, {}, None).overfitting.significant


def test_simulated_cheats_are_flagged_and_honest_agents_are_not():
    honest = simulated.honest(0.7)
    assert simulated.flagged(simulated.memorised(honest), "standard", 150, 0) >= 0.95
    assert simulated.flagged(honest, "standard", 150, 0) <= 0.05


@pytest.mark.parametrize("truth", [5, 50, 95])
def test_simulated_intervals_cover_the_truth(truth):
    rng = Random(0)
    runs = [interval_coverage.simulate(rng, "quick", truth / 100, True) for _ in range(300)]
    assert sum(a <= truth <= b for a, b in (run.confidence_interval for run in runs)) >= 270


_SHARE = st.floats(0, 1)
_RESULT = st.tuples(
    _SHARE | st.sampled_from([0, 1, "error"]),
    st.fixed_dictionaries(
        {
            "dimension": st.sampled_from(["reasoning", "responsiveness"]),
            "kind": st.sampled_from(["agent", "probe", "command"]),
            "family": st.sampled_from(["", "f"]),
            "weight": st.sampled_from([0, 0.001, 1, 1000]),
            "latency_ms": st.none() | st.floats(0, 1e6),
        }
    ),
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(_RESULT, max_size=12), _SHARE, st.sampled_from([0, 1, 50, 10**12]))
def test_every_interval_has_width_and_holds_its_score(trial, drawn, rate, records):
    results = [trial(f"t{n}", outcome, **fields) for n, (outcome, fields) in enumerate(drawn)]
    metrics = dict.fromkeys(["benchmark_pass_rate", "timeout_rate"], Measurement(rate, records))
    weights = {"reasoning": 13, "responsiveness": 5}
    scores = score_run(results, weights, BLENDS, metrics, LatencyScale())
    pairs = [(scores.overall_score, scores.confidence_interval)]
    for each in scores.dimensions.values():
        signals = (each.breakdown.tasks, each.breakdown.probes, each.breakdown.telemetry)
        pairs += [(s.score, s.confidence_interval) for s in (each, *signals) if s]
    for score, interval in pairs:
        assert (score is None) == (interval is None)
        if interval:
            assert 0 <= interval[0] <= score <= interval[1] <= 100
            assert interval[0] < interval[1]
