"""Makes the libraries importable, from a private folder if the user's Python lacks them.

That folder goes in front of the user's own packages and hides none of the others, so plugins and
an agent's own imports keep working.
"""

import os
import re
import sys
import tomllib
import zlib
from contextlib import suppress
from importlib import invalidate_caches, metadata
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parents[2]
PRIVATE = ROOT / ".private-env"
NEVER_INSTALL = "SMARTNESS_EVAL_NO_INSTALL"

_SWITCHED = "SMARTNESS_EVAL_SWITCHED_TO"
_CACHE = PRIVATE / "bytecode"
_LAST_PYTHON = _CACHE / "last-python"


def _stop(message: str) -> NoReturn:
    print(message, file=sys.stderr)
    sys.exit(2)


def _release(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]


def _is_installed(requirement: str) -> bool:
    wanted, _, marker = requirement.partition(";")
    if marker and f"'{sys.platform}'" not in marker:  # our only markers name a platform
        return True
    name, _, oldest = wanted.partition(">=")
    try:
        return _release(metadata.version(name)) >= _release(oldest)
    except metadata.PackageNotFoundError:
        return False


def _missing(extra: str | None) -> list[str]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    if not extra and any(word.lower().endswith((".xlsx", ".xlsm")) for word in sys.argv[1:]):
        extra = "xlsx"  # requirements.txt pins it too
    needed = project["dependencies"] + (project["optional-dependencies"][extra] if extra else [])
    return [requirement for requirement in needed if not _is_installed(requirement)]


def _private_homes() -> list[Path]:
    """Returns the skill's own private folder, and one in the user's cache for a read-only skill."""
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    copy = f"{zlib.crc32(os.fsencode(ROOT)):08x}"
    return [PRIVATE, Path(cache, "smartness-eval", copy, PRIVATE.name)]


def _last_python() -> str:
    try:
        return os.fsdecode(_LAST_PYTHON.read_bytes())
    except OSError:
        return ""


def _remember_python() -> None:
    if _last_python() != sys.executable:
        with suppress(OSError):
            _LAST_PYTHON.parent.mkdir(parents=True, exist_ok=True)
            _LAST_PYTHON.write_bytes(os.fsencode(sys.executable))


def _is_chosen() -> bool:
    """Returns whether the user picked this Python, whose packages their agent may need."""
    if "OPENCLAW_SHELL" in os.environ:
        return False
    if sys.prefix in (os.environ.get("VIRTUAL_ENV"), os.environ.get("CONDA_PREFIX")):
        return True
    if sys.prefix != sys.base_prefix:
        names = {package.name for package in metadata.distributions()}
        if names - {"pip", "setuptools", "wheel"}:
            return True
    return sys.stdin is not None and sys.stdin.isatty()


def _switch_to_last_python() -> None:
    """Runs the command again under the Python that last worked, unless the user chose this one.

    A chat or a scheduled job finds `python3` on another PATH than the owner's terminal does.
    """
    last = _last_python()
    was_tried = os.environ.get(_SWITCHED) == last  # a wrapper script reports another executable
    if was_tried or last == sys.executable or not os.access(last, os.X_OK) or _is_chosen():
        return
    print(f"{sys.executable} lacks the libraries, so this runs under {last}.", file=sys.stderr)
    os.environ[_SWITCHED] = last
    command = [last, *sys.orig_argv[1:]]
    if os.name == "nt":  # where exec would not wait
        import subprocess

        sys.exit(subprocess.call(command))
    os.execv(last, command)


def _set_up(pins: Path, folders: list[Path], missing: list[str]) -> Path:
    from .install import InstallError, install, manual_command

    if os.environ.get(NEVER_INSTALL, "") not in ("", "0"):
        problem = f"{NEVER_INSTALL} is set, and these are missing: {', '.join(missing)}"
        _stop(f"{problem}\n{manual_command(pins)}")
    try:
        return install(pins, folders)
    except InstallError as error:
        _stop(f"The set-up failed: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def activate(extra: str | None = None) -> list[Path]:
    """Makes the project and its libraries importable, and returns the folders added for that."""
    if os.access(ROOT, os.W_OK) and not sys.pycache_prefix:
        sys.pycache_prefix = str(_CACHE)  # no __pycache__ in the user's workspace
    sys.dont_write_bytecode = bool(sys.flags.dont_write_bytecode)
    pins = ROOT / (f"requirements-{extra}.txt" if extra else "requirements.txt")
    python = zlib.crc32(f"{sys.version}{sys.platform}".encode())
    name = f"{extra or 'run'}-{python:08x}-{zlib.crc32(pins.read_bytes()):08x}"
    folders = [home / name for home in _private_homes()]
    added = [ROOT, *filter(os.path.isdir, folders)][:2]
    others = [path for path in sys.path if Path(path) != ROOT / "scripts"]
    sys.path[:] = [*map(str, added), *others]
    if missing := _missing(extra):
        if not extra:
            _switch_to_last_python()
        added = [ROOT, _set_up(pins, folders, missing)]
        sys.path[:] = [*map(str, added), *others]
        invalidate_caches()
    if not extra:
        _remember_python()
    return added
