"""`http://…` and `https://…`: the user's own service, called through a body template."""

import re
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from skills_eval.agents.command import as_prompt
from skills_eval.agents.consent import require_consent
from skills_eval.agents.http import Endpoint, public_address
from skills_eval.agents.provider import read_key
from skills_eval.agents.rejections import RejectionGuard
from skills_eval.agents.service_answers import AnswerReader
from skills_eval.agents.variables import VARIABLE, read_headers, read_variable
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.inputs.settings.model import Settings
from skills_eval.model.agent import Agent, Reply, Request
from skills_eval.model.errors import InputError
from skills_eval.model.message_formats import as_text, to_openai
from skills_eval.model.task import AgentTask
from skills_eval.model.transcript import Message

DEFAULT_BODY = {"messages": "{{messages}}"}
_PLACEHOLDER = re.compile(r"\{\{\s*([^{}\"]*?)\s*\}\}")
_PLACEHOLDER_OR_VARIABLE = re.compile(f"{_PLACEHOLDER.pattern}|{VARIABLE.pattern}")


def fill(template: Any, values: Mapping[str, object]) -> Any:
    """Returns `template` with its placeholders and variables replaced.

    It makes one pass, so a prompt that holds `{{session}}` or `${HOME}` is sent as it is.
    """
    if isinstance(template, dict):
        return {key: fill(item, values) for key, item in template.items()}
    if isinstance(template, list):
        return [fill(item, values) for item in template]
    if not isinstance(template, str):
        return template
    if whole := _PLACEHOLDER.fullmatch(template):
        return values[whole[1]]
    return _PLACEHOLDER_OR_VARIABLE.sub(
        lambda found: read_variable(found[2]) if found[2] else as_text(values[found[1]]), template
    )


def _placeholders(template: object, key: str, allowed: Sequence[str]) -> set[str]:
    found = set(_PLACEHOLDER.findall(as_text(template)))
    if unknown := found.difference(allowed):
        known = ", ".join("{{" + name + "}}" for name in allowed)
        raise InputError(f"agent.{key}: {{{{{min(unknown)}}}}} is not a placeholder. Use {known}.")
    return found


class ServiceAgent(Agent):
    def __init__(self, settings: AgentSettings) -> None:
        self._settings = settings
        self._address = public_address(settings.spec)
        self._body = DEFAULT_BODY if settings.body is None else settings.body
        used = _placeholders(self._body, "body", ("prompt", "messages", "session"))
        used |= _placeholders(settings.headers, "headers", ("session",))
        if not used & {"prompt", "messages"}:
            raise InputError(
                'agent.body has no place for the prompt. Add one, in quotes: message: "{{prompt}}".'
            )
        self._gets_history = "messages" in used
        self._keeps_history = "session" in used
        self._sessions: set[str] = set()
        self._reader = AnswerReader(settings.reply, settings.context)

    def connect(self) -> None:
        for variable in VARIABLE.findall(as_text(self._body)):
            read_variable(variable)
        key = read_key(self._settings.api_key_env)
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        headers |= read_headers(self._settings.headers)
        self._session_headers = {k: v for k, v in headers.items() if _PLACEHOLDER.search(v)}
        remedy = 'Send it in agent.headers, as in Authorization: "Bearer ${MY_KEY}".'
        self._endpoint = Endpoint(self._settings.spec, headers, remedy)
        self._guard = RejectionGuard(self._endpoint, self._ask)

    def admit(self, task: AgentTask) -> None:
        require_consent(task, self._settings)

    def respond(self, request: Request) -> Reply:
        return self._guard.respond(request)

    def describe(self) -> dict[str, Any]:
        return {"base_url": self._address}

    def close(self) -> None:
        if hasattr(self, "_endpoint"):
            self._endpoint.close()

    def _prompt(self, messages: Sequence[Message], session: str) -> str:
        """Returns the last message if the service has the earlier ones, and else all of them."""
        has_history = self._gets_history or (self._keeps_history and session in self._sessions)
        return messages[-1].content if has_history else as_prompt(messages)

    def _ask(self, request: Request) -> Reply:
        session = request.session or uuid.uuid4().hex
        values = {
            "prompt": self._prompt(request.messages, session),
            "messages": [to_openai(message) for message in request.messages],
            "session": session,
        }
        body = self._settings.parameters | fill(self._body, values)
        headers = {k: _PLACEHOLDER.sub(session, v) for k, v in self._session_headers.items()}
        reply, latency_ms = self._endpoint.send(
            body,
            request,
            lambda content, kind: self._reader.read(content, kind, request.messages),
            headers,
        )
        self._sessions.add(session)
        return replace(reply, usage=self._settings.priced(reply.usage), latency_ms=latency_ms)


def create(target: str, own: AgentSettings, settings: Settings, workspace: Path) -> Agent:
    return ServiceAgent(own)
