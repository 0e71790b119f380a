"""The one model endpoint behind a proxy, and what its failures mean."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit, urlunsplit

import orjson
import requests

from skills_eval.common.secrets import MASK, remember
from skills_eval.common.text import Text, clip
from skills_eval.environments.proxy.usage import Rates
from skills_eval.model.errors import AgentUnavailable, InputError, RequestRejected, TrialError

UNREACHABLE = 0  # in place of a status: the endpoint has never answered
CONNECT_SECONDS = 10
SILENCE_SECONDS = 600

_SHORTEST_KEY = 8  # a local server's key is often a plain word, such as "ollama"
_LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|::1")
_STATUS_BY_CODE = {
    "insufficient_quota": 402,
    "billing_error": 402,
    "billing_hard_limit_reached": 402,
    "model_not_found": 404,
    "context_length_exceeded": 400,
    "invalid_prompt": 400,
}


@dataclass(frozen=True, slots=True)
class Failure:
    """A model call that failed. A stream that broke or held an error has the status 502."""

    status: int
    message: str

    @classmethod
    def of(cls, status: int, error: Mapping[str, Any]) -> "Failure":
        """Reads a reply's error object, whose code can say more than the status does."""
        codes = (_STATUS_BY_CODE.get(str(error.get(name))) for name in ("code", "type"))
        meant = next(filter(None, codes), 502 if status == 200 else status)
        said = clip(str(error.get("message") or "no explanation"), 300)
        return cls(meant, f"HTTP {status}: {said}")

    @property
    def transient(self) -> bool:
        return self.status in (408, 409, 425, 429) or self.status >= 500


@dataclass(frozen=True)
class Upstream:
    """A model endpoint. `base_url` is what the agent program would be given without a proxy."""

    base_url: str = field(repr=False)
    key: str = field(default="", repr=False)
    key_remedy: str = "Check the key."
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)  # may hold secrets
    rates: Mapping[str, Rates] = field(default_factory=dict)  # by model; "*" for any other

    def __post_init__(self) -> None:
        remember(self.key)
        try:
            requests.Request("POST", self.base_url, {**self.headers, "key": self.key}).prepare()
            "".join([self.key, *self.headers.values()]).encode("ascii")
            valid = urlsplit(self.base_url).scheme in ("http", "https")
        except ValueError:
            valid = False
        if not valid:
            raise InputError(
                "The model's base URL, key or headers are not valid. Write the URL like "
                "http://localhost:11434/v1, and copy the key again."
            )

    @property
    def path(self) -> str:
        return urlsplit(self.base_url).path.rstrip("/")

    @property
    def address(self) -> str:
        """The base URL without its user, password and query."""
        parts = urlsplit(self.base_url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{self.path}"

    def rates_for(self, model: str) -> Rates | None:
        return self.rates.get(model) or self.rates.get("*")

    def post(
        self, session: requests.Session, target: str, headers: Mapping[str, str], body: bytes
    ) -> requests.Response:
        """Sends a call and returns its unread reply. Redirects would carry the key elsewhere."""
        base = urlsplit(self.base_url)
        path, _, query = target.partition("?")
        query = "&".join(filter(None, [base.query, query]))
        url = urlunsplit(base._replace(path=path, query=query))
        environment = session.merge_environment_settings(url, {}, True, None, None)
        # Sent through the adapter, because the session would add cookies and logins from .netrc.
        return session.get_adapter(url).send(
            requests.Request("POST", url, {**headers, **self.headers}, data=body).prepare(),
            stream=True,
            timeout=(CONNECT_SECONDS, SILENCE_SECONDS),
            verify=environment["verify"] or True,
            proxies={} if _LOOPBACK.fullmatch(base.hostname or "") else environment["proxies"],
        )

    def masked(self, content: bytes) -> bytes:
        """Returns `content` without the key, or any other credential that is sent with it."""
        parts = urlsplit(self.base_url)
        in_query = (pair.partition("=")[2] for pair in parts.query.split("&"))
        in_headers = (value.rpartition(" ")[2] for value in self.headers.values())
        # Short header and query values, such as versions and names, also occur in ordinary text.
        others = (value for value in (*in_query, *in_headers) if len(value) >= 2 * _SHORTEST_KEY)
        for secret in (self.key, parts.password or "", *others):
            if len(secret) >= _SHORTEST_KEY:
                escaped = orjson.dumps(secret)[1:-1]
                for form in {secret.encode(), escaped, escaped.replace(b"/", b"\\/")}:
                    content = content.replace(form, MASK.encode())
        return content

    def error_for(self, failure: Failure) -> Exception:
        """Returns the exception that says whose fault the failure is."""
        address, said = self.address, failure.message
        if failure.transient:
            return TrialError(Text("environments.proxy.outage", address=address, problem=said))
        if failure.status == UNREACHABLE:
            remedy = "Start the server, or correct the base URL."
            return AgentUnavailable(f"Cannot reach {address} ({said}). {remedy}")
        if failure.status == 402:
            return AgentUnavailable(f"The quota at {address} is used up ({said}). Top it up.")
        if failure.status in (401, 403):
            return AgentUnavailable(f"{address} refused the key ({said}). {self.key_remedy}")
        if failure.status in (404, 405) or failure.status < 400:
            remedy = "Check the model's name and the base URL."
            return AgentUnavailable(f"{address} does not serve this ({said}). {remedy}")
        return RequestRejected(said)
