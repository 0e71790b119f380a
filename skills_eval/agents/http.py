"""Calls an agent's endpoint, with a deadline, a size limit and retries."""

import re
import time
from collections.abc import Callable, Mapping
from typing import Any, TypeVar
from urllib.parse import parse_qsl, urlsplit

import orjson

from skills_eval.agents.bodies import read_object
from skills_eval.agents.http_errors import Rejected, classify
from skills_eval.agents.provider_errors import ProviderError
from skills_eval.agents.retries import MAX_WAIT_SECONDS, TransientError, retry
from skills_eval.common.http_client import Client, NotConnected, TooLarge
from skills_eval.common.secrets import remember
from skills_eval.common.text import Text, clip
from skills_eval.model.agent import Request
from skills_eval.model.errors import (
    AgentUnavailable,
    EndpointTimedOut,
    InputError,
    TrialError,
)

__all__ = ["SECRET_NAME", "Endpoint", "Rejected", "open_client", "public_address"]

T = TypeVar("T")

MAX_REPLY_MB = 16
MAX_STREAM_MB = 128  # each few characters of a stream come in an event of their own
OUTAGE_AFTER = 8  # calls in a row that used up their retries
MAX_UNKNOWN_ERRORS = 3  # inside a 200, for one call to an endpoint that has answered none

SECRET_NAME = re.compile(r"key|token|secret|sig|code|auth|cookie", re.I)
_REMEDIES = {
    "": "Start the server, or correct the base URL.",
    "tls": "Check that it speaks https, and name its authority's file in SSL_CERT_FILE.",
    "proxy": "Check the base URL, and HTTPS_PROXY, HTTP_PROXY and NO_PROXY.",
}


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


def open_client(url: str, headers: Mapping[str, str]) -> Client:
    """Returns a client for the URL. Raises InputError if there can be none."""
    try:
        return Client(url, headers)
    except (OSError, ValueError) as error:
        problem = f"Cannot call {public_address(url)} ({clip(str(error))})."
        remedy = "Check the address, and any proxy or certificate variables."
        raise InputError(f"{problem} {remedy}") from None


class Endpoint:
    """One URL that takes JSON."""

    def __init__(self, url: str, headers: Mapping[str, str], key_remedy: str) -> None:
        self.address = public_address(url)
        self.answers = 0
        self._key_remedy = key_remedy
        self._client = open_client(url, {"Content-Type": "application/json", **headers})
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
        unknown_errors = 0

        def attempt() -> tuple[T, float]:
            nonlocal unknown_errors
            started = time.monotonic()
            try:
                answer = read(*self._exchange(content, headers, request.timeout))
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
        self._client.close()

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

    def _exchange(
        self, body: bytes, headers: Mapping[str, str] | None, timeout: float
    ) -> tuple[bytes, str]:
        """Makes one request, and returns the content and content type of a successful answer."""
        try:
            answer, content = self._client.send(body, timeout, MAX_STREAM_MB * 2**20, headers)
        except OSError as error:
            raise self._failure(error, timeout) from None
        self._ever_reached = True
        if len(content) > MAX_REPLY_MB * 2**20 and "event-stream" not in answer.content_type:
            raise TrialError(Text("agents.reply_too_large", limit=MAX_REPLY_MB))
        if answer.status >= 300:
            text = content.decode(errors="replace")
            raise ProviderError(answer.status, text, answer.retry_after)
        return content, answer.content_type

    def _failure(self, error: OSError, timeout: float) -> Exception:
        if isinstance(error, TimeoutError):
            return EndpointTimedOut(Text("agents.timed_out", seconds=timeout))
        if isinstance(error, TooLarge):
            return TrialError(Text("agents.reply_too_large", limit=MAX_STREAM_MB))
        if self._ever_reached or not isinstance(error, NotConnected):
            return TransientError(f"the connection broke: {clip(str(error))}")
        remedy = _REMEDIES[error.obstacle]
        return AgentUnavailable(f"Cannot reach {self.address} ({clip(str(error))}). {remedy}")
