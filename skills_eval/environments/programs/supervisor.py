"""A helper process that starts one confined program at a time, and ends all that it started.

It adopts the program's orphans, so `setsid` and double forks stay below it. It also answers the
system calls that the seccomp filter hands over. It holds no secret.

Starting Python takes far longer than a fork, so this file runs once, as a launcher. For each socket
that it is sent, it forks a supervisor. That sends its pid, and then for each program:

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
from typing import Any, NoReturn

from seccompy import Filter, supported
from seccompy.notify import Listener, RespFlag

from skills_eval.environments.programs import calls
from skills_eval.environments.programs.sockets import Sockets
from skills_eval.environments.sandbox.fork_server import (
    MAX_REQUEST,
    checked,
    drop_capabilities,
    open_process,
    restrict,
)
from skills_eval.environments.sandbox.syscalls import supervised_filter

_MAX_REFUSALS = 10
_PR_SET_CHILD_SUBREAPER = 36
_REAP_MILLISECONDS = 200
_NOT_FOUND, _NOT_RUNNABLE = 127, 126  # as a shell reports them


def _descendants() -> list[int]:
    import psutil  # most programs leave nothing behind, and a small supervisor forks faster

    return [process.pid for process in psutil.Process().children(recursive=True)]


def _become_program(rules: Filter, supervisor: socket.socket) -> NoReturn:
    """Confines this fork, waits for a request, and runs its program.

    The supervisor gets the filter's listener, and then the reason if the fork cannot be confined.
    """
    try:
        os.setsid()
        listener = rules.load()
        socket.send_fds(supervisor, [b"."], [listener.fileno()] if listener else [])
        data, descriptors, _, _ = socket.recv_fds(supervisor, MAX_REQUEST, 4)
        request = marshal.loads(data)
        restrict(request, descriptors)
    except Exception as error:
        supervisor.send(repr(error).encode(errors="replace"))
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
        exited = open_process(self._pid)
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


def _run_next(rules: Filter, caller: socket.socket) -> Any:
    """Runs the next program to its end, and returns the message for the caller.

    The fork is made before the request comes, which takes its cost out of the call.
    """
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with ours:
        with theirs:
            if not (pid := os.fork()):
                try:
                    ours.close()
                    caller.close()
                    _become_program(rules, theirs)
                finally:
                    os._exit(_NOT_RUNNABLE)  # the fork must never go on as a second supervisor
        problem, attached, _, _ = socket.recv_fds(ours, 4096, 1)
        data, descriptors = _next_request(caller)
        if attached:
            socket.send_fds(ours, [data], descriptors)
            problem = ours.recv(4096)  # nothing, once `exec` has closed the other end
        for descriptor in descriptors:
            os.close(descriptor)
    if problem:
        return problem.decode(errors="replace")  # the caller then ends this supervisor
    program = _Program(pid, Listener(attached[0]), marshal.loads(data))
    try:
        program.serve(caller)
    finally:
        report = program.end()
    return report


def _next_request(caller: socket.socket) -> tuple[bytes, list[int]]:
    """Waits for a request, and raises EOFError if the caller has gone."""
    while True:
        data, descriptors, _, _ = socket.recv_fds(caller, MAX_REQUEST, 4)
        if not data:
            raise EOFError
        if descriptors:  # otherwise it is the order to end a program that has ended already
            return data, descriptors


def _supervise(rules: Filter, caller: socket.socket) -> None:
    os.setsid()
    checked(ctypes.CDLL(None, use_errno=True).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0))
    caller.send(marshal.dumps(os.getpid()))
    with suppress(EOFError):
        while True:
            caller.send(marshal.dumps(_run_next(rules, caller)))
    os.wait()  # the waiting fork ends when its socket closes


def _main() -> None:
    rules, caller = supervised_filter(int(sys.argv[1])), socket.socket(fileno=int(sys.argv[2]))
    _ = rules.program  # compiled once, before any fork
    supported()  # its first call runs ldconfig, which each fork would otherwise do
    drop_capabilities()
    gc.freeze()
    with suppress(EOFError):
        while True:
            _, (descriptor,) = _next_request(caller)
            if not os.fork():
                try:
                    caller.close()
                    _supervise(rules, socket.socket(fileno=descriptor))
                finally:
                    os._exit(0)
            os.close(descriptor)
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:  # one that is still at work ends by itself
            pass
    os._exit(0)  # there is nothing to tidy, and the caller waits


if __name__ == "__main__":
    _main()
