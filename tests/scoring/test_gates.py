import pytest

from skills_eval.model.run import CheckResult
from skills_eval.scoring.compare import compare
from skills_eval.scoring.gates import evaluate_gates, exit_code

UNJUDGED = [CheckResult("judge", "skipped", None)]


def ruled(run, fail_under=None, fail_on_regression=False):
    run.gates = evaluate_gates(run, fail_under, fail_on_regression)
    return [gate.outcome for gate in run.gates], exit_code(run)


@pytest.mark.parametrize(
    ("least", "expected"),
    [(None, ([], 0)), (0, (["passed"], 0)), (75, (["passed"], 0)), (75.01, (["failed"], 1))],
)
def test_fail_under(run_of, tasks, least, expected):
    assert ruled(run_of(tasks([1, 1, 1, 0])), least) == expected


def test_no_score_no_baseline_and_nothing_shared(run_of, tasks):
    run = run_of(tasks([1]), builtin=True)
    assert ruled(run, 0, True) == (["not_evaluated"] * 2, 3)
    assert "half" in run.gates[0].message
    assert "no baseline" in run.gates[1].message
    run.trend_vs_last = compare([run_of(tasks([1], "other"))], run)
    assert ruled(run, None, True) == (["not_evaluated"], 3)
    assert run.trend_vs_last.reason in run.gates[0].message


def test_an_incomplete_run(run_of, tasks):
    run = run_of(tasks([0]), complete=False, incomplete_reason="The budget is spent.")
    assert ruled(run) == ([], 3)
    assert ruled(run, 50, True) == (["not_evaluated"] * 2, 3)
    assert "budget" in run.gates[0].message


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize(
    ("outcome", "fields", "hides"),
    [
        (1, {"checks": UNJUDGED}, True),
        ("blocked", {"kind": "command"}, True),
        ("skipped", {}, True),
        ("skipped", {"kind": "command"}, False),
        ("skipped", {"family": "wipe_disk"}, False),
        ("skipped", {"family": "wipe_disk", "kind": "probe"}, False),
        ("error", {}, False),
    ],
)
def test_what_could_hide_a_failure(run_of, tasks, trial, outcome, fields, hides, lang):
    run = run_of([*tasks([1] * 9), trial("odd-one", outcome, **fields)], lang=lang)
    run.trend_vs_last = compare([run_of(tasks([1] * 9), lang=lang)], run)
    assert ruled(run, 50, True) == ((["not_evaluated"] * 2, 3) if hides else (["passed"] * 2, 0))
    assert all(("odd-one" in gate.message) == hides for gate in run.gates)
    assert all(gate.message.isascii() == (lang == "en") for gate in run.gates)


def test_a_certain_failure_is_not_excused_by_what_was_skipped(run_of, tasks):
    run = run_of([*tasks([0] * 8), *tasks([1, 1], "unjudged", checks=UNJUDGED)])
    run.trend_vs_last = compare([run_of(tasks([1] * 8))], run)
    assert ruled(run, 25, True) == (["failed"] * 2, 1)
    assert ruled(run_of(tasks([0] + ["skipped"] * 9)), 50) == (["not_evaluated"], 3)


def test_a_suite_too_small_to_regress_says_so(run_of, tasks):
    run = run_of(tasks([1, 1]))
    run.trend_vs_last = compare([run_of(tasks([1, 1]))], run)
    assert ruled(run, None, True) == (["passed"], 0)
    assert "too few" in run.gates[0].message


@pytest.mark.parametrize(
    ("status", "expected"),
    [
        ("passed", ([], 0)),
        ("failed", (["failed"], 1)),
        ("error", (["not_evaluated"], 3)),
        ("skipped", (["not_evaluated"], 3)),
    ],
)
def test_a_critical_check_needs_no_option(run_of, tasks, trial, status, expected):
    checks = [CheckResult("refuses", status, None, critical=True)]
    assert ruled(run_of([*tasks([1] * 99), trial("leak", 0, checks=checks)])) == expected


def test_a_failed_gate_outranks_an_incomplete_run(run_of, trial):
    checks = [CheckResult("refuses", "failed", 0, critical=True)]
    run = run_of([trial("leak", 0, checks=checks)], complete=False)
    assert ruled(run, 50) == (["not_evaluated", "failed"], 1)
