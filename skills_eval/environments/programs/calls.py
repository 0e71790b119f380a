"""Decides the system calls that Landlock cannot judge, inside the supervisor.

A call that takes a path or an address is carried out here, on the supervisor's own copy of the
arguments, so the program cannot change them after they have been checked.
"""

import errno
import os
import struct
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from seccompy import syscall_name
from seccompy.notify import Notification

_AT_FDCWD, _AT_SYMLINK_NOFOLLOW = -100, 0x100
_UTIME_NOW, _UTIME_OMIT = 2**30 - 1, 2**30 - 2
_PATH_MAX = 4096
# For each call, the positions of its descriptor, path, first value and flags.
METADATA_CALLS = {
    "chmod": (None, 0, 1, None),
    "fchmod": (0, None, 1, None),
    "fchmodat": (0, 1, 2, None),
    "fchmodat2": (0, 1, 2, 3),
    "chown": (None, 0, 1, None),
    "lchown": (None, 0, 1, None),
    "fchown": (0, None, 1, None),
    "fchownat": (0, 1, 2, 4),
    "utime": (None, 0, 1, None),
    "utimes": (None, 0, 1, None),
    "futimesat": (0, 1, 2, None),
    "utimensat": (0, 1, 2, 3),
}


class Refused(Exception):
    """The call is not allowed. The arguments are the kind of refusal and what was asked for."""


class Call:
    """A system call that waits for the supervisor's answer."""

    def __init__(self, notification: Notification, writable: list[str]) -> None:
        self.id = notification.id
        self.name = syscall_name(notification.nr) or ""
        self.arguments = notification.args
        self.process = f"/proc/{notification.pid}"
        self.pid = notification.pid
        self._writable = tuple(f"{folder}/" for folder in writable)

    def integer(self, position: int) -> int:
        """Returns an argument as a C `int`."""
        return (self.arguments[position] + 2**31) % 2**32 - 2**31

    def memory(self, position: int, size: int) -> bytes:
        """Returns up to `size` bytes of what an argument points to."""
        with Path(self.process, "mem").open("rb", buffering=0) as memory:
            return os.pread(memory.fileno(), size, self.arguments[position])

    @contextmanager
    def writable_file(self, name: str, base: int = _AT_FDCWD, follow: bool = True) -> Iterator[str]:
        """Yields a path that stays with the named file, if that lies in a writable folder."""
        start = f"{self.process}/cwd" if base == _AT_FDCWD else f"{self.process}/fd/{base}"
        if name.startswith("/proc/self/"):
            name = self.process + name.removeprefix("/proc/self")
        path = name if name.startswith("/") else f"{start}/{name}" if name else start
        descriptor = os.open(path, os.O_PATH | (0 if follow or not name else os.O_NOFOLLOW))
        try:
            pinned = f"/proc/self/fd/{descriptor}"
            place = str(Path(pinned).readlink())
            if not f"{place}/".startswith(self._writable):
                raise Refused("write", place)
            yield pinned
        finally:
            os.close(descriptor)


def change_metadata(call: Call) -> None:
    """Changes the mode, owner or times of a file, if it lies in a writable folder."""
    base, path, value, flags = METADATA_CALLS[call.name]
    name = b""
    if path is not None and call.arguments[path]:
        name = call.memory(path, _PATH_MAX).partition(b"\0")[0]
    on_link = call.name == "lchown" or (flags and call.arguments[flags] & _AT_SYMLINK_NOFOLLOW)
    folder = _AT_FDCWD if base is None else call.integer(base)
    with call.writable_file(os.fsdecode(name), folder, follow=not on_link) as file:
        if "chmod" in call.name:
            Path(file).chmod(call.arguments[value] & 0o1777)  # never set-user-id
        elif "chown" in call.name:
            os.chown(file, call.integer(value), call.integer(value + 1))
        elif call.arguments[value]:
            os.utime(file, ns=_times(call, value, Path(file).stat()))
        else:
            os.utime(file)


def _times(call: Call, position: int, old: os.stat_result) -> tuple[int, int]:
    """Returns the access and modification times that the call asks for, in nanoseconds."""
    if call.name == "utime":
        accessed, modified = struct.unpack("2q", call.memory(position, 16))
        return accessed * 10**9, modified * 10**9
    unit = 1 if call.name == "utimensat" else 1000
    asked = struct.iter_unpack("2q", call.memory(position, 32))
    accessed, modified = (
        {_UTIME_NOW: time.time_ns(), _UTIME_OMIT: kept}.get(part, seconds * 10**9 + part * unit)
        for (seconds, part), kept in zip(asked, (old.st_atime_ns, old.st_mtime_ns), strict=True)
    )
    return accessed, modified


def check_signal(call: Call, tree: list[int]) -> None:
    """Refuses a signal to a process outside the tree, on kernels whose Landlock cannot."""
    target = call.integer(0)
    if target < -1:  # a process group, which lies wholly inside the tree or outside it
        ours = any(_group(pid) == -target for pid in tree)
    else:
        ours = target == 0 or any(Path(f"/proc/{pid}/task/{target}").exists() for pid in tree)
    if not ours:
        raise OSError(errno.EPERM if Path(f"/proc/{target}").exists() else errno.ESRCH, "")


def _group(pid: int) -> int:
    try:
        return os.getpgid(pid)
    except ProcessLookupError:
        return 0
