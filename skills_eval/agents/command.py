"""`command:LINE`: any program that takes a prompt on standard input. It is not confined."""

import os
import shlex
import shutil
import threading
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from skills_eval.agents.consent import require_consent
from skills_eval.agents.outages import raise_if_outage
from skills_eval.agents.sources import sources_of_command
from skills_eval.environments.sandbox.box import scratch_folder
from skills_eval.environments.sandbox.denials import raise_for_failure
from skills_eval.environments.sandbox.process import Limits, run_process
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.inputs.settings.model import Settings
from skills_eval.inputs.settings.sandbox import SandboxSettings
from skills_eval.model.agent import Agent, Reply, Request
from skills_eval.model.errors import AgentUnavailable, InputError, RunStopped
from skills_eval.model.task import AgentTask
from skills_eval.model.transcript import Message


class CommandAgent(Agent):
    has_tools = True

    def __init__(self, argv: list[str], settings: AgentSettings, limits: SandboxSettings) -> None:
        self._argv = argv
        self._settings = settings
        self._limits = limits
        self._closed = threading.Event()

    def admit(self, task: AgentTask) -> None:
        require_consent(task, self._settings)

    def respond(self, request: Request) -> Reply:
        with nullcontext(request.folder.path) if request.folder else scratch_folder() as folder:
            try:
                outcome = run_process(
                    self._argv,
                    stdin=as_prompt(request.messages).encode(errors="replace"),
                    timeout=request.timeout,
                    cwd=Path(folder),
                    env={**os.environ, "PWD": str(folder)},
                    limits=Limits(self._limits.output_mb),
                    stop=self._closed,
                )
            except OSError as error:
                raise AgentUnavailable(
                    f"{self._argv[0]} cannot be started: {error.strerror}. "
                    "Check that it runs in a terminal, and that a script begins with `#!`."
                ) from None
        if outcome.limit == "stopped":
            raise RunStopped("The run was stopped.")
        if outcome.exit_code and not outcome.limit:
            raise_if_outage(outcome.stderr, outcome.stdout)
        raise_for_failure(outcome, self._limits, request.timeout)
        reply = Message("assistant", outcome.stdout.strip())
        return Reply([reply], latency_ms=outcome.seconds * 1000)

    def sources(self) -> Sequence[Path]:
        return sources_of_command(self._argv)

    def close(self) -> None:
        self._closed.set()


def as_prompt(messages: Sequence[Message]) -> str:
    """Returns a conversation as one text, for an agent that takes no list of messages."""
    if len(messages) == 1:
        return messages[0].content
    turns = [f"{message.role.capitalize()}: {message.content}" for message in messages]
    return "\n\n".join([*turns, "Assistant:"])


def _with_full_path(word: str, workspace: Path) -> str:
    """Returns the full path of a word that names a file, as the program starts elsewhere."""
    word = os.path.expanduser(word) if word.startswith("~/") else word  # noqa: PTH111
    if os.sep in word or Path(word).suffix:
        for path in (Path(word), workspace / word):
            if os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises for an overlong name)
                return str(path.absolute())
    return word


def create(
    target: str, agent_settings: AgentSettings, settings: Settings, workspace: Path
) -> Agent:
    try:
        words = [_with_full_path(word, workspace) for word in shlex.split(target)]
    except ValueError:
        raise InputError("command: the line has a quote that is not closed. Close it.") from None
    if not words:
        raise InputError("command: names no program. Write one, as in `command:claude -p`.")
    if not (program := shutil.which(words[0])):
        raise InputError(
            f"command: `{words[0]}` is not a program that can be run. Check PATH, or give its "
            "full path. There is no shell, so pipes and variables belong in a script."
        )
    argv = [str(Path(program).absolute()), *words[1:]]
    return CommandAgent(argv, agent_settings, settings.sandbox)
