"""The launcher's set-up, with real pip, on a checkout that needs one tiny local library."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
import venv
from pathlib import Path
from zipfile import ZipFile

import pip
import pytest
import yaml

from skills_eval.common.paths import SKILL_ROOT

PROJECT = '[project]\ndependencies = ["tiny>=1"]\noptional-dependencies.xlsx = ["sheets>=1"]'
MAIN = "import sys, tiny\ndef main(): print(sys.executable, tiny.__file__, sep='\\n')"


def write_wheel(folder, name):
    """Writes a wheel, and returns its pin."""
    path = folder / f"{name}-1-py3-none-any.whl"
    with ZipFile(path, "w") as wheel:
        wheel.writestr(f"{name}.py", "")
        info = f"{name}-1.dist-info"
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{info}/RECORD", "")
    return f"{name}==1 --hash=sha256:{hashlib.sha256(path.read_bytes()).hexdigest()}\n"


@pytest.fixture
def skill(tmp_path, monkeypatch):
    root = tmp_path / "skill"
    shutil.copytree(SKILL_ROOT / "scripts", root / "scripts")
    (root / "skills_eval/cli").mkdir(parents=True)
    for name, text in {"__init__.py": "", "cli/main.py": MAIN}.items():
        (root / "skills_eval" / name).write_text(text)
    (root / "pyproject.toml").write_text(PROJECT)
    pins = write_wheel(tmp_path, "tiny") + write_wheel(tmp_path, "sheets")
    (root / "requirements.txt").write_text(pins)
    for name in ("PYTHONPATH", "VIRTUAL_ENV", "XDG_CACHE_HOME", "SMARTNESS_EVAL_NO_INSTALL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    return root


def new_python(folder, with_pip=True, with_tiny=False):
    venv.create(folder, symlinks=True)
    site = next(folder.glob("lib/*/site-packages"))
    if with_pip:
        (site / "pip").symlink_to(Path(pip.__file__).parent)
    if with_tiny:
        with ZipFile(next(folder.parent.glob("tiny-*.whl"))) as wheel:
            wheel.extractall(site)
    return folder / "bin/python"


def launch(python, skill, *arguments, **variables):
    command = [python, skill / "scripts/eval.py", *arguments]
    options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
    return subprocess.run(command, env=os.environ | variables, **options)


@pytest.mark.parametrize("pin", ["tiny==1 --hash=sha256:" + "0" * 64, "tiny==1"])
def test_a_download_without_the_pinned_hash_is_not_installed(skill, tmp_path, pin):
    (skill / "requirements.txt").write_text(pin)
    done = launch(new_python(tmp_path / "a"), skill)
    assert (done.returncode, list(skill.rglob("tiny.py"))) == (2, [])
    assert "does not match its hash" in done.stderr


def test_a_skill_folder_that_cannot_be_written_uses_the_cache(skill, tmp_path):
    (skill / ".private-env").touch()  # stops even root from making the folder
    python = new_python(tmp_path / "a")
    refused = launch(python, skill, XDG_CACHE_HOME=str(skill / ".private-env"))
    assert "Set XDG_CACHE_HOME" in refused.stderr
    first, second = launch(python, skill), launch(python, skill)
    assert ["Setting up" in done.stderr for done in (first, second)] == [True, False]
    assert Path(second.stdout.splitlines()[1]).is_relative_to(Path.home() / ".cache")


def test_a_python_with_no_pip_is_not_told_to_run_it(skill, tmp_path):
    python = new_python(tmp_path / "a", with_pip=False)
    site = next(tmp_path.glob("a/lib/*/site-packages"))
    (site / "debian.pth").write_text("import sys; sys.modules['ensurepip'] = None")
    done = launch(python, skill)
    assert done.returncode == 2
    assert "apt install python3-pip" in done.stderr
    assert "-m pip" not in done.stderr


def test_a_run_from_chat_uses_the_python_that_was_set_up(skill, tmp_path):
    owners, other = new_python(tmp_path / "a", with_tiny=True), new_python(tmp_path / "b")
    assert launch(owners, skill).stderr == ""
    from_chat = launch(other, skill, OPENCLAW_SHELL="exec")
    assert from_chat.stdout.splitlines()[0] == str(owners)
    assert "Setting up" not in from_chat.stderr
    chosen = launch(other, skill, VIRTUAL_ENV=str(tmp_path / "b"))
    assert chosen.stdout.splitlines()[0] == str(other)


def test_naming_a_workbook_installs_its_reader(skill, tmp_path):
    assert launch(new_python(tmp_path / "a", with_tiny=True), skill, "s.XLSX").returncode == 0
    assert list(skill.glob(".private-env/run-*/sheets.py"))


def test_an_editable_install_runs_the_checkout(tmp_path):
    python = new_python(tmp_path / "a")
    libraries = os.pathsep.join(p for p in sys.path if p and Path(p).resolve() != SKILL_ROOT)
    options = {"env": os.environ | {"PYTHONPATH": libraries}, "cwd": tmp_path, "check": True}
    flags = ["-q", "--no-deps", "--no-index", "--no-build-isolation"]
    subprocess.run([python, "-m", "pip", "install", *flags, "-e", SKILL_ROOT], **options)
    code = "from skills_eval.common.paths import SKILL_ROOT; print(SKILL_ROOT)"
    shown = subprocess.check_output([python, "-c", code], env=options["env"], cwd=tmp_path)
    assert shown.decode().strip() == str(SKILL_ROOT)


def test_the_manifests_agree_and_follow_the_agent_skills_format():
    front = (SKILL_ROOT / "SKILL.md").read_text(encoding="utf-8").split("---")[1]
    fields = yaml.safe_load(front)
    project = tomllib.loads((SKILL_ROOT / "pyproject.toml").read_text())["project"]
    meta = json.loads((SKILL_ROOT / "_meta.json").read_text())
    assert fields["metadata"]["version"] == project["version"] == meta["version"]
    assert set(fields) <= {"name", "description", "license", "compatibility", "metadata"}
    assert not re.search(r": [\[{]", front)  # the reference validator refuses flow style
