"""`script:PATH`: a Python script in the sandbox. The conversation goes in, the reply comes out."""

import os
from collections.abc import Sequence
from pathlib import Path

import orjson

from skills_eval.agents.outages import raise_if_outage
from skills_eval.agents.sources import sources_of_script
from skills_eval.common.text import Text, render
from skills_eval.environments.sandbox.box import Sandbox
from skills_eval.environments.sandbox.denials import denial, raise_for_failure
from skills_eval.environments.sandbox.policy import real
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.inputs.settings.model import Settings
from skills_eval.model.agent import Agent, Reply, Request
from skills_eval.model.errors import AgentUnavailable, InputError, TrialBlocked, TrialError
from skills_eval.model.transcript import Message

_REPLY_KEYS = ("content", "output", "reply")
_BESIDE_REPLY = {"role", "model", "usage"}


class ScriptAgent(Agent):
    def __init__(self, script: Path, sandbox: Sandbox) -> None:
        self.script = script
        self._sandbox = sandbox
        self._grant = sandbox.settings.agent

    def connect(self) -> None:
        if not self._sandbox.permits(self.script):
            raise AgentUnavailable(render(Text("environments.unconfined"), "en"))
        try:
            self._sandbox.policy(self._grant)
        except TrialBlocked as refusal:
            raise InputError(render(refusal.reason, "en")) from None

    def respond(self, request: Request) -> Reply:
        messages = [{"role": m.role, "content": m.content} for m in request.messages]
        outcome = self._sandbox.run_script(
            self.script,
            stdin=orjson.dumps({"messages": messages}) + b"\n",
            timeout=request.timeout,
            grant=self._grant,
            named_by_user=True,
        )
        if outcome.exit_code and not outcome.limit:
            denied = denial(outcome, self._sandbox, self._grant, "sandbox.agent", {})
            if denied:
                raise TrialError(denied)
            raise_if_outage(outcome.stderr, outcome.stdout)
        raise_for_failure(outcome, self._sandbox.settings, request.timeout)
        reply = Message("assistant", reply_in(outcome.stdout))
        return Reply([reply], latency_ms=outcome.seconds * 1000)

    def sources(self) -> Sequence[Path]:
        return sources_of_script(self.script)

    def describe(self) -> dict[str, object]:
        return {"sandbox": [render(line, "en") for line in self._sandbox.enforced()]}

    def close(self) -> None:
        self._sandbox.close()


def reply_in(stdout: str) -> str:
    """Returns the reply in a script's output. JSON other than our envelope is the reply itself."""
    text = stdout.strip()
    try:
        printed = orjson.loads(text)
    except orjson.JSONDecodeError:
        return text
    if isinstance(printed, dict):
        for key in _REPLY_KEYS:
            if printed.keys() - _BESIDE_REPLY == {key}:
                reply = "" if printed[key] is None else printed[key]
                return reply if isinstance(reply, str) else orjson.dumps(reply).decode()
    return text


def create(
    target: str, agent_settings: AgentSettings, settings: Settings, workspace: Path
) -> Agent:
    name = os.path.expanduser(target.strip())  # noqa: PTH111 (Path.expanduser may raise)
    for script in (Path(name), workspace / name):
        if os.path.isfile(script):  # noqa: PTH113
            return ScriptAgent(real(script), Sandbox(workspace, settings.sandbox))
    raise InputError(
        f"script:{target}: there is no such file in the current folder or in {workspace}. "
        "Name a Python file, as in `script:scripts/my_agent.py`."
    )
