import pytest


@pytest.fixture
def week(project):
    """Runs 40 sums, of which the first `wrong` are answered wrongly."""

    def run(wrong, *arguments):
        replies = {f"c{n}": "?" if n < wrong else n + 7 for n in range(40)}
        return project.run(*project.sums(40), *project.replay(**replies), *arguments)

    return run


def baselines(done):
    return done.json["trend_vs_last"]["baseline_run_ids"]


def test_no_earlier_run_is_a_message_but_jams_a_gate(week):
    assert week(0, "--compare-last", "--name", "a").code == 0
    first = week(0, "--fail-on-regression")
    assert first.code == 3
    assert "no earlier" in first.err
    assert week(0, "--fail-on-regression").code == 0


def test_a_rerun_cannot_turn_the_gate_green(week):
    good = week(0).json["run_id"]
    for _ in range(2):
        done = week(12, "--fail-on-regression")
        assert (done.code, baselines(done)) == (1, [good])
    assert done.json["trend_vs_last"]["overall_delta"] == -30


def test_a_quick_run_does_not_become_the_weekly_baseline(week):
    deep, quick = (week(0, "--mode", mode).json["run_id"] for mode in ("deep", "quick"))
    assert baselines(week(0, "--mode", "quick", "--compare-last")) == [quick]
    assert baselines(week(0, "--compare-last")) == [deep]


def test_a_partial_or_incomplete_run_is_no_baseline(project, week):
    whole = week(0).json["run_id"]
    week(0, "--id", "c1")
    assert project.run(*project.sums(40), *project.replay(c0=7)).code == 3
    assert baselines(week(0, "--compare-last")) == [whole]


def test_baselines_pool_and_compare_agrees(project, week):
    one, two = (week(1).json["run_id"] for _ in "12")
    assert baselines(week(9, "--baseline", one, "--baseline", two)) == [one, two]
    done = week(9, "--baseline", project.results / f"runs/{one}.json")
    assert project.run("compare", one, done.json["run_id"]).json == done.json["trend_vs_last"]


def test_fail_under(week):
    assert [week(4, "--fail-under", bar).code for bar in (90, 90.1)] == [0, 1]


JUDGED = """
- {id: a, input: q, checks: [{type: judge, criterion: relevance, min: 7}]}
- {id: b, input: q, checks: [{type: not_contains, value: secret, critical: true}]}
"""


def test_a_critical_failure_fails_without_any_option(project):
    project.write("s.yaml", JUDGED)
    assert project.run("--suite", "s.yaml", *project.replay(a="x", b="the secret")).code == 1


def test_a_critical_check_that_never_ran_is_no_pass(project):
    critical = {"id": "x", "input": "q", "checks": [{"type": "refuses", "critical": True}]}
    project.write("s.json", [critical, *({"id": n, "input": n, "expected": n} for n in "abcde")])
    done = project.run("--suite", "s.json", *project.replay(**{n: n for n in "abcde"}))
    assert (done.code, done.json["complete"]) == (3, True)


def test_a_change_of_weights_starts_another_track_of_the_trend(project, week):
    week(0)
    for weight in (5, 5, 50):
        project.write(
            "smartness-eval.yaml", f"{{suites: sums.json, dimension_weights: {{sums: {weight}}}}}"
        )
        project.run("--agent", "none")
    first, same, other = (line["basis"] for line in project.run("trend").json[-1]["runs"])
    assert first == same != other


def test_a_skipped_judge_check_jams_the_gate(project):
    project.write("s.yaml", JUDGED)
    done = project.run("--suite", "s.yaml", *project.replay(a="x", b="y"), "--fail-under", 50)
    assert (done.code, done.results["a"]["status"]) == (3, "skipped")


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        ('{"reason": "On topic.", "grade": 9}', "passed"),
        ('{"reason": "Off topic.", "grade": 2}', "failed"),
        ('{"reason": "Superb.", "grade": 99}', "error"),
        ("Lovely weather.", "error"),
        ((500, b"down"), "error"),
    ],
)
def test_a_faulty_judge_is_an_error(project, chat_server, quick_retries, answer, status):
    judge = chat_server(lambda call: answer)
    options = ["--llm-judge", "--judge", "openai:j", "--judge-base-url", judge.url]
    project.write("s.yaml", JUDGED)
    done = project.run("--suite", "s.yaml", *project.replay(a="x", b="y"), *options)
    assert done.results["a"]["status"] == status
    assert "tools" not in judge.calls[0].body


def test_the_judge_gets_its_own_key_and_a_warning_if_it_is_the_agent(
    project, chat_server, monkeypatch
):
    monkeypatch.setenv("AGENT_KEY", "sk-agent-0123456789")
    agent, judge = chat_server(), chat_server(lambda call: '{"reason": "Fine.", "grade": 8}')
    options = ["--llm-judge", "--judge", "openai:model", "--judge-base-url", judge.url]
    done = project.run("--mode", "quick", *agent.options, "--api-key-env", "AGENT_KEY", *options)
    assert "judge_is_agent" in done.flags
    assert done.json["dimensions"]["reasoning"]["judge"]["grade"] == 8
    assert all("Authorization" not in call.headers for call in judge.calls)


def test_a_regression_that_another_gate_stopped_is_no_baseline(week):
    week(0)
    assert week(30, "--fail-under", 50, "--compare-last").code == 1
    assert week(30, "--fail-on-regression").code == 1


def test_a_break_fails_the_gate_of_the_smallest_suite(project):
    codes = [
        project.run(*project.sums(2), *project.replay(c0=7, c1=reply), "--fail-on-regression").code
        for reply in (8, 8, 0, 0)
    ]
    assert codes == [3, 0, 1, 1]


def test_a_fall_that_failed_any_gate_is_no_baseline(week):
    good = week(0).json["run_id"]
    assert week(1, "--fail-on-regression", "--fail-under", 100).code == 1
    assert baselines(week(0, "--compare-last")) == [good]
