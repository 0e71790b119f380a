"""`openclaw[:ID]`: the user's agent, evaluated through a twin that is verified before each run."""

import sys
import threading
from dataclasses import replace
from pathlib import Path
from typing import Any

from skills_eval.agents.chat_api import read_key
from skills_eval.agents.consent import require_consent
from skills_eval.agents.openclaw.gateway import Gateway, inspect
from skills_eval.agents.openclaw.installation import TWIN_PREFIX, dig
from skills_eval.agents.openclaw.program import Program, complaint
from skills_eval.agents.openclaw.setup import refresh_copy
from skills_eval.agents.openclaw.turns import OverCli, OverHttp, Turn
from skills_eval.agents.openclaw.twin import Twin, session_key
from skills_eval.common.text import Lang, Text, render
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.inputs.settings.model import Settings
from skills_eval.model.agent import Agent, Reply, Request
from skills_eval.model.errors import AgentUnavailable, TrialSkipped
from skills_eval.model.task import AgentTask
from skills_eval.model.transcript import Message


def real_agent(target: str) -> str:
    """A twin's name stands for its agent."""
    return target.strip().lower().removeprefix(f"{TWIN_PREFIX}-")


class OpenClawAgent(Agent):
    def __init__(self, target: str, own: AgentSettings, lang: Lang, workspace: Path) -> None:
        self._target = real_agent(target)
        self._own = own
        self._lang = lang
        self._workspace = workspace
        self._http: OverHttp | None = None
        self._facts: dict[str, Any] = {}
        self._real_tasks: set[str] = set()
        self._session_keys: dict[str, str] = {}
        self._real_session_keys: set[str] = set()
        self._checking = threading.Lock()

    def connect(self) -> None:
        self._program = program = Program(self._workspace)
        self._gateway = gateway = inspect(program)
        gateway.refuse_other_address(self._own.base_url)
        self._twin = twin = Twin(gateway.choose(self._target, self._workspace), program.home.state)
        self._verified_files = self._config_on_disk()
        twin.refuse_if_faulty(gateway)
        # First the copy, so that OpenClaw has seen the edited skills by the first turn.
        copied = refresh_copy(twin, gateway)
        twin.refuse_other_tools(program)
        self._cli = OverCli(program)
        self._http = self._endpoint(gateway)
        self._facts = {
            "model": gateway.model(twin.of),
            "versions": {"openclaw": gateway.version},
            "openclaw_agent": twin.of,
            "twin": twin.id,
            "transport": "http" if self._http else "cli",
            "workspace_copy": {"files": len(copied.files), "complete": copied.complete},
        }
        if self._own.parameters and self._http:
            self._facts["parameters"] = self._own.parameters
        elif self._own.parameters:
            self._facts["dropped_parameters"] = sorted(self._own.parameters)

    def admit(self, task: AgentTask) -> None:
        if task.needs_real_tools:
            if not self._own.allow_real_tools:
                raise TrialSkipped(Text("agents.openclaw.needs_real_tools"))
            require_consent(task, self._own)
            self._real_tasks |= {task.id, f"{task.id}.twin"}

    def respond(self, request: Request) -> Reply:
        self._verify_again_if_changed()
        if request.dialogue_id in self._real_tasks:
            turn = self._turn(self._twin.of, request)
            self._real_session_keys.add(turn.session_key)
            reply = self._cli.send(turn, request)
            reply = replace(reply, messages=[*self._cli.tool_steps(turn), *reply.messages])
        else:
            reply = (self._http or self._cli).send(self._turn(self._twin.id, request), request)
        return replace(reply, usage=self._own.priced(reply.usage))

    def describe(self) -> dict[str, Any]:
        return self._facts

    def close(self) -> None:
        if self._http:
            self._http.close()
        keys, self._real_session_keys = sorted(self._real_session_keys), set()
        if keys:
            forget = ["memory", "forget", "--agent", self._twin.of]
            forget += [f"--session={key}" for key in keys]
            if (outcome := self._program.start(*forget)).exit_code:
                print(
                    f"OpenClaw may remember the cases that used real tools ({complaint(outcome)}). "
                    f"Run: openclaw {' '.join(forget)}",
                    file=sys.stderr,
                )

    def _turn(self, agent_id: str, request: Request) -> Turn:
        """The gateway keeps a session's history, so only what is new to it is sent."""
        system = "\n\n".join(m.content for m in request.messages if m.role == "system")
        *earlier, latest = (m for m in request.messages if m.role != "system")
        if key := self._session_keys.get(request.session):
            return Turn(agent_id, key, latest.content, system)
        key = session_key(agent_id)
        if request.session:
            self._session_keys[request.session] = key
        return Turn(agent_id, key, self._with_history(earlier, latest), system)

    def _with_history(self, earlier: list[Message], latest: Message) -> str:
        if not earlier:
            return latest.content
        said = (
            Text(f"agents.openclaw.{message.role}_said", text=message.content)
            for message in earlier
        )
        history = "\n".join(render(line, self._lang) for line in said)
        return render(
            Text("agents.openclaw.history", history=history, text=latest.content), self._lang
        )

    def _endpoint(self, gateway: Gateway) -> OverHttp | None:
        settings = gateway.config.get("gateway") or {}
        token = read_key(self._own.api_key_env) or self._program.token
        usable = (
            dig(settings, "http", "endpoints", "chatCompletions", "enabled")
            and settings.get("bind") in (None, "loopback", "lan", "auto")
            and not dig(settings, "tls", "enabled")
            and (token or dig(settings, "auth", "mode") == "none")
        )
        return OverHttp(gateway.port, token, self._own.parameters) if usable else None

    def _config_on_disk(self) -> list[int]:
        files = self._gateway.config_files
        return [path.stat().st_mtime_ns if path.exists() else 0 for path in files]

    def _verify_again_if_changed(self) -> None:
        """The gateway applies an edit to its config at once, even in the middle of a run."""
        with self._checking:
            files = self._config_on_disk()
            if files == self._verified_files:
                return
            gateway = inspect(self._program)
            gateway.choose(self._twin.of, self._workspace)
            self._twin.refuse_if_faulty(gateway)
            self._twin.refuse_other_tools(self._program)
            if gateway.model(self._twin.of) != self._facts["model"]:
                raise AgentUnavailable("The agent's model was changed during the run. Run again.")
            self._verified_files = files


def create(target: str, own: AgentSettings, settings: Settings, workspace: Path) -> Agent:
    return OpenClawAgent(target, own, settings.lang, workspace)
