import json
import os
import tempfile
import textwrap
from pathlib import Path
from types import SimpleNamespace

import pytest


@pytest.fixture(scope="session", params=["this user", "ordinary user"])
def driver(request, start_driver):
    with start_driver(Path(__file__).with_name("driver.py"), request.param != "this user") as one:
        yield one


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
