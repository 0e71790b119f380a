"""The top of a report tells one story, and the rest does not tell it again."""

import re

from msgspec.structs import replace

from skills_eval.model.comparison import AgentChange, Comparison, Culprit, Explanation
from skills_eval.model.run import Overfitting, RiskFlag
from skills_eval.reports.formats import render_run
from tests.reports.test_content import assert_in_order, each_format, said, words


@each_format
def test_one_broken_case_leads_and_is_not_explained_by_the_average(project, as_run, form):
    suite = project.sums(3)
    project.run(*suite, *project.replay(c0="7", c1="8", c2="9"))
    broken = project.replay(c0="7", c1="no", c2="9")
    run = as_run(project.run(*suite, *broken, "--fail-on-regression"))
    change = run.trend_vs_last
    change.agent_changes = [AgentChange("SOUL.md", "modified")]
    change.culprits, change.explanation = [Culprit("SOUL.md", ["c1"])], Explanation(1, 12)
    text = said(run, form)
    story = ["Regressed", "Broken cases: 1 ", "SOUL.md (modified)", "Culprit", "Restore SOUL.md"]
    assert_in_order(text, *story, "66.7 / 100")
    assert not re.search("p = |Too few|reliably", text)
    assert (text.count("used to pass"), text.count("got no")) == (1, 1)
    assert len(re.findall(r"\bc1\b", text)) == 2  # named as broken, and shown as a flip


@each_format
def test_one_fallen_dimension_is_the_whole_reason(regressed, form):
    change = regressed.trend_vs_last
    change.broken, change.confidence_interval, change.detectable_drop = [], (-9, 2), None
    top = said(regressed, form).partition("/ 100")[0]
    assert_in_order(top, "Regressed", "Reasoning from 100.0 to 20.0", "What to do")
    assert not re.search("p = |Too few|shared tasks", top)


@each_format
def test_a_run_that_held_leads_with_its_score_and_says_what_it_could_miss(regressed, form):
    change = replace(regressed.trend_vs_last, verdict="no_detectable_change", broken=[])
    text = said(replace(regressed, trend_vs_last=change), form)
    assert_in_order(text, "/ 100", "No detectable change", f"detect: {change.detectable_drop:.1f}")
    assert "What to do" not in text


@each_format
def test_a_change_that_is_not_the_scores_difference_says_why(regressed, form):
    assert "the score weighs the dimensions" in said(regressed, form)
    assert "weighs" not in said(replace(regressed, overall_score=60.0), form)


@each_format
def test_overfitting_is_said_first_and_once(regressed, form):
    run = replace(
        regressed,
        overfitting=Overfitting(98, 40, 0.001, True),
        risk_flags=[RiskFlag("overfitting", "Fixed 98, fresh 40.", "Clear its memory.")],
        trend_vs_last=Comparison(verdict="not_comparable", reason="It was flagged."),
    )
    text = said(run, form)
    assert_in_order(text, "Overfitting", "Clear its memory.", "/ 100", "It was flagged.")
    assert text.count("Fixed 98") == 1
    alone = said(replace(run, trend_vs_last=None), form)
    assert_in_order(alone, "Overfitting", "Nothing was compared", "Memorised answers", "/ 100")


@each_format
def test_earlier_runs_that_were_passed_over_are_named_as_the_reason(regressed, history, form):
    run = replace(regressed, trend_vs_last=None, gates=[])
    earlier = history([95.0, 96.0], overfitted=True)
    text = words(render_run(run, form, "en", earlier, False))
    assert_in_order(text, "Nothing was compared", "run (2) was flagged for overfitting", "/ 100")
    earlier[0].overfitted = False
    assert "Nothing was compared" not in words(render_run(run, form, "en", earlier, False))


@each_format
def test_a_flaky_task_does_not_bring_a_second_remedy_for_the_broken_ones(spoiled, form):
    [lucky] = [result for result in spoiled.task_results if result.id == "fees-1"]
    spoiled.task_results.append(replace(lucky, trial=1, status="failed"))
    assert "To raise" in said(spoiled, form)
    spoiled.flaky_tasks = ["fees-1"]
    assert "To raise" not in said(spoiled, form)
