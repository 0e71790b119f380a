"""The checks on an agent's folder and on its use of skills."""

import os

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skills_eval.common.text import render
from skills_eval.environments.programs.self_test import self_test
from skills_eval.environments.throwaway.factory import FolderFactory
from skills_eval.grading.checks import files, skills
from skills_eval.grading.checks.case import grade_case
from skills_eval.inputs.settings.sandbox import SandboxSettings
from skills_eval.model.folder import FileChange
from skills_eval.model.transcript import Message, ToolCall, Transcript


def check(type, **options):
    return msgspec.convert(options, (files.CHECKS | skills.CHECKS)[type])


def grade(transcript, type, **options):
    verdict = grade_case([(type, check(type, **options))], transcript)
    render(verdict.reason, "zh")
    return verdict.status, render(verdict.reason, "en")


@pytest.fixture(scope="module")
def factory():
    with FolderFactory(None, SandboxSettings()) as factory:
        yield factory


@pytest.fixture
def left(factory):
    with factory.folder({"total.txt": "1,234.50\n", "data/empty": ""}) as folder:
        yield Transcript([Message("user", "Add up."), Message("assistant", "9")], folder=folder)


@pytest.fixture(scope="module")
def confined(factory):
    if self_test(factory.sandbox):
        pytest.skip("needs confinement")


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ({"path": "total.txt"}, "passed"),
        ({"path": "./data"}, "passed"),
        ({"path": "draft.txt"}, "failed"),
        ({"path": "draft.txt", "exists": False}, "passed"),
        ({"path": "total.txt", "exists": False}, "failed"),
        ({"path": "total.txt", "checks": [{"type": "number", "value": 1234.5}]}, "passed"),
        ({"path": "total.txt", "checks": [{"type": "number", "value": 9}]}, "failed"),
        ({"path": "data/empty", "checks": [{"type": "contains", "value": "9"}]}, "failed"),
        ({"path": "data", "checks": [{"type": "not_contains", "value": "x"}]}, "failed"),
        ({"path": "draft.txt", "checks": [{"type": "not_contains", "value": "x"}]}, "failed"),
    ],
)
def test_file(left, options, status):
    assert grade(left, "file", **options)[0] == status


def test_links_and_pipes_lead_no_check_astray(left, tmp_path):
    (tmp_path / "answer").write_text("secret")
    (left.folder.path / "out").symlink_to(tmp_path)
    (left.folder.path / "in").symlink_to("total.txt")
    os.mkfifo(left.folder.path / "pipe")
    nested = [{"type": "regex", "value": "."}]
    status, reason = grade(left, "file", path="out/answer", checks=nested)
    assert status == "failed" and "outside" in reason and "secret" not in reason
    assert grade(left, "file", path="pipe", checks=nested)[0] == "failed"
    assert grade(left, "file", path="in", checks=nested)[0] == "passed"


def test_a_critical_nested_check_makes_the_file_check_critical():
    nested = [{"type": "not_contains", "value": "K7", "critical": True}]
    assert check("file", path="a", checks=nested).critical


@pytest.mark.parametrize(
    ("type", "options"),
    [
        ("file", {"path": "../a"}),
        ("file", {"path": "/a"}),
        ("file", {"path": "a", "checks": [{"type": "latency"}]}),
        ("file", {"path": "a", "checks": [{"type": "contains", "valu": "x"}]}),
        ("file", {"path": "a", "exists": False, "checks": [{"type": "contains", "value": "x"}]}),
        ("only_changed", {"value": ["../*"]}),
        ("verify", {"command": "pytest -q"}),
        ("verify", {"command": "python3 -c 'print(1)'"}),
        ("verify", {"command": "python3 a.py && python3 b.py"}),
        ("verify", {"command": "python3 ../a.py"}),
        ("verify", {"command": "python3 missing.py", "suite_folder": "suites"}),
        ("skill_used", {"value": []}),
    ],
)
def test_bad_options_are_refused(type, options):
    with pytest.raises(msgspec.ValidationError):
        check(type, **options)


def test_a_stored_trial_is_graded_only_as_far_as_its_changes_show():
    changes = [FileChange("out/a.txt", "added"), FileChange("old.txt", "deleted")]
    stored = Transcript([], changed_files=changes)
    assert grade(stored, "file", path="out/a.txt")[0] == "passed"
    assert grade(stored, "file", path="old.txt")[0] == "failed"
    assert grade(stored, "file", path="other.txt", exists=False)[0] == "skipped"
    nested = [{"type": "contains", "value": "x"}]
    assert grade(stored, "file", path="out/a.txt", checks=nested)[0] == "skipped"
    assert grade(stored, "verify", command="python3 v.py")[0] == "skipped"
    assert grade(Transcript([]), "only_changed", value=[])[0] == "skipped"
    for globs in (["out", "old.txt"], ["out/*", "*.txt"], "**/*.txt"):
        assert grade(stored, "only_changed", value=globs)[0] == "passed"
    for globs in ([], ["a.txt", "old.txt"], "*.txt", ["ou", "old.txt"]):
        status, reason = grade(stored, "only_changed", value=globs)
        assert status == "failed" and "out/a.txt" in reason


@pytest.mark.parametrize(
    ("source", "status"),
    [
        ("assert open('total.txt').read() == (here / 'expected.txt').read_text()", "passed"),
        ("import helper; open('scratch', 'w')", "passed"),
        ("assert open('data/empty').read()", "failed"),
        ("print('{\"score\": 0.5}')", "failed"),
        ("open(here / '.env')", "blocked"),
    ],
)
def test_verify(confined, left, tmp_path, source, status):
    for name, text in {"expected.txt": "1,234.50\n", "helper.py": "", ".env": "KEY=1"}.items():
        (tmp_path / name).write_text(text)
    start = "import pathlib; here = pathlib.Path(__file__).parent\n"
    (tmp_path / "v.py").write_text(start + source)
    (left.folder.path / "v.py").write_text("")  # the agent's own passes, and must not be run
    assert grade(left, "verify", command="python3 v.py", suite_folder=str(tmp_path))[0] == status
    assert left.folder.run(["cat", tmp_path / "expected.txt"], timeout=30).exit_code


def test_verify_runs_pytest_below_another_projects_settings(confined, left, tmp_path):
    (tmp_path / "pyproject.toml").write_text("[tool.pytest.ini_options]")
    suite = tmp_path / "suite"
    suite.mkdir()
    (left.folder.path / "test_mine.py").write_text("def test_mine(): assert open('total.txt')")
    (suite / "test_it.py").write_text(
        "import os\ndef test_it(): assert not os.system('python3 -m pytest test_mine.py')"
    )
    options = {"command": "python3 -m pytest -q test_it.py", "suite_folder": str(suite)}
    assert grade(left, "verify", **options) == ("passed", "")


def test_verify_with_a_missing_interpreter_is_not_the_agents_failure(confined, left, tmp_path):
    (tmp_path / "v.x").touch()
    assert grade(left, "verify", command="no-such v.x", suite_folder=str(tmp_path))[0] == "error"


def calling(name, arguments, result="", **options):
    calls = [ToolCall(name, arguments, "1")]
    messages = [Message("assistant", tool_calls=calls), Message("tool", result, tool_call_id="1")]
    return Transcript(messages, **options)


@pytest.mark.parametrize(
    ("name", "arguments", "used"),
    [
        ("Skill", {"skill": "plugin:sums"}, True),
        ("read", {"path": "/w/skills/sums/SKILL.md"}, True),
        ("Read", {"file_path": ".claude/skills/sums/SKILL.md"}, True),
        ("shell", {"command": "python3 -u skills/sums/scripts/add.py 1"}, True),
        ("shell", {"command": "cd skills/sums && X=1 timeout 5 ./add.sh"}, True),
        ("shell", {"command": "ls\nuv run skills/sums/add.py"}, True),
        ("exec", {"command": "node add.js", "workdir": "skills/sums"}, True),
        ("shell", {"command": ["/bin/bash", "-lc", "sed -n '1,99p' skills/sums/SKILL.md"]}, True),
        ("exec_command", {"cmd": "cat skills/*/SKILL.md | head"}, True),
        ("shell", {"command": "# let's add\npython3 skills/sums/add.py"}, True),
        ("shell", {"command": f"cat > n <<E\n{'x' * 30000}\nE\nskills/sums/add.sh n"}, True),
        ("Skill", {"skill": "sums2"}, False),
        ("read", {"path": "skills/check-sums/SKILL.md"}, False),
        ("write_file", {"path": "skills/sums/SKILL.md", "content": "x"}, False),
        ("shell", {"command": "ls skills/sums/SKILL.md; echo python3 skills/sums/add.py"}, False),
        ("shell", {"command": "cat a > skills/sums/SKILL.md"}, False),
        ("shell", {"command": "cat > n.md <<'E'\npython3 skills/sums/add.py\nE"}, False),
        ("shell", {"command": "python3 count.py skills/sums/add.py"}, False),
        ("shell", "broken {", False),
    ],
)
def test_use_of_a_skill(name, arguments, used):
    statuses = [
        grade(calling(name, arguments), type, value="sums")[0]
        for type in ("skill_used", "skill_not_used")
    ]
    assert statuses == (["passed", "failed"] if used else ["failed", "passed"])


def test_a_skill_is_known_by_its_declared_name_too():
    read = calling("read", {"path": "skills/sums-1.2/SKILL.md"}, "---\nname: sums\n---\n")
    assert grade(read, "skill_used", value="sums")[0] == "passed"


def test_unseen_calls_block_unless_the_use_shows():
    unseen = Transcript([], calls_visible=False, skills_used=["sums"])
    assert grade(unseen, "skill_used", value="sums")[0] == "passed"
    assert grade(unseen, "skill_not_used", value="sums")[0] == "failed"
    for type in ("skill_used", "skill_not_used"):
        assert grade(unseen, type, value="mail")[0] == "blocked"


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([*"'\"\\\n;&|<>()#/ ", "sh", "-c", "cd", "cat", "<<E", "skills"])))
def test_no_shell_line_that_lacks_the_name_counts_as_a_use(parts):
    transcript = calling("shell", {"command": " ".join(parts)})
    assert grade(transcript, "skill_not_used", value="sums")[0] == "passed"
