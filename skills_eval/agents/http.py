"""The one HTTP layer: requests with deadlines, size limits and retries."""

import re
import time
from collections.abc import Callable, Mapping
from typing import Any, TypeVar
from urllib.parse import parse_qsl, urlsplit

import orjson
import urllib3.exceptions as transport
from urllib3 import BaseHTTPResponse, HTTPHeaderDict, Timeout, make_headers

from skills_eval.agents.bodies import read_object
from skills_eval.agents.connections import Deadline, basic_credentials, open_pool
from skills_eval.agents.http_errors import Rejected, classify, retry_after
from skills_eval.agents.provider_errors import ProviderError
from skills_eval.agents.retries import MAX_WAIT_SECONDS, TransientError, retry
from skills_eval.common.secrets import remember
from skills_eval.common.text import Text, clip
from skills_eval.model.agent import Request
from skills_eval.model.errors import (
    AgentUnavailable,
    EndpointTimedOut,
    InputError,
    TrialError,
)

__all__ = ["SECRET_NAME", "Endpoint", "Rejected", "is_local", "public_address"]

T = TypeVar("T")

MAX_REPLY_MB = 16
MAX_STREAM_MB = 128  # each few characters of a stream come in an event of their own
CONNECT_SECONDS = 10
OUTAGE_AFTER = 8  # calls in a row that used up their retries
MAX_UNKNOWN_ERRORS = 3  # inside a 200, for one call to an endpoint that has answered none

SECRET_NAME = re.compile(r"key|token|secret|sig|code|auth|cookie", re.I)
_NEVER_CONNECTED = (transport.ConnectTimeoutError, transport.SSLError, transport.ProxyError)
_LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|::1")


def public_address(url: str) -> str:
    """Returns the URL without the parts that can hold a key. Raises InputError for a bad one."""
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise InputError("The base URL is not valid. Write it like http://localhost:11434/v1")
    remember(parts.password or "")
    for name, value in parse_qsl(parts.query):
        if SECRET_NAME.search(name):
            remember(value)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def is_local(url: str) -> bool:
    return bool(_LOOPBACK.fullmatch(urlsplit(url).hostname or ""))


def _read_body(response: BaseHTTPResponse, content_type: str) -> bytes:
    limit = MAX_STREAM_MB if "event-stream" in content_type else MAX_REPLY_MB
    content = bytearray()
    while chunk := response.read1(2**16, decode_content=True):
        content += chunk
        if len(content) > limit * 2**20:
            raise TrialError(Text("agents.reply_too_large", limit=limit))
    return bytes(content)


class Endpoint:
    """One URL that takes JSON. Redirects, which would carry the key along, are not followed."""

    def __init__(self, url: str, headers: Mapping[str, str], key_remedy: str) -> None:
        self.address = public_address(url)
        self.answers = 0
        self._key_remedy = key_remedy
        merged = HTTPHeaderDict({"Content-Type": "application/json"})
        merged.update(make_headers(user_agent="smartness-eval"))
        merged.update(headers)
        merged.update(make_headers(basic_auth=basic_credentials(url)))
        self._headers = dict(merged)
        try:
            self._pool, self._target = open_pool(url, direct=is_local(url))
        except (OSError, ValueError) as error:
            remedy = "Check the address, and any proxy or certificate variables."
            raise InputError(f"Cannot call {self.address} ({clip(str(error))}). {remedy}") from None
        self._ever_reached = False
        self._exhausted_in_a_row = 0

    def post(
        self, body: object, request: Request, headers: Mapping[str, str] | None = None
    ) -> tuple[dict[str, Any], float]:
        """Returns the JSON object that answers `body`, and the milliseconds that it took."""
        return self.send(body, request, read_object, headers)

    def send(
        self,
        body: object,
        request: Request,
        read: Callable[[bytes, str], T],
        headers: Mapping[str, str] | None = None,
    ) -> tuple[T, float]:
        """Returns `read(content, content_type)`, and the milliseconds of the successful attempt.

        `read` raises ProviderError for an answer that reports a failure.
        """
        content = orjson.dumps(body)
        all_headers = {**self._headers, **(headers or {}), "Content-Length": str(len(content))}
        unknown_errors = 0

        def attempt() -> tuple[T, float]:
            nonlocal unknown_errors
            started = time.monotonic()
            try:
                answer = read(*self._exchange(content, all_headers, request.timeout))
            except ProviderError as error:
                unknown_errors += error.status == 200
                if unknown_errors >= MAX_UNKNOWN_ERRORS and not self.answers:
                    raise Rejected(*error.answer) from None
                raise classify(error, self.address, self._key_remedy) from None
            self.answers += 1
            self._exhausted_in_a_row = 0
            return answer, (time.monotonic() - started) * 1000

        try:
            return attempt()
        except TransientError as failure:
            return self._retry(attempt, failure, request)

    def close(self) -> None:
        self._pool.close()

    def _retry(self, attempt: Callable[[], T], failure: TransientError, request: Request) -> T:
        """Retries a call. Under a rate limit it waits for as long as other calls get through."""
        while True:
            answers = self.answers
            try:
                return retry(attempt, failure, request.allowance)
            except TransientError as last:
                failure = last
            if failure.retry_after > MAX_WAIT_SECONDS:
                wait = f"{failure.retry_after:.0f} s"
                raise AgentUnavailable(f"{self.address} asks for a wait of {wait} ({failure}).")
            if not failure.rate_limited or self.answers == answers:
                break
        self._exhausted_in_a_row += 1
        if self._exhausted_in_a_row >= OUTAGE_AFTER:
            raise AgentUnavailable(f"{self.address} keeps failing ({failure}). Check it.")
        raise TrialError(Text("agents.outage", address=self.address, problem=str(failure)))

    def _exchange(self, body: bytes, headers: dict[str, str], timeout: float) -> tuple[bytes, str]:
        """Makes one request, and returns the content and content type of a successful answer."""
        deadline = Deadline(timeout)
        try:
            with deadline:
                response = self._pool.urlopen(
                    "POST",
                    self._target,
                    body,
                    headers,
                    retries=False,
                    redirect=False,
                    assert_same_host=False,
                    timeout=Timeout(connect=min(CONNECT_SECONDS, timeout), read=timeout),
                    preload_content=False,
                )
                self._ever_reached = True
                content_type = response.headers.get("Content-Type", "")
                with response:
                    content = _read_body(response, content_type)
        except (OSError, transport.HTTPError) as error:
            connected = deadline.socket or not isinstance(error, _NEVER_CONNECTED)
            if not (connected and deadline.passed):
                raise self._connection_failure(error) from None
        if deadline.passed:
            raise EndpointTimedOut(Text("agents.timed_out", seconds=timeout))
        if response.status >= 300:
            text = content.decode(errors="replace")
            raise ProviderError(response.status, text, retry_after(response.headers))
        return content, content_type

    def _connection_failure(self, error: Exception) -> Exception:
        if self._ever_reached or not isinstance(error, _NEVER_CONNECTED):
            return TransientError(f"the connection broke: {clip(str(error))}")
        remedy = "Start the server, or correct the base URL."
        if isinstance(error, transport.SSLError):
            remedy = "Check that it speaks https, and name its authority's file in SSL_CERT_FILE."
        elif isinstance(error, transport.ProxyError):
            remedy = "Check HTTPS_PROXY, HTTP_PROXY and NO_PROXY."
        why = clip(str(error.__cause__ or error))
        return AgentUnavailable(f"Cannot reach {self.address} ({why}). {remedy}")
