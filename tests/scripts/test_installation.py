"""The ways in which users get the project: a skill folder, a wheel, a git URL, and with plugins."""

import os
import shutil
import subprocess
import sys
import venv

import pytest

from skills_eval.common.paths import SKILL_ROOT

QUICK = ["--mode", "quick"]
needs_index = pytest.mark.skipif(not os.environ.get("CI"), reason="downloads; set CI=true")


def copy_project(target):
    unwanted = (
        ".git",
        ".private-env",
        "smartness-eval",
        "__pycache__",
        ".*_cache",
        ".hypothesis",
        ".venv",
    )
    return shutil.copytree(SKILL_ROOT, target, ignore=shutil.ignore_patterns(*unwanted))


def pip_install(source, target):
    options = ["-q", "--no-deps", "--no-index", "--no-build-isolation", "--no-compile"]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *options, "-t", target, source], check=True
    )


def seeing(*folders):
    paths = [*map(str, folders), *(p for p in sys.path if p and p != str(SKILL_ROOT))]
    return os.environ | {"PYTHONPATH": os.pathsep.join(paths), "PYTHONDONTWRITEBYTECODE": "1"}


def files(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def test_in_an_empty_workspace_little_is_measured_and_little_written(project, tmp_path):
    workspace = tmp_path / "workspace"
    skill = copy_project(workspace / "skills" / "smartness-eval")
    before = files(workspace)
    run = project.spawn(*QUICK, script=skill / "scripts/eval.py").json
    assert (run["agent"]["example"], run["overall_score"], run["grade"]) == (False, None, None)
    assert {dimension["score"] for dimension in run["dimensions"].values()} == {None}
    allowed = ("state/smartness-eval/", "skills/smartness-eval/.private-env/bytecode/")
    assert [name for name in files(workspace) - before if not name.startswith(allowed)] == []
    assert files(project.path) == set()


def test_a_pip_installed_plugin_is_a_fifteenth_dimension(project, tmp_path):
    pip_install(
        shutil.copytree(SKILL_ROOT / "examples/unit-conversion", tmp_path / "p"), tmp_path / "site"
    )
    project.write("state/conversions.log", "ok ok ok failed")
    agent = f"script:{SKILL_ROOT}/scripts/example_agent.py"
    dimensions = project.spawn(*QUICK, "--agent", agent, env=seeing(tmp_path / "site")).json[
        "dimensions"
    ]
    signals = dimensions["unit_conversion"]["breakdown"]
    assert len(dimensions) == 15
    assert (signals["tasks"]["n"], signals["telemetry"]["score"]) == (3, 75)
    assert dimensions["unit_conversion"]["weight"] == pytest.approx(5 / 105, abs=1e-3)


HOOK = "from skills_eval import *\nfrom skills_eval import hookimpl, Dimension, Family\n@hookimpl\n"
BROKEN = {
    "on_import": "raise RuntimeError('boom')",
    "misspelt_hook": HOOK + "def skills_eval_dimension(): pass",
    "in_hook": HOOK + "def skills_eval_checks(): raise SystemExit",
    "in_family": HOOK + "def skills_eval_dimensions(): return [Dimension('x', 1, [Family(len)])]",
    "taken_name": HOOK + "def skills_eval_dimensions(): return [Dimension('reasoning')]",
}


def test_broken_plugins_are_named_and_the_run_goes_on(project):
    for name, source in BROKEN.items():
        project.write(f"site/{name}.py", source)
    entry_points = "".join(f"{name} = {name}\n" for name in BROKEN)
    project.write("site/bad-1.dist-info/entry_points.txt", "[skills_eval]\n" + entry_points)
    project.write("site/bad-1.dist-info/METADATA", "Name: bad\nVersion: 1\n")
    environment = seeing(project.path / "site")
    done = project.spawn(*QUICK, "--agent", "none", env=environment)
    named = [
        flag["message"].split()[2]
        for flag in done.json["risk_flags"]
        if flag["code"] == "broken_plugin"
    ]
    assert (done.code, len(done.json["dimensions"]), sorted(named)) == (0, 14, sorted(BROKEN))
    checked = project.spawn(script=SKILL_ROOT / "scripts/check.py", env=environment)
    assert checked.code == 1
    assert "[FAIL] plugins" in checked.out


def test_the_wheel_runs_from_an_empty_folder_and_leaves_its_own_alone(project, tmp_path):
    site = tmp_path / "site"
    pip_install(copy_project(tmp_path / "source"), site)
    before = files(site)
    command = {"script": site / "bin/smartness-eval", "env": seeing(site)}
    run = project.spawn(*QUICK, **command).json
    assert run["agent"]["example"]
    assert run["evidence"]
    assert run["overall_score"] is not None
    assert "<svg" in project.spawn("show", "--format", "html", **command).out
    assert project.spawn("check", **command).code == 0
    assert project.spawn("init", "--agent", "command:cat", "--yes", **command).code == 0
    assert files(site) == before


@pytest.mark.parametrize("way", ["wheel", "git", "skills"])
def test_each_way_of_installing_runs_a_folder_case(project, tmp_path, way):
    workspace = shutil.copytree(SKILL_ROOT / "examples/harbour", tmp_path / "harbour")
    site, source = tmp_path / "site", copy_project(tmp_path / "source")
    script = site / "bin/smartness-eval"
    if way == "skills":
        script = source.rename(workspace / "skills/smartness-eval") / "scripts/eval.py"
    elif way == "git":
        git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "Release"]):
            subprocess.run([*git, *step], check=True)
        pip_install(f"git+{source.as_uri()}", site)
    else:
        pip_install(source, site)
    done = project.spawn("--suite", "golden.yaml", script=script, env=seeing(site), cwd=workspace)
    tide = done.results["tide-tuesday"]
    assert (tide["status"], done.json["overall_score"]) == ("passed", 100)
    assert "shell" in str(tide["transcripts"])


@pytest.fixture
def bare_python(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    venv.create(tmp_path / "bare")
    skill = copy_project(tmp_path / "checkout")
    return {"python": tmp_path / "bare/bin/python", "script": skill / "scripts/eval.py"}


def test_it_can_be_told_never_to_install(project, bare_python, monkeypatch):
    monkeypatch.setenv("SMARTNESS_EVAL_NO_INSTALL", "1")
    done = project.spawn(**bare_python)
    assert done.code == 2
    assert "pluggy" in done.err
    assert "pip install -r" in done.err


def test_a_failed_install_gets_a_plain_message(project, bare_python, monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    done = project.spawn(**bare_python)
    assert done.code == 2
    assert "The set-up failed" in done.err
    assert "Traceback" not in done.err


@needs_index
def test_a_bare_python_sets_itself_up_once_and_again_for_new_pins(project, bare_python, tmp_path):
    (next(tmp_path.glob("bare/lib/*/site-packages")) / "mine.py").write_text("reply = lambda q: 7")
    command = [*project.sums(1), "--agent", "python:mine:reply"]
    first, second = (project.spawn(*command, **bare_python) for _ in "12")
    assert first.json["overall_score"] == second.json["overall_score"] == 100
    with (tmp_path / "checkout/requirements.txt").open("a") as pins:
        pins.write("# newer\n")
    third = project.spawn(*QUICK, **bare_python)
    assert third.json["agent"]["example"]
    assert ["Setting up" in done.err for done in (first, second, third)] == [True, False, True]
    assert len(list(tmp_path.glob("checkout/.private-env/run-*"))) == 1
