import pytest

from skills_eval.model.run import CheckResult
from skills_eval.scoring.summary import summarise
from skills_eval.scoring.trials import Reliability, reliability


def repeated(trial, outcomes):
    return [
        trial(name, outcome, trial=n)
        for name, own in outcomes.items()
        for n, outcome in enumerate(own)
    ]


def test_pass_at_k_and_pass_hat_k(trial):
    found = reliability(repeated(trial, {"a": [1, 1, 1], "b": [1, 0, 1], "c": [0, 0, 0]}))
    assert found.pass_at_k == pytest.approx({"1": 5 / 9, "2": 2 / 3, "3": 2 / 3}, abs=1e-4)
    assert found.pass_hat_k == pytest.approx({"1": 5 / 9, "2": 4 / 9, "3": 1 / 3}, abs=1e-4)
    assert found.flaky == ["b"]


def test_one_trial_says_nothing_of_reliability(tasks):
    assert reliability(tasks([1, 0])) == reliability([]) == Reliability({}, {}, [])


def test_an_error_is_neither_a_failure_nor_flakiness(trial):
    results = repeated(trial, {"a": [1, "error"], "b": [1, 1], "c": ["error", "error"]})
    once = [trial("p", 0, kind="probe"), trial("command", 0, kind="command")]
    assert reliability([*results, *once]) == Reliability({"1": 1, "2": 1}, {"1": 1, "2": 1}, [])


def test_summary(trial):
    def judged(status, score):
        return CheckResult("judge", status, score, criterion="relevance")

    calls = CheckResult("tool_calls", "passed", 1.0)
    wrong_calls = CheckResult("tool_calls", "failed", 0.0, critical=True)
    summary = summarise(
        [
            trial("a", 1, latency_ms=100, checks=[judged("passed", 0.9), calls]),
            trial("b", 0, latency_ms=300, checks=[judged("failed", 0.0), wrong_calls]),
            trial("b", 0, trial=1, checks=[judged("skipped", None), wrong_calls, calls]),
            trial("c", "error", latency_ms=9000, checks=[judged("error", None)]),
            trial("d", 1, kind="command", latency_ms=9000),
        ]
    )
    assert summary.counts == {"passed": 2, "failed": 2, "error": 1, "blocked": 0, "skipped": 0}
    assert summary.criteria == {"relevance": 4.5}
    assert (summary.tool_call_accuracy, summary.mean_latency_ms) == (50, 200)
    assert (summary.skipped_checks, summary.critical_failures) == (1, ["b"])


def test_an_empty_summary_makes_nothing_up():
    summary = summarise([])
    assert (summary.tool_call_accuracy, summary.mean_latency_ms) == (None, None)
