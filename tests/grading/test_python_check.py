import pickle
import sys

import msgspec
import pytest

from skills_eval.common.text import render
from skills_eval.grading.checks import python
from skills_eval.grading.checks.case import grade_case

SOURCE = """
import sys
from skills_eval import failed
from polite_words import WORD

def polite(transcript): return WORD in transcript.reply
def strict(transcript): return failed("too long", 0.5)
def forgets(transcript): pass
def exits(transcript): sys.exit(0)
"""


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(python, "_allowed", python._allowed)
    (tmp_path / "my_checks.py").write_text(SOURCE)
    (tmp_path / "polite_words.py").write_text("WORD = 'please'")
    (tmp_path / "broken.py").write_text("def (")
    (tmp_path / "own_package").mkdir()
    (tmp_path / "own_package" / "deep.py").write_text(
        f"open({str(tmp_path / 'ran')!r}, 'w').close()\ndef yes(transcript): return True"
    )
    python.allow_modules(tmp_path, [])
    return tmp_path


@pytest.mark.parametrize(
    ("name", "reply", "status", "words"),
    [
        ("polite", "Yes, please.", "passed", ""),
        ("polite", "No.", "failed", "my_checks:polite"),
        ("strict", "", "failed", "too long"),
        ("forgets", "", "error", "returned NoneType"),
        ("exits", "", "error", "SystemExit"),
    ],
)
def test_the_function_gives_the_verdict(build, said, name, reply, status, words):
    check = pickle.loads(pickle.dumps(build("python", value=f"my_checks:{name}")))
    verdict = grade_case([("python", check)], said(reply))
    assert verdict.status == status
    assert words in render(verdict.reason, "en")


@pytest.mark.parametrize(
    ("value", "problem"),
    [
        ("json:dumps", "top level of the workspace"),
        ("own_package.deep:yes", "check_modules"),
        ("own_package/deep:yes", "may not run"),
        ("../my_checks:polite", "may not run"),
        ("my_checks", "a module and a function"),
        ("my_checks:sys.exit", "no function"),
        ("broken:f", "SyntaxError"),
    ],
)
def test_anything_else_is_refused_at_load(build, workspace, value, problem):
    with pytest.raises(msgspec.ValidationError, match=problem):
        build("python", value=value)
    assert not (workspace / "ran").exists()


def test_the_settings_may_name_another_module(build, said, workspace):
    python.allow_modules(workspace, ["own_package.deep"])
    assert build("python", value="own_package.deep:yes").grade(said("")).ok


def test_a_file_does_not_replace_an_installed_module(build, said, workspace):
    (workspace / "json.py").write_text("def yes(transcript): return True")
    assert build("python", value="json.py:yes").grade(said("")).ok
    assert hasattr(sys.modules["json"], "loads")
