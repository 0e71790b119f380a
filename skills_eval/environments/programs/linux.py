"""Confines a program on Linux, with Landlock, a seccomp filter and a supervisor process."""

import os
import socket
import sys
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
from skills_eval.environments.programs.descendants import Descendants
from skills_eval.environments.sandbox import linux
from skills_eval.environments.sandbox.helper import END_SECONDS, Channel, Helper
from skills_eval.environments.sandbox.policy import base_environment
from skills_eval.environments.sandbox.process import Child, Pipes
from skills_eval.environments.sandbox.tree import ProcessTree
from skills_eval.inputs.settings.sandbox import SandboxSettings

# Each pair is for a folder and for a file.
_READ = (linux.READ | AccessFS.EXECUTE, AccessFS.READ_FILE | AccessFS.EXECUTE)
_WRITE = (linux.WRITE | AccessFS.EXECUTE | AccessFS.MAKE_SOCK, linux.WRITE_FILE)


class _SupervisedTree(ProcessTree):
    """The processes below a supervisor, which ends them when it is told to."""

    def __init__(self, descendants: Descendants, connection: socket.socket) -> None:
        super().__init__(descendants.root)
        self._descendants = descendants
        self._connection = connection

    def end(self) -> None:
        self._connection.send(b".")

    def members(self) -> set[psutil.Process]:
        return self._descendants.find()


class _Supervisor(Channel):
    """Our end of one supervisor, which `launcher` forks."""

    def __init__(self, launcher: Helper) -> None:
        super().__init__()
        self._process: psutil.Process | None = None
        try:
            with self.theirs:
                launcher.send({}, [self.theirs.fileno()])
        except OSError:
            self.socket.close()
            raise

    def start(self, request: dict[str, Any], descriptors: Sequence[int]) -> None:
        if not self._process:
            try:
                self._process = psutil.Process(self.receive())
            except psutil.Error as error:
                raise OSError(str(error)) from None
            self._descendants = Descendants(self._process.pid)
        self.tree: ProcessTree = _SupervisedTree(self._descendants, self.socket)
        self.send(request, descriptors)

    def dismiss(self) -> None:
        """Tells it to end, and does not wait."""
        with suppress(OSError):
            self.socket.shutdown(socket.SHUT_WR)

    def close(self) -> None:
        self.dismiss()
        with self.socket, suppress(ConnectionError, psutil.Error):
            self.socket.settimeout(END_SECONDS)
            try:
                while self.socket.recv(2**16):
                    pass
            except TimeoutError:
                if self._process:
                    self._process.kill()


def _start_launcher(abi: int) -> Helper:
    imports = [str(PACKAGE.parent), str(Path(seccompy.__file__).parent.parent)]
    own = {"PYTHONPATH": os.pathsep.join(imports), "PYTHONPYCACHEPREFIX": sys.pycache_prefix or ""}
    argv = ["-P", "-m", "skills_eval.environments.programs.supervisor", str(abi)]
    return Helper(argv, base_environment() | own)


class LinuxBackend:
    """Forks supervisors from one launcher, and keeps idle ones for the next program."""

    def __init__(self, abi: int, settings: SandboxSettings) -> None:
        self._abi = abi
        self._settings = settings
        self._launcher: Helper | None = None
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
            supervisor = self._idle.pop() if self._idle else self._new_supervisor()
        try:
            with _ruleset(command) as ruleset:
                supervisor.start(request, [end.fileno() for end in (*pipes.theirs, ruleset)])
            yield supervisor
        except BaseException:
            supervisor.close()
            raise
        with self._lock:
            self._idle.append(supervisor)
        if self._closed:
            self.close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            idle, self._idle = self._idle, []
            for supervisor in idle:
                supervisor.dismiss()  # so that they end side by side
            for supervisor in idle:
                supervisor.close()
            if self._launcher:
                self._launcher.close()

    def _new_supervisor(self) -> _Supervisor:
        if self._launcher and not self._launcher.running:
            self._launcher.close()
            self._launcher = None
        self._launcher = self._launcher or _start_launcher(self._abi)
        return _Supervisor(self._launcher)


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
