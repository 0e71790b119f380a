"""Installs the pinned libraries into a private folder, checking each download's hash."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

GET_PIP = (
    "Install pip for this Python (on Debian or Ubuntu: `apt install python3-pip`), "
    "or run this command with a Python that has it."
)


class InstallError(Exception):
    """Says what failed, and the remedy."""


def manual_command(pins: Path) -> str:
    """Returns the remedy that installs the libraries into the running Python."""
    if find_spec("pip"):
        return f"Run: {sys.executable} -m pip install -r {pins}"
    if find_spec("ensurepip"):
        return f"Run: {sys.executable} -m ensurepip && {sys.executable} -m pip install -r {pins}"
    return GET_PIP


def _run(*command: object) -> str | None:
    """Runs a command, and returns what it said if it failed."""
    environment = os.environ | {"PIP_REQUIRE_VIRTUALENV": "0"}
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, env=environment)
    said = done.stderr.strip() or done.stdout.strip()
    # An index URL can hold a password.
    return re.sub(r"//[^/\s]*@", "//", said) if done.returncode else None


def _python_with_pip(scratch: Path) -> Path:
    if find_spec("pip"):
        return Path(sys.executable)
    if not find_spec("ensurepip") or _run(sys.executable, "-m", "venv", scratch) is not None:
        raise InstallError(f"{sys.executable} has no pip, and cannot make one.\n{GET_PIP}")
    return scratch / ("Scripts" if os.name == "nt" else "bin") / "python"


def _pip_install(pins: Path, scratch: Path) -> Path:
    pip = [_python_with_pip(scratch / "pip"), "-m", "pip", "--disable-pip-version-check"]
    options = ["--require-hashes", "--no-deps", "--no-user", "--prefer-binary", "--no-cache-dir"]
    target = scratch / "packages"
    said = _run(*pip, "install", *options, "--no-input", "-q", "-t", target, "-r", pins)
    if said is None:
        return target
    if "hashes" in said.lower():
        raise InstallError(
            f"a download does not match its hash in {pins}, or has none there. Nothing was "
            "installed.\nCheck your package index or proxy, and get this skill's files again."
        )
    raise InstallError(f"{said.rpartition(chr(10))[2]}\nCheck the network. {manual_command(pins)}")


def _make_writable(folder: Path) -> bool:
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
    except OSError:
        return False
    return os.access(folder.parent, os.W_OK)


def install(pins: Path, folders: list[Path]) -> Path:
    """Installs into the first of `folders` that can be written, and returns it.

    It is built aside and renamed, so a kill or a second run at once leaves nothing half made.
    """
    if not (folder := next(filter(_make_writable, folders), None)):
        places = " or ".join(str(folder.parent) for folder in folders)
        raise InstallError(f"cannot write to {places}.\nSet XDG_CACHE_HOME to a writable folder.")
    home = folder.parent
    print(f"Setting up a private environment in {home}. This happens once.", file=sys.stderr)
    damaged = folder.exists()
    try:
        with tempfile.TemporaryDirectory(dir=home) as scratch:
            built = _pip_install(pins, Path(scratch))
            for older in home.glob(folder.name.rpartition("-")[0] + "-*"):
                if older != folder or damaged:
                    shutil.rmtree(older, ignore_errors=True)
            if not folder.exists():
                built.rename(folder)
    except OSError as error:
        raise InstallError(f"{error}\nCheck the space and permissions in {home}.") from None
    return folder
