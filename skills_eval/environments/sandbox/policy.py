"""Works out what a script may touch, for whichever kernel enforces it."""

import os
import shutil
import site
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from skills_eval.common import secrets
from skills_eval.common.paths import PACKAGE, RESULTS_DIR, SKILL_ROOT
from skills_eval.common.text import Text
from skills_eval.environments.key_files import is_key_file
from skills_eval.environments.sandbox.whitelist import FOLDERS
from skills_eval.inputs.settings.sandbox import Grant
from skills_eval.model.errors import TrialBlocked

# What programs need of the system. The rest of /etc, /usr/local/etc, /opt and /proc is left out.
SYSTEM_PATHS = """
    /bin /sbin /lib /lib32 /lib64 /usr/bin /usr/sbin /usr/lib /usr/lib32 /usr/lib64 /usr/libexec
    /usr/share /usr/local/bin /usr/local/lib /usr/local/lib64 /usr/local/share /nix/store
    /etc/ld.so.cache /etc/localtime /etc/timezone /etc/os-release /etc/mime.types /etc/fonts
    /etc/passwd /etc/group /etc/nsswitch.conf /etc/hosts /etc/host.conf /etc/resolv.conf
    /etc/gai.conf /etc/services /etc/protocols /etc/ssl/certs /etc/ssl/cert.pem
    /etc/ssl/openssl.cnf /etc/pki/tls/certs /etc/pki/tls/openssl.cnf /etc/pki/ca-trust
    /etc/ca-certificates /etc/crypto-policies /etc/httpd/mime.types /etc/apache2/mime.types
    /dev/zero /dev/random /dev/urandom /proc/cpuinfo /proc/meminfo /proc/stat /proc/loadavg
    /sys/devices/system/cpu /System /opt/homebrew/Cellar /usr/local/Cellar
"""
_IN_PREFIX = ("lib", "lib64", "pyvenv.cfg", "ssl", "share/zoneinfo", "Python")
_HARMLESS_VARIABLES = ("LANG", "LC_ALL", "LC_CTYPE", "TZ", "LD_LIBRARY_PATH", "PYTHONHOME")


@dataclass(frozen=True, slots=True, eq=False)
class Policy:
    readable: tuple[Path, ...]  # each with all that lies below it
    listable: tuple[Path, ...]  # folders that hold something hidden: names only
    writable: tuple[Path, ...]
    programs: tuple[Path, ...]
    network: bool
    environment: dict[str, str]

    def can_read(self, path: Path) -> bool:
        return _below(real(path), {*self.readable, *self.writable})


def real(path: Path | str) -> Path:
    """Returns the path with links resolved. Unlike Path.resolve, it accepts a loop of links."""
    return Path(os.path.realpath(path))


def home_folder() -> Path:
    return real(os.path.expanduser("~"))  # noqa: PTH111 (Path.home may raise)


def granted_path(workspace: Path, name: str) -> Path:
    """Returns the real path that a grant names. Raises TrialBlocked if nothing is there."""
    path = real(workspace / os.path.expanduser(name))  # noqa: PTH111
    if not os.access(path, os.F_OK):
        raise TrialBlocked(Text("environments.grant_not_found", name=name))
    return path


def base_environment() -> dict[str, str]:
    kept = {name: os.environ[name] for name in _HARMLESS_VARIABLES if name in os.environ}
    return kept | {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()]),
        "PYTHONUTF8": "1",
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONNOUSERSITE": "" if site.ENABLE_USER_SITE else "1",
    }


class PolicyBuilder:
    """Builds policies, after walking the readable folders once for what must stay hidden."""

    def __init__(self, workspace: Path) -> None:
        self._workspace = workspace
        self._home = home_folder()
        imports = [path for path in _import_path() if not self._home.is_relative_to(path)]
        self._imports = list(dict.fromkeys([*imports, workspace, PACKAGE.parent]))
        self._installed = python_installation()
        self._hidden = {self._home, real(workspace / RESULTS_DIR), real(SKILL_ROOT / RESULTS_DIR)}
        roots = [*self._workspace_roots(), SKILL_ROOT, PACKAGE, *imports, *_editable_packages()]
        self._roots = {root for root in roots if not _below(root, self._installed)} | {*roots[:1]}
        self._walked: set[Path] = set()
        self._walk(self._roots)

    def policy(self, grant: Grant) -> Policy:
        """Returns the policy with a grant. Raises TrialBlocked if a granted path is missing."""
        granted = [self._granted(name) for name in grant.read]
        self._walk(granted)
        programs = [real(sys.executable), *map(self._program, grant.programs)]
        system = {real(name) for name in SYSTEM_PATHS.split() if os.access(name, os.F_OK)}
        roots = {*system, *self._installed, *self._roots, *granted, *programs}
        # A key file that the settings name is granted on purpose.
        readable, listable = open_around(roots, self._hidden - {*granted})
        variables = {name: os.environ[name] for name in grant.env if name in os.environ}
        for value in variables.values():
            secrets.remember(value)
        python_path = os.pathsep.join(map(str, self._imports))
        return Policy(
            readable=readable,
            listable=listable,
            writable=tuple(map(self._granted, grant.write)),
            programs=tuple(programs),
            network=grant.network,
            environment=base_environment() | variables | {"PYTHONPATH": python_path},
        )

    def _workspace_roots(self) -> list[Path]:
        """Returns the workspace or, if it holds the home folder, only its script folders."""
        if not self._home.is_relative_to(self._workspace):
            return [self._workspace]
        folders = [self._workspace / name for name in FOLDERS]
        return [folder for folder in folders if real(folder) == folder]

    def _granted(self, name: str) -> Path:
        return granted_path(self._workspace, name)

    def _program(self, name: str) -> Path:
        return self._granted(name if os.sep in name else shutil.which(name) or name)

    def _walk(self, roots: Iterable[Path]) -> None:
        """Notes what must stay hidden below the roots that have not been walked yet."""
        fresh = {*roots} - self._walked
        self._walked |= fresh
        skipped = {str(path) for path in (*self._installed, *self._walked, self._home)}
        self._hidden.update(private_paths(fresh, skipped))


def private_paths(roots: Iterable[Path], skipped: set[str]) -> Iterator[Path]:
    """Yields the key files and stored runs below the roots, and the folders that cannot be listed.

    Links are not followed, because the kernel judges a link by where it leads.
    """
    folders = [str(root) for root in roots if root.is_dir()]
    while folders:
        folder = folders.pop()
        try:
            entries = list(os.scandir(folder))
        except OSError:
            yield Path(folder)
            continue
        for entry in entries:
            if _is_private(entry, folder):
                yield real(entry.path)
            elif entry.is_dir(follow_symlinks=False) and entry.path not in skipped:
                folders.append(entry.path)


def open_around(roots: set[Path], hidden: set[Path]) -> tuple[tuple[Path, ...], tuple[Path, ...]]:
    """Returns what is readable of the roots less `hidden`, and the roots that are only listed."""
    holders = {parent for path in hidden for parent in path.parents}
    readable = {part for root in roots for part in _allowed_parts(root, hidden, holders)}
    return _outermost(readable), _outermost(roots & holders - hidden)


def _is_private(entry: os.DirEntry[str], folder: str) -> bool:
    name = entry.name.lower()
    if name == RESULTS_DIR.name:
        return Path(folder).name == RESULTS_DIR.parent.name
    return is_key_file(entry.path)


def _below(path: Path, folders: set[Path]) -> bool:
    return path in folders or not folders.isdisjoint(path.parents)


def _outermost(paths: set[Path]) -> tuple[Path, ...]:
    return tuple(sorted(path for path in paths if paths.isdisjoint(path.parents)))


def _allowed_parts(path: Path, hidden: set[Path], holders: set[Path]) -> Iterator[Path]:
    """Yields the largest parts of a path that hold nothing hidden, as rules can only allow."""
    if path in hidden or not os.access(path, os.F_OK):
        return
    if path not in holders:
        yield path
    elif path.is_dir() and os.access(path, os.R_OK | os.X_OK):
        for child in path.iterdir():
            if not child.is_symlink():
                yield from _allowed_parts(child, hidden, holders)


def _import_path() -> list[Path]:
    """Returns our import path, less the folders that Python was merely started in."""
    incidental = {real("."), real(sys.argv[0] if sys.argv else ".").parent}
    asked_for = {real(name) for name in os.environ.get("PYTHONPATH", "").split(os.pathsep) if name}
    unwanted = incidental - asked_for
    return [path for path in map(real, sys.path) if path not in unwanted]


def python_installation() -> set[Path]:
    """Returns the folders of Python and its packages, which are not searched for key files."""
    prefixes = {sys.prefix, sys.base_prefix, sys.base_exec_prefix}
    paths = [Path(prefix, name) for prefix in prefixes for name in _IN_PREFIX]
    paths += map(Path, [*site.getsitepackages(), site.getusersitepackages()])
    paths += [SKILL_ROOT / ".private-env", Path("/etc/python{}.{}".format(*sys.version_info))]
    return {real(path) for path in paths if os.access(path, os.F_OK)}


def _editable_packages() -> Iterator[Path]:
    """Yields the packages that setuptools installed as editable, which sys.path lacks."""
    for name, finder in sys.modules.copy().items():
        if name.startswith("__editable__"):
            for location in getattr(finder, "MAPPING", {}).values():
                yield from (real(location), real(f"{location}.py"))
