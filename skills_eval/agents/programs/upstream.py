"""The one model endpoint behind a proxy: how it is called, and what its failures mean."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import orjson

from skills_eval.agents.http import OUTAGE_AFTER, open_client, public_address
from skills_eval.agents.provider_errors import ProviderError
from skills_eval.common.http_client import Head
from skills_eval.common.secrets import MASK, remember
from skills_eval.common.text import Text
from skills_eval.environments.proxy.endpoint import MAX_BODY_MB, UNREACHABLE, Failure
from skills_eval.environments.proxy.usage import Rates
from skills_eval.model.errors import AgentUnavailable, InputError, RequestRejected, TrialError

SILENCE_SECONDS = 600
_SHORTEST_KEY = 8  # a local server's key is often a plain word, such as "ollama"


@dataclass
class Upstream:
    """A `ModelEndpoint`. `base_url` is what the agent program would be given without a proxy."""

    base_url: str = field(repr=False)
    key: str = field(default="", repr=False)
    key_remedy: str = "Check the key."
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)  # may hold secrets
    rates: Mapping[str, Rates] = field(default_factory=dict)  # by model; "*" for any other

    def __post_init__(self) -> None:
        remember(self.key)
        self.address = public_address(self.base_url)
        self.path = urlsplit(self.base_url).path.rstrip("/")
        sent = "".join([self.key, *self.headers, *self.headers.values()])
        if not (sent.isascii() and sent.isprintable()):
            raise InputError(
                f"The key or a header for {self.address} has characters that no header can hold. "
                "Copy it again."
            )
        self._client = open_client(self.base_url, {})
        self._outages_in_a_row = 0

    def rates_for(self, model: str) -> Rates | None:
        return self.rates.get(model) or self.rates.get("*")

    def post(
        self,
        target: str,
        headers: Mapping[str, str],
        body: bytes,
        receive: Callable[[Head, bytes], object],
    ) -> Head:
        if query := urlsplit(self.base_url).query:
            target += ("&" if "?" in target else "?") + query
        merged, limit = {**headers, **self.headers}, MAX_BODY_MB * 2**20
        head = self._client.stream(target, merged, body, SILENCE_SECONDS, limit, receive)
        if head.status == 200:
            self._outages_in_a_row = 0
        return head

    def close(self) -> None:
        self._client.close()

    def read_failure(self, status: int, body: bytes) -> Failure:
        error = ProviderError(status, body.decode(errors="replace"))
        return Failure(502 if error.status == 200 else error.status, str(error), error.is_policy)

    def masked(self, content: bytes) -> bytes:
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
        address, said = self.address, failure.message
        if failure.is_policy:
            return RequestRejected(said)
        if failure.transient:
            self._outages_in_a_row += 1
            if self._outages_in_a_row >= OUTAGE_AFTER:
                return AgentUnavailable(f"{address} keeps failing ({said}). Check it.")
            return TrialError(Text("agents.outage", address=address, problem=said))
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
