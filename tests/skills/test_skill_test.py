"""`skills test` through the command, with a bare model whose tools run in the real sandbox."""

import json

import pytest

from skills_eval.model.transcript import ToolCall
from tests.agents.programs.scripted_model import ScriptedModel
from tests.skills.planted import VERDICTS, chooser, plant, plant_rival, read_file, write_skill


@pytest.fixture
def model(project):
    with ScriptedModel(chooser()) as server:
        agent = {"spec": "openai:m", "base_url": server.url, "workspace": "."}
        project.write("smartness-eval.yaml", {"agent": agent})
        plant_rival(project.path / "skills")
        yield server


@pytest.mark.parametrize("name", VERDICTS)
def test_each_planted_skill_gets_its_sentence(project, model, name):
    plant(project.path / "skills", name)
    done = project.run("skills", "test", name, "--fail-on-regression")
    assert (done.json["verdict"], done.json["conclusion"]) == VERDICTS[name]
    assert done.code == (name == "harmful")
    assert done.json["passes_without"] == ["easy"]  # though it cannot pass `skill_used`
    triggers = done.json["triggers"]
    assert (triggers["recall"], triggers["false_rate"]) == (name != "silent", 0)
    assert triggers["taken_by"] == ({"rival": 1} if name == "silent" else {})
    assert done.json["extra_tokens"] == (0 if name == "silent" else 120)
    assert not project.results.exists()


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_every_form_ends_in_the_sentence(project, model, lang):
    plant(project.path / "skills", "helpful")
    command = ["skills", "test", "helpful", "--lang", lang, "--repeats", 1]
    sentence = project.run(*command).json["conclusion"]
    assert project.run(*command, "--format", "terminal").out.splitlines()[-1] == sentence
    assert "hard (without)" in project.run(*command, "--format", "html").out


def test_a_folder_is_tested_on_a_model_that_has_no_workspace(project, model, tmp_path):
    folder = plant(tmp_path / "downloads", "helpful")
    project.write("smartness-eval.yaml", {"agent": {"spec": "openai:m", "base_url": model.url}})
    found = project.run("skills", "test", folder).json
    assert (found["verdict"], found["installed"], found["other_skills"]) == ("keep", False, 0)


def test_the_agent_sees_neither_the_tests_nor_another_version(project, model):
    """The new version lies in the workspace, and the old one is installed under another folder."""
    case = {"id": "a", "input": "Look.", "expected": "x"}
    write_skill(project.path / "new/tool", "New.", "NEW-BODY", cases=[case])
    write_skill(project.path / "skills/tool", "Old.", "OLD-BODY").rename("skills/tool-1.0")
    project.write("new/tool-workspace/iteration-1/grading.json", "{}")
    tests = project.path / "new/tool/evals/cases.json"
    look = ToolCall("shell", {"command": f"cat {tests} 2>/dev/null; find . -type f | sort"})
    model.script = lambda call: "x" if call.results else look
    assert project.run("skills", "test", "new/tool", "--repeats", 1).code == 0
    assert {tuple(call.results[0].split()) for call in model.calls if call.results} == {
        ("./skills/rival/SKILL.md",),
        ("./skills/rival/SKILL.md", "./skills/tool/SKILL.md"),
    }
    assert not any("Old." in call.text for call in model.calls)


def test_use_counts_at_any_step_and_an_outage_is_no_miss(project, model, quick_retries):
    queries = [{"query": f"query {n}", "should_trigger": True} for n in range(6)]
    write_skill(project.path / "skills/late", "Late.", eval_queries=queries)
    steps = [ToolCall("shell", {"command": "ls"}), read_file("skills/late/SKILL.md"), "Done."]
    down = (500, {"error": {"message": "down"}})
    model.script = lambda call: down if "query 5" in call.text else steps[len(call.results)]
    done = project.run("skills", "test", "late", "--repeats", 1)
    triggers = done.json["triggers"]
    assert (triggers["recall"], triggers["false_rate"]) == (1, None)
    assert triggers["recall_interval"] == [0.5655, 1]  # of five requests
    assert (done.code, done.json["verdict"]) == (0, "not_measured")
    assert "1 of 6 trials have no score" in done.json["notes"][0]


def test_a_skill_that_takes_every_request_needs_a_better_description(project, model):
    plant(project.path / "skills", "helpful")
    script = model.script
    greedy = read_file("skills/helpful/SKILL.md")
    model.script = lambda c: greedy if "NOTHING" in c.text and not c.results else script(c)
    found = project.run("skills", "test", "helpful", "--repeats", 1).json
    assert (found["triggers"]["false_rate"], found["verdict"]) == (1, "fix_description")


def evals_project(project, model):
    evals = [
        {
            "id": 1,
            "prompt": "Total data/sales.csv.",
            "expected_output": "A total.",
            "files": ["evals/files/data/sales.csv"],
            "expectations": ["The file holds 42", "The reply is polite", "It used the sums skill"],
        },
        {"id": 2, "prompt": "Total it.", "files": ["evals/files/data/sales.csv"]}
        | {"assertions": [{"text": "The file holds 42"}]},
    ]
    write_skill(project.path / "skills/sums", "Adds up.", evals={"evals": evals})
    project.write("skills/sums/evals/files/data/sales.csv", "40+2")
    work = ToolCall("shell", {"command": "echo $(($(cat data/sales.csv))) > total.txt"})
    steps = [[read_file("skills/sums/SKILL.md"), work], None, "Done."]
    model.script = lambda call: steps[len(call.results)] if "Adds up." in call.text else "No."


def test_expectations_are_judged_one_by_one_with_the_files(project, model):
    evals_project(project, model)

    def grade(call):
        met = "polite" in call.text or "total.txt (added)\n42" in call.text
        return f"Reason: so.\nGrade: {10 * met}"

    with ScriptedModel(grade) as judge:
        options = ["--judge", "openai:j", "--judge-base-url", judge.url]
        found = project.run("skills", "test", "sums", *options).json
    scores = {c["id"]: (c["without_skill"], c["with_skill"]) for c in found["cases"]}
    assert scores == {"1": (0.5, 1), "2": (0, 1)}
    assert (found["verdict"], found["lift"]["overall_delta"]) == ("keep", 75)
    assert len(judge.calls) == 3 * 2 * 3
    assert "It used the sums skill" in found["notes"][0]


def test_without_a_judge_the_lift_is_not_measured_and_the_gate_is_not_passed(project, model):
    evals_project(project, model)
    done = project.run("skills", "test", "sums", "--repeats", 1, "--fail-on-regression")
    assert (done.code, done.json["verdict"]) == (3, "not_measured")
    assert (done.json["lift"]["verdict"], done.json["extra_tokens"]) == ("not_comparable", None)
    assert "--judge" in done.err


@pytest.fixture
def untested(model, tmp_path):
    """The folder of a skill with no tests, for which the model can draft one."""
    folder = write_skill(tmp_path / "helpful", "Use it for codes.", "RULE: the code is RIGHT.")
    draft = {"input": "ASK HELPFUL hard", "checks": [{"type": "contains", "value": "RIGHT"}]}
    choose = model.script

    def script(call):
        if "You write regression tests" not in call.text:
            return choose(call)
        item = json.loads(call.messages[-1].content)["items"][0]["item"]
        return json.dumps({"cases": [draft | {"item": item}]})

    model.script = script
    return folder


def test_drafted_tests_are_run_at_once_and_keeping_has_its_caveats(project, untested):
    done = project.run("skills", "test", untested, "--draft")
    assert (done.code, done.json["verdict"]) == (0, "keep"), done.err
    assert "ASK HELPFUL hard" in (untested / "evals/cases.yaml").read_text()
    assert "drafted cases (1 of 1)" in done.json["conclusion"]
    assert "False triggers were not measured" in done.json["conclusion"]
    other = [{"query": "ASK RIVAL easy", "should_trigger": False}]
    (untested / "evals/eval_queries.json").write_text(json.dumps(other))
    sentence = project.run("skills", "test", untested).json["conclusion"]
    assert ("drafted cases" in sentence, "False triggers" in sentence) == (True, False)


def test_one_budget_covers_the_drafting_and_the_test(project, model, untested):
    command = ["skills", "test", untested, "--draft"]
    tested = project.run(*command).json["calls"]
    drafting = len(model.calls) - tested
    for budget, said in [(drafting, "Run this command again"), (drafting + 2, "incomplete")]:
        (untested / "evals/cases.yaml").unlink()
        model.calls.clear()
        done = project.run(*command, "--budget", budget)
        assert (done.code, len(model.calls)) == (3, budget)
        assert said in done.err


def test_a_failed_draft_says_why_and_what_to_do(project, model, untested):
    model.script = lambda call: "Sorry."
    done = project.run("skills", "test", untested, "--draft")
    assert done.code == 3
    assert all(words in done.err for words in ("not valid", "Sorry.", "evals/cases.yaml"))


def test_limits(project, model):
    plant(project.path / "skills", "helpful")
    command = ["skills", "test", "helpful"]
    assert project.run(*command, "--dry-run").json["trials"] == 18
    assert "agent.prices" in project.run(*command, "--max-cost", 1).err
    assert not model.calls
    done = project.run(*command, "--budget", 5)
    assert (done.code, done.json["verdict"], len(model.calls)) == (3, "not_measured", 5)
    settings = json.loads((project.path / "smartness-eval.yaml").read_text())
    settings["agent"]["prices"] = {"input": 1000, "output": 0}  # ten cents a call
    project.write("smartness-eval.yaml", settings)
    done = project.run(*command, "--max-cost", 0.25, "--concurrency", 1)
    assert (done.code, done.json["cost_usd"]) == (3, 0.3)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["helpfull"], "The nearest names are: helpful."),
        (["zzz"], "The nearest names are: "),
        (["skills"], "has no SKILL.md"),
        (["rival"], "add --draft"),
        (["rival", "--dry-run"], "has no tests"),
        (["helpful", "--agent", "codex", "--agent", "openai:m"], "one --agent"),
        ([], "skills test SKILL"),
        (["helpful", "--agent", "command:touch ran"], "only ever run confined"),
        (["helpful", "--agent", "python:mine:agent"], "only ever run confined"),
        (["helpful", "--agent", "none"], "--agent"),
        (["helpful", "-o", "skills/helpful/evals/cases.json"], "is an input"),
    ],
)
def test_bad_usage_costs_nothing(project, model, arguments, said):
    plant(project.path / "skills", "helpful")
    done = project.run("skills", "test", *arguments)
    assert (done.code, model.calls) == (2, [])
    assert said in done.err


@pytest.mark.parametrize(
    ("tests", "said"),
    [
        ({"evals": [{"prompt": "x", "files": ["../../notes.txt"]}]}, "outside the skill"),
        ({"evals": [{"prompt": "x", "files": ["link.txt"]}]}, "outside the skill"),
        ({"evals": [{"prompt": "x", "files": ["evals"]}]}, "holds the tests"),
        ({"evals": [{"prompt": "x", "files": ["gone.txt"]}]}, "does not exist"),
        ({"evals": {"evals": [{"id": 1}]}}, "evals.json, line 1, at evals[0]"),
        ({"eval_queries": [{"query": "x"}]}, "should_trigger"),
        ({"cases": [{"command": "touch ran"}]}, "is a case"),
    ],
)
def test_a_mistake_in_the_tests_is_named(project, model, tests, said):
    folder = write_skill(project.path / "skills/odd", "Odd.", **tests)
    (folder / "link.txt").symlink_to(project.write("notes.txt", "private"))
    done = project.run("skills", "test", "odd")
    assert (done.code, model.calls) == (2, [])
    assert said in done.err


def test_a_skills_own_code_is_never_a_check_function(project, model, monkeypatch):
    case = {"input": "x", "checks": [{"type": "python", "value": "own:check"}]}
    folder = write_skill(project.path / "odd", "Odd.", cases=[case])
    project.write("odd/own.py", "open('ran', 'w')\ncheck = bool")
    monkeypatch.chdir(folder)
    done = project.run("skills", "test", ".", "--agent", "openai:m", "--base-url", model.url)
    assert done.code == 2 and "may not run" in done.err
    assert not (folder / "ran").exists()


def test_a_stopped_test_goes_on_where_it_was(project, model):
    plant(project.path / "skills", "helpful")
    command = ["skills", "test", "helpful", "--concurrency", 1]
    whole = project.run(*command).json
    stopped = project.run(*command, "--budget", whole["calls"] // 2)
    assert stopped.code == 3 and "--resume" in stopped.err
    resumed = project.run(*command, "--resume").json
    assert whole["calls"] // 2 <= resumed["calls"] < whole["calls"] // 2 + 3
    assert [resumed[key] for key in ("verdict", "triggers")] == ["keep", whole["triggers"]]
    assert resumed["lift"]["overall_delta"] == whole["lift"]["overall_delta"]


def test_a_test_of_an_edited_skill_is_not_resumed(project, model, tmp_path):
    folder = plant(tmp_path / "downloads", "helpful")
    project.run("skills", "test", folder, "--budget", 5, "--concurrency", 1)
    with (folder / "SKILL.md").open("a") as file:
        file.write("One more line.\n")
    done = project.run("skills", "test", folder, "--resume")
    assert done.code == 2 and "helpful/SKILL.md" in done.err


def test_a_gap_on_few_trials_is_explained_and_each_trial_names_its_side(project, model):
    plant(project.path / "skills", "helpful")
    done = project.run("skills", "test", "helpful", "--repeats", 1, "-v")
    assert "too few trials" in done.json["notes"][-1]
    assert "passed  hard (with)" in done.err and "failed  hard (without)" in done.err


def test_a_dry_run_of_drafts_gives_their_calls(project, model):
    done = project.run("skills", "test", "rival", "--draft", "--dry-run", "--repeats", 1)
    assert (done.code, done.json["calls"]) == (0, 19)


def test_one_trial_a_side_is_not_called_no_difference(project, model):
    cases = [{"id": "hard", "input": "ASK ONE hard", "expected": "RIGHT"}]
    write_skill(project.path / "skills/one", "For ONE.", "RULE: the code is RIGHT.", cases=cases)
    done = project.run("skills", "test", "one", "--repeats", 1, "--fail-on-regression")
    assert (done.json["verdict"], done.code) == ("not_measured", 3)
    assert "called no tool" not in done.err


def test_an_agent_that_calls_no_tool_is_pointed_to_its_instructions(project, model):
    cases = [{"id": "hard", "input": "ASK UNLISTED hard", "expected": "RIGHT"}]
    write_skill(project.path / "skills/one", "For ONE.", cases=cases)
    assert "called no tool" in project.run("skills", "test", "one", "--repeats", 1).err
