import json

import pytest

from skills_eval.common.paths import CONFIG_DIR, SKILL_ROOT
from skills_eval.common.text import render
from skills_eval.environments.sandbox.box import Sandbox
from skills_eval.environments.sandbox.commands import run_command
from skills_eval.inputs.settings.sandbox import SandboxSettings
from skills_eval.model.task import CommandTask

NAMES = ["skill_manifests", "skill_references", "scripts_compile", "state_files"]
MANIFEST = "---\nname: a\ndescription: Does things\n---\n"


def run(name, workspace, files=()):
    for path, content in dict(files).items():
        (workspace / path).parent.mkdir(parents=True, exist_ok=True)
        (workspace / path).write_bytes(content.encode() if isinstance(content, str) else content)
    command = f"python3 scripts/workspace/{name}.py"
    with Sandbox(workspace, SandboxSettings()) as sandbox:
        task = CommandTask(id=name, digest="", dimensions={}, command=command)
        return run_command(task, sandbox, 30)[0]


def check(name, workspace, sound, broken, ignored):
    verdict = run(name, workspace, sound | broken | ignored)
    assert verdict.score == pytest.approx(len(sound) / len(sound | broken)), verdict
    for lang in ("en", "zh"):
        reason = render(verdict.reason, lang)
        assert {path for path in sound | broken | ignored if path in reason} == set(broken)
    return render(verdict.reason, "en")


@pytest.mark.parametrize("name", NAMES)
def test_our_own_files_earn_no_score(name, tmp_path):
    copy = {
        "skills/ours/SKILL.md": MANIFEST + "Run scripts/eval.py",
        "skills/ours/scripts/eval.py": "",
        "skills/ours/skills_eval/api.py": "",
        "state/smartness-eval/runs/1.json": "{}",
    }
    assert run(name, tmp_path, copy).status == "skipped"
    assert run(name, SKILL_ROOT).status == "skipped"
    assert f"scripts/workspace/{name}.py" in json.dumps(
        (CONFIG_DIR / "task-suite.json").read_text()
    )


def test_manifests(tmp_path):
    sound = {
        "skills/plain/SKILL.md": MANIFEST,
        "skills/windows/SKILL.md": "\ufeff" + MANIFEST.replace("\n", "\r\n"),
        "skills/group/colon/SKILL.md": "---\ndescription: Use when: asked\n---\n",
    }
    broken = {
        "skills/bare/SKILL.md": "# Title",
        "skills/mute/SKILL.md": "---\nname: mute\ndescription: ''\n---\n",
        "skills/huge/SKILL.md": MANIFEST + "x" * 300_000,
    }
    check("skill_manifests", tmp_path, sound, broken, {"skills/plain/template/SKILL.md": ""})


def test_a_skill_linked_from_outside(tmp_path):
    (tmp_path / "SKILL.md").write_text(MANIFEST)
    (tmp_path / "workspace/skills").mkdir(parents=True)
    (tmp_path / "workspace/skills/linked").symlink_to(tmp_path)
    assert "outside the workspace" in repr(run("skill_manifests", tmp_path / "workspace").reason)


def test_references(tmp_path):
    sound = {
        "skills/a/SKILL.md": "运行`{baseDir}/scripts/go.py`，见 [guide](my%20guide.md#top). "
        "See scripts/shared.sh. Not these: https://x.invalid/scripts/a.py, scripts/<name>.py, "
        "[site](https://x.invalid/a.html), `![x](sample.png)`, scripts/*.py, out/report.md"
    }
    broken = {"skills/b/SKILL.md": "请运行scripts/gone.py来查询, and read [this](notes.md)."}
    ignored = dict.fromkeys(["skills/a/scripts/go.py", "skills/a/my guide.md"], "")
    ignored |= {"scripts/shared.sh": "", "skills/c/SKILL.md": "Refers to nothing."}
    reason = check("skill_references", tmp_path, sound, broken, ignored)
    assert "missing notes.md, scripts/gone.py" in reason


def test_scripts(tmp_path):
    sound = {
        "scripts/ok.py": "raise SystemExit",
        "skills/a/gbk.py": "# coding: gbk\n'中'".encode("gbk"),
    }
    broken = {"scripts/bad.py": "x = 1\ndef (", "skills/a/null.py": "\0"}
    ignored = {"skills/a/env/pyvenv.cfg": "", "skills/a/env/lib/old.py": "print 1"}
    assert "bad.py (line 2" in check("scripts_compile", tmp_path, sound, broken, ignored)


@pytest.mark.parametrize(
    "text",
    [
        "Put helpers in a folder (e.g. `scripts/rotate_pdf.py`).",
        "- **Example**: `scripts/rotate_pdf.py` for PDF tasks",
        "For example:\n\n```sh\npython scripts/rotate.py\n```",
        "## Examples\n\nRead references/finance.md\n\n## Next",
        "Run scripts/my_script.py",
        "例如 scripts/rotate.py。",
    ],
)
def test_an_example_path_is_not_a_missing_file(tmp_path, text):
    broken = {"skills/b/SKILL.md": f"{text}\nRun scripts/gone.py"}
    reason = check("skill_references", tmp_path, {}, broken, {"skills/a/SKILL.md": text})
    assert reason.rstrip(").").endswith("missing scripts/gone.py")


def test_newer_syntax_is_not_broken_and_an_error_names_the_python(tmp_path):
    files = {
        "scripts/nested.py": 'print(f"{", ".join(row["names"])}")',
        "scripts/generic.py": "def first[T](items: list[T]) -> T: ...",
        "scripts/open.py": 'print(f"{name")',
    }
    reason = render(run("scripts_compile", tmp_path, files).reason, "en")
    assert [name for name in files if name in reason] == ["scripts/open.py"]
    assert "[Python 3." in reason


def test_state_files(tmp_path):
    sound = {
        "state/bom.json": '\ufeff{"a": NaN}',
        "state/wide.json": "[1]".encode("utf-16"),
        "state/live.jsonl": '\ufeff{"a": 1}\r\n\r\n{"being": "writt',
    }
    broken = {"state/cut.json": '{"a": [', "state/none.json": "", "state/d/l.jsonl": "1\n{\n2\n"}
    ignored = {"state/notes.md": "{", "state/empty.jsonl": ""}
    assert "l.jsonl (line 2" in check("state_files", tmp_path, sound, broken, ignored)
