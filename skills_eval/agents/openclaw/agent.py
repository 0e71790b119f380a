"""`openclaw[:ID]`: the user's agent, run in a private, confined OpenClaw."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

from msgspec import structs

from skills_eval.agents.openclaw.address import refuse_other_gateway
from skills_eval.agents.openclaw.blueprint import Blueprint
from skills_eval.agents.openclaw.installation import (
    Installation,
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
from skills_eval.agents.openclaw.portable import make_recipe, needed_programs
from skills_eval.agents.openclaw.private_config import agent_config, settings_left_out
from skills_eval.agents.openclaw.profile import Profile, read_profile
from skills_eval.agents.openclaw.provider import Model, find_route, model_rates
from skills_eval.agents.openclaw.sections import as_text, parse_section, read_sections
from skills_eval.agents.openclaw.slot import RETIRED_FILES
from skills_eval.agents.openclaw.turn import take_turn
from skills_eval.agents.programs.portable import Recipe
from skills_eval.environments.programs.sandbox import ProgramSandbox
from skills_eval.environments.proxy.server import ModelProxy
from skills_eval.environments.proxy.usage import Rates
from skills_eval.environments.throwaway.factory import FolderFactory
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.inputs.settings.model import Settings
from skills_eval.inputs.settings.sandbox import SandboxSettings
from skills_eval.model.agent import Agent, Reply, Request
from skills_eval.model.errors import AgentUnavailable

_WORKSPACE_FILES = ("AGENTS.md", "SOUL.md", "IDENTITY.md", "USER.md", "MEMORY.md")


class OpenClawAgent(Agent):
    """Reads the user's OpenClaw, which need not be running, and never changes it."""

    has_tools = always_in_folder = pays_own_calls = calls_visible = True
    bookkeeping = ("memory/.dreams", *RETIRED_FILES)

    def __init__(
        self,
        installation: Installation,
        agent_id: str,
        own: AgentSettings,
        limits: SandboxSettings,
        workspace: Path,
        profile: Profile | None = None,
    ) -> None:
        """A cluster's worker passes a `profile`, in place of what the installation has."""
        self.overrides: Mapping[str, str] = {}  # earlier texts of `configuration`, to put back
        self.installation, self.agent_id = installation, agent_id
        self._own = own
        self._limits = limits
        self._started_in = workspace.resolve()
        named = _named_workspace(own, workspace)
        self._workspace = named if own.workspace else self.default_workspace(workspace)
        self._find_plugin = cache(provider_plugin)  # it reads every plugin's manifest
        self._resources = ExitStack()
        self._blueprint: Blueprint | None = None
        if profile:
            self._profile, self._saved_sections = profile, profile.sections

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
        return self._profile.home_files.sources

    def describe(self) -> dict[str, Any]:
        rates, plugin, private = self._rates(), self._plugin(), self._config(self._sections())
        facts: dict[str, Any] = {
            "model": str(self._model()),
            "versions": {"openclaw": self._package.version},
            "provider_plugin": plugin and plugin.manifest["id"],
            "openclaw_agent": self.agent_id,
            "workspace": str(self._workspace),
            "prices": rates and {"input": rates.input, "output": rates.output},
            "parameters": self._own.parameters,
            "settings_left_out": settings_left_out(
                self.installation.config, self.agent_id, private
            ),
        }
        if blueprint := self._blueprint:
            facts |= {
                "served_model": blueprint.proxy.served_model,
                "base_url": blueprint.route.upstream.address,
                "api": blueprint.route.api,
            }
        return {name: fact for name, fact in facts.items() if fact}

    def recipe(self) -> Recipe:
        own = structs.replace(self._own, workspace=str(self._workspace))
        make = partial(OpenClawAgent, own=own, limits=self._limits, workspace=self._started_in)
        recipe = make_recipe(make, self.installation, self.agent_id, self._profile, self._limits)
        return replace(recipe, programs=needed_programs(self._workspace, self._profile, own))

    def without_keys(self, place: str, source: Path) -> None:
        """Returns nothing, as OpenClaw keeps no settings in a workspace."""

    def close(self) -> None:
        self._resources.close()

    @cached_property
    def _package(self) -> Package:
        return find_package()

    @cached_property
    def _saved_sections(self) -> dict[str, Json]:
        return read_sections(self.installation, self.agent_id)

    @cached_property
    def _profile(self) -> Profile:
        sections, absent = self._sections(), self._own.without_skills
        return read_profile(self.installation, self.agent_id, sections, self._limits, absent)

    def _sections(self) -> dict[str, Json]:
        earlier = {name: parse_section(name, text) for name, text in self.overrides.items()}
        return self._saved_sections | earlier

    def _model(self) -> Model:
        return Model.parse(self._sections()["model"]["model"])

    def _plugin(self) -> Plugin | None:
        return self._find_plugin(self._model().provider, self._package, self.installation.state)

    def _rates(self) -> Rates | None:
        if prices := self._own.prices:
            return Rates(prices.input, prices.output)
        definition = self._sections()["model"].get("definition", {})
        return model_rates(self._model(), definition, self._plugin())

    def _config(self, sections: Mapping[str, Json]) -> Json:
        config = agent_config(sections, self.agent_id, self._plugin())
        unwanted = {name: {"enabled": False} for name in self._own.without_skills}
        return dict(merged(config, {"skills": {"entries": unwanted}}))

    def _make_blueprint(self) -> Blueprint:
        installation, agent_id, plugin = self.installation, self.agent_id, self._plugin()
        route = find_route(installation, agent_id, self._model(), plugin)
        if rates := self._rates():
            route.upstream.rates = {"*": rates}
        config = self._config(self._profile.sections)
        own_workspace = installation.workspace_of(agent_id)
        proxy = ModelProxy(route.upstream)
        self._resources.callback(proxy.close)
        private = [installation.state, installation.config_path, own_workspace, self._started_in]
        return Blueprint(
            installation=installation,
            agent_id=agent_id,
            package=self._package,
            plugin=plugin,
            config=config,
            profile=self._profile,
            route=route,
            proxy=proxy,
            sandbox=ProgramSandbox(self._limits, self._workspace, private),
            parameters=self._own.parameters,
        )


def _named_workspace(own: AgentSettings, workspace: Path) -> Path:
    return (workspace / Path(own.workspace or ".").expanduser()).resolve()


def create(target: str, own: AgentSettings, settings: Settings, workspace: Path) -> OpenClawAgent:
    """Returns the agent. A base URL is never called, but must name this machine's gateway."""
    installation = find_installation(workspace)
    agent_id = installation.choose_agent(target, _named_workspace(own, workspace), workspace)
    refuse_other_gateway(own.base_url, installation)
    return OpenClawAgent(installation, agent_id, own, settings.sandbox, workspace)
