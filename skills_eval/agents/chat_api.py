"""What the model APIs' adapters share: streams, rejected parameters and prices."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, ClassVar

from skills_eval.agents.bodies import event_data, is_event_stream, read_object
from skills_eval.agents.http import Endpoint, public_address
from skills_eval.agents.http_errors import AccessDenied, Rejected
from skills_eval.agents.provider import Provider, read_key
from skills_eval.agents.provider_errors import ProviderError
from skills_eval.agents.rejections import RejectionGuard, UnreadableReply, trivial_request
from skills_eval.agents.text_tools import ToolsRejected
from skills_eval.agents.token_limits import TokenLimits
from skills_eval.agents.tool_names import api_names, rename_calls, rename_tools
from skills_eval.agents.variables import read_headers
from skills_eval.common.text import Lang, Text, clip, render
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.model.agent import Agent, Reply, Request
from skills_eval.model.errors import AgentUnavailable, InputError

__all__ = ["ChatApiAgent", "Provider", "read_key", "understanding"]


@contextmanager
def understanding(response: object) -> Iterator[None]:
    """Reports JSON of an unexpected shape as the endpoint's fault, not the agent's."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError):
        raise UnreadableReply(Text("agents.not_a_reply", problem=clip(str(response)))) from None


class ChatApiAgent(Agent):
    """A bare model. A subclass gives the forms of one API."""

    provider: ClassVar[Provider]
    stream_parameters: ClassVar[dict[str, Any]] = {"stream": True}
    calls_visible = True

    def __init__(self, model: str, settings: AgentSettings, lang: Lang = "en") -> None:
        if not model:
            raise InputError(f"Name a model, as in {self.provider.kind}:MODEL.")
        self.model = model
        self.native_tools = settings.tools != "text"
        self._settings = settings
        self._lang = lang
        self._url, self._key_variable = self.provider.locate(settings)
        self._dropped: set[str] = set()
        self._streams = bool(settings.parameters.get("stream"))
        self._tools_served = False
        self._served_model = ""
        self._limits = TokenLimits()
        self._warnings: set[str] = set()
        self._dropping = threading.RLock()
        # Providers sign their reasoning, and want a tool-calling message back just as they sent it.
        self._as_sent: dict[tuple[str, int], dict[str, Any]] = {}

    def headers(self, key: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {key}"} if key else {}

    def body(self, request: Request) -> dict[str, Any]:
        raise NotImplementedError

    def read(self, response: dict[str, Any]) -> tuple[dict[str, Any], Reply]:
        """Returns the assistant's message in the provider's form, and the reply."""
        raise NotImplementedError

    def merge(self, events: list[dict[str, Any]], done: bool) -> dict[str, Any]:
        """Returns the response that a stream adds up to. Raises ProviderError if it broke off.

        `done` says whether the stream ended with `[DONE]`.
        """
        raise NotImplementedError

    def correct(self, error: ProviderError, sent: dict[str, Any]) -> bool:
        """Changes the form of later requests if `error` asks for that, and says whether it did."""
        if error.needs_stream and not sent.get("stream"):
            self._streams = True
            return True
        return False

    def as_sent(self, request: Request, index: int) -> dict[str, Any] | None:
        return self._as_sent.get((request.session, index))

    def connect(self) -> None:
        own = read_headers(self._settings.headers)
        remedy = "No key was sent: name its variable with --api-key-env (or --judge-api-key-env)."
        if self._key_variable or own:
            remedy = f"Check {self._key_variable or 'the `headers` in the settings'}."
        self._endpoint = Endpoint(
            self._url, self.headers(read_key(self._key_variable)) | own, remedy
        )
        self._guard = RejectionGuard(self._endpoint, self._ask)

    def respond(self, request: Request) -> Reply:
        if not (request.tools and (names := api_names(request))):
            return self._guard.respond(request)
        reply = self._guard.respond(rename_tools(request, names))
        original = {renamed: name for name, renamed in names.items()}
        return replace(reply, messages=rename_calls(reply.messages, original))

    def describe(self) -> dict[str, Any]:
        facts = {
            "model": self.model,
            "served_model": self._served_model,
            "base_url": public_address(self._url).removesuffix(self.provider.path),
            "parameters": self._parameters(),
            "dropped_parameters": sorted(self._dropped),
            "tools": "native" if self.native_tools else "text",
            "warnings": [
                {
                    "code": code,
                    "message": render(Text(f"agents.{code}"), self._lang),
                    "next_step": render(Text(f"agents.{code}_next"), self._lang),
                }
                for code in sorted(self._warnings)
            ],
        }
        return {name: fact for name, fact in facts.items() if fact}

    def close(self) -> None:
        if hasattr(self, "_endpoint"):
            self._endpoint.close()

    def _parameters(self) -> dict[str, Any]:
        return {k: v for k, v in self._settings.parameters.items() if k not in self._dropped}

    def _ask(self, request: Request) -> Reply:
        response, latency_ms = self._post(request)
        with understanding(response):
            raw, reply = self.read(response)
        self._served_model = str(response.get("model") or "")
        self._tools_served |= bool(request.tools)
        self._warnings.update(self._limits.problems(request, reply))
        calls = reply.messages[-1].tool_calls
        if calls and all(call.id and isinstance(call.arguments, dict) for call in calls):
            self._as_sent[request.session, len(request.messages)] = raw
        usage = self._settings.priced(reply.usage)
        return Reply(reply.messages, usage, reply.cut_short, latency_ms)

    def _read_answer(self, content: bytes, content_type: str) -> dict[str, Any]:
        if not is_event_stream(content, content_type):
            return read_object(content)
        events = [read_object(data) for data in event_data(content) if data.strip()]
        with understanding(events[-1:]):
            return self.merge(events, content.rstrip().endswith(b"[DONE]"))

    def _post(self, request: Request, trivial: bool = False) -> tuple[dict[str, Any], float]:
        """Sends a request, again after each rejection that a change of its form can mend."""
        while True:
            body = self.body(request) | (parameters := self._parameters())
            if self._streams and "stream" not in self._dropped:
                body = self.stream_parameters | body | {"stream": True}
            try:
                return self._endpoint.send(body, request, self._read_answer)
            except (Rejected, AccessDenied) as rejection:
                error = rejection.error
                if error.is_policy:
                    raise
                if not self.correct(error, body):
                    named = error.first_named(parameters)
                    if not (named and self._drop(named, request, trivial)):
                        self._raise_if_lasting(error, request)
                        raise
            request.allowance.spend()

    def _drop(self, parameter: str, request: Request, trivial: bool) -> bool:
        """Drops a parameter that even a trivial prompt cannot have, and says whether it is gone.

        Nothing is dropped once a call has been answered, so one run has one set of parameters.
        """
        with self._dropping:
            if parameter not in self._dropped and not self._endpoint.answers:
                if trivial:
                    self._dropped.add(parameter)
                else:
                    self._post(trivial_request(request), trivial=True)
        return parameter in self._dropped

    def _raise_if_lasting(self, error: ProviderError, request: Request) -> None:
        """Raises if `error` is about all tools or the model, and not about this one request."""
        conflict = error.rejects_parameter_with_tools(self._settings.parameters)
        may_change = request.tools and self._settings.tools == "auto" and not self._tools_served
        if may_change and (conflict or error.rejects_tools):
            self.native_tools = False
            self._warnings.update(["tools_as_text"] if conflict else [])
            raise ToolsRejected
        if error.rejects_model and error.status != 404 and not self._endpoint.answers:
            raise AgentUnavailable(f"There is no model {self.model} ({error}). Check its name.")
