"""`openclaw[:ID]`: the user's agent, run in a private, confined OpenClaw."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from skills_eval.agents.openclaw.address import refuse_other_gateway
from skills_eval.agents.openclaw.blueprint import Blueprint
from skills_eval.agents.openclaw.installation import (
    Json,
    dig,
    find_installation,
    inside_exec,
    merged,
    user_path,
)
from skills_eval.agents.openclaw.package import (
    Package,
    Plugin,
    find_package,
    provider_plugin,
    refuse_old_release,
)
from skills_eval.agents.openclaw.pool import SlotPool, gateway_limit
from skills_eval.agents.openclaw.private_config import agent_config, settings_left_out
from skills_eval.agents.openclaw.provider import Model, find_route, model_rates
from skills_eval.agents.openclaw.sections import as_text, parse_section, read_sections
from skills_eval.agents.openclaw.skills import add_skills
from skills_eval.agents.openclaw.slot import RETIRED_FILES
from skills_eval.agents.openclaw.turn import take_turn
from skills_eval.agents.programs.home import HomeFiles
from skills_eval.environments.programs.sandbox import ProgramSandbox
from skills_eval.environments.proxy.server import ModelProxy
from skills_eval.environments.proxy.usage import Rates
from skills_eval.environments.throwaway.factory import FolderFactory
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.inputs.settings.model import Settings
from skills_eval.model.agent import Agent, Reply, Request
from skills_eval.model.errors import AgentUnavailable

_WORKSPACE_FILES = ("AGENTS.md", "SOUL.md", "IDENTITY.md", "USER.md", "MEMORY.md")


class OpenClawAgent(Agent):
    """Reads the user's OpenClaw, which need not be running, and never changes it."""

    has_tools = always_in_folder = pays_own_calls = calls_visible = True
    bookkeeping = ("memory/.dreams", *RETIRED_FILES)

    def __init__(
        self, target: str, own: AgentSettings, settings: Settings, workspace: Path
    ) -> None:
        self.overrides: Mapping[str, str] = {}  # earlier texts of `configuration`, to put back
        self.installation = find_installation(workspace)
        named = (workspace / Path(own.workspace or ".").expanduser()).resolve()
        self.agent_id = self.installation.choose_agent(target, named, workspace)
        self._own = own
        self._limits = settings.sandbox
        self._started_in = workspace.resolve()
        self._workspace = named if own.workspace else self.default_workspace(workspace)
        self._resources = ExitStack()
        self._blueprint: Blueprint | None = None

    def default_workspace(self, workspace: Path) -> Path:
        """Returns the workspace to test where `agent.workspace` names none.

        That is the run's workspace if it is a copy of an agent's, and else the agent's own.
        """
        here = workspace.resolve()
        is_workspace = any((here / name).is_file() for name in _WORKSPACE_FILES)
        if is_workspace and not self.installation.agent_in(here) and here != Path.home():
            return here
        return self.installation.workspace_of(self.agent_id)

    def linked_folders(self) -> list[Path]:
        """Returns the folders outside the workspace from which OpenClaw loads linked skills."""
        settings = self._sections()["skill settings"]
        return list(map(user_path, dig(settings, "skills", "load", "allowSymlinkTargets") or ()))

    def configuration(self) -> dict[str, str]:
        """Returns what shapes the agent outside its workspace, as named texts with no key."""
        return {name: as_text(section) for name, section in self._sections().items()}

    def connect(self) -> None:
        if inside_exec():
            raise AgentUnavailable(
                "OpenClaw does not let an agent start gateway turns from its own exec tool. "
                "The owner can run this command in a terminal."
            )
        refuse_old_release(self._package)
        self._blueprint = self._make_blueprint()
        self._pool = SlotPool(self._blueprint, gateway_limit())
        self._resources.callback(self._pool.close)
        self._resources.callback(self._blueprint.sandbox.close)  # before its folders are removed
        folders = FolderFactory(self._workspace, self._limits, linked=self.linked_folders())
        self._folders = self._resources.enter_context(folders)

    def folder_place(self) -> AbstractContextManager[Path]:
        return self._pool.reserve()

    def respond(self, request: Request) -> Reply:
        assert self._blueprint, "connect() comes first"
        if request.folder:
            return take_turn(self._blueprint, self._pool.slots[request.folder.path], request)
        # Outside a trial, as when it is asked whether it is up.
        with self.folder_place() as place, self._folders.folder(at=place) as folder:
            return self.respond(replace(request, folder=folder))

    def sources(self) -> Sequence[Path]:
        return self._blueprint.home_files.sources if self._blueprint else ()

    def describe(self) -> dict[str, Any]:
        rates = self._rates()
        facts: dict[str, Any] = {
            "model": str(self._model()),
            "versions": {"openclaw": self._package.version},
            "openclaw_agent": self.agent_id,
            "workspace": str(self._workspace),
            "prices": rates and {"input": rates.input, "output": rates.output},
            "parameters": self._own.parameters,
        }
        if blueprint := self._blueprint:
            config = self.installation.config
            facts |= {
                "served_model": blueprint.proxy.served_model,
                "base_url": blueprint.route.upstream.address,
                "api": blueprint.route.api,
                "settings_left_out": settings_left_out(config, self.agent_id, blueprint.config),
            }
        return {name: fact for name, fact in facts.items() if fact}

    def close(self) -> None:
        self._resources.close()

    @cached_property
    def _package(self) -> Package:
        return find_package()

    @cached_property
    def _saved_sections(self) -> dict[str, Json]:
        return read_sections(self.installation, self.agent_id)

    def _sections(self) -> dict[str, Json]:
        earlier = {name: parse_section(name, text) for name, text in self.overrides.items()}
        return self._saved_sections | earlier

    def _model(self) -> Model:
        return Model.parse(self._sections()["model"]["model"])

    def _plugin(self) -> Plugin | None:
        return provider_plugin(self._model().provider, self._package, self.installation.state)

    def _rates(self) -> Rates | None:
        if prices := self._own.prices:
            return Rates(prices.input, prices.output)
        definition = self._sections()["model"].get("definition", {})
        return model_rates(self._model(), definition, self._plugin())

    def _make_blueprint(self) -> Blueprint:
        installation, agent_id, plugin = self.installation, self.agent_id, self._plugin()
        sections, own_workspace = self._sections(), installation.workspace_of(agent_id)
        route = find_route(installation, agent_id, self._model(), plugin)
        if rates := self._rates():
            route.upstream.rates = {"*": rates}
        config = agent_config(sections, agent_id, plugin)
        unwanted = {name: {"enabled": False} for name in self._own.without_skills}
        config = merged(config, {"skills": {"entries": unwanted}})
        files = HomeFiles(own_workspace, self._limits, self._own.without_skills)
        add_skills(files, installation, agent_id, own_workspace, config)
        proxy = ModelProxy(route.upstream)
        self._resources.callback(proxy.close)
        private = [installation.state, installation.config_path, own_workspace, self._started_in]
        return Blueprint(
            installation=installation,
            agent_id=agent_id,
            package=self._package,
            plugin=plugin,
            config=config,
            approvals=sections["tool policy"].get("approvals", {}),
            home_files=files,
            route=route,
            proxy=proxy,
            sandbox=ProgramSandbox(self._limits, self._workspace, private),
            parameters=self._own.parameters,
        )


def create(target: str, own: AgentSettings, settings: Settings, workspace: Path) -> OpenClawAgent:
    """Returns the agent. A base URL is never called, but must name this machine's gateway."""
    agent = OpenClawAgent(target, own, settings, workspace)
    refuse_other_gateway(own.base_url, agent.installation)
    return agent
