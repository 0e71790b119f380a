"""Confinement on Linux: Landlock for files and signals, seccomp for the rest, and rlimits."""

import os
import resource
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
from skills_eval.environments.sandbox.helper import Helper
from skills_eval.environments.sandbox.launch import Launch
from skills_eval.environments.sandbox.policy import Policy, base_environment
from skills_eval.environments.sandbox.process import MB, Outcome, Pipes, supervise
from skills_eval.environments.sandbox.tree import ProcessTree
from skills_eval.inputs.settings.sandbox import SandboxSettings

_SERVER = Path(__file__).with_name("fork_server.py")
_SPARE_TASKS = 2048
READ = AccessFS.READ_FILE | AccessFS.READ_DIR
_RUN = AccessFS.READ_FILE | AccessFS.EXECUTE
WRITE_FILE = AccessFS.READ_FILE | AccessFS.WRITE_FILE | AccessFS.TRUNCATE
WRITE = (READ | WRITE_FILE | AccessFS.REFER | AccessFS.REMOVE_DIR | AccessFS.REMOVE_FILE) | (
    AccessFS.MAKE_DIR | AccessFS.MAKE_REG | AccessFS.MAKE_SYM | AccessFS.MAKE_FIFO
)


def landlock_abi() -> int:
    """Returns the Landlock version, or 0 unless Landlock and seccomp both work here."""
    try:
        seccompy.arch()
        return landlockpy.abi_version() if sys.maxsize > 2**32 and seccompy.supported() else 0
    except OSError:  # another architecture, or a container that refuses the calls
        return 0


def resource_limits(settings: SandboxSettings) -> dict[int, int]:
    """Returns the rlimits that every confined process gets."""
    tasks = int(Path("/proc/loadavg").read_text().split()[3].partition("/")[2])
    return {
        resource.RLIMIT_FSIZE: settings.file_mb * MB,
        resource.RLIMIT_CORE: 0,
        # This counts all the user's threads, so it only stops a runaway between samples.
        resource.RLIMIT_NPROC: tasks + _SPARE_TASKS + 16 * settings.processes,
    }


class _ForkServer(Helper):
    def start(self, request: dict[str, Any], descriptors: Sequence[int]) -> None:
        self.tree = ProcessTree(self.receive())
        self.send(request, descriptors)


class Landlock:
    def __init__(self, abi: int) -> None:
        self._abi = abi
        self._idle: list[_ForkServer] = []
        self._lock = threading.Lock()
        self._rules: dict[Policy, list[tuple[str, AccessFS]]] = {}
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
            "rlimits": resource_limits(launch.settings)
            | {resource.RLIMIT_DATA: launch.settings.memory_mb * MB},
        }
        with self._lock:
            server = self._idle.pop() if self._idle else _ForkServer([_SERVER], base_environment())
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
        ruleset.allow_path(launch.scratch, WRITE)
        if launch.named_by_user:
            ruleset.allow_path(launch.script, AccessFS.READ_FILE)
        return ruleset

    def _standing_rules(self, policy: Policy) -> list[tuple[str, AccessFS]]:
        if policy not in self._rules:
            rules = [(path, AccessFS.READ_DIR) for path in policy.listable]
            rules += [(p, READ if p.is_dir() else AccessFS.READ_FILE) for p in policy.readable]
            rules += [(p, WRITE if p.is_dir() else WRITE_FILE) for p in policy.writable]
            rules += [(path, _RUN) for path in (*policy.programs, *self._loaders)]
            rules += [(Path(os.devnull), WRITE_FILE)]
            self._rules[policy] = [(str(path), access) for path, access in rules]
        return self._rules[policy]
