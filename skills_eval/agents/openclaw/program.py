"""Runs the `openclaw` command against one installation."""

import os
import shutil
import threading
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

import orjson

from skills_eval.agents.openclaw import installation
from skills_eval.agents.openclaw.installation import Json, dig
from skills_eval.common.secrets import remember
from skills_eval.common.text import clip
from skills_eval.environments.sandbox.process import Outcome, run_process
from skills_eval.model.errors import AgentUnavailable, InputError

PATIENCE_SECONDS = 120  # OpenClaw can take many seconds to start on a busy machine


def printed_object(outcome: Outcome) -> Json | None:
    """The JSON that a command printed, after any lines from plugins."""
    start = f"\n{outcome.stdout}".find("\n{")
    try:
        return dict(orjson.loads(outcome.stdout[max(start, 0) :]))
    except (ValueError, TypeError):
        return None


def complaint(outcome: Outcome) -> str:
    if outcome.limit:
        return f"stopped at the {outcome.limit} limit"
    said = dig(printed_object(outcome), "error", "message") or outcome.stderr or outcome.stdout
    return clip(str(said), 400) or f"exit code {outcome.exit_code}"


class Program:
    """Every turn, over HTTP too, needs one of these first, and there is none inside exec."""

    def __init__(self, workspace: Path) -> None:
        if installation.inside_exec():
            raise AgentUnavailable(
                "OpenClaw does not let an agent start gateway turns from its own exec tool. "
                "The owner can run this command in a terminal."
            )
        executable = shutil.which("openclaw")
        if not executable:
            raise AgentUnavailable("There is no `openclaw` command. Install it, or add it to PATH.")
        self._executable = executable
        self._environment = dict(os.environ)
        usual = installation.locate()
        try:
            self.home = installation.owning_installation(workspace) or installation.load(*usual)
        except (OSError, ValueError, TypeError, RecursionError) as error:
            raise InputError(
                f"{usual[1]} cannot be read ({clip(str(error))}). Run: openclaw doctor"
            ) from None
        if self.home.state != usual[0]:
            self._environment["OPENCLAW_STATE_DIR"] = str(self.home.state)
            self._environment["OPENCLAW_CONFIG_PATH"] = str(self.home.config_path)
        self.token = self._token()

    def _token(self) -> str:
        """The gateway's token or password; empty where only OpenClaw can look it up."""
        auth = dig(self.home.config, "gateway", "auth") or {}
        kind = "password" if auth.get("mode") == "password" else "token"
        secret = auth.get(kind) or os.environ.get(f"OPENCLAW_GATEWAY_{kind.upper()}", "")
        if isinstance(secret, dict):
            secret = (
                os.environ.get(str(secret.get("id")), "") if secret.get("source") == "env" else ""
            )
        if "${" in secret:
            return ""
        remember(secret.strip())
        return str(secret.strip())

    def start(
        self,
        *arguments: str,
        stdin: bytes = b"",
        timeout: float = PATIENCE_SECONDS,
        stop: threading.Event | None = None,
    ) -> Outcome:
        argv = [self._executable, *arguments]
        try:
            return run_process(argv, stdin=stdin, timeout=timeout, env=self._environment, stop=stop)
        except OSError as error:
            raise AgentUnavailable(
                f"{self._executable} does not start ({error.strerror}). Reinstall OpenClaw."
            ) from None

    def run(self, *arguments: str, stdin: bytes = b"") -> Outcome:
        """For commands without which there is no going on."""
        outcome = self.start(*arguments, stdin=stdin)
        if outcome.exit_code:
            raise _failed(arguments, complaint(outcome))
        return outcome

    def call(self, method: str, **parameters: object) -> Json:
        """Asks the running gateway."""
        arguments = call_arguments(method, parameters, PATIENCE_SECONDS / 2)
        outcome = self.run(*arguments)
        answer = printed_object(outcome)
        if answer is None:
            raise _failed(arguments, f"it printed no JSON: {complaint(outcome)}")
        return answer


def call_arguments(method: str, parameters: Json, seconds: float) -> list[str]:
    options = ["--params", orjson.dumps(parameters).decode(), "--timeout", f"{seconds * 1000:.0f}"]
    return ["gateway", "call", method, "--json", *options]


def _failed(arguments: Sequence[str], problem: str) -> AgentUnavailable:
    command = " ".join(takewhile(lambda word: not word.startswith("-"), arguments))
    return AgentUnavailable(
        f"`openclaw {command}` failed: {problem}\n"
        "The gateway must be running: see `openclaw gateway status` and `openclaw doctor`."
    )
