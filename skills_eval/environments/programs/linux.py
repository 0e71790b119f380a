"""Confines a program on Linux, with Landlock, a seccomp filter and a supervisor process."""

import marshal
import os
import socket
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil
import seccompy
from landlockpy import AccessFS, Ruleset, Scope

from skills_eval.common.paths import PACKAGE
from skills_eval.common.text import Text
from skills_eval.environments.programs.command import Command
from skills_eval.environments.sandbox import linux
from skills_eval.environments.sandbox.policy import base_environment
from skills_eval.environments.sandbox.process import Child, Pipes
from skills_eval.environments.sandbox.tree import ProcessTree
from skills_eval.inputs.settings.sandbox import SandboxSettings

# Each pair is for a folder and for a file.
_READ = (linux.READ | AccessFS.EXECUTE, AccessFS.READ_FILE | AccessFS.EXECUTE)
_WRITE = (linux.WRITE | AccessFS.EXECUTE | AccessFS.MAKE_SOCK, linux.WRITE_FILE)


class _SupervisedTree(ProcessTree):
    """The processes below a supervisor, which ends them when it is told to."""

    def __init__(self, supervisor: int, connection: socket.socket) -> None:
        super().__init__(supervisor)
        self._connection = connection

    def end(self) -> None:
        self._connection.send(b".")

    def members(self) -> set[psutil.Process]:
        with suppress(psutil.Error):
            return set(psutil.Process(self.leader).children(recursive=True))
        return set()


class _Supervisor(linux.Server):
    """Our end of one supervisor process."""

    def __init__(self, abi: int) -> None:
        imports = [str(PACKAGE.parent), str(Path(seccompy.__file__).parent.parent)]
        super().__init__(
            ["-P", "-m", "skills_eval.environments.programs.supervisor", str(abi)],
            base_environment() | {"PYTHONPATH": os.pathsep.join(imports)},
        )

    def start(self, request: dict[str, Any], descriptors: Sequence[int]) -> None:
        self.tree = _SupervisedTree(self._process.pid, self._socket)
        socket.send_fds(self._socket, [marshal.dumps(request)], descriptors)


class LinuxBackend:
    """Keeps idle supervisors for the next program, because starting one takes far longer."""

    def __init__(self, abi: int, settings: SandboxSettings) -> None:
        self._abi = abi
        self._settings = settings
        self._idle: list[_Supervisor] = []
        self._lock = threading.Lock()
        self._closed = False

    def enforced(self) -> list[Text]:
        return [Text("environments.programs_linux", abi=self._abi)]

    @contextmanager
    def start(self, command: Command, pipes: Pipes) -> Iterator[Child]:
        request = {
            "argv": list(command.argv),
            "cwd": str(command.cwd),
            "env": dict(command.env),
            "writable": list(map(str, command.writable)),
            "ports": list(command.ports),
            "listen": list(command.listen),
            "rlimits": linux.resource_limits(self._settings),
        }
        with self._lock:
            supervisor = self._idle.pop() if self._idle else _Supervisor(self._abi)
        try:
            with _ruleset(command) as ruleset:
                supervisor.start(request, [end.fileno() for end in (*pipes.theirs, ruleset)])
            yield supervisor
        except BaseException:
            supervisor.close()
            raise
        self._idle.append(supervisor)
        if self._closed:
            self.close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            while self._idle:
                self._idle.pop().close()


def _ruleset(command: Command) -> Ruleset:
    """Returns the Landlock rules. They allow no port, so only the supervisor can open one."""
    ruleset = Ruleset(scoped=Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET)
    groups = [
        (command.listable, (AccessFS.READ_DIR, AccessFS.NONE)),
        ([*command.readable, Path("/proc")], _READ),
        ([*command.writable, Path(os.devnull)], _WRITE),
    ]
    for paths, (for_folder, for_file) in groups:
        for path in paths:
            with suppress(FileNotFoundError, PermissionError):  # then it stays out of reach
                ruleset.allow_path(path, for_folder if path.is_dir() else for_file)
    return ruleset
