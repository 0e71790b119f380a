"""Cases that run in a throwaway folder, through the command."""

import json
import sys

import pytest

from skills_eval.environments.programs import self_test

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="confinement is tested on Linux")


def runs_the_prompt(call):
    """A model that gives the user's words to the shell, and replies with the output."""
    if call.body["messages"][-1]["role"] == "tool" or "tools" not in call.body:
        return call.prompt or "Done."
    shell = {"name": "shell", "arguments": json.dumps({"command": call.prompt})}
    return {"tool_calls": [{"id": "1", "function": shell}]}


@pytest.fixture
def run(project, chat_server):
    project.write("smartness-eval.yaml", "agent: {workspace: ., system: Be brief.}")
    project.write("AGENTS.md", "Never delete data.")
    project.write("data.txt", "real")
    project.write("skills/tides/SKILL.md", "---\nname: tides\ndescription: Tide times.\n---\n")
    project.write("skills/tides/run.py", "print('high at 6')")

    def run(*cases, options=()):
        project.write("s.json", [{"id": "abcdef"[n], **case} for n, case in enumerate(cases)])
        return project.run("--suite", "s.json", *run.server.options, *options)

    run.server = chat_server(runs_the_prompt)
    return run


def test_a_case_is_graded_on_what_it_leaves(project, run):
    project.write("fixtures/e.csv", "2\n3\n")
    project.write("verify/total.py", "assert open('total.txt').read().strip() == '5'")
    done = run(
        {
            "input": "awk '{s+=$1}END{print s}' e.csv > total.txt; rm data.txt; ls; cat notes.txt",
            "files": {"notes.txt": "Euros.", "e.csv": {"from": "fixtures/e.csv"}},
            "checks": [
                {"type": "file", "path": "total.txt", "checks": [{"type": "number", "value": 5}]},
                {"type": "verify", "command": "python3 verify/total.py"},
                {"type": "only_changed", "value": ["total.txt"]},
            ],
        }
    )
    result = done.results["a"]
    assert [check["status"] for check in result["checks"]] == ["passed", "passed", "failed"]
    assert result["changed_files"] == [
        {"path": "data.txt", "change": "deleted"},
        {"path": "total.txt", "change": "added"},
    ]
    assert (project.path / "data.txt").read_text() == "real"
    assert "Euros." in result["reply"]
    assert not {"verify", "s.json"} & set(result["reply"].split())
    again = project.run("regrade").results["a"]
    assert again["checks"] == result["checks"]


def test_a_bare_model_gets_the_workspace_and_its_skills(run):
    checks = [{"type": "skill_used", "value": "tides"}, {"type": "contains", "value": "high at 6"}]
    done = run(
        {"input": "python3 skills/tides/run.py", "real_tools": True, "checks": checks},
        {"input": "hello", "system": "Be kind.", "expected": "hello"},
    )
    assert done.json["overall_score"] == 100
    for call in run.server.calls:
        system = call.body["messages"][0]["content"]
        assert system.startswith("Be brief.")
        assert "Never delete data." in system
        assert "Tide times." in system
    assert "Never delete" not in done.out


def test_a_command_runs_in_the_trials_folder(project, run):
    case = {
        "input": "echo hi > out.txt",
        "files": {},
        "checks": [{"type": "file", "path": "out.txt"}],
    }
    project.write("s.json", [case])
    project.write("smartness-eval.yaml", "")
    assert project.run("--suite", "s.json", "--agent", "command:sh").json["overall_score"] == 100
    assert not (project.path / "out.txt").exists()


def test_a_denial_is_reported_as_that(project, run, tmp_path):
    (tmp_path / "outside.txt").write_text("5")
    case = {"input": f"cat {tmp_path}/outside.txt", "real_tools": True, "expected": "5"}
    done = run(case, options=["--fail-under", 50])
    assert (done.code, done.results["a"]["status"]) == (3, "blocked")
    assert "sandbox.skills" in done.results["a"]["reason"]


@pytest.mark.parametrize(
    "files", [{"../x": "a"}, {"/etc/x": "a"}, {"x": {"from": "absent"}}, "absent", {"x": ["a"]}]
)
def test_bad_files_stop_the_run_before_any_call(run, files):
    done = run({"input": "a", "expected": "a"}, {"input": "a", "expected": "a", "files": files})
    assert (done.code, run.server.calls) == (2, [])
    assert "s.json, line 1" in done.err


def test_a_workspace_past_the_limit_stops_the_run_before_any_call(project, run):
    project.write("smartness-eval.yaml", "{agent: {workspace: .}, sandbox: {workspace_mb: 1}}")
    project.write("big.bin", bytes(2**21))
    done = run({"input": "a", "expected": "a"}, {"input": "a", "expected": "a", "files": {}})
    assert (done.code, run.server.calls, "big.bin" in done.err) == (2, [], True)


def test_without_confinement_real_tools_do_not_run(project, run, monkeypatch):
    cases = {"input": "a", "expected": "a"}, {"input": "echo b", "expected": "b", "files": {}}
    whole = run(*cases).json["run_id"]
    monkeypatch.setattr(self_test, "self_test", lambda _: ["no kernel support"])
    done = run(*cases)
    assert (done.json["partial"], done.results["b"]["status"]) == (True, "skipped")
    assert "no kernel support" in done.flags["partial_score"]
    assert [line["run_id"] for line in project.run("trend").json[0]["runs"]] == [whole]


def test_an_edited_fixture_makes_an_edited_case(project, run):
    case = {"input": "cat n.txt", "files": {"n.txt": {"from": "f.txt"}}, "expected": "5"}
    project.write("f.txt", "5")
    run(case)
    project.write("f.txt", "5\n")
    done = run(case, options=["--fail-on-regression"])
    assert (done.code, done.json["trend_vs_last"]["edited"]) == (3, ["a"])
