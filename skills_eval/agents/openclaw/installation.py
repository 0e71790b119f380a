"""Finds an OpenClaw installation and its agents on disk, by OpenClaw's own rules."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import orjson

from skills_eval.common.text import clip
from skills_eval.inputs.document import suggest
from skills_eval.model.errors import InputError

TWIN_PREFIX = "smartness-eval-"  # of the agents that `init` added in earlier releases
_UNREADABLE = (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError)
_DOTENV_LINE = re.compile(
    r"""^[ \t]*(?:export )?(\w+)[ \t]*=[ \t]*(?:"([^"]*)"|'([^']*)'|([^#\n]*))""", re.MULTILINE
)
_MAX_INCLUDE_DEPTH = 10  # OpenClaw's limit, which also ends a cycle
_VARIABLE = re.compile(r"(\$?)\$\{([A-Z_][A-Z0-9_]*)\}")
_GATEWAY_MODEL = re.compile(r"openclaw(?:[:/](.*))?|agent:(.*)", re.IGNORECASE | re.DOTALL)

Json = dict[str, Any]


def inside_exec() -> bool:
    """Returns whether an OpenClaw agent started this program with its exec tool."""
    return os.environ.get("OPENCLAW_SHELL") == "exec"


def is_gateway_model(model: str) -> bool:
    """Returns whether a gateway would take this OpenAI `model` for the name of an agent."""
    return bool(_GATEWAY_MODEL.fullmatch(model.strip()))


def agent_of_model(model: str) -> str:
    """Returns the agent that a gateway model names, or "" for the default one."""
    match = _GATEWAY_MODEL.fullmatch(model.strip().lower())
    name = (match[1] or match[2] or "") if match else ""
    return "" if name == "default" else name


def dig(data: Any, *keys: str) -> Any:
    """Returns the value under nested keys, or None."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _home() -> Path:
    return Path(_variable("OPENCLAW_HOME") or "~").expanduser()


def user_path(text: str) -> Path:
    """Resolves a path from OpenClaw's config, where `~` is OPENCLAW_HOME if that is set."""
    text = text.strip()
    return (_home() / text[2:] if text == "~" or text.startswith("~/") else Path(text)).resolve()


def roster(config: Json) -> dict[str, Json]:
    """Returns each agent's entry by id. Older releases keep a list; the default is `main`."""
    entries = dig(config, "agents", "entries")
    if not isinstance(entries, dict):
        entries = {entry["id"]: entry for entry in dig(config, "agents", "list") or []}
    return {name.strip().lower(): entry or {} for name, entry in entries.items()} or {"main": {}}


@dataclass(frozen=True, slots=True)
class Installation:
    state: Path
    config_path: Path
    config: Json = field(repr=False)
    variables: Mapping[str, str] = field(repr=False)

    @property
    def agents(self) -> list[str]:
        """The user's own agents, without twins."""
        return [name for name in roster(self.config) if not name.startswith(TWIN_PREFIX)]

    @property
    def default_agent(self) -> str | None:
        entries = roster(self.config)
        named = [dig(self.config, "agents", "defaults", "systemAgent", "agentId")]
        named += [name for name in entries if entries[name].get("default")]
        return next((name for name in [*named, *self.agents] if name in self.agents), None)

    def workspaces(self, agent_id: str) -> list[Path]:
        """Returns where the agent works by the current release's rules, then by older ones'."""
        if own := roster(self.config)[agent_id].get("workspace"):
            return [user_path(own)]
        shared = dig(self.config, "agents", "defaults", "workspace")
        apart = [user_path(shared) / agent_id] if shared else []
        apart.append(self.state / f"workspace-{agent_id}")
        if agent_id != self.default_agent:
            return apart
        if first := shared or _variable("OPENCLAW_WORKSPACE_DIR"):
            usual = [user_path(first)]
        else:
            older = f"~/.openclaw/workspace{_profile_suffix()}"
            usual = [(self.state / "workspace").resolve(), user_path(older)]
        explicit = dig(self.config, "agents", "ownership") == "explicit"
        return apart + usual if explicit and len(roster(self.config)) > 1 else usual

    def agent_in(self, workspace: Path) -> str | None:
        """Returns the agent whose workspace this is: of several, the default one."""
        owners = [name for name in self.agents if workspace.resolve() in self.workspaces(name)]
        return self.default_agent if self.default_agent in owners else next(iter(owners), None)

    def workspace_of(self, agent_id: str) -> Path:
        candidates = self.workspaces(agent_id)
        return next(filter(Path.is_dir, candidates), candidates[0]).resolve()

    def agent_folder(self, agent_id: str) -> Path:
        """Returns the folder of the agent's database and learned skills."""
        own = dig(roster(self.config), agent_id, "agentDir")
        return user_path(own) if own else self.state / "agents" / agent_id / "agent"

    def skill_variable(self, skill: str, name: str) -> str:
        """Returns the value that a skill would get for a variable, if any."""
        own = dig(self.config, "skills", "entries", skill, "env", name)
        return self.variables.get(name) or own or ""

    def choose_agent(self, name: str, *workspaces: Path) -> str:
        """Returns the named agent, else the owner of one of the workspaces, else the default."""
        name = name.strip().lower().removeprefix(TWIN_PREFIX)
        owners = filter(None, map(self.agent_in, workspaces))
        name = name or next(owners, None) or self.default_agent or "main"
        if name not in self.agents:
            raise InputError(f"OpenClaw has no agent `{name}`. {suggest(name, self.agents)}")
        return name


def _profile_suffix() -> str:
    profile = _variable("OPENCLAW_PROFILE")
    return "" if profile.lower() in ("", "default") else f"-{profile}"


def merged(base: Any, extra: Any) -> Any:
    """Returns `extra` laid over `base`. Objects are merged and lists joined, as by `$include`."""
    if isinstance(base, dict) and isinstance(extra, dict):
        return base | {key: merged(base.get(key), value) for key, value in extra.items()}
    return base + extra if isinstance(base, list) and isinstance(extra, list) else extra


def _with_includes(value: Any, folder: Path, depth: int) -> Any:
    if isinstance(value, list):
        return [_with_includes(item, folder, depth) for item in value]
    if not isinstance(value, dict):
        return value
    own = {key: _with_includes(item, folder, depth) for key, item in value.items()}
    names = own.pop("$include", [])
    included: Any = {}
    for name in [names] if isinstance(names, str) else names:
        path = folder / with_variables(name, os.environ)
        included = merged(included, read_config(path, depth + 1))
    return merged(included, own) if own else included


def with_variables(value: Any, variables: Mapping[str, str]) -> Any:
    """Returns a config value in which each `${NAME}` that has a value is replaced by it."""
    if isinstance(value, str):
        return _VARIABLE.sub(lambda m: m[0][1:] if m[1] else variables.get(m[2], m[0]), value)
    if isinstance(value, list):
        return [with_variables(item, variables) for item in value]
    if isinstance(value, dict):
        return {key: with_variables(item, variables) for key, item in value.items()}
    return value


def read_config(path: Path, depth: int = 0) -> Any:
    """Returns a config with its includes. Variables stay as they are written."""
    if depth > _MAX_INCLUDE_DEPTH:
        raise ValueError(f"$include is nested more than {_MAX_INCLUDE_DEPTH} deep")
    text = path.read_text(encoding="utf-8-sig")
    try:
        data = orjson.loads(text)  # what OpenClaw itself writes, and far quicker than JSON5
    except orjson.JSONDecodeError:
        import json5

        data = json5.loads(text)
    return _with_includes(data, path.parent, depth)


def _read_variables(state: Path, config: Json) -> dict[str, str]:
    """Returns the variables that OpenClaw would have: ours, then its .env's, then its config's."""
    block = config.get("env") or {}
    variables = block | (block.get("vars") or {})
    for path in (user_path("~/.config/openclaw/gateway.env"), state / ".env"):
        if path.is_file():
            for name, *forms in _DOTENV_LINE.findall(path.read_text("utf-8-sig", "replace")):
                variables[name] = "".join(forms).strip()
    found = {name: value for name, value in variables.items() if isinstance(value, str)}
    return found | {name: value for name, value in os.environ.items() if value}


def load(state: Path, config_path: Path) -> Installation:
    """Reads an installation, which may have no config file. Raises one of `_UNREADABLE`."""
    config = read_config(config_path) if config_path.exists() else {}
    variables = _read_variables(state, config)
    return Installation(state, config_path, with_variables(config, variables), variables)


def locate() -> tuple[Path, Path]:
    """Returns the state folder and config file that `openclaw` would use in this environment."""
    state = user_path(_variable("OPENCLAW_STATE_DIR") or f"~/.openclaw{_profile_suffix()}")
    return state, user_path(_variable("OPENCLAW_CONFIG_PATH") or str(state / "openclaw.json"))


def places(workspace: Path) -> Iterator[tuple[Path, Path]]:
    """Yields the usual state folder, then those around the workspace, which exec does not name."""
    yield locate()
    for folder in workspace.resolve().parents[:2]:
        if (folder / "openclaw.json").is_file():
            yield folder, folder / "openclaw.json"


def owning_installation(workspace: Path) -> Installation | None:
    for state, config_path in places(workspace):
        try:
            found = load(state, config_path)
            if state.is_dir() and found.agent_in(workspace):
                return found
        except _UNREADABLE:
            continue  # a config that OpenClaw would refuse too
    return None


def owner_of(workspace: Path) -> tuple[Path, str] | None:
    """Returns the state folder and the id of the agent whose workspace this is."""
    found = owning_installation(workspace)
    agent_id = found.agent_in(workspace) if found else None
    return (found.state, agent_id) if found and agent_id else None


def find_installation(workspace: Path) -> Installation:
    """Returns the installation that owns the workspace, else the usual one."""
    usual = locate()
    try:
        found = owning_installation(workspace) or load(*usual)
        found.agent_in(workspace)  # reads every agent's entry
    except _UNREADABLE as error:
        raise InputError(
            f"{usual[1]} cannot be read ({clip(str(error))}). Run: openclaw doctor"
        ) from None
    return found
