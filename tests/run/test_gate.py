"""A broken agent never gets a green gate."""

import json
import re
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skills_eval import Agent, EvalError, Message, Reply, assert_passed
from skills_eval.inputs.settings.options import Options
from skills_eval.model.errors import TrialError
from skills_eval.run.listener import Listener
from skills_eval.run.pipeline import Evaluation
from skills_eval.run.setup import prepare
from skills_eval.run.stored import accept
from skills_eval.scoring.gates import exit_code
from skills_eval.store.runs import Store

GATE = "--fail-on-regression"
FORMAT_1 = Path(__file__).parent.parent / "fixtures" / "format-1-gate"


def cases(count, **fields):
    return [
        {"id": f"c{n}", "input": f"{n} + 7?", "expected": n + 7, **fields} for n in range(count)
    ]


@pytest.fixture
def week(project, chat_server):
    """Runs a suite of sums against a server that gets those in `broken` wrong."""

    def run(*arguments, broken=(), rejected=(), errors=(), suite=None):
        def answer(call):
            n = int(call.sum) - 7
            if n in rejected:
                return 400, {"error": {"message": "too long", "code": "context_length_exceeded"}}
            return (200, {"no": "reply"}) if n in errors else "?" if n in broken else call.sum

        server.answer = answer
        server.calls.clear()
        project.write("s.json", suite or cases(25))
        return project.run("--suite", "s.json", *server.options, *arguments)

    run.server = server = chat_server()
    return run


def change(done):
    return done.json["trend_vs_last"]


@pytest.mark.parametrize("count", [1, 25, 120])
def test_one_broken_case_stays_red_until_it_is_mended(project, week, count):
    week(suite=cases(count))
    for _ in range(3):
        done = week(GATE, broken={0}, suite=cases(count))
        assert (done.code, change(done)["verdict"], change(done)["broken"]) == (
            1,
            "regressed",
            ["c0"],
        )
    assert done.json["overall_score"] == round(100 - 100 / count, 2)
    report = project.run("show", "--format", "markdown").out
    assert report.index("c0") < report.index("/ 100")
    assert week(GATE, suite=cases(count)).code == 0


def test_a_slide_is_red_from_its_first_step(week):
    assert week(GATE).code == 3
    assert [week(GATE, broken=range(3 * step)).code for step in range(8)] == [0] + [1] * 7


@pytest.mark.parametrize("look", [[], ["--fail-under", 0], ["--compare-last"], ["--mode", "deep"]])
def test_a_look_without_the_gate_does_not_clear_it(week, look):
    week()
    assert week(GATE, broken=range(25)).code == 1
    assert week(*look, broken=range(25)).code == 0
    assert week(GATE, broken=range(25)).code == 1


def test_accept_lowers_the_standard(project, week):
    week()
    red = week(GATE, broken={3}).json["run_id"]
    week(broken={3, 4})
    assert project.run("accept", red).code == 0
    assert [week(GATE, broken=broken).code for broken in ({3}, {3, 4})] == [0, 1]


def test_an_incomplete_run_cannot_be_accepted(project, week):
    week("--budget", 5)
    assert project.run("accept").code == 2


def test_a_break_shows_whatever_the_average(week):
    week(broken=range(10))
    done = week(GATE, broken={20})
    assert (done.code, change(done)["overall_delta"], change(done)["broken"]) == (1, 36, ["c20"])


def test_a_mended_or_new_case_joins_the_standard(week):
    week(GATE, broken={0})
    assert week(GATE, suite=cases(26)).code == 0
    assert change(week(GATE, broken={0, 25}, suite=cases(26)))["broken"] == ["c0", "c25"]


def test_a_retrial_stops_at_the_first_pass_and_leaves_the_score(project, week):
    week(GATE)
    failures = iter("???")
    week.server.answer = lambda call: next(failures, "9") if call.sum == "9" else call.sum
    done = project.run("--suite", "s.json", *week.server.options, GATE)
    assert (done.code, done.json["overall_score"], done.json["calls"]) == (0, 96, 28)
    assert [r["status"] for r in done.json["extra_trials"]] == ["failed", "failed", "passed"]


def test_the_record_is_established_once_from_what_is_left(week):
    week()
    first = week(GATE, "--budget", 35)
    assert (first.code, first.json["calls"], first.json["complete"]) == (0, 35, True)
    assert "establish" in first.err
    assert [week(GATE).json["calls"] for _ in "12"] == [25 + 2 * 15, 25]


def test_retrials_count_against_the_budget(week):
    week()
    done = week(GATE, "--budget", 27, broken={4})
    assert (done.code, len(week.server.calls), change(done)["undecided"]) == (3, 27, ["c4"])
    assert week(GATE, "--resume", broken={4}).code == 1
    assert len(week.server.calls) == 17


@pytest.mark.parametrize("edited", [20, 25])
def test_a_case_whose_system_prompt_changed_stays_paired(week, edited):
    week(suite=cases(25, system="Add."))
    suite = cases(edited, system="Guess.") + cases(25, system="Add.")[edited:]
    for _ in range(2):
        done = week(GATE, broken=range(edited), suite=suite)
        assert (done.code, len(change(done)["broken"])) == (1, edited)
    assert len(change(done)["system_changed"]) == edited
    assert ["Add.", "Guess."] in [[d["before"], d["after"]] for d in change(done)["also_changed"]]
    assert week(GATE, suite=suite).code == 0


@pytest.mark.parametrize(
    ("edit", "listed"),
    [
        ({"expected": "?"}, "edited"),
        ({"input": "3 + 4?"}, "edited"),
        ({"enabled": False}, "removed"),
        ({"tags": ["deep"]}, "removed"),
        ({"id": "renamed"}, "removed"),
    ],
)
def test_an_edited_or_removed_case_needs_accept(project, week, edit, listed):
    week()
    suite = [cases(1)[0] | edit, *cases(25)[1:]]
    for _ in range(2):
        done = week(GATE, broken={0}, suite=suite)
        assert (done.code, change(done)[listed]) == (3, ["c0"])
        assert re.search("c0.*accept", done.err)
    project.run("accept")
    assert week(GATE, broken={0}, suite=suite).code == 0


def test_a_smaller_mode_needs_no_accept_and_clears_nothing(week):
    suite = cases(20) + cases(25, tags=["standard"])[20:]
    week(suite=suite)
    assert week(GATE, "--mode", "quick", suite=suite).code == 0
    assert week(GATE, broken={22}, suite=suite).code == 1
    assert week(GATE, "--mode", "quick", broken={22}, suite=suite).code == 3


def test_a_rejection_that_repeats_is_that_tasks_failure(week):
    done = week("--fail-under", 100, rejected=range(20, 25))
    assert (done.code, done.json["overall_score"]) == (1, 80)
    assert "rejected twice" in done.results["c24"]["reason"]


def test_an_endpoint_that_begins_to_reject_everything_fails_no_task(project, week):
    server = week.server
    server.answer = lambda call: call.sum if len(server.calls) <= 22 else (400, b"no")
    done = project.run(*project.sums(25), *server.options, "--concurrency", 1, "--fail-under", 100)
    assert (done.code, done.json["summary"]["counts"]["failed"]) == (3, 0)


def test_rejected_hard_tasks_do_not_raise_the_score(project, chat_server):
    rows = map(json.loads, project.run("tasks", "--answers", "--mode", "quick").out.splitlines())
    rows = {row["prompt"]: row for row in rows if "reference" in row}

    def score(hard):
        def answer(call):
            row = rows.get(call.prompt, {"level": 1, "reference": "?"})
            return hard if row["level"] == 3 else row["reference"]

        options = chat_server(answer).options
        return project.run("--mode", "quick", "--seed", 1, *options).json["overall_score"]

    assert 0 < score((400, b"context too long")) <= score("?")


def test_errors_widen_the_interval_and_jam_a_gate_that_they_could_change(week):
    clean = week(broken={9}).json["confidence_interval"]
    done = week("--fail-under", 90, broken={9}, errors={0, 1, 2})
    assert (done.code, done.json["score_range"]) == (3, [84, 96])
    assert done.json["confidence_interval"][0] < clean[0] - 10
    assert [week("--fail-under", bar, broken={9}, errors={0, 1, 2}).code for bar in (84, 97)] == [
        0,
        1,
    ]
    assert [week(GATE, broken={9}, errors={n}).code for n in (0, 9)] == [3, 0]


def test_a_fall_in_one_dimension_is_a_regression(project, week):
    suite = [case | {"dimension": "ab"[n % 2]} for n, case in enumerate(cases(40))]
    week(broken=range(1, 20, 2), suite=suite)
    done = week("--compare-last", broken=range(0, 20, 2), suite=suite)
    assert (change(done)["overall_delta"], change(done)["verdict"]) == (0, "regressed")


def test_a_pinned_baseline_gets_retrials_too(week):
    good = week().json["run_id"]
    assert change(week(GATE, "--baseline", good, broken={2}))["broken"] == ["c2"]


def test_a_renamed_suite_hides_no_edit_from_a_pinned_baseline(project, week):
    good = week().json["run_id"]
    project.write("t.json", [cases(1)[0] | {"input": "Hi."}, *cases(24)[1:]])
    command = ["--suite", "t.json", *week.server.options, GATE, "--baseline", good]
    done = project.run(*command)
    assert (done.code, change(done)["edited"], change(done)["removed"]) == (3, ["c0"], ["c24"])
    assert project.run(*command, "--id", "c5").code == 0


def test_the_standard_outlives_its_run_files_and_is_never_begun_anew(project, week):
    week()
    shutil.rmtree(project.results / "runs")
    assert week(GATE, broken={1}).code == 1
    next(project.results.glob("standards/*.json")).write_text("{")
    assert week(broken={1}).code == 0
    done = week(GATE, broken={1})
    assert (done.code, "accept" in done.err) == (3, True)


def test_resume_refuses_an_agent_whose_code_changed(project):
    agent = "def reply(prompt):\n    if prompt[0] == '0': raise ConnectionError\n    return {}"
    project.write("my_agent.py", agent.format("str(eval(prompt[:-1]))"))
    command = [*project.sums(10), "--agent", "python:my_agent:reply"]
    assert project.run(*command).json["summary"]["counts"]["error"] == 1
    project.write("my_agent.py", agent.format("'?'"))
    done = project.run(*command, "--resume")
    assert (done.code, "my_agent.py" in done.err) == (2, True)


@pytest.mark.parametrize("edit", [{}, {"system": "Guess."}])
def test_a_history_from_release_0_1_starts_from_its_baseline(project, week, edit):
    """It holds a run that passed every case, and then one that the gate stopped."""
    shutil.copytree(FORMAT_1, project.results)
    suite = [case | edit for case in cases(8, system="Add.")]
    week(broken={0}, suite=suite)
    done = week(GATE, broken={0}, suite=suite)
    first = json.loads((FORMAT_1 / "history.jsonl").read_text().splitlines()[0])["run_id"]
    assert (done.code, change(done)["broken"], change(done)["edited"]) == (1, ["c0"], [])
    assert (change(done)["baseline_run_ids"], change(done)["shared_tasks"]) == ([first], 8)
    assert week(GATE, suite=suite).code == 0


class Sums(Agent):
    def __init__(self, broken=(), errors=()):
        self.broken, self.errors = broken, errors

    def respond(self, request):
        n = int(request.messages[-1].content.split()[0])
        if n in self.errors:
            raise TrialError("an outage")
        return Reply([Message("assistant", "?" if n in self.broken else str(n + 7))])


def evaluated(workspace, agent, **options):
    chosen = Options(
        workspace=workspace, suite=workspace / "s.json", agent="python:sums", **options
    )
    return Evaluation(prepare(chosen), Listener()).run(agent)


def test_assert_passed_follows_the_gates(project):
    project.write("s.json", cases(10))
    assert_passed(evaluated(project.path, Sums(), fail_under=100))
    for options in ({"fail_under": 100}, {"fail_on_regression": True}, {}):
        with pytest.raises(AssertionError, match="c3"):
            assert_passed(evaluated(project.path, Sums(errors={3}), **options))


IDS = st.sets(st.integers(0, 11), max_size=4)
STEP = st.fixed_dictionaries(
    {
        "errors": IDS,
        "fail_on_regression": st.booleans(),
        "resume": st.booleans(),
        "compare_last": st.booleans(),
        "fail_under": st.sampled_from([None, 0]),
        "budget": st.sampled_from([None, None, 3, 12, 15]),
        "repeats": st.sampled_from([None, None, 2]),
        "mode": st.sampled_from(["standard", "standard", "quick", "deep"]),
    }
)


@settings(max_examples=60)
@given(st.lists(STEP, max_size=3), IDS.filter(bool), st.lists(STEP, min_size=2, max_size=6))
def test_no_sequence_of_runs_turns_a_red_gate_green(healthy, broken, steps):
    def code(step, broken):
        options = {key: value for key, value in step.items() if key != "errors"}
        try:
            return exit_code(evaluated(workspace, Sums(broken, step["errors"]), **options))
        except EvalError as error:
            return error.exit_code

    with tempfile.TemporaryDirectory() as folder:
        workspace = Path(folder)
        (workspace / "s.json").write_text(json.dumps(cases(8) + cases(12, tags=["standard"])[8:]))
        evaluated(workspace, Sums())
        for step in healthy:
            code(step, ())
        gate = {"errors": (), "fail_on_regression": True}
        assert code(gate, broken) == 1
        for step in steps:
            assert code(step, broken) != 0 or not step["fail_on_regression"]
        assert code(gate, broken) == 1
        accept(Store(workspace).load(), Store(workspace))
        assert code(gate, broken) == 0


def test_a_new_case_that_fails_is_named(project, chat_server):
    options = [*chat_server(lambda _: "2").options, "--suite", "s.json", "--fail-on-regression"]
    cases = [{"id": f"c{n}", "input": f"{n}", "expected": 2} for n in range(9)]
    project.write("s.json", cases)
    project.run(*options)
    project.write("s.json", [*cases, {"id": "late", "input": "?", "expected": 3}])
    done = project.run(*options)
    assert (done.code, "late" in done.flags["new_cases_fail"], "late" in done.err) == (
        0,
        True,
        True,
    )
