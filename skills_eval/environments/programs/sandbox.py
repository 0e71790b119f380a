"""Runs programs under the kernel's confinement, to their end or in the background."""

import math
import os
import sys
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

from skills_eval.common import secrets
from skills_eval.common.paths import PACKAGE, SKILL_ROOT
from skills_eval.common.text import Text
from skills_eval.environments.programs.background import BackgroundProgram
from skills_eval.environments.programs.command import Backend, Command
from skills_eval.environments.programs.installed import installed_paths, search_path
from skills_eval.environments.sandbox.policy import base_environment, granted_path, real
from skills_eval.environments.sandbox.process import Limits, Outcome, Pipes, supervise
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
        self._workspace = workspace or Path.cwd()
        private = [os.path.expanduser("~"), SKILL_ROOT, PACKAGE, *hidden]  # noqa: PTH111
        self._private = {*map(real, private), *([real(workspace)] if workspace else [])}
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
        with Pipes() as pipes:
            outcome = self._supervise(command, pipes, stdin, timeout, limits, self._closed)
        if outcome.limit == "stopped":
            raise RunStopped("The run was stopped.")
        return outcome

    def start(self, command: Command) -> BackgroundProgram:
        """Starts a long-lived program. It ends when it or this sandbox is closed."""
        memory_mb, processes = self.settings.memory_mb, self.settings.processes
        limits = Limits(math.inf, memory_mb * BACKGROUND_FACTOR, processes * BACKGROUND_FACTOR)
        with self._lock:
            return self._resources.enter_context(
                BackgroundProgram(
                    lambda pipes, stop: self._supervise(command, pipes, b"", math.inf, limits, stop)
                )
            )

    def close(self) -> None:
        """Ends every program that is still running."""
        self._closed.set()
        with self._lock:
            resources = self._resources.pop_all()
        resources.close()

    def _supervise(
        self,
        command: Command,
        pipes: Pipes,
        stdin: bytes,
        timeout: float,
        limits: Limits,
        stop: threading.Event,
    ) -> Outcome:
        with self._lock:
            if self._closed.is_set():
                raise RunStopped("The run was stopped.")
            backend = self._backend
        try:
            with backend.start(command, pipes) as child:
                return supervise(child, pipes, stdin, timeout, limits, stop)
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
        return Command(
            argv=(),
            cwd=self._workspace,
            env={
                "LANG": "C.UTF-8",
                **base_environment(),
                "PATH": os.pathsep.join(map(str, search_path(self._private))),
                "GIT_CONFIG_NOSYSTEM": "1",  # git stops at a settings file that it cannot read
                **variables,
            },
            readable=[*readable, *(self._granted(n) for grant in grants for n in grant.read)],
            listable=listable,
            writable=[self._granted(name) for grant in grants for name in grant.write],
            ports=(),
            listen=(),
        )

    def _granted(self, name: str) -> Path:
        return granted_path(self._workspace, name)


def _system_backend(settings: SandboxSettings) -> Backend:
    if sys.platform == "linux":
        from skills_eval.environments.programs.linux import LinuxBackend
        from skills_eval.environments.sandbox.linux import landlock_abi

        if abi := landlock_abi():
            return LinuxBackend(abi, settings)
    raise TrialBlocked(Text("environments.no_confinement"))
