"""Connects and binds sockets for a confined program, inside the supervisor.

The supervisor makes the socket itself and puts it in the place of the program's. Borrowing the
program's own would need `pidfd_getfd`, which Docker refuses.
"""

import errno
import os
import socket
import sys
from collections.abc import Sequence
from ipaddress import ip_address
from pathlib import Path

from seccompy.notify import AddFdFlag, Listener

from skills_eval.environments.programs.calls import Call, Refused

_LOOPBACK = {socket.AF_INET: "127.0.0.1", socket.AF_INET6: "::1"}
_CONNECT_SECONDS = 5
_LISTENING = "0A"


class Sockets:
    """Lets a program reach `ports` on 127.0.0.1 and its own listeners, and listen on loopback."""

    def __init__(self, listener: Listener, ports: Sequence[int], listen: Sequence[int]) -> None:
        self._listener = listener
        self._ports = ports
        self._listen = {0, *listen}  # 0 asks for any free port
        self._bound: dict[int, tuple[str, int]] = {}  # by the socket's inode

    def connect(self, call: Call) -> None:
        family, host, port = _address(call)
        if family == socket.AF_UNIX:
            if host.startswith("\0"):
                raise Refused("socket", host.strip("\0"))
            with call.writable_file(host) as path, socket.socket(family) as made:
                made.settimeout(_CONNECT_SECONDS)
                made.connect(path)
                self._hand_over(call, made)
            return
        host = _LOOPBACK[socket.AF_INET] if host == "0.0.0.0" else host
        if not (host == "127.0.0.1" and port in self._ports) and not self._listens(host, port):
            if host == "::1" and port in self._ports:  # `localhost` then falls back to IPv4
                raise OSError(errno.ECONNREFUSED, "")
            raise Refused("hosts", f"[{host}]:{port}" if ":" in host else f"{host}:{port}")
        with _tcp_socket(host) as made:
            made.settimeout(_CONNECT_SECONDS)
            made.connect((host, port))
            self._hand_over(call, made)

    def bind(self, call: Call) -> bool:
        """Returns False for a socket that is not TCP, which the kernel may bind by itself."""
        if not _is_tcp(call):
            return False
        _, host, port = _address(call)
        if port not in self._listen:
            raise Refused("listen", str(port))
        host = host if ip_address(host).is_loopback else _LOOPBACK[socket.AF_INET]
        with _tcp_socket(host) as made:
            made.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            made.bind((host, port))
            self._bound[os.fstat(made.fileno()).st_ino] = made.getsockname()[:2]
            self._hand_over(call, made)
        return True

    def check_listen(self, call: Call) -> None:
        """Refuses an unbound TCP socket, which would listen on every address."""
        if _is_tcp(call) and _socket_path(call).stat().st_ino not in self._bound:
            raise Refused("listen", "0")

    def _listens(self, host: str, port: int) -> bool:
        """Returns whether one of the program's own sockets still listens there."""
        inodes = {str(inode) for inode, bound in self._bound.items() if bound == (host, port)}
        table = Path("/proc/net/tcp6" if ":" in host else "/proc/net/tcp")
        rows = map(str.split, table.read_text().splitlines() if inodes else ())
        return any(row[3] == _LISTENING and row[9] in inodes for row in rows)

    def _hand_over(self, call: Call, made: socket.socket) -> None:
        number = call.integer(0)
        flags = int(Path(call.process, "fdinfo", str(number)).read_text().split()[3], 8)
        made.setblocking(not flags & os.O_NONBLOCK)
        self._listener.addfd(
            call.id,
            made.fileno(),
            flags=AddFdFlag.SETFD,
            newfd=number,
            newfd_flags=flags & os.O_CLOEXEC,
        )


def _tcp_socket(host: str) -> socket.socket:
    made = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    made.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return made


def _socket_path(call: Call) -> Path:
    return Path(call.process, "fd", str(call.integer(0)))


def _is_tcp(call: Call) -> bool:
    return os.getxattr(_socket_path(call), "system.sockprotoname").startswith(b"TCP")


def _address(call: Call) -> tuple[int, str, int]:
    """Returns the family, the host or path, and the port of the call's address."""
    raw = call.memory(1, min(call.integer(2), 128))
    family = int.from_bytes(raw[:2], sys.byteorder)
    if family == socket.AF_UNIX:
        return family, os.fsdecode(raw[2:3] + raw[3:].partition(b"\0")[0]), 0
    if family not in _LOOPBACK:
        raise OSError(errno.EAFNOSUPPORT, "")
    host = ip_address(raw[4:8] if family == socket.AF_INET else raw[8:24])
    return family, str(getattr(host, "ipv4_mapped", None) or host), int.from_bytes(raw[2:4])
