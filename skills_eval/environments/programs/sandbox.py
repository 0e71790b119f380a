"""Runs programs under the kernel's confinement, to their end or in the background."""

import math
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

from skills_eval.common import secrets
from skills_eval.common.paths import PACKAGE, SKILL_ROOT
from skills_eval.common.text import Text
from skills_eval.environments.programs.background import BackgroundProgram
from skills_eval.environments.programs.command import Backend, Command
from skills_eval.environments.programs.hosts import HostProxy, loopback_ports
from skills_eval.environments.programs.installed import installed_paths, search_path
from skills_eval.environments.sandbox.policy import (
    base_environment,
    granted_path,
    home_folder,
    open_around,
    private_paths,
    real,
)
from skills_eval.environments.sandbox.process import Child, Limits, Outcome, Pipes, supervise
from skills_eval.inputs.settings.sandbox import SandboxSettings
from skills_eval.model.errors import RunStopped, TrialBlocked, TrialError

BACKGROUND_FACTOR = 4  # a gateway's memory and processes serve several trials at once


class ProgramSandbox:
    """Confines programs, with the grants of `settings.skills`. Safe to use from many threads.

    Relative grants start at `workspace`. It, the home folder and the `hidden` paths stay
    unreadable even where they lie inside a system folder.
    """

    def __init__(
        self, settings: SandboxSettings, workspace: Path | None = None, hidden: Iterable[Path] = ()
    ) -> None:
        self.settings = settings
        self.workspace = workspace
        private = [home_folder(), SKILL_ROOT, PACKAGE, *hidden, *filter(None, [workspace])]
        self._private = set(map(real, private))
        self._without_keys: dict[Path, tuple[tuple[Path, ...], tuple[Path, ...]]] = {}
        self._closed = threading.Event()
        self._lock = threading.Lock()
        self._resources = ExitStack()

    def __enter__(self) -> "ProgramSandbox":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def enforced(self) -> list[Text]:
        """Returns what this system enforces. Raises TrialBlocked if it cannot confine."""
        with self._lock:
            return self._backend.enforced()

    def command(
        self,
        argv: Sequence[str | Path],
        *,
        cwd: Path,
        home: Path,
        tmp: Path,
        env: Mapping[str, str] | None = None,
        readable: Iterable[Path] = (),
        writable: Iterable[Path] = (),
        ports: Iterable[int] = (),
        listen: Iterable[int] = (),
    ) -> Command:
        """Describes a program that may write `cwd`, `home`, `tmp` and `writable`."""
        with self._lock:
            base = self._base
        return Command(
            argv=list(map(str, argv)),
            cwd=cwd,
            env={**base.env, "HOME": str(home), "TMPDIR": str(tmp), **(env or {})},
            readable=[*base.readable, *map(real, readable)],
            listable=base.listable,
            writable=[*base.writable, *map(real, (cwd, home, tmp, *writable))],
            ports=[*base.ports, *ports],
            listen=list(listen),
        )

    def without_key_files(self, folder: Path) -> tuple[tuple[Path, ...], tuple[Path, ...]]:
        """Returns the readable and listable paths that open a folder, but not its key files."""
        if folder not in self._without_keys:
            root, home = real(folder), home_folder()
            hidden = {home, *private_paths([] if root == home else [root], {str(home)})}
            self._without_keys[folder] = open_around({root}, hidden)
        return self._without_keys[folder]

    def run(
        self,
        command: Command,
        *,
        timeout: float,
        stdin: bytes = b"",
        disk_is_full: Callable[[], bool] | None = None,
    ) -> Outcome:
        """Runs the program to its end, and then ends whatever it started.

        Raises TrialBlocked where this system cannot confine it, TrialError if it cannot be
        started, and RunStopped once the sandbox is closed.
        """
        settings = self.settings
        limits = Limits(settings.output_mb, settings.memory_mb, settings.processes, disk_is_full)
        with Pipes() as pipes, self._started(command, pipes) as child:
            outcome = supervise(child, pipes, stdin, timeout, limits, self._closed)
        if outcome.limit == "stopped":
            raise RunStopped("The run was stopped.")
        return outcome

    def start(self, command: Command) -> BackgroundProgram:
        """Starts a long-lived program. It ends when it or this sandbox is closed."""
        memory_mb = self.settings.memory_mb * BACKGROUND_FACTOR
        processes = self.settings.processes * BACKGROUND_FACTOR

        def watch(program: BackgroundProgram) -> Outcome:
            limits = Limits(math.inf, memory_mb, processes, None, program.enforce_trial_limits)
            with self._started(command, program.pipes) as child:
                program.tree = child.tree
                return supervise(child, program.pipes, b"", math.inf, limits, program.stop)

        with self._lock:
            return self._resources.enter_context(BackgroundProgram(watch, self.settings))

    def close(self) -> None:
        """Ends every program that is still running."""
        self._closed.set()
        with self._lock:
            resources = self._resources.pop_all()
        resources.close()

    @contextmanager
    def _started(self, command: Command, pipes: Pipes) -> Iterator[Child]:
        with self._lock:
            if self._closed.is_set():
                raise RunStopped("The run was stopped.")
            backend = self._backend
        try:
            with backend.start(command, pipes) as child:
                yield child
        except OSError as error:
            raise TrialError(Text("environments.cannot_confine", error=str(error))) from None

    @cached_property
    def _backend(self) -> Backend:
        backend = _system_backend(self.settings)
        self._resources.callback(backend.close)
        return backend

    @cached_property
    def _base(self) -> Command:
        """What every program gets: the installed programs, and the skills' grants."""
        grants = self.settings.skills.values()
        names = {name for grant in grants for name in grant.env}
        variables = {name: os.environ[name] for name in names & os.environ.keys()}
        for value in variables.values():
            secrets.remember(value)
        readable, listable = installed_paths(self._private)
        for name in (name for grant in grants for name in grant.read):
            opened, listed = self.without_key_files(self._granted(name))
            readable, listable = readable + opened, listable + listed
        hosts = [host for grant in grants for host in grant.hosts]
        ports = loopback_ports(hosts)
        if hosts:
            proxy = HostProxy(hosts)
            self._resources.callback(proxy.close)
            variables |= proxy.environment
            ports.append(proxy.server_port)
        return Command(
            argv=(),
            cwd=Path(),
            env={
                "LANG": "C.UTF-8",
                **base_environment(),
                "PATH": os.pathsep.join(map(str, search_path(self._private))),
                "GIT_CONFIG_NOSYSTEM": "1",  # git stops at a settings file that it cannot read
                **variables,
            },
            readable=readable,
            listable=listable,
            writable=[self._granted(name) for grant in grants for name in grant.write],
            ports=ports,
            listen=(),
        )

    def _granted(self, name: str) -> Path:
        return granted_path(self.workspace or Path.cwd(), name)


def _system_backend(settings: SandboxSettings) -> Backend:
    if sys.platform == "linux":
        from skills_eval.environments.programs.linux import LinuxBackend
        from skills_eval.environments.sandbox.linux import landlock_abi

        if abi := landlock_abi():
            return LinuxBackend(abi, settings)
    if sys.platform == "darwin" and find_spec("nono_py"):
        from skills_eval.environments.programs.macos import MacBackend

        return MacBackend()
    raise TrialBlocked(Text("environments.no_confinement"))
