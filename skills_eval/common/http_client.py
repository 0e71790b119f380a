"""Sends HTTP requests through libcurl, which works outside the GIL and keeps whole-call deadlines.

Redirects, which would carry a key along, are not followed. Every failure is an OSError.
"""

import base64
import math
import threading
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, urlsplit

import pycurl

from skills_eval.common.http_route import route_options

CONNECT_SECONDS = 10

# An empty header stops libcurl from sending its own. With Expect it would wait for a go-ahead.
_OWN_HEADERS = {"user-agent": "User-Agent: smartness-eval", "expect": "Expect:"}
_OPTIONS: dict[int, Any] = {
    pycurl.NOSIGNAL: True,
    pycurl.CONNECTTIMEOUT: CONNECT_SECONDS,
    pycurl.HTTP_VERSION: pycurl.CURL_HTTP_VERSION_1_1,
    pycurl.ACCEPT_ENCODING: "identity",  # what comes compressed all the same is decoded
}
# Python handles Ctrl-C only when the main thread runs Python code, as it does in this callback.
_INTERRUPTIBLE = {pycurl.NOPROGRESS: False, pycurl.XFERINFOFUNCTION: lambda *_: None}
_TLS_ERRORS = (
    pycurl.E_SSL_CONNECT_ERROR,
    pycurl.E_PEER_FAILED_VERIFICATION,
    pycurl.E_SSL_CACERT_BADFILE,
)


class NotConnected(ConnectionError):
    """No connection could be made, so nothing was sent. `obstacle` is `tls`, `proxy` or empty."""

    def __init__(self, message: str, obstacle: str) -> None:
        super().__init__(message)
        self.obstacle = obstacle


class TooLarge(OSError):
    """An answer is past the size that its caller allows."""


class Answer(NamedTuple):
    status: int
    content_type: str
    retry_after: int  # seconds


class Head(NamedTuple):
    status: int
    headers: list[tuple[str, str]]


def _read_head(lines: list[bytes]) -> Head:
    """Returns the last head in these lines, as that of a proxy or a 100 can come first."""
    start = max(index for index, line in enumerate(lines) if line.startswith(b"HTTP/"))
    fields = (line.decode("latin-1").partition(":") for line in lines[start + 1 :])
    headers = [(name, value.strip()) for name, colon, value in fields if colon]
    return Head(int(lines[start].split()[1]), headers)


class _Connection:
    """A libcurl handle, which keeps its connection open between requests."""

    def __init__(self, options: dict[int, Any]) -> None:
        self.curl = pycurl.Curl()
        callbacks = {pycurl.PREREQFUNCTION: self._send_once, pycurl.WRITEFUNCTION: self._write}
        self._lasting = options | callbacks
        self._latest: dict[int, Any] = {}
        self._receive: Callable[[bytes], object] = len
        self._room = 0
        self._sent = False
        self._failure: Exception | None = None

    def perform(
        self, options: dict[int, Any], receive: Callable[[bytes], object], limit: int
    ) -> Answer:
        """Makes a request, and gives the content to `receive`. Raises what that raises."""
        curl, latest = self.curl, self._latest
        if options.keys() != latest.keys():
            curl.reset()
            latest = {}
        for option, value in (options if latest else self._lasting | options).items():
            if latest.get(option) != value:
                curl.setopt(option, value)
        self._latest, self._receive, self._room = options, receive, limit
        self._sent, self._failure = False, None
        try:
            curl.perform()
        except pycurl.error as error:
            raise self._failure or self._meaning(*error.args) from None
        kind = (curl.getinfo_raw(pycurl.CONTENT_TYPE) or b"").decode("latin-1")
        return Answer(curl.getinfo(pycurl.RESPONSE_CODE), kind, curl.getinfo(pycurl.RETRY_AFTER))

    def _send_once(self, *_: object) -> int:
        """Stops libcurl from sending a request again by itself, which no budget would count."""
        if self._sent:
            self._failure = ConnectionResetError("it was closed without an answer")
        self._sent = True
        return int(pycurl.PREREQFUNC_ABORT if self._failure else pycurl.PREREQFUNC_OK)

    def _write(self, chunk: bytes) -> int | None:
        self._room -= len(chunk)
        try:
            if self._room < 0:
                raise TooLarge("the answer is too large")
            self._receive(chunk)
        except Exception as error:  # pycurl would print it, and raise one of its own
            self._failure = error
            return 0
        return None

    def _meaning(self, code: int, message: str) -> OSError:
        if not self._sent:
            proxy = "proxy" if self._lasting[pycurl.PROXY] else ""
            return NotConnected(message, "tls" if code in _TLS_ERRORS else proxy)
        return (TimeoutError if code == pycurl.E_OPERATION_TIMEDOUT else ConnectionError)(message)


class Client:
    """Calls one host, from any number of threads. Raises OSError or ValueError if it cannot.

    `headers` go with each request. A `user:password` in the URL replaces their Authorization.
    """

    def __init__(self, url: str, headers: Mapping[str, str]) -> None:
        parts = urlsplit(url)
        host = parts.netloc.rpartition("@")[2]
        self._origin = (
            f"{parts.scheme}://{host if host.isascii() else host.encode('idna').decode()}"
        )
        self._url = self._locate(f"{parts.path}?{parts.query}".removesuffix("?"))
        self._login: dict[str, str] = {}
        if parts.username:
            login = base64.b64encode(unquote(f"{parts.username}:{parts.password or ''}").encode())
            self._login["Authorization"] = f"Basic {login.decode()}"
        self._headers = headers
        self._usual_lines = self._lines({})
        self._options = _OPTIONS | route_options(url)
        self._idle: list[_Connection] = []

    def send(
        self,
        body: bytes | None,
        seconds: float,
        limit: int,
        headers: Mapping[str, str] | None = None,
        target: str = "",
    ) -> tuple[Answer, bytes]:
        """Posts `body`, or gets if there is none. Raises TimeoutError after `seconds`, unless 0.

        `target` is a path with its query, in place of the URL's. `limit` is in bytes.
        """
        options = self._request(target, headers, body)
        options[pycurl.TIMEOUT_MS] = math.ceil(min(seconds * 1000, 2**31 - 1))
        chunks: list[bytes] = []
        return self._perform(options, chunks.append, limit), b"".join(chunks)

    def stream(
        self,
        target: str,
        headers: Mapping[str, str],
        body: bytes,
        silence: int,
        limit: int,
        receive: Callable[[Head, bytes], object],
    ) -> Head:
        """Posts `body`, and hands on the answer as it comes, until `silence` seconds bring none."""
        lines: list[bytes] = []
        head = cache(lambda: _read_head(lines))
        options = self._request(target, headers, body) | {
            pycurl.HEADERFUNCTION: lines.append,
            pycurl.LOW_SPEED_LIMIT: 1,
            pycurl.LOW_SPEED_TIME: silence,
        }
        self._perform(options, lambda chunk: receive(head(), chunk), limit)
        return head()

    def close(self) -> None:
        while self._idle:
            self._idle.pop().curl.close()

    def _locate(self, target: str) -> str:
        return self._origin + quote(target, safe="%/?:@!$&'()*+,;=")

    def _lines(self, headers: Mapping[str, str]) -> list[bytes]:
        """Returns a request's headers as libcurl takes them. A later name replaces an earlier."""
        pairs = (*self._headers.items(), *headers.items(), *self._login.items())
        lines = {n.lower(): f"{n}: {value}" if value else f"{n};" for n, value in pairs}
        if any("\r" in line or "\n" in line for line in lines.values()):
            raise OSError("a header has a line break")
        return [line.encode("latin-1") for line in (_OWN_HEADERS | lines).values()]

    def _request(
        self, target: str, headers: Mapping[str, str] | None, body: bytes | None
    ) -> dict[int, Any]:
        options: dict[int, Any] = {
            pycurl.URL: self._locate(target) if target else self._url,
            pycurl.HTTPHEADER: self._lines(headers) if headers else self._usual_lines,
        }
        if body is not None:
            options[pycurl.POSTFIELDS] = body
        if threading.current_thread() is threading.main_thread():
            options |= _INTERRUPTIBLE
        return options

    def _perform(
        self, options: dict[int, Any], receive: Callable[[bytes], object], limit: int
    ) -> Answer:
        try:
            connection = self._idle.pop()
        except IndexError:
            connection = _Connection(self._options)
        try:
            return connection.perform(options, receive, limit)
        finally:
            self._idle.append(connection)
