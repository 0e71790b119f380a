import json
import os
import shutil
import subprocess
import sys
import tempfile
import textwrap
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import pytest

from skills_eval.environments.sandbox.box import strongest_confinement

NOBODY = 65534
PACKAGES = ["skills_eval", "msgspec", "orjson", "psutil", "landlockpy", "seccompy"]


def python_for_nobody():
    """Ours may lie in root's home, and the packages' compiled parts need the same version."""
    for python in (sys.executable, "/usr/bin/python{}.{}".format(*sys.version_info)):
        try:
            subprocess.run([python, "-c", ""], user=NOBODY, cwd="/", check=True)
            return python
        except (OSError, subprocess.CalledProcessError):
            continue
    return pytest.skip("no Python of this version that an ordinary user can run")


@pytest.fixture(scope="session", params=["this user", "ordinary user"])
def driver(request):
    if type(strongest_confinement()).__name__ != "Landlock":
        pytest.skip("needs Landlock")
    ordinary = request.param == "ordinary user"
    if ordinary and os.getuid():
        pytest.skip("this user is an ordinary one")
    python = python_for_nobody() if ordinary else sys.executable
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        for name in PACKAGES:
            shutil.copytree(Path(find_spec(name).origin).parent, Path(folder, name))
        with subprocess.Popen(
            [python, shutil.copy(Path(__file__).with_name("driver.py"), folder)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd="/",
            env={"PATH": os.defpath},
            **({"user": NOBODY, "group": NOBODY, "extra_groups": []} if ordinary else {}),
        ) as process:
            process.uid = NOBODY if ordinary else os.getuid()
            yield process


class Lab:
    """A home folder with a workspace. Its user owns every file, so only the sandbox denies."""

    def __init__(self, root, driver):
        self.root, self.driver = root, driver
        self.home = root / "home"
        self.workspace = self.home / "workspace"

    def write(self, path, text="planted"):
        path = self.workspace / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def run(self, source, grant=None, timeout=20, kernel="", **settings):
        self.write("scripts/t.py", "import os, sys\n" + textwrap.dedent(source))
        for path in (self.root, *self.root.rglob("*")):
            os.lchown(path, self.driver.uid, -1)
        if grant:
            settings["tests"] = {"t": {"command": "python3 scripts/t.py", **grant}}
        request = {
            "workspace": str(self.workspace),
            "env": {"HOME": str(self.home), "PLANTED_KEY": "planted-key-1234"},
            "settings": settings,
            "timeout": timeout,
            "kernel": kernel,
        }
        print(json.dumps(request), file=self.driver.stdin, flush=True)
        result = SimpleNamespace(**json.loads(self.driver.stdout.readline()))
        assert result.uid == self.driver.uid
        return result

    def denied(self, source):
        """Fails in the sandbox and works without it. Returns the reason that the user sees."""
        result = self.run(source)
        assert result.status == "blocked", result
        control = self.run(source, kernel="none", allow_unconfined=True)
        assert control.status == "passed", control
        return result.reason


@pytest.fixture
def lab(driver):
    with tempfile.TemporaryDirectory() as root:
        yield Lab(Path(root).resolve(), driver)
