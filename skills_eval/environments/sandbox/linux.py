"""Confinement on Linux: Landlock for files and signals, seccomp for the rest, and rlimits."""

import marshal
import os
import resource
import socket
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import landlockpy
import seccompy
from landlockpy import AccessFS, AccessNet, Ruleset, Scope

from skills_eval.common.text import Text
from skills_eval.environments.sandbox import syscalls
from skills_eval.environments.sandbox.launch import Launch
from skills_eval.environments.sandbox.policy import Policy, base_environment
from skills_eval.environments.sandbox.process import MB, Exit, Outcome, Pipes, supervise
from skills_eval.environments.sandbox.tree import ProcessTree

_SERVER = Path(__file__).with_name("fork_server.py")
_SERVER_SECONDS = 60  # for its start, on a machine under load
_SPARE_TASKS = 2048
_READ = AccessFS.READ_FILE | AccessFS.READ_DIR
_RUN = AccessFS.READ_FILE | AccessFS.EXECUTE
_WRITE_FILE = AccessFS.READ_FILE | AccessFS.WRITE_FILE | AccessFS.TRUNCATE
_WRITE = (_READ | _WRITE_FILE | AccessFS.REFER | AccessFS.REMOVE_DIR | AccessFS.REMOVE_FILE) | (
    AccessFS.MAKE_DIR | AccessFS.MAKE_REG | AccessFS.MAKE_SYM | AccessFS.MAKE_FIFO
)


def landlock_abi() -> int:
    """0 unless both Landlock and our seccomp filter can be used here."""
    try:
        seccompy.arch()
        return landlockpy.abi_version() if sys.maxsize > 2**32 and seccompy.supported() else 0
    except OSError:  # another architecture, or a container that refuses the calls
        return 0


class _Server:
    """Our end of one fork server, which runs one script at a time."""

    def __init__(self) -> None:
        self._socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._socket.settimeout(_SERVER_SECONDS)
        with theirs:
            # It is not yet confined, so nothing of the workspace may be on its import path.
            # Python fits its streams to what they are at its start, so they are pipes here too.
            self._process = subprocess.Popen(
                [sys.executable, _SERVER, str(theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                cwd="/",
                env=base_environment(),
                start_new_session=True,
            )
        for pipe in filter(None, (self._process.stdin, self._process.stdout, self._process.stderr)):
            pipe.close()

    def start(self, request: dict[str, Any], descriptors: Sequence[int]) -> None:
        self.tree = ProcessTree(self._receive())
        socket.send_fds(self._socket, [marshal.dumps(request)], descriptors)

    def fileno(self) -> int:
        return self._socket.fileno()

    def wait(self) -> Exit:
        status, cpu_seconds, peak_kb = self._receive()
        return Exit(os.waitstatus_to_exitcode(status), cpu_seconds, peak_kb * 1024)

    def close(self) -> None:
        self._socket.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(timeout=1)
        self._process.kill()
        self._process.wait()

    def _receive(self) -> Any:
        data = self._socket.recv(4096)
        message = marshal.loads(data) if data else "its fork server has ended"
        if isinstance(message, str):
            raise OSError(message)
        return message


class Landlock:
    def __init__(self, abi: int) -> None:
        self._abi = abi
        self._idle: list[_Server] = []
        self._lock = threading.Lock()
        self._rules: dict[Policy, list[tuple[str, AccessFS]]] = {}
        self._tasks = int(Path("/proc/loadavg").read_text().split()[3].partition("/")[2])
        maps = Path("/proc/self/maps").read_text(errors="replace").split()
        self._loaders = {path for path in map(Path, set(maps)) if path.name.startswith("ld-")}

    def enforced(self) -> list[Text]:
        signals = "scoped" if self._abi >= syscalls.SIGNAL_ABI else "refused"
        return [
            Text("environments.enforced_files", by=f"Landlock ABI {self._abi}"),
            Text("environments.enforced_calls"),
            Text(f"environments.enforced_signals_{signals}"),
        ]

    def run(self, launch: Launch) -> Outcome:
        request = {
            "argv": launch.argv,
            "cwd": str(launch.workspace),
            "env": launch.environment,
            "writable": [str(path) for path in (launch.scratch, *launch.policy.writable)],
            "filter": syscalls.program(self._abi, launch.policy.network),
            "rlimits": {
                resource.RLIMIT_DATA: launch.settings.memory_mb * MB,
                resource.RLIMIT_FSIZE: launch.settings.file_mb * MB,
                resource.RLIMIT_CORE: 0,
                # This counts all the user's threads, so it only stops a runaway between samples.
                resource.RLIMIT_NPROC: self._tasks + _SPARE_TASKS + 16 * launch.settings.processes,
            },
        }
        with self._lock:
            server = self._idle.pop() if self._idle else _Server()
        try:
            with Pipes() as pipes:
                with self._ruleset(launch) as ruleset:
                    server.start(request, [end.fileno() for end in (*pipes.theirs, ruleset)])
                outcome = supervise(
                    server, pipes, launch.stdin, launch.timeout, launch.limits, launch.stop
                )
        except BaseException:
            server.close()
            raise
        self._idle.append(server)
        if launch.stop.is_set():
            self.close()
        return outcome

    def close(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop().close()

    def _ruleset(self, launch: Launch) -> Ruleset:
        ruleset = Ruleset(
            handled_net=AccessNet.NONE, scoped=Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET
        )
        for path, access in self._standing_rules(launch.policy):
            with suppress(FileNotFoundError, PermissionError):  # then it stays out of reach
                ruleset.allow_path(path, access)
        ruleset.allow_path(launch.scratch, _WRITE)
        if launch.named_by_user:
            ruleset.allow_path(launch.script, AccessFS.READ_FILE)
        return ruleset

    def _standing_rules(self, policy: Policy) -> list[tuple[str, AccessFS]]:
        if policy not in self._rules:
            rules = [(path, AccessFS.READ_DIR) for path in policy.listable]
            rules += [(p, _READ if p.is_dir() else AccessFS.READ_FILE) for p in policy.readable]
            rules += [(p, _WRITE if p.is_dir() else _WRITE_FILE) for p in policy.writable]
            rules += [(path, _RUN) for path in (*policy.programs, *self._loaders)]
            rules += [(Path(os.devnull), _WRITE_FILE)]
            self._rules[policy] = [(str(path), access) for path, access in rules]
        return self._rules[policy]
