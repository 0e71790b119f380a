"""Opens connections, with the environment's proxy and certificates, and ends overdue ones."""

import os
import socket
import ssl
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import urllib3
from urllib3.connection import HTTPConnection, HTTPSConnection

MAX_CONNECTIONS = 512
_CHECK_SECONDS = 0.1

_current = threading.local()


class Deadline:
    """Ends a call at a set time. A socket's own time-out starts again with each byte."""

    _active: set["Deadline"] = set()
    _watcher: threading.Thread | None = None

    def __init__(self, seconds: float) -> None:
        self._time = time.monotonic() + seconds
        self.socket: socket.socket | None = None

    @property
    def passed(self) -> bool:
        return time.monotonic() >= self._time

    def __enter__(self) -> None:
        _current.deadline = self
        self._active.add(self)
        if not (Deadline._watcher and Deadline._watcher.is_alive()):
            Deadline._watcher = watcher = threading.Thread(target=self._watch, daemon=True)
            watcher.start()

    def __exit__(self, *_: object) -> None:
        self._active.discard(self)

    @classmethod
    def _watch(cls) -> None:
        while True:
            time.sleep(_CHECK_SECONDS)
            for deadline in cls._active.copy():
                if deadline.socket and deadline.passed:
                    _shut_down(deadline.socket)


def _shut_down(connected: socket.socket) -> None:
    """Wakes the thread that reads a socket. It uses a copy, as a TLS socket is not thread-safe."""
    with suppress(OSError), socket.socket(fileno=os.dup(connected.fileno())) as copy:
        copy.shutdown(socket.SHUT_RDWR)


class _Connection(HTTPConnection):
    def getresponse(self) -> Any:
        _current.deadline.socket = self.sock
        return super().getresponse()


class _SecureConnection(_Connection, HTTPSConnection):
    pass


def basic_credentials(url: str) -> str | None:
    """Returns the `user:password` of a URL, if it has one."""
    parts = urlsplit(url)
    return unquote(f"{parts.username}:{parts.password or ''}") if parts.username else None


def _tls_context() -> ssl.SSLContext:
    """Returns a context that trusts what the environment names, and by default certifi's list."""
    import certifi

    bundles = {os.environ.get(name) for name in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")}
    paths = set(filter(None, bundles)) or {certifi.where()}
    context = urllib3.util.create_urllib3_context()
    for path in paths.union(filter(None, [os.environ.get("SSL_CERT_FILE")])):
        place = "capath" if Path(path).is_dir() else "cafile"
        try:
            context.load_verify_locations(**{place: path})
        except OSError:
            raise OSError(f"{path} is not a file of certificates") from None
    if folder := os.environ.get("SSL_CERT_DIR"):
        context.load_verify_locations(capath=folder)
    return context


def _proxy_for(url: str) -> str | None:
    from requests.utils import get_environ_proxies, select_proxy

    proxy = select_proxy(url, get_environ_proxies(url))
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy


def open_pool(url: str, direct: bool) -> tuple[urllib3.HTTPConnectionPool, str]:
    """Returns a pool for `url` and the target to request. Raises OSError or ValueError.

    Calls to the pool are made within a Deadline. With `direct`, no proxy is used.
    """
    parts = urllib3.util.parse_url(url)
    proxy = None if direct else _proxy_for(url)
    options: dict[str, Any] = {"maxsize": MAX_CONNECTIONS}
    if parts.scheme == "https" or (proxy or "").startswith("https:"):
        options["ssl_context"] = _tls_context()
    target = parts.request_uri
    if not proxy:
        manager = urllib3.PoolManager(**options)
    elif proxy.startswith("socks"):
        from requests.adapters import HTTPAdapter  # it says so if PySocks is missing

        manager = HTTPAdapter().proxy_manager_for(proxy)
        return manager.connection_from_url(url, options), target
    else:
        headers = urllib3.make_headers(proxy_basic_auth=basic_credentials(proxy))
        manager = urllib3.ProxyManager(
            proxy, proxy_headers=headers, proxy_ssl_context=options.get("ssl_context"), **options
        )
        target = target if parts.scheme == "https" else f"http://{parts.netloc}{target}"
    pool = manager.connection_from_url(url)
    pool.ConnectionCls = _SecureConnection if pool.scheme == "https" else _Connection
    return pool, target
