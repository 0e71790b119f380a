import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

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


@pytest.fixture(scope="session")
def landlock():
    if type(strongest_confinement()).__name__ != "Landlock":
        pytest.skip("needs Landlock")


@pytest.fixture(scope="session")
def start_driver(landlock):
    """Starts a script as this user or an ordinary one, beside packages that both can read."""

    @contextmanager
    def start(script, ordinary, *arguments):
        if ordinary and os.getuid():
            pytest.skip("this user is an ordinary one")
        python = python_for_nobody() if ordinary else sys.executable
        with subprocess.Popen(
            [python, shutil.copy(script, folder), *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd="/",
            env={"PATH": os.defpath, "PLANTED_KEY": "planted-key-1234"},
            **({"user": NOBODY, "group": NOBODY, "extra_groups": []} if ordinary else {}),
        ) as process:
            process.uid = NOBODY if ordinary else os.getuid()
            yield process

    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        for name in PACKAGES:
            shutil.copytree(Path(find_spec(name).origin).parent, Path(folder, name))
        yield start
