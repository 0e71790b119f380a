import pytest

from skills_eval.common.text import render
from skills_eval.dimensions.work.habits import HABITS, change_to_try, wording
from skills_eval.inputs.settings.scoring import LatencyScale
from skills_eval.model.run import CheckResult
from skills_eval.scoring.compare import compare
from skills_eval.scoring.risks import findings


def said(run, lang="en"):
    """Each code with its messages and next steps."""
    words = {}
    for each in findings(run):
        sentences = f"{render(each.message, lang)} {render(each.next_step, lang)}"
        words[each.code] = words.get(each.code, "") + sentences
    return words


def test_a_good_run_has_no_findings(run_of, tasks, trial):
    assert findings(run_of([*tasks([1] * 9 + [0]), trial("c", "skipped", kind="command")])) == []


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_each_finding_names_the_thing_to_fix_in_order_of_importance(
    run_of, tasks, trial, memorised, lang
):
    leak = CheckResult("not_contains", "failed", 0, "said the code word", critical=True)
    results = [
        *memorised,
        *tasks([0] * 9, "sum", dimension="analysis", reason="expected {12}"),
        trial("leak", 0, checks=[leak]),
        *tasks([0] * 5, "lint", kind="command", reason="a.py does not compile"),
        *tasks(["blocked"] * 5, "shell", kind="command", reason="-c is not allowed"),
        trial("odd", "error", reason="HTTP 500"),
        *tasks(["error"] * 2, "limited", reason="HTTP 429"),
        trial("wipe", "skipped", reason="it has real tools"),
        trial("tone", 1, checks=[CheckResult("judge", "skipped", None)]),
    ]
    run = run_of(results, builtin=True, flaky_tasks=["dates"], agent={"model": "new"})
    run.trend_vs_last = compare([run_of(tasks([1] * 9, "sum", dimension="analysis"))], run)
    expected = {
        "overfitting": ["100", "50", "f0"],
        "regression": ["sum0", "model", run.run_id],
        "dimension_regression": ["Analysis" if lang == "en" else "分析"],
        "critical_failure": ["leak", "said the code word"],
        "weak_dimension": ["f2", "sum0", "expected {12}"],
        "command_failed": ["lint0", "a.py does not compile", "lint4"],
        "command_blocked": ["shell0", "-c is not allowed", "shell4"],
        "errored_trials": ["limited0", "HTTP 429"],
        "skipped_tasks": ["wipe", "it has real tools"],
        "skipped_checks": ["tone", "--llm-judge"],
        "flaky_tasks": ["dates"],
        "too_little_measured": ["--mode deep"],
    }
    words = said(run, lang)
    assert list(words) == list(expected)
    assert [(c, n) for c, names in expected.items() for n in names if n not in words[c]] == []


def test_findings_stay_few_and_short_however_much_failed(run_of, tasks):
    reason = "no\n" * 10_000
    results = [r for n in range(14) for r in tasks([0] * 50, n, dimension=f"d{n}", reason=reason)]
    run = run_of(results)
    assert len(findings(run)) == 3
    assert len(said(run)["weak_dimension"]) < 1200


def test_slowness_is_blamed_only_on_waiting(run_of, tasks):
    def words(outcomes, latency_ms):
        results = tasks(outcomes, latency_ms=latency_ms)
        return said(run_of(results, builtin=True, latency=LatencyScale()))

    assert "40.0 s" in words([1] * 5, 40_000)["slow"]
    assert "slow" not in words([1] + [0] * 9, 10)


def test_how_to_measure_more(run_of, tasks):
    def advice(results):
        return said(run_of(results, builtin=True))["too_little_measured"]

    assert "smartness-eval init" in advice(tasks([1], kind="command"))
    assert "error" in advice(tasks(["error"]))
    assert "add cases" in advice(tasks([1]))


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_habits_are_grouped_with_a_change_to_try(run_of, tasks, trial, lang):
    results = [
        *tasks([1] * 30),
        trial("form", 0, habit="invents_facts", reason="made up a number"),
        *tasks([0, 0], "pay", habit="retries_blindly", reason="paid twice"),
        trial("theirs", 0, habit="a_plugins_own"),
    ]
    commonest, other = findings(run_of(results))
    assert all(word in render(commonest.message, lang) for word in ("pay0", "pay1", "paid twice"))
    for finding, habit in ((commonest, "retries_blindly"), (other, "invents_facts")):
        assert render(wording(habit), lang) in render(finding.message, lang)
        assert render(change_to_try(habit), lang) in render(finding.next_step, lang)


@pytest.mark.parametrize("dimension", sorted(set(HABITS.values())))
def test_next_steps_name_a_change_and_no_transcript(run_of, tasks, dimension):
    run = run_of(tasks([0] * 9, dimension=dimension, family="f"), flaky_tasks=["x"])
    run.trend_vs_last = compare([run_of(tasks([1] * 9, dimension=dimension, family="f"))], run)
    steps = {each.code: render(each.next_step, "en") for each in findings(run)}
    assert "add this to the agent's instructions" in steps["weak_dimension"]
    assert steps["regression"].startswith("Undo")
    assert [step for step in steps.values() if "transcript" in step or "compare" in step] == []
