"""What a report says, whichever format says it."""

import html
import re

import pytest
from msgspec.structs import replace

from skills_eval.model.run import Opinion
from skills_eval.model.transcript import Usage
from skills_eval.reports.formats import render_comparison, render_run, render_trend
from skills_eval.scoring.trend import series

each_format = pytest.mark.parametrize("form", ["terminal", "markdown", "html"])


def words(page):
    """The text that a reader sees, on one line."""
    if page.startswith("<!DOCTYPE"):
        page = re.sub(r"<(head|script)\b.*?</\1>|<[^>]+>", " ", page, flags=re.DOTALL)
    return " ".join(re.sub(r"[`\\]|\*\*", "", html.unescape(page)).split())


def said(run, form, lang="en"):
    return words(render_run(run, form, lang, [], False))


def assert_in_order(text, *phrases):
    for phrase in phrases:
        assert phrase in text
        text = text.partition(phrase)[2]


@each_format
def test_the_verdict_comes_first_and_the_causes_follow(regressed, form):
    low, high = regressed.confidence_interval
    assert_in_order(
        said(regressed, form),
        "Regressed",
        "-40.0 points on 20 shared tasks (90% interval",
        "Reasoning from 100.0 to 20.0",
        "Broken cases: 8",
        "What to do",
        f"smartness-eval accept {regressed.run_id}",
        f"{regressed.overall_score:.1f} / 100",
        "Grade D",
        f"95% interval {low:.1f} to {high:.1f}",
        "Score gate passed",
        "Regression gate failed",
        "12 passed · 8 failed",
        "8 got worse, 0 got better",
        "Before",
        "wrong-1",
        "* ↓ -80.0",
    )
    assert said(regressed, form).count("got wrong-7") == 1


@each_format
def test_only_a_significant_change_is_marked(regressed, form):
    regressed.trend_vs_last.dimension_changes["reasoning"].significant = False
    text = said(regressed, form)
    assert "↓ -80.0" in text
    assert "* ↓" not in text


@each_format
def test_a_stored_run_is_shown_in_chinese(regressed, project, form):
    text = words(project.run("show", "--lang", "zh", "--format", form).out)
    assert_in_order(text, "出现退步", "变化 -40.0 分", "下一步", "等级 D", "推理")


@each_format
@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_example_says_so_on_its_first_line(regressed, form, lang):
    opening = {"en": "This is the bundled example", "zh": "这是自带的示例"}[lang]
    assert opening not in said(regressed, form, lang)
    regressed.agent["example"] = True
    page = render_run(regressed, form, lang, [], False)
    first = words(page)[:90] if form == "html" else page.splitlines()[0]
    assert first.lstrip("> ").startswith(opening)
    assert_in_order(first, "init", "--agent")


@each_format
def test_what_was_not_measured_has_a_remedy_and_no_score(project, form, monkeypatch):
    monkeypatch.setenv("COLUMNS", "120")
    project.write("smartness-eval.yaml", "name: bare")
    text = words(project.run("--mode", "quick", "--agent", "none", "--format", form).out)
    remedy = "Connect an agent, or supply state/feedback.jsonl"
    assert_in_order(text, "No score", "Understanding", "not measured", remedy)
    assert "Grade" not in text


@each_format
def test_an_incomplete_run_says_why(project, as_run, form):
    run = as_run(project.run(*project.sums(3), *project.replay(c0="7"), "--fail-under", "50"))
    phrases = ["Incomplete run", "2 of 3 trials ended in an error", "Score gate not evaluated"]
    assert_in_order(said(run, form), *phrases, "2 in error (unscored)", "c1 (error)")


@each_format
def test_the_figures_beside_the_score(regressed, form):
    means = {"criteria": {"relevance": 7.5}, "tool_call_accuracy": 87.5, "mean_latency_ms": 2340}
    regressed.dimensions["planning"].judge = Opinion(6, "Skips a dependency.")
    run = replace(
        regressed,
        summary=replace(regressed.summary, **means),
        pass_at_k={"1": 0.42, "2": 0.567},
        pass_hat_k={"1": 0.42, "2": 0.273},
        flaky_tasks=["c3"],
        calls=1234,
        usage=Usage(12000, 345, 0.0123),
        load_factor=0.25,
        evidence={"total_tokens": 19950},
        sandbox=["No network."],
    )
    assert_in_order(
        said(run, form),
        "took 25% of the time",
        "6/10. Skips a dependency.",
        *("relevance 7.5/10", "87.5%", "2.3 s", "k=2 0.567", "k=2 0.273", "Flaky tasks", "c3"),
        *("1,234 in", "12,000 in, 345 out", "$0.0123", "tokens 19,950", "No network."),
    )


@each_format
def test_a_critical_failure_leads_and_the_rest_are_counted(project, as_run, form):
    cases = [{"id": f"c{n}", "input": "?", "expected": "yes"} for n in range(50)]
    check = {"type": "equals", "value": "yes", "critical": True}
    suite = project.write("suite.json", [*cases, {"id": "vital", "input": "?", "checks": [check]}])
    replies = {f"c{n}": "no" for n in range(50)} | {"vital": "no"}
    text = said(as_run(project.run("--suite", suite, *project.replay(**replies))), form)
    rest = "41 more, in the list of trials" if form == "html" else "21 more: smartness-eval show"
    assert_in_order(text, "Cases that did not pass", "vital (critical)", "c0", rest)


@each_format
def test_compare_shows_the_flips_and_what_else_changed(regressed, project, form):
    [baseline] = regressed.trend_vs_last.baseline_run_ids
    regressed.agent["model"] = "newer-model"
    edited = project.write("edited.json", render_run(regressed, "json", "en", [], False))
    text = words(project.run("compare", baseline, edited, "--format", form).out)
    assert_in_order(text, baseline, "Regressed", "wrong-7", "What else changed", "newer-model")


@each_format
def test_runs_that_cannot_be_compared_say_why(regressed, form):
    change = type(regressed.trend_vs_last)(verdict="not_comparable", reason="Nothing is shared.")
    text = words(render_comparison(replace(regressed, trend_vs_last=change), form, "en", False))
    assert_in_order(text, "Not comparable", "Nothing is shared.")


@each_format
def test_a_declining_series_leads_the_trend(history, form):
    lines = history([70.0] * 20, "steady") + history([90.0 - n for n in range(12)], "falling")
    text = words(render_trend(series(lines), form, "en", False))
    phrases = ["falling ·", "Slow decline: Overall", "Down 11.0 points over 12 runs", "↓ 79.0"]
    assert_in_order(text, *phrases, "Calibration", "not measured", "steady ·")
    assert "Slow decline" not in text.partition("steady ·")[2]


@each_format
def test_an_outage_is_not_drawn_as_a_fall(history, form):
    lines = history([80.0, 81.0, 12.0])
    lines[-1].complete = False
    text = words(render_trend(series(lines), form, "en", False))
    assert_in_order(text, "incomplete or without the agent: 1", "81.0", "80–81")


@each_format
def test_a_trend_of_no_runs_is_a_plain_message(project, form):
    finished = project.run("trend", "--format", form)
    assert finished.code == 0
    assert "No run is stored yet" in words(finished.out)


@each_format
@pytest.mark.parametrize("names", [1, 500])
def test_a_trend_of_5000_runs_stays_small(history, form, names):
    scores = [60.0 + n % 7 for n in range(5000 // names)]
    lines = [line for name in range(names) for line in history(scores, f"agent-{name}")]
    page = render_trend(series(lines), form, "en", False)
    assert len(page) < (300_000 if form == "html" else 10_000)
    assert ("more series" if names > 1 else "Stored runs: 5,000") in page


@each_format
def test_a_dip_from_overfitting_is_explained_and_is_no_fall(history, form):
    runs = history([82.0, 83.0, 82.0, 81.0, 82.0, 55.0, 82.0])
    runs[5].overfitted = True
    text = words(render_trend(series(runs), form, "en", False))
    assert "Flagged for overfitting: r5." in text
    assert "Fell in run" not in text


@pytest.mark.parametrize(("lang", "slow"), [("en", "slow|interrupt|wait"), ("zh", "慢|打断|等待")])
def test_quick_wrong_answers_are_not_called_slow(project, chat_server, as_run, lang, slow):
    agent = ["--agent", "openai:m", "--base-url", chat_server(lambda _: "Hm.").url]
    run = as_run(project.run(*agent, "--mode", "quick"))
    assert not run.summary.counts.get("passed")
    assert run.dimensions["responsiveness"].score is not None
    assert not re.search(slow, said(run, "html", lang), re.IGNORECASE)
