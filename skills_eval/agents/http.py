"""The one HTTP layer: retries, deadlines, size limits, and whose fault a failure is."""

import json
import random
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import orjson
import requests
import urllib3.exceptions as transport
from requests.adapters import HTTPAdapter
from urllib3 import BaseHTTPResponse, HTTPConnectionPool, Retry, Timeout

from skills_eval.common.secrets import remember
from skills_eval.common.text import Text, clip
from skills_eval.model.agent import Request
from skills_eval.model.errors import (
    AgentUnavailable,
    EndpointTimedOut,
    InputError,
    RequestRejected,
    TrialError,
)

MAX_REPLY_MB = 16
MAX_ATTEMPTS = 10
MAX_WAIT_SECONDS = 90  # in all, for one call
CONNECT_SECONDS = 10
OUTAGE_AFTER = 8  # calls in a row that used up their retries

_NEVER_CONNECTED = (transport.ConnectTimeoutError, transport.SSLError, transport.ProxyError)
_LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|::1")
_KEY_NAME = re.compile(r"key|token|secret|sig|code", re.I)
_NO_QUOTA = re.compile(
    r"insufficient[_ ](quota|balance)|credit balance|billing_hard_limit|余额不足|欠费", re.I
)


class Rejected(RequestRejected):
    """The endpoint understood the request and will not serve it, so a retry is of no use."""

    def __init__(self, status: int, body: str) -> None:
        super().__init__(f"HTTP {status}: {_explanation(body)}")
        self.status = status
        self.body = body


@dataclass
class _Transient(Exception):
    problem: str
    rate_limited: bool = False
    retry_after: float = 0.0


def _explanation(body: str) -> str:
    try:
        body = str(orjson.loads(body)["error"]["message"])
    except (orjson.JSONDecodeError, KeyError, TypeError):
        body = body or "no explanation"
    return clip(body, 300)


def _parsed(content: bytearray) -> object:
    with suppress(orjson.JSONDecodeError):
        return orjson.loads(content)
    # A reply that was cut in the middle of a character is still the agent's reply.
    with suppress(ValueError, RecursionError):
        mended = json.dumps(json.loads(content.decode(errors="replace")), ensure_ascii=False)
        return orjson.loads(mended.encode(errors="replace"))
    return None


def _retry_after(header: str | None) -> float:
    try:
        return float(header or 0)
    except ValueError:
        try:
            return Retry().parse_retry_after(header or "")
        except transport.InvalidHeader:
            return 0.0


def public_address(url: str) -> str:
    """The URL without the places where a key can hide. Raises InputError for a bad one."""
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise InputError("The base URL is not valid. Write it like http://localhost:11434/v1")
    for secret in (
        parts.password or "",
        *(v for k, v in parse_qsl(parts.query) if _KEY_NAME.search(k)),
    ):
        remember(secret)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def is_local(url: str) -> bool:
    return bool(_LOOPBACK.fullmatch(urlsplit(url).hostname or ""))


class Endpoint:
    """One URL that takes and returns JSON. Redirects, which carry the key, are not followed."""

    def __init__(self, url: str, headers: Mapping[str, str], key_remedy: str) -> None:
        self.address = public_address(url)
        self._key_remedy = key_remedy
        # requests settles the proxy, certificates and headers once. Sending through it would
        # settle them again on each call, so calls go straight to its pool of connections.
        headers = {"Content-Type": "application/json", "User-Agent": "smartness-eval", **headers}
        environment = requests.Session().merge_environment_settings(url, {}, None, None, None)
        verify = environment["verify"] or True
        proxies = {} if is_local(url) else environment["proxies"]
        adapter = HTTPAdapter(pool_maxsize=512)
        try:
            prepared = requests.Request("POST", url, headers=headers).prepare()
            pool = adapter.get_connection_with_tls_context(prepared, verify, proxies)
            adapter.cert_verify(pool, url, verify, None)  # type: ignore[no-untyped-call]
        except (OSError, ValueError) as error:
            remedy = "Check the address, the key, and any proxy or certificate variables."
            raise InputError(f"Cannot call {self.address} ({clip(str(error))}). {remedy}") from None
        assert isinstance(pool, HTTPConnectionPool)
        self._pool = pool
        self._target = adapter.request_url(prepared, proxies)
        self._headers = {k: str(v) for k, v in prepared.headers.items() if k != "Content-Length"}
        self._ever_reached = False
        self._exhausted_in_a_row = 0

    def post(
        self, body: object, request: Request, headers: Mapping[str, str] | None = None
    ) -> tuple[dict[str, Any], float]:
        """The reply, and the milliseconds that the successful attempt took."""
        content = orjson.dumps(body)
        all_headers = {**self._headers, **(headers or {}), "Content-Length": str(len(content))}
        waited = 0.0
        for attempt in range(MAX_ATTEMPTS):
            started = time.monotonic()
            try:
                reply = self._attempt(content, all_headers, request.timeout)
            except _Transient as failure:
                last = failure
            else:
                self._exhausted_in_a_row = 0
                return reply, (time.monotonic() - started) * 1000
            first, longest = (0.25, 20) if last.rate_limited else (0.05, 3)
            pause = max(last.retry_after, min(first * 2**attempt, longest) * random.uniform(0.7, 1))
            # A gateway can spend a minute on retries of its own: only the first such wait is free.
            waited += pause + (time.monotonic() - started if attempt else 0)
            if waited > MAX_WAIT_SECONDS or attempt == MAX_ATTEMPTS - 1:
                break
            request.allowance.wait(pause)
            request.allowance.spend()
        raise self._given_up(last)

    def close(self) -> None:
        self._pool.close()

    def _given_up(self, last: _Transient) -> Exception:
        if last.retry_after > MAX_WAIT_SECONDS:
            wait = f"{last.retry_after:.0f} s"
            return AgentUnavailable(f"{self.address} asks for a wait of {wait} ({last.problem}).")
        self._exhausted_in_a_row += 1
        if self._exhausted_in_a_row >= OUTAGE_AFTER:
            return AgentUnavailable(f"{self.address} keeps failing ({last.problem}). Check it.")
        return TrialError(Text("agents.outage", address=self.address, problem=last.problem))

    def _attempt(self, body: bytes, headers: dict[str, str], timeout: float) -> dict[str, Any]:
        deadline = time.monotonic() + timeout
        try:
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
            with response:
                content = self._read(response, deadline)
        except (transport.ReadTimeoutError, TimeoutError):
            raise EndpointTimedOut(Text("agents.timed_out", seconds=timeout)) from None
        except (OSError, transport.HTTPError) as error:
            raise self._broken(error) from None
        if response.status != 200:
            raise self._refusal(response, content.decode(errors="replace"))
        reply = _parsed(content)
        if not isinstance(reply, dict) or reply.get("error"):
            raise _Transient(f"not a reply: {_explanation(content.decode(errors='replace'))}")
        return reply

    def _read(self, response: BaseHTTPResponse, deadline: float) -> bytearray:
        """A socket's time-out restarts with each byte, so a trickle needs a deadline of its own."""
        content = bytearray()
        while chunk := response.read1(2**16, decode_content=True):
            content += chunk
            if len(content) > MAX_REPLY_MB * 2**20:
                raise TrialError(Text("agents.reply_too_large", limit=MAX_REPLY_MB))
            if time.monotonic() > deadline:
                raise TimeoutError
        return content

    def _broken(self, error: Exception) -> Exception:
        if self._ever_reached or not isinstance(error, _NEVER_CONNECTED):
            return _Transient(f"the connection broke: {clip(str(error))}")
        why = clip(str(error.__cause__ or error))
        return AgentUnavailable(
            f"Cannot reach {self.address} ({why}). Start the server, or correct the base URL."
        )

    def _refusal(self, response: BaseHTTPResponse, body: str) -> Exception:
        status = response.status
        said = f"HTTP {status}: {_explanation(body)}"
        if status == 402 or (status < 500 and _NO_QUOTA.search(body)):
            return AgentUnavailable(f"The quota at {self.address} is used up ({said}). Top it up.")
        if status in (401, 403):
            return AgentUnavailable(f"{self.address} refused the key ({said}). {self._key_remedy}")
        if status in (404, 405) or status < 400:
            return AgentUnavailable(
                f"{self.address} does not serve this ({said}). Check the model's name and the "
                "base URL, which usually ends in /v1."
            )
        if status in (408, 409, 425, 429) or status >= 500:
            retry_after = _retry_after(response.headers.get("Retry-After"))
            return _Transient(said, status == 429, retry_after)
        return Rejected(status, body)
