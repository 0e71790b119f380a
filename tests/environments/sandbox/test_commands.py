import json
import shlex
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skills_eval.common.paths import SKILL_ROOT
from skills_eval.common.text import render
from skills_eval.environments.sandbox import box
from skills_eval.environments.sandbox.commands import grade, run_command
from skills_eval.environments.sandbox.launch import Unconfined
from skills_eval.environments.sandbox.process import Outcome
from skills_eval.environments.sandbox.whitelist import FOLDERS, admit, words_of
from skills_eval.inputs.settings.sandbox import CommandGrant, SandboxSettings
from skills_eval.model.errors import RunStopped, TrialBlocked, TrialError
from skills_eval.model.task import CommandTask

quick = settings(derandomize=True, max_examples=150, deadline=None, database=None)


def task(command="", **fields):
    return CommandTask(id="t", digest="", dimensions={}, command=command, **fields)


@pytest.fixture
def sandbox(tmp_path):
    (tmp_path / "scripts").mkdir()
    (tmp_path / "scripts/echo.py").write_text("import sys; print(sys.argv[1:])")
    (tmp_path / "outside.py").write_text("")
    (tmp_path / "scripts/link.py").symlink_to("../outside.py")
    with box.Sandbox(tmp_path, SandboxSettings(allow_unconfined=True)) as sandbox:
        yield sandbox


@pytest.mark.parametrize(
    ("command", "rule"),
    [
        ("bash scripts/echo.py", "program"),
        ("python3", "program"),
        ([], "program"),
        ("python3 -c pass", "flag"),
        (["python3", "-m", "json.tool"], "flag"),
        ("python3 /scripts/echo.py", "relative"),
        ("python3 scripts/../scripts/echo.py", "parent"),
        ("python3 outside.py", "folder"),
        ("python3 scripts_old/echo.py", "folder"),
        ("python3 scripts/link.py", "link"),
        ("python3 scripts/echo.py | head", "shell"),
        ("python3 scripts/echo.py 'open", "quotes"),
        (["python3", "scripts/echo.py", "\0"], "text"),
        (["python3", "scripts/echo.py", "x" * 20_000], "text"),
    ],
)
def test_a_refused_command_names_its_rule(sandbox, command, rule):
    verdict, outcome = run_command(task(command), sandbox, 20)
    assert (verdict.status, verdict.score, outcome) == ("blocked", None, None)
    assert verdict.reason.key == f"environments.rule_{rule}"
    assert render(verdict.reason, "en") != render(verdict.reason, "zh")


def test_arguments_are_plain_text(sandbox):
    arguments = ["-c", "a; b", "$HOME", "../x", "/etc", "中文"]
    for command in (words := ["python3", "./scripts/echo.py", *arguments], shlex.join(words)):
        assert run_command(task(command), sandbox, 20)[1].stdout == f"{arguments}\n"


def test_a_missing_script_is_not_a_wrong_answer(sandbox):
    assert run_command(task("python3 scripts/absent.py"), sandbox, 20)[0].status == "error"


def test_the_workspace_comes_before_the_skill(sandbox):
    command, workspace = "python3 scripts/example_agent.py", sandbox.workspace
    assert admit(command, workspace)[0].parent == SKILL_ROOT / "scripts"
    (workspace / "scripts/example_agent.py").touch()
    assert admit(command, workspace)[0].parent == workspace / "scripts"


def test_a_grant_does_not_pass_to_another_command_with_its_id(sandbox):
    sandbox.settings.tests["t"] = CommandGrant(command="python3 scripts/echo.py a", network=True)
    assert run_command(task(["python3", "scripts/echo.py", "a"]), sandbox, 20)[0].ok
    verdict, outcome = run_command(task("python3 scripts/echo.py b"), sandbox, 20)
    assert (verdict.reason.key, outcome) == ("environments.grant_for_another", None)


def test_a_grant_of_a_missing_path_is_named(sandbox):
    sandbox.settings.tests["t"] = CommandGrant(command="python3 scripts/echo.py", read=["absent"])
    verdict, _ = run_command(task("python3 scripts/echo.py"), sandbox, 20)
    assert (verdict.status, verdict.reason.values) == ("blocked", {"name": "absent"})


def test_our_own_scripts_run_where_nothing_is_enforced(tmp_path, monkeypatch):
    monkeypatch.setattr(box, "strongest_confinement", Unconfined)
    with box.Sandbox(tmp_path, SandboxSettings()) as sandbox:
        verdict, _ = run_command(task("python3 scripts/workspace/state_files.py"), sandbox, 20)
        assert verdict.status == "skipped"
        assert "not confined" in render(sandbox.enforced()[0], "en")


def test_many_threads_get_their_own_results(sandbox):
    def output(number):
        return run_command(task(f"python3 scripts/echo.py {number}"), sandbox, 20)[1].stdout

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(output, range(30))) == [f"['{number}']\n" for number in range(30)]
    sandbox.close()
    with pytest.raises(RunStopped):
        output(0)


@pytest.mark.parametrize(
    ("stdout", "code", "status", "score"),
    [
        ("", 0, "passed", 1),
        ("", 2, "failed", 0),
        ('{"score": 1}', 0, "passed", 1),
        ('{"score": 0.25, "details": {"a": 1}}', 1, "failed", 0.25),
        ('[info] start\n{"score": 1}\n{\n "score": 0.5\n}\ndone', 0, "failed", 0.5),
        ('结果：{"score": 0.5}', 0, "failed", 0.5),
        ('{"player": {"score": 30}}', 0, "passed", 1),
        ('{"score": null}', 0, "skipped", None),
        ('{"score": NaN}', 0, "error", None),
        ('{"score": 85}', 0, "error", None),
        ('{"score": -0.1}', 0, "error", None),
        ('{"score": true}', 0, "error", None),
        ("{'score': 0.1}", 0, "error", None),
        ('{"step": 1}\n{"score": 0.1, "details": oops}', 0, "error", None),
    ],
)
def test_with_no_type(stdout, code, status, score):
    verdict = grade(task(), Outcome(code, stdout, ""))
    assert (verdict.status, verdict.score) == (status, score)


@pytest.mark.parametrize(
    ("fields", "passes"),
    [
        ({"type": "exit_code", "expected": 3}, True),
        ({"type": "exit_code"}, False),
        ({"type": "stdout_contains", "contains": "loading"}, True),
        ({"type": "stdout_contains", "contains": "warning"}, False),
        ({"type": "json_path_exists", "path": "a.none"}, True),
        ({"type": "json_path_exists", "path": "a.b"}, False),
        ({"type": "json_path_equals", "path": "a.n", "expected": 1.0}, True),
        ({"type": "json_path_equals", "path": "a.n", "expected": True}, False),
    ],
)
def test_by_type(fields, passes):
    verdict = grade(task(**fields), Outcome(3, 'loading\n{"a": {"n": 1, "none": null}}', "warning"))
    assert verdict.ok is passes
    assert passes or (render(verdict.reason, "en") and render(verdict.reason, "zh"))


@quick
@given(st.floats(), st.text(st.characters(codec="utf-8", exclude_characters="{[")))
def test_a_printed_score_is_found_among_log_lines(score, log):
    verdict = grade(task(), Outcome(0, f"{log}\n{json.dumps({'score': score})}\n{log}", ""))
    assert verdict.score == (score if 0 <= score <= 1 else None)


@quick
@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=8)))
def test_a_quoted_line_gives_back_its_words(words):
    assert words_of(shlex.join(words)) == words


@quick
@given(st.lists(st.sampled_from([*FOLDERS, "..", ".", "", "eval.py", "skills_eval", "-c", "~"])))
def test_an_admitted_script_lies_in_a_known_folder(parts):
    try:
        script, _ = admit(["python3", "/".join(parts)], SKILL_ROOT)
    except (TrialBlocked, TrialError):
        return
    assert script.relative_to(SKILL_ROOT).parts[0] in FOLDERS


def test_a_scripts_own_module_wins_over_one_that_is_preloaded(project):
    project.write("scripts/json.py", "mine = True")
    project.write("scripts/uses_it.py", "import json\nassert json.mine")
    project.write("s.json", [{"command": ["python3", "scripts/uses_it.py"]}])
    assert project.run("--suite", "s.json").json["overall_score"] == 100
