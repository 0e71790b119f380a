# ruff: noqa: E402, PTH116, PTH120, PTH123, PTH208
# Whatever this file imports is copied for every script, so it imports little.
"""A bare interpreter that forks, confines the copy, and lets it run one script as `__main__`.

A fork costs a fraction of an interpreter's start. This file is run by path, with a socket as its
argument and no secret in its environment. Only the copy reads the request, so nothing of one
script is left in memory for the next. For each script, the socket carries:

    server: the copy's pid
    caller: the request, with the three streams and a Landlock ruleset as descriptors
    server: (wait status, CPU seconds, peak KB), or before that the copy: why it cannot be confined
"""

import sys

_AT_START = set(sys.modules)
# Most scripts import some of these, which takes longer than all the rest of a small one.
for _name in ("json", "re", "pathlib", "argparse"):
    __import__(_name)
_PRELOADED = set(sys.modules) - _AT_START

import _signal  # type: ignore[import-not-found]
import _socket
import ctypes
import gc
import marshal
import os
import resource
import select

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

MAX_REQUEST = 2**18
_PIDFD_OPEN, _LANDLOCK_RESTRICT_SELF = 434, 446  # the same on every architecture
_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS, _SECCOMP_MODE_FILTER = 1, 22, 38, 2
_CAPABILITY_VERSION, _CAP_DAC_OVERRIDE = 0x20080522, 1 << 1

_libc = ctypes.CDLL(None, use_errno=True)
_syscall, _prctl, _capget, _capset = _libc.syscall, _libc.prctl, _libc.capget, _libc.capset
_prctl.argtypes = [ctypes.c_int, *[ctypes.c_ulong] * 4]


class _Filter(ctypes.Structure):
    _fields_ = [("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p)]


def checked(result: int) -> int:
    """Returns the result of a C call, or raises its error."""
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def open_process(pid: int) -> int:
    """Does what `os.pidfd_open` does, which a Python that was built for old systems lacks."""
    return checked(_syscall(_PIDFD_OPEN, pid, 0))


def drop_capabilities() -> None:
    """Drops every capability but root's way past file modes, which Landlock overrules."""
    header, sets = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION), (ctypes.c_uint32 * 6)()
    checked(_capget(header, sets))
    kept = sets[0] & _CAP_DAC_OVERRIDE
    checked(_capset(header, (ctypes.c_uint32 * 6)(kept, kept)))
    checked(_prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))


def _serve(caller: _socket.socket) -> None:
    """Forks a copy for each script and reports its end. Returns only in a copy."""
    while pid := os.fork():
        try:
            os.setpgid(pid, pid)
            exited = open_process(pid)
            caller.send(marshal.dumps(pid))
            events = select.poll()
            events.register(exited, select.POLLIN)
            events.register(caller, select.POLLHUP)  # the caller is gone, even if by SIGKILL
            events.poll()
            os.close(exited)
        finally:
            os.killpg(pid, _signal.SIGKILL)
        _, status, usage = os.wait4(pid, 0)
        caller.send(marshal.dumps((status, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)))


def restrict(request: "dict[str, Any]", descriptors: list[int]) -> None:
    """Gives this process its streams, folder, resource limits and Landlock ruleset."""
    *streams, ruleset = descriptors
    for number, descriptor in enumerate(streams):
        os.dup2(descriptor, number)
    os.chdir(request["cwd"])
    for kind, limit in request["rlimits"].items():
        hard = resource.getrlimit(kind)[1]
        resource.setrlimit(kind, (limit if hard < 0 else min(limit, hard),) * 2)
    checked(_prctl(_PR_SET_PDEATHSIG, _signal.SIGKILL, 0, 0, 0))
    checked(_syscall(_LANDLOCK_RESTRICT_SELF, ruleset, 0))
    for descriptor in descriptors:
        os.close(descriptor)


def _confine(request: "dict[str, Any]", descriptors: list[int]) -> None:
    restrict(request, descriptors)
    program = _Filter(len(request["filter"]) // 8, request["filter"])
    checked(_prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.addressof(program), 0, 0))


def _ignored_in(change: "Callable[..., None]", folders: list[str]) -> "Callable[..., None]":
    """Wraps chmod or utime so that it does nothing in the script's own folders.

    The filter cannot see paths and refuses both everywhere, which would break shutil.copy.
    """

    def wrapper(path: "Any", *arguments: object, **options: object) -> None:
        place = "" if isinstance(path, int) else os.path.realpath(os.fsdecode(path))
        if any(f"{place}/".startswith(f"{folder}/") for folder in folders):
            os.stat(path)  # a missing file is still an error: Path.touch relies on it
        else:
            change(path, *arguments, **options)

    return wrapper


def _listing(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:  # then nothing can be imported from it either
        return []


def _run(request: "dict[str, Any]") -> None:
    """Does what `python3 SCRIPT args` does."""
    script = request["argv"][0]
    os.environ.clear()
    os.environ.update(request["env"])
    for name in ("chmod", "utime"):
        setattr(os, name, _ignored_in(getattr(os, name), request["writable"]))
    neighbours = {name.removesuffix(".py") for name in _listing(os.path.dirname(script))}
    kept = _PRELOADED if _PRELOADED.isdisjoint(neighbours) else set()  # its own json.py must win
    for name in set(sys.modules) - _AT_START - kept:
        del sys.modules[name]
    sys.argv[:] = request["argv"]
    sys.path[:] = [os.path.dirname(script), *request["env"]["PYTHONPATH"].split(os.pathsep)]
    main = sys.modules["__main__"] = type(sys)("__main__")
    vars(main).update(__file__=script, __cached__=None, __builtins__=sys.modules["builtins"])
    try:
        with open(script, "rb") as source:
            code = compile(source.read(), script, "exec", dont_inherit=True)
        exec(code, vars(main))
    except Exception as error:
        theirs = error.__traceback__ and error.__traceback__.tb_next
        sys.excepthook(type(error), error.with_traceback(theirs), theirs)
        sys.exit(1)


def _main() -> None:
    caller = _socket.socket(fileno=int(sys.argv[1]))
    drop_capabilities()
    compile("", "", "exec")  # the compiler sets itself up on first use
    gc.freeze()  # or each copy's collector would touch, and so copy, every page
    _serve(caller)
    data, attached, _, _ = caller.recvmsg(MAX_REQUEST, _socket.CMSG_SPACE(16))
    if not data:
        os._exit(0)
    try:
        request = marshal.loads(data)
        _confine(request, memoryview(attached[0][2]).cast("i").tolist())
    except Exception as error:
        caller.send(marshal.dumps(str(error)))
        os._exit(1)
    caller.close()
    _run(request)


if __name__ == "__main__":
    _main()
