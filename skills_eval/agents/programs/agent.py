"""Drives a coding program: one confined run for each turn, with its model behind the proxy."""

from collections.abc import Collection, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from msgspec import structs

from skills_eval.agents.command import as_prompt
from skills_eval.agents.http import public_address
from skills_eval.agents.programs.failures import note_denials, raise_failure
from skills_eval.agents.programs.home import HomeFiles
from skills_eval.agents.programs.install import find_program, install_paths
from skills_eval.agents.programs.output import TurnOutput
from skills_eval.agents.programs.portable import Recipe
from skills_eval.agents.programs.upstream import Upstream
from skills_eval.agents.variables import read_headers
from skills_eval.common.text import Text
from skills_eval.environments.proxy.server import ModelProxy
from skills_eval.environments.proxy.usage import Rates
from skills_eval.environments.sandbox.denials import passed_limit
from skills_eval.environments.throwaway.factory import FolderFactory
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.inputs.settings.model import Settings
from skills_eval.model.agent import Agent, Reply, Request
from skills_eval.model.errors import TrialSkipped
from skills_eval.model.folder import Folder
from skills_eval.model.transcript import Message


@dataclass(frozen=True, slots=True)
class Turn:
    """What a program is started with for one turn."""

    folder: Folder
    prompt: str
    system: str  # the case's system prompt
    session_id: str  # the program's own, from the turn before; empty in the first turn
    proxy_url: str
    token: str


class ProgramAgent(Agent):
    """A subclass reads the user's set-up, and says how to start the program and read its output."""

    has_tools = always_in_folder = pays_own_calls = calls_visible = True

    command: ClassVar[str]
    package: ClassVar[str]  # on npm
    companions: ClassVar[Sequence[str]] = ()  # what lies beside it when npm did not install it

    def __init__(self, model: str, own: AgentSettings, settings: Settings, workspace: Path) -> None:
        self.model = model
        self.own = own
        self.workspace = (workspace / Path(own.workspace or ".").expanduser()).resolve()
        self.home_files = HomeFiles(self.workspace, settings.sandbox, own.without_skills)
        self.settings_files: list[Path] = []
        self.left_out: set[str] = set()  # names of the user's settings that trials do not get
        self._limits = settings.sandbox
        self._rates = {"*": Rates(**structs.asdict(own.prices))} if own.prices else {}
        self._empty_folders: FolderFactory | None = None
        self._proxy: ModelProxy | None = None
        self._session_ids: dict[str, str] = {}
        self._last_finished = TurnOutput()

    def address(self) -> str:
        """Returns the model's base URL, for which no key is needed."""
        raise NotImplementedError

    def upstream(self) -> Upstream:
        """Returns the model's endpoint. Raises AgentUnavailable if there is no key to hold."""
        raise NotImplementedError

    def prepare(self, turn: Turn) -> None:
        """Writes the program's settings before a dialogue's first turn.

        Nothing is written later, when the agent may have left links in its folders.
        """
        raise NotImplementedError

    def launch(self, turn: Turn) -> tuple[list[str], dict[str, str]]:
        """Returns the program's arguments and variables. The prompt goes to its standard input."""
        raise NotImplementedError

    def read(self, turn: Turn, stdout: str) -> TurnOutput:
        raise NotImplementedError

    def without_keys(self, place: str, source: Path) -> bytes | None:
        """Returns what trials keep of a settings file, or None if that is all of it."""
        raise NotImplementedError

    def drop_keys(self) -> Collection[str]:
        """Removes the keys that it has read. Returns the variables that must stand in for some."""
        raise NotImplementedError

    def recipe(self) -> Recipe:
        sent = copy(self)
        variables = sent.drop_keys()
        sent.settings_files, sent.home_files = [], self.home_files.portable(self.without_keys)
        return Recipe(partial(copy, sent), variables)

    def connect(self) -> None:
        self._program = find_program(self.command, self.package)
        upstream = self.upstream()
        headers = {**upstream.headers, **read_headers(self.own.headers)}
        self._proxy = ModelProxy(replace(upstream, headers=headers, rates=self._rates))
        self._empty_folders = FolderFactory(None, self._limits)

    def respond(self, request: Request) -> Reply:
        if request.folder:
            return self._respond(request, request.folder, self._session_ids)
        assert self._empty_folders, "connect() comes first"
        with self._empty_folders.folder() as folder:  # as a judge, or asked whether it is up
            return self._respond(request, folder, {})

    def sources(self) -> Sequence[Path]:
        return [*filter(Path.is_file, self.settings_files), *self.home_files.sources]

    def describe(self) -> dict[str, Any]:
        last, rates = self._last_finished, self._rates.get("*")
        facts = {
            "model": last.model or self.model,
            "served_model": self._proxy and self._proxy.served_model,
            "base_url": (url := self.address()) and public_address(url),
            "versions": last.version and {self.command: last.version},
            "prices": rates and {"input": rates.input, "output": rates.output},
            "settings_left_out": sorted(self.left_out),
        }
        return {name: fact for name, fact in facts.items() if fact}

    def close(self) -> None:
        if self._empty_folders:
            self._empty_folders.close()
        if self._proxy:
            self._proxy.close()

    def _respond(self, request: Request, folder: Folder, session_ids: dict[str, str]) -> Reply:
        assert self._proxy, "connect() comes first"
        session_id = session_ids.get(request.session, "")
        system = "\n\n".join(m.content for m in request.messages if m.role == "system")
        prompt = unseen_prompt(request.messages, resumed=bool(session_id))
        if not prompt.strip():
            raise TrialSkipped(Text("agents.programs.empty_prompt", program=self.command))
        with self._proxy.turn(request) as meter:
            turn = Turn(folder, prompt, system, session_id, self._proxy.url, meter.token)
            if not session_id:
                self.home_files.write(folder)
                self.prepare(turn)
            arguments, variables = self.launch(turn)
            outcome = folder.run(
                [self._program, *arguments],
                timeout=request.timeout,
                stdin=prompt.encode(errors="replace"),
                env=variables,
                readable=install_paths(self._program, self.companions),
                ports=[self._proxy.port],
            )
        output, usage = self.read(turn, outcome.stdout), meter.usage
        if usage and usage.cost_usd is None:
            usage = structs.replace(usage, cost_usd=output.cost_usd)
            request.allowance.charge(output.cost_usd)
        meter.raise_if_refused()
        note_denials(output, folder)
        if meter.last_failure and meter.last_failure.is_policy and not output.finished:
            output.cut_short = "filtered"
            output.messages.append(Message("assistant"))
            output.finish()
        if outcome.limit or not (output.finished and output.session_id):
            limit = passed_limit(outcome, self._limits, request.timeout)
            ran_before = self._last_finished.finished
            raise_failure(self.command, outcome, limit, output, meter, ran_before)
        session_ids[request.session] = output.session_id
        self._last_finished = output
        return Reply(
            output.messages,
            usage,
            output.cut_short,
            outcome.seconds * 1000,
            output.calls_visible,
            list(dict.fromkeys(output.skills_used)),
        )


def unseen_prompt(messages: Sequence[Message], resumed: bool) -> str:
    """Returns what the program has not seen yet. Scripted history goes into the first prompt."""
    spoken = [message for message in messages if message.role != "system"]
    replies = [index for index, message in enumerate(spoken) if message.role == "assistant"]
    return as_prompt(spoken[replies[-1] + 1 :] if resumed and replies else spoken)
