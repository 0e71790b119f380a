"""Stored runs are graded again, and a mended check is no change in the agent."""

import json
import shutil
from pathlib import Path

import pytest

from skills_eval import Agent, Message, Reply
from skills_eval.grading.checks.text import Contains
from skills_eval.inputs.settings.options import Options
from skills_eval.model.verdict import failed
from skills_eval.run.dialogues import build_dialogues, dialogue_id
from skills_eval.run.generated import fixed_task
from skills_eval.run.listener import Listener
from skills_eval.run.pipeline import Evaluation
from skills_eval.run.setup import prepare

FORMAT_1 = Path(__file__).parent.parent / "fixtures" / "format-1-gate"


def suite(project, *checks):
    project.write("s.json", [{"id": f"c{n}", "input": f"q{n}", "checks": checks} for n in range(8)])
    return ["--suite", "s.json"]


def contains(value):
    return {"type": "contains", "value": value}


def test_regrade_calls_no_agent_and_stores_a_new_run(project, chat_server):
    server = chat_server(lambda call: "two weeks")
    first = project.run(*suite(project, contains("14 days")), *server.options).json
    suite(project, contains("two weeks"))
    again = project.run("regrade").json
    assert (first["overall_score"], again["overall_score"], len(server.calls)) == (0, 100, 8)
    assert (again["regraded_from"], again["calls"]) == (first["run_id"], 0)
    assert project.run("show", first["run_id"]).json == first
    assert project.run("show").json == again
    assert len(project.run("trend").json[0]["runs"]) == 1


def test_a_mended_check_is_no_change(project, chat_server):
    options = chat_server(lambda call: "two weeks").options
    first = project.run(*suite(project, contains("14 days")), *options).json
    done = project.run(*suite(project, contains("two weeks")), *options, "--compare-last").json
    compared = project.run("compare", first["run_id"], done["run_id"]).json
    for change in (done["trend_vs_last"], compared):
        assert (change["overall_delta"], change["shared_tasks"]) == (0, 8)


def test_a_mended_grader_is_no_change(project, chat_server, monkeypatch):
    command = [*suite(project, contains("two")), *chat_server(lambda call: "two weeks").options]
    project.run(*command)
    monkeypatch.setattr(Contains, "grade", lambda *_: failed("stricter now"))
    done = project.run(*command, "--fail-on-regression")
    assert (done.code, done.json["overall_score"]) == (0, 0)


def test_an_edited_question_keeps_its_verdict_and_is_named(project):
    project.run(*project.sums(2), *project.replay(c0=7, c1=8))
    project.write("sums.json", [{"id": f"c{n}", "input": "1 + 7?", "expected": 0} for n in (0, 1)])
    done = project.run("regrade")
    assert [result["status"] for result in done.results.values()] == ["passed", "failed"]
    assert "c0" in done.flags["not_regraded"]


def test_the_judge_is_asked_again_only_when_it_is_another(project, chat_server):
    agent, judge = chat_server(lambda call: "Paris"), chat_server()
    judge.answer = lambda call: f"Grade: {9 if call.body['model'] == 'kind' else 1}"
    command = [*suite(project, {"type": "judge"}), *agent.options, "--compare-last"]

    def judged(model):
        judge.calls.clear()
        return ["--llm-judge", "--judge", f"openai:{model}", "--judge-base-url", judge.url]

    run = project.run(*command, *judged("kind")).json
    assert (run["usage"]["input_tokens"], run["judge_usage"]["input_tokens"]) == (80, 80)
    project.run(*command, *judged("kind"))
    assert len(judge.calls) == 8
    assert project.run("regrade").json["overall_score"] == 100
    assert project.run("regrade", *judged("harsh")).json["overall_score"] == 0
    change = project.run(*command, *judged("harsh")).json["trend_vs_last"]
    assert (change["overall_delta"], len(judge.calls)) == (0, 16)


def test_a_run_from_release_0_1_is_graded_again(project):
    shutil.copytree(FORMAT_1, project.results)
    first = json.loads((FORMAT_1 / "history.jsonl").read_text().splitlines()[0])["run_id"]
    cases = [
        {"id": f"c{n}", "system": "Add.", "input": f"{n} + 7?", "expected": 7} for n in range(8)
    ]
    project.write("s.json", cases)
    assert project.run("regrade", first).json["overall_score"] == 12.5


class Scripted(Agent):
    """Sends each dialogue's reference or, in every other task, its near miss."""

    native_tools = calls_visible = True

    def __init__(self, setup):
        self.steps = {}
        for number, slot in enumerate(setup.plan.slots):
            task = fixed_task(slot, setup.settings.lang)
            for index, dialogue in enumerate(build_dialogues(task, setup.registry)):
                steps = dialogue.near_miss if number % 2 else dialogue.reference
                self.steps[dialogue_id(task.id, index)] = iter(steps)

    def respond(self, request):
        step = next(self.steps.get(request.dialogue_id, iter(())), "?")
        if isinstance(step, str):
            return Reply([Message("assistant", step)])
        return Reply([Message("assistant", tool_calls=step if isinstance(step, list) else [step])])


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_built_in_tasks_get_the_same_verdicts_again(project, lang):
    setup = prepare(Options(agent="python:scripted", lang=lang, concurrency=1, seed=1))
    run = Evaluation(setup, Listener()).run(Scripted(setup))
    again = project.run("regrade").json
    assert min(run.summary.counts["passed"], run.summary.counts["failed"]) > 40
    assert run.overall_score == again["overall_score"]
    for before, after in zip(run.task_results, again["task_results"], strict=True):
        assert (before.score, before.reason) == (after["score"], after["reason"])
        in_folder = any(facts.changed_files is not None for facts in before.transcript_facts)
        assert (
            after.get("regraded") or before.kind == "command" or in_folder or before.score is None
        )
