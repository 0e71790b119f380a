"""What the OpenAI and Anthropic adapters share: keys, rejected parameters and prices."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, ClassVar
from urllib.parse import urlsplit, urlunsplit

from skills_eval.agents.http import Endpoint, Rejected, public_address
from skills_eval.agents.text_tools import ToolsRejected
from skills_eval.common.secrets import remember
from skills_eval.common.text import Text, clip
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.model.agent import Agent, Reply, Request
from skills_eval.model.errors import AgentUnavailable, InputError, TrialError
from skills_eval.model.transcript import Message

_KEYS_BY_HOST = {
    "api.openai.com": "OPENAI_API_KEY",
    "api.anthropic.com": "ANTHROPIC_API_KEY",
    "api.deepseek.com": "DEEPSEEK_API_KEY",
}
_NO_TOOL_SUPPORT = re.compile(
    r"(not|n't) support\w* (tool|function)|(tool|function)[^.]{0,40}(not supported|requires --)"
    r"|(unsupported|unknown|unrecognized)[^.]{0,40}\btools\b",
    re.I,
)
_NO_SUCH_MODEL = re.compile(r"model[^.]{0,80}not (exist|found)|(invalid|unknown) model\b", re.I)


@dataclass(frozen=True)
class Provider:
    kind: str
    default_url: str
    path: str

    def locate(self, settings: AgentSettings) -> tuple[str, str | None]:
        """The URL to call, and the variable with its key. No other host gets a provider's key."""
        prefix = self.kind.upper()
        from_environment = os.environ.get(f"{prefix}_BASE_URL")
        base = settings.base_url or from_environment or self.default_url
        public_address(base)
        parts = urlsplit(base)
        variable = settings.api_key_env or _KEYS_BY_HOST.get(parts.hostname or "")
        if not variable and base == from_environment and os.environ.get(f"{prefix}_API_KEY"):
            variable = f"{prefix}_API_KEY"  # the pair that the provider's own SDK would use
        path = parts.path.rstrip("/").removesuffix(self.path) or "/v1"
        if self.kind == "anthropic" and not path.endswith("/v1"):
            path += "/v1"  # its SDK's base URLs leave the version out
        return urlunsplit(parts._replace(path=path + self.path)), variable


def read_key(variable: str | None) -> str:
    if not variable:
        return ""
    if variable not in os.environ and not re.fullmatch(r"[A-Z_][A-Z0-9_]*|[a-z_]+", variable):
        raise InputError("--api-key-env takes the name of an environment variable, not the key.")
    key = os.environ.get(variable, "").strip()
    remember(key)
    if not key:
        raise AgentUnavailable(f"{variable} is not set. Export it with the endpoint's key.")
    if not (key.isascii() and key.isprintable()):
        raise AgentUnavailable(f"{variable} has characters that no key has. Copy the key again.")
    return key


@contextmanager
def understanding(response: dict[str, Any]) -> Iterator[None]:
    """JSON of another shape is the endpoint's fault, not the agent's."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError):
        raise TrialError(Text("agents.not_a_reply", problem=clip(str(response)))) from None


class ChatApiAgent(Agent):
    provider: ClassVar[Provider]
    calls_visible = True

    def __init__(self, model: str, settings: AgentSettings) -> None:
        if not model:
            raise InputError(f"Name a model, as in {self.provider.kind}:MODEL.")
        self.model = model
        self.native_tools = settings.tools != "text"
        self._settings = settings
        self._url, self._key_variable = self.provider.locate(settings)
        self._dropped: set[str] = set()
        self._served_model = ""
        # Providers sign their reasoning, and want a tool-calling message back just as they sent it.
        self._as_sent: dict[tuple[str, int], dict[str, Any]] = {}

    def headers(self, key: str) -> dict[str, str]:
        raise NotImplementedError

    def body(self, request: Request) -> dict[str, Any]:
        raise NotImplementedError

    def read(self, response: dict[str, Any]) -> tuple[dict[str, Any], Reply]:
        """The assistant's message in the provider's form, and the reply."""
        raise NotImplementedError

    def as_sent(self, request: Request, index: int) -> dict[str, Any] | None:
        return self._as_sent.get((request.session, index))

    def connect(self) -> None:
        remedy = (
            f"Check {self._key_variable}."
            if self._key_variable
            else "No key was sent: name its variable with --api-key-env (or --judge-api-key-env)."
        )
        self._endpoint = Endpoint(self._url, self.headers(read_key(self._key_variable)), remedy)

    def respond(self, request: Request) -> Reply:
        response, latency_ms = self._post(request)
        with understanding(response):
            raw, reply = self.read(response)
        self._served_model = str(response.get("model") or "")
        self._keep(request, raw, reply.messages[-1])
        usage = self._settings.priced(reply.usage)
        return Reply(reply.messages, usage, reply.cut_short, latency_ms)

    def describe(self) -> dict[str, Any]:
        facts = {
            "model": self.model,
            "served_model": self._served_model,
            "base_url": public_address(self._url).removesuffix(self.provider.path),
            "parameters": self._parameters(),
            "dropped_parameters": sorted(self._dropped),
            "tools": "native" if self.native_tools else "text",
        }
        return {name: fact for name, fact in facts.items() if fact}

    def close(self) -> None:
        if hasattr(self, "_endpoint"):
            self._endpoint.close()

    def _parameters(self) -> dict[str, Any]:
        return {k: v for k, v in self._settings.parameters.items() if k not in self._dropped}

    def _post(self, request: Request) -> tuple[dict[str, Any], float]:
        while True:
            parameters = self._parameters()
            try:
                return self._endpoint.post(self.body(request) | parameters, request)
            except Rejected as rejection:
                self._adapt(rejection, request, parameters)
            request.allowance.spend()

    def _adapt(self, rejection: Rejected, request: Request, sent: dict[str, Any]) -> None:
        """Drops the parameter that the rejection names first, or raises what it means."""
        said = str(rejection)
        named = re.search(rf"\b({'|'.join(map(re.escape, sent))})\b", said) if sent else None
        if named:
            self._dropped.add(named[1])
        elif request.tools and self._settings.tools == "auto" and _NO_TOOL_SUPPORT.search(said):
            self.native_tools = False
            raise ToolsRejected
        elif _NO_SUCH_MODEL.search(said):
            raise AgentUnavailable(f"There is no model {self.model} ({said}). Check its name.")
        else:
            raise rejection

    def _keep(self, request: Request, raw: dict[str, Any], message: Message) -> None:
        calls = message.tool_calls
        if calls and all(call.id and isinstance(call.arguments, dict) for call in calls):
            self._as_sent[request.session, len(request.messages)] = raw
