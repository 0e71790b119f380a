"""A helper process that starts one confined program at a time, and ends all that it started.

It adopts the program's orphans, so `setsid` and double forks stay below it. It also answers the
system calls that the seccomp filter hands over. It holds no secret. For each program, the socket
given as its argument carries:

    caller: the request, with the three streams and a Landlock ruleset as descriptors
    caller: one byte, to end the program; closing the socket, even by SIGKILL, does the same
    supervisor: (wait status, CPU seconds, peak KB, refusals...), or why it could not start
"""

import ctypes
import errno
import gc
import marshal
import os
import select
import signal
import socket
import struct
import sys
import time
from contextlib import suppress
from functools import cache
from typing import Any, NoReturn

from seccompy import Filter
from seccompy.notify import Listener, RespFlag

from skills_eval.environments.programs import calls
from skills_eval.environments.programs.sockets import Sockets
from skills_eval.environments.sandbox.fork_server import checked, drop_capabilities, restrict
from skills_eval.environments.sandbox.syscalls import supervised_filter

_MAX_REQUEST = 2**20
_MAX_REFUSALS = 10
_PR_SET_CHILD_SUBREAPER = 36
_REAP_MILLISECONDS = 200
_NOT_FOUND, _NOT_RUNNABLE = 127, 126  # as a shell reports them


@cache
def _filter(abi: int) -> Filter:
    rules = supervised_filter(abi)
    _ = rules.program  # compiled once, before any fork
    return rules


def _descendants() -> list[int]:
    import psutil  # most programs leave nothing behind, and a small supervisor forks faster

    return [process.pid for process in psutil.Process().children(recursive=True)]


def _become_program(
    request: dict[str, Any], descriptors: list[int], supervisor: socket.socket
) -> NoReturn:
    """Confines this fork, sends the filter's listener to the supervisor, and runs the program."""
    try:
        os.setsid()
        restrict(request, descriptors)
        listener = _filter(request["abi"]).load()
        socket.send_fds(supervisor, [b"."], [listener.fileno()] if listener else [])
    except BaseException as error:
        supervisor.send(str(error).encode(errors="replace"))
        os._exit(1)
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores them
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execvpe(request["argv"][0], request["argv"], request["env"])
    except (OSError, ValueError) as error:
        problem = f"{request['argv'][0]}: {getattr(error, 'strerror', error)}\n"
        os.write(2, problem.encode(errors="replace"))
        os._exit(_NOT_FOUND if isinstance(error, FileNotFoundError) else _NOT_RUNNABLE)


class _Program:
    """A running program, whose calls are answered until it exits or the caller ends it."""

    def __init__(self, pid: int, listener: Listener, request: dict[str, Any]) -> None:
        self._pid = pid
        self._listener = listener
        self._writable = request["writable"]
        self._sockets = Sockets(listener, request["ports"], request["listen"])
        self._refused: dict[tuple[str, str], None] = {}
        self._exit: tuple[int, float, int] | None = None

    def serve(self, caller: socket.socket) -> None:
        exited = os.pidfd_open(self._pid)
        events = select.poll()
        for source in (exited, caller, self._listener):
            events.register(source, select.POLLIN)
        while not self._exit:
            ready = dict(events.poll(_REAP_MILLISECONDS))
            if caller.fileno() in ready:
                break
            if ready.get(self._listener.fileno(), 0) & select.POLLIN:
                with suppress(OSError):  # the calling process has just ended
                    self._answer(calls.Call(self._listener.recv(), self._writable))
            self._reap()
        os.close(exited)

    def end(self) -> tuple[object, ...]:
        """Kills the whole tree and returns the report.

        Signalling a process group cannot be outrun by forks, and no new group can form, because
        `setsid` and `setpgid` now wait for an answer.
        """
        while self._reap():
            for pid in _descendants():
                with suppress(ProcessLookupError):
                    os.killpg(os.getpgid(pid), signal.SIGKILL)
            time.sleep(0.001)
        self._listener.close()
        return (*(self._exit or ()), *self._refused)

    def _reap(self) -> bool:
        """Collects the children that have ended, and returns whether any is left."""
        try:
            while (ended := os.wait4(-1, os.WNOHANG))[0]:
                pid, status, usage = ended
                if pid == self._pid:
                    self._exit = (status, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
        except ChildProcessError:
            return False
        return True

    def _answer(self, call: calls.Call) -> None:
        try:
            done = self._carry_out(call)
        except calls.Refused as refusal:
            if len(self._refused) < _MAX_REFUSALS:
                self._refused[refusal.args] = None
            self._listener.respond(call.id, error=errno.EACCES)
        except (OSError, ValueError, OverflowError, struct.error) as error:
            self._listener.respond(call.id, error=getattr(error, "errno", 0) or errno.EINVAL)
        else:
            self._listener.respond(call.id, flags=RespFlag.NONE if done else RespFlag.CONTINUE)

    def _carry_out(self, call: calls.Call) -> bool:
        """Returns True if the call has been done here, and False if the kernel is to do it."""
        if call.name in calls.METADATA_CALLS:
            calls.change_metadata(call)
            return True
        if call.name == "connect":
            self._sockets.connect(call)
            return True
        if call.name == "bind":
            return self._sockets.bind(call)
        if call.name == "listen":
            self._sockets.check_listen(call)
        elif call.name.endswith("kill"):
            calls.check_signal(call, _descendants())
        return False


def _run(request: dict[str, Any], descriptors: list[int], caller: socket.socket) -> Any:
    """Runs one program to its end, and returns the message for the caller."""
    _filter(request["abi"])
    ours, theirs = socket.socketpair()
    with ours:
        with theirs:
            if not (pid := os.fork()):
                try:
                    _become_program(request, descriptors, theirs)
                finally:
                    os._exit(_NOT_RUNNABLE)  # the fork must never go on as a second supervisor
        for descriptor in descriptors:
            os.close(descriptor)
        problem, attached, _, _ = socket.recv_fds(ours, 4096, 1)
    if not attached:
        os.waitpid(pid, 0)
        return problem.decode(errors="replace")
    program = _Program(pid, Listener(attached[0]), request)
    try:
        program.serve(caller)
    finally:
        report = program.end()
    return report


def _main() -> None:
    caller = socket.socket(fileno=int(sys.argv[1]))
    caller.set_inheritable(False)
    drop_capabilities()
    checked(ctypes.CDLL(None, use_errno=True).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0))
    gc.freeze()
    while True:
        data, descriptors, _, _ = socket.recv_fds(caller, _MAX_REQUEST, 4)
        if not data:
            return
        if descriptors:  # otherwise it is the order to end a program that has ended already
            caller.send(marshal.dumps(_run(marshal.loads(data), descriptors, caller)))


if __name__ == "__main__":
    _main()
