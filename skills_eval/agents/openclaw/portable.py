"""Lets a cluster's worker make the user's agent, with a key from its own environment."""

import re
import shutil
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from skills_eval.agents.openclaw.credentials import resolve_secret, variable_behind
from skills_eval.agents.openclaw.databases import auth_records
from skills_eval.agents.openclaw.installation import (
    Installation,
    Json,
    dig,
    find_installation,
    read_config,
    user_path,
    with_variables,
)
from skills_eval.agents.openclaw.profile import Profile
from skills_eval.agents.openclaw.provider import Model, header_settings, model_row
from skills_eval.agents.openclaw.skills import required
from skills_eval.agents.programs.portable import Recipe, refuse_provider_keys, remember_keys
from skills_eval.agents.variables import VARIABLE
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.inputs.settings.sandbox import SandboxSettings
from skills_eval.model.agent import Agent


def _remember_credentials(installation: Installation, agent_id: str, model: Model) -> None:
    """Remembers the keys and tokens of the config, the variables and the auth profiles."""
    provider = dig(installation.config, "models", "providers", model.provider)
    key = resolve_secret(dig(provider, "apiKey"), installation)
    stores = auth_records(installation, agent_id, "store")
    remember_keys([installation.config, dict(installation.variables), stores, {"key": key}])


def _reference(value: object) -> str:
    """Returns a setting as text with `${NAME}` in it, or nothing if it names no variable."""
    if name := variable_behind(value):
        return f"${{{name}}}"
    is_template = isinstance(value, str) and re.fullmatch(rf"(\w+ )?{VARIABLE.pattern}", value)
    return str(value) if is_template else ""


def _provider_without_keys(installation: Installation, model: Model) -> Json:
    """Returns the provider's address, with references to variables in place of its keys.

    Raises InputError for a key that no variable can stand for.
    """
    path, place = installation.config_path, ("models", "providers", model.provider)
    provider, written = dig(installation.config, *place), dig(read_config(path), *place)
    layers = [provider or {}, model_row(provider, model.id)]
    sent = {key: layer[key] for layer in layers for key in ("baseUrl", "api") if layer.get(key)}
    headers = header_settings(written, model.id)
    plain = [name for name, value in headers.items() if not _reference(value)]
    refuse_provider_keys(path, sent.get("baseUrl", ""), plain, "as ${NAME}")
    sent["headers"] = {
        name: _reference(value) or resolve_secret(value, installation)
        for name, value in headers.items()
    }
    usual = re.sub(r"\W", "_", model.provider).upper() + "_API_KEY"
    sent["apiKey"] = {"source": "env", "id": variable_behind(dig(written, "apiKey")) or usual}
    return sent | ({"auth": "api-key"} if dig(provider, "auth") == "api-key" else {})


def _needed_variables(
    installation: Installation, provider: Json, limits: SandboxSettings
) -> Iterator[str]:
    """Yields the names in the provider's headers, and those granted to skills that have a value."""
    for value in provider["headers"].values():
        yield from VARIABLE.findall(value)
    for skill, grant in limits.skills.items():
        yield from filter(lambda name: installation.skill_variable(skill, name), grant.env)


def needed_programs(workspace: Path, profile: Profile, own: AgentSettings) -> set[str]:
    """Returns the programs here without which OpenClaw would not list one of the agent's skills."""
    places = (workspace / "skills", workspace / ".agents" / "skills")
    inside = (
        path for each in places for depth in ("*", "*/*") for path in each.glob(f"{depth}/SKILL.md")
    )
    outside = (path for path in profile.home_files.sources if path.name == "SKILL.md")
    kept = (path for path in (*inside, *outside) if path.parent.name not in own.without_skills)
    return set(filter(shutil.which, required("bins", kept)))


def _on_worker(
    make: Callable[..., Agent], agent_id: str, profile: Profile, providers: Json
) -> Agent:
    """Makes the agent with this machine's variables, auth profiles and plugins."""
    own = find_installation(user_path("~"))
    models = {"providers": with_variables(providers, own.variables)}
    config = {"agents": {"entries": {agent_id: {}}}, "models": models}
    return make(replace(own, config=config), agent_id, profile=profile)


def make_recipe(
    make: Callable[..., Agent],
    installation: Installation,
    agent_id: str,
    profile: Profile,
    limits: SandboxSettings,
) -> Recipe:
    """Returns the agent's recipe. A worker gives `make` an installation, the id and a profile."""
    model = Model.parse(profile.sections["model"]["model"])
    _remember_credentials(installation, agent_id, model)
    provider = _provider_without_keys(installation, model)
    sent = partial(_on_worker, make, agent_id, profile.portable(), {model.provider: provider})
    return Recipe(sent, set(_needed_variables(installation, provider, limits)))
