"""A loopback HTTP proxy through which confined programs reach the hosts granted to skills.

The kernel sees only addresses, and a confined program has no name server, so names are checked
and resolved here.
"""

import select
import socket
import threading
from collections.abc import Iterable
from contextlib import suppress
from fnmatch import fnmatchcase
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

REFUSAL = "The sandbox denied the host"
_WEB_PORTS = (80, 443)
_LOOPBACK_NAMES = ("127.0.0.1", "localhost")
_IDLE_SECONDS = 300


def _split(grant: str) -> tuple[str, tuple[int, ...]]:
    host, _, port = grant.lower().partition(":")
    return host, (int(port),) if port else _WEB_PORTS


def loopback_ports(grants: Iterable[str]) -> list[int]:
    """Returns the granted ports of this machine, which programs reach without the proxy."""
    return [
        port for host, ports in map(_split, grants) if host in _LOOPBACK_NAMES for port in ports
    ]


class HostProxy(ThreadingHTTPServer):
    def __init__(self, grants: Iterable[str]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.grants = list(map(_split, grants))
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    @property
    def environment(self) -> dict[str, str]:
        """The variables that send curl, Python, Node and most other clients here."""
        address = f"http://127.0.0.1:{self.server_port}"
        lower = {"http_proxy": address, "https_proxy": address, "no_proxy": "127.0.0.1,localhost"}
        return lower | {k.upper(): v for k, v in lower.items()} | {"NODE_USE_ENV_PROXY": "1"}

    def close(self) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: HostProxy
    rbufsize = 0  # a request's body must stay in the socket, to be relayed
    timeout = _IDLE_SECONDS

    def _forward(self) -> None:
        tunnel = self.command == "CONNECT"
        with suppress(OSError, ValueError):  # the client sees the connection close
            url = urlsplit(f"//{self.path}" if tunnel else self.path)
            host, port = url.hostname or "", url.port or 80
            if not any(fnmatchcase(host, h) and port in ports for h, ports in self.server.grants):
                self.send_error(403, f"{REFUSAL} {host if port in _WEB_PORTS else url.netloc}")
                return
            with socket.create_connection((host, port), _IDLE_SECONDS) as remote:
                if tunnel:
                    self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
                else:
                    remote.sendall(self._head(url._replace(scheme="", netloc="").geturl() or "/"))
                _relay(self.connection, remote)

    do_CONNECT = do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = _forward

    def _head(self, target: str) -> bytes:
        """Returns the request for the host. It asks for one reply, as the next may be another's."""
        del self.headers["Connection"], self.headers["Proxy-Connection"]
        lines = [f"{self.command} {target} {self.request_version}", "Connection: close"]
        lines += [f"{name}: {value}" for name, value in self.headers.items()]
        return "\r\n".join([*lines, "", ""]).encode("latin-1")

    def log_message(self, *_: object) -> None:
        """Logs nothing: an address may hold a key."""


def _relay(client: socket.socket, remote: socket.socket) -> None:
    while ready := select.select([client, remote], [], [], _IDLE_SECONDS)[0]:
        for source in ready:
            if not (data := source.recv(2**16)):
                return
            (remote if source is client else client).sendall(data)
