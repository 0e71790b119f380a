"""What the proxy needs of the model endpoint behind it. `agents.programs.upstream` provides it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

from skills_eval.common.http_client import Head
from skills_eval.environments.proxy.usage import Rates

MAX_BODY_MB = 64
UNREACHABLE = 0  # in place of a status: the endpoint has never answered


@dataclass(frozen=True, slots=True)
class Failure:
    """A model call that failed. A stream that broke, or held an unknown error, has status 502."""

    status: int
    message: str
    is_policy: bool = False  # a content filter refused it

    @property
    def transient(self) -> bool:
        return not self.is_policy and (self.status in (408, 409, 425, 429) or self.status >= 500)


class ModelEndpoint(Protocol):
    address: str  # the base URL without its user, password and query

    @property
    def key(self) -> str: ...

    @property
    def path(self) -> str:
        """The base URL's path, with no slash at its end."""

    def post(
        self,
        target: str,
        headers: Mapping[str, str],
        body: bytes,
        receive: Callable[[Head, bytes], object],
    ) -> Head:
        """Sends a call to a path with its query, and hands on the reply. Raises OSError."""

    def masked(self, content: bytes) -> bytes:
        """Returns `content` without the key, or any other credential that is sent with it."""

    def rates_for(self, model: str) -> Rates | None: ...

    def read_failure(self, status: int, body: bytes) -> Failure: ...

    def error_for(self, failure: Failure) -> Exception:
        """Returns the exception that says whose fault the failure is."""

    def close(self) -> None: ...
