import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import structs
from scipy import stats

from benchmarks.regression_power import caught, weeks
from skills_eval.model.evidence import Measurement
from skills_eval.scoring.compare import compare


@pytest.fixture(scope="session")
def between(run_of, tasks):
    def compared(*outcomes):
        *baselines, current = (run_of(tasks(each)) for each in outcomes)
        return compare(baselines, current)

    return compared


def test_a_regression_with_its_flipped_tasks(run_of, tasks):
    before = run_of(tasks([1] * 19 + [0]))
    change = compare([before], run_of(tasks([0] * 8 + [1] * 12, reason="expected 7")))
    assert (change.verdict, change.degradation_alert) == ("regressed", True)
    assert (change.overall_delta, change.shared_tasks) == (-35, 20)
    assert change.p_value == pytest.approx((1 + 9 / 2) / 2**9, rel=1e-3)
    assert (change.dimension_deltas, change.baseline_run_ids) == (
        {"reasoning": -35},
        [before.run_id],
    )
    first, *_, last = change.flipped
    assert (first.id, first.reply_before, first.reply_after, first.reason) == (
        "t0",
        "reply worth 1",
        "reply worth 0",
        "expected 7",
    )
    assert (last.id, last.before, last.after, len(change.flipped)) == ("t19", 0, 1, 9)


@pytest.mark.parametrize(
    ("flips", "verdict"),
    [(0, "no_detectable_change"), (3, "no_detectable_change"), (4, "regressed")],
)
def test_the_least_number_of_flips(between, flips, verdict):
    assert between([1] * 30, [0] * flips + [1] * (30 - flips)).verdict == verdict


def test_pooled_baselines_are_sharper_but_one_given_twice_is_not(between, run_of, tasks):
    before, after = [1] * 30, [0] * 2 + [1] * 28
    assert between(before, before, before, before, after).verdict == "regressed"
    assert compare([run_of(tasks(before))] * 4, run_of(tasks(after))).p_value == 0.125


@pytest.mark.parametrize(("before", "after"), [(10, 10), (1, 20), (20, 1)])
def test_many_trials_of_one_task_are_still_one_task(run_of, tasks, before, after):
    def repeated(outcomes, times):
        return run_of([result for n in range(times) for result in tasks(outcomes, trial=n)])

    change = compare([repeated([1] * 9, before)], repeated([0] + [1] * 8, after))
    assert (change.verdict, change.p_value) == ("no_detectable_change", 0.25)


def test_only_tasks_scored_and_unedited_in_both_runs_pair(run_of, trial):
    names = ["kept", "outage", "edited", "removed"]
    before = run_of([*(trial(name, 1) for name in names), trial("p", 1, kind="probe")])
    results = [
        trial("kept", 1, weight=5),
        trial("outage", "error"),
        trial("edited", 0, digest="new"),
        trial("added", 0),
        trial("p", 0, kind="probe"),
    ]
    change = compare([before], run_of(results))
    assert (change.shared_tasks, change.overall_delta) == (1, 0)
    assert [structs.astuple(each) for each in change.also_changed] == [
        ("tasks added", "-", "added"),
        ("tasks removed", "removed", "-"),
        ("tasks edited", "-", "edited"),
        ("tasks reweighted", "-", "kept"),
    ]


def test_weights_and_lost_telemetry_are_no_regression(run_of, tasks):
    results = [*tasks([1] * 10), *tasks([0] * 10, "p", dimension="planning")]
    kept = {"p50_latency_ms": Measurement(0.2, 50)}
    before = run_of(results, builtin=True, metrics=kept | {"timeout_rate": Measurement(1, 50)})
    before.evidence = {"turns": 5, "cost_usd": 2}
    after = run_of(results, builtin=True, metrics=kept, evidence={"turns": 8})
    after.dimensions["planning"].weight = 0.5
    change = compare([before], after)
    assert (change.verdict, change.overall_delta) == ("no_detectable_change", 0)
    assert change.untested_deltas == {"turns": 3, "responsiveness": 0}
    assert structs.astuple(*change.also_changed) == ("weights", "planning 5.0%", "planning 50.0%")


def test_what_else_changed(run_of, tasks):
    old = {"name": "a", "spec": "openclaw", "model": "m1", "versions": {"openclaw": "1"}}
    new = old | {"model": "m2", "versions": {"openclaw": "2"}, "parameters": {"temperature": 0}}
    after = run_of(tasks([1]), agent=new, mode="quick", version="0.2")
    change = compare([run_of(tasks([1]), agent=old, version="0.1")], after)
    assert {each.what: (each.before, each.after) for each in change.also_changed} == {
        "model": ("m1", "m2"),
        "versions.openclaw": ("1", "2"),
        "parameters.temperature": ("-", "0"),
        "smartness-eval": ("0.1", "0.2"),
        "mode": ("standard", "quick"),
    }


@pytest.mark.parametrize(
    ("fields", "digest", "words"),
    [
        ({}, "new", "No task"),
        ({"suite": "b"}, "new", "suite"),
        ({"lang": "zh"}, "same", "语言"),
    ],
)
def test_runs_that_share_nothing(run_of, tasks, fields, digest, words):
    change = compare([run_of(tasks([1] * 9))], run_of(tasks([0] * 9, digest=digest), **fields))
    assert (change.verdict, change.overall_delta, change.p_value) == ("not_comparable", None, None)
    assert words in change.reason


def test_shared_commands_do_not_vouch_for_an_agent_that_was_left_out(run_of, tasks):
    commands = run_of(tasks([1] * 4, "command", kind="command"))
    whole = run_of([*commands.task_results, *tasks([1] * 9, family="f")])
    assert compare([whole], commands).verdict == "not_comparable"
    assert compare([commands], commands).verdict == "no_detectable_change"


def test_no_baseline(run_of, tasks):
    assert compare([], run_of(tasks([1]))).verdict == "not_comparable"


def test_memorised_answers_are_neither_progress_nor_a_standard(run_of, memorised, tasks):
    honest = [structs.replace(result, status="failed", score=0.0) for result in memorised]
    for before, after in ((honest, memorised), (memorised, honest)):
        change = compare([run_of(before)], run_of(after))
        assert change.verdict == "not_comparable"
        assert "overfitting" in change.reason
    fixed = [result for result in memorised if result.kind == "agent"]
    fallen = run_of([*memorised, *tasks([0] * 6)])
    assert compare([run_of([*fixed, *tasks([1] * 6)])], fallen).verdict == "regressed"


def test_dimensions_are_corrected_for_their_number(run_of, tasks):
    def run(a, b):
        steady = [r for name in "cdefg" for r in tasks([1], name, dimension=name)]
        return run_of([*tasks(a, "a", dimension="a"), *tasks(b, "b", dimension="b"), *steady])

    changes = compare([run([1] * 10, [1] * 5)], run([0] * 10, [0] * 5)).dimension_changes
    assert [name for name, each in changes.items() if each.significant] == ["a"]
    assert changes["b"].p_value == pytest.approx(6 / 2**5)


@pytest.mark.parametrize("n", [8, 30, 120, 1000])
@pytest.mark.parametrize(("runs", "flips_needed"), [(1, 4), (4, 2)])
def test_detectable_drop_is_honest_when_nothing_flipped(between, n, runs, flips_needed):
    drop = between(*[[1] * n] * (runs + 1)).detectable_drop
    assert 0.8 <= stats.binom(n, drop / 100).sf(flips_needed - 1) < 0.97


def test_too_few_tasks_can_detect_nothing(between):
    assert between([1] * 3, [1] * 3).detectable_drop is None


def test_simulated_alarms_and_power():
    assert caught(weeks(200, 0, 30, graded=True)) <= 0.07
    assert caught(weeks(150, 0, 105, 0.1, pooled=4)) >= 0.75


def test_a_large_suite(between):
    before = [n % 97 / 97 for n in range(20_000)]
    assert between(before, [*[0] * 30, *before[30:]]).verdict == "regressed"


_SCORE = st.sampled_from([0, 1, 1, 0.5]) | st.floats(0, 1)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(st.tuples(_SCORE, _SCORE, _SCORE, st.integers(1, 6)), min_size=1), st.booleans())
def test_the_interval_always_agrees_with_the_verdict(between, rows, pooled):
    runs = list(zip(*(row[:3] for row in rows for _ in range(row[3])), strict=True))
    change = between(*runs[not pooled :])
    low, high = change.confidence_interval
    assert -100 <= low <= change.overall_delta <= high <= 100
    assert (change.verdict == "regressed") == (high < 0)
    assert (change.verdict == "improved") == (low > 0)
    assert (change.verdict == "no_detectable_change") == (low < 0 < high)
    if not pooled:
        assert between(runs[2], runs[1]).confidence_interval == pytest.approx((-high, -low))
