"""Builds a private gateway's config from the agent's sections, with nothing that reaches out."""

from collections.abc import Mapping
from copy import deepcopy
from functools import reduce

from skills_eval.agents.openclaw.installation import Json, dig, merged, roster
from skills_eval.agents.openclaw.package import Plugin
from skills_eval.agents.openclaw.provider import Model, model_definition

_MEMORY_PLUGIN = "memory-core"
_OFF = {"enabled": False}
_FIXED: Json = {
    "update": {"checkOnStart": False, "auto": _OFF},
    "discovery": {"mdns": {"mode": "off"}},
    "browser": _OFF,
    "telemetry": _OFF,
    "cron": _OFF,
    "gateway": {
        "mode": "local",
        "bind": "loopback",
        "controlUi": _OFF,
        "reload": {"mode": "off"},
        "http": {"endpoints": {"chatCompletions": {"enabled": True}}},
    },
    "models": {"catalogRefresh": _OFF},
    "agents": {"defaults": {"skipBootstrap": True, "heartbeat": {"every": "0m"}}},
    "tools": {"exec": {"notifyOnExit": False}},
    "skills": {"workshop": {"autonomous": {"mode": "off"}}},
    "memory": {"search": {"provider": "none"}},  # by keywords: embeddings need another endpoint
    "plugins": {"entries": {_MEMORY_PLUGIN: {"config": {"dreaming": _OFF}}}},
}
# Settings that name another model, service or machine. They are dropped wherever they occur.
_UNREACHABLE = """
    tools.exec.host tools.exec.node tools.exec.reviewer tools.media tools.github tools.links
    tools.web.search.provider tools.web.fetch.provider compaction.model compaction.provider
    compaction.memoryFlush.model subagents.model subagents.allowAgents memory.search.provider
    memory.search.remote memory.search.fallback memory.search.model memory.search.local
    memory.search.store memory.search.multimodal
"""
_NOT_COPIED = "cwd mcp hooks imageModel pdfModel utilityModel model.fallbacks"
_TOP_KEYS = ("tools", "skills", "memory")


def _drop_unreachable(scope: Json) -> None:
    for name in _UNREACHABLE.split():
        *parents, key = name.split(".")
        (dig(scope, *parents) or {}).pop(key, None)


def agent_config(sections: Mapping[str, Json], agent_id: str, plugin: Plugin | None) -> Json:
    """Returns all of the config that is the same for each gateway of a run."""
    own = deepcopy(reduce(merged, sections.values()))
    model = Model.parse(own["model"])
    top = {key: own[key] for key in _TOP_KEYS if key in own}
    defaults, entry = own.get("defaults", {}), own.get("agent", {})
    for scope in (top, defaults, entry):
        _drop_unreachable(scope)
    # A fallback's answers would be scored under the primary model's name.
    defaults["model"] = {"primary": str(model), "fallbacks": []}
    defaults["models"] = {str(model): own.get("options", {}) | {"agentRuntime": {"id": "openclaw"}}}
    rows = [model_definition(model, own.get("definition", {}), plugin)]
    plugins: Json = {"allow": [_MEMORY_PLUGIN, *([plugin.manifest["id"]] if plugin else [])]}
    if plugin and not plugin.bundled:
        plugins["load"] = {"paths": [str(plugin.folder)]}
    config = top | {
        "agents": {"defaults": defaults, "entries": {agent_id: entry}},
        "models": {"providers": {model.provider: own.get("provider", {}) | {"models": rows}}},
        "plugins": plugins,
    }
    return dict(merged(config, _FIXED))


def settings_left_out(config: Json, agent_id: str, private: Json) -> list[str]:
    """Returns the names of the user's settings that could shape a reply, and that trials lack."""
    scopes = [config, dig(config, "agents", "defaults"), roster(config)[agent_id]]
    names = {
        name
        for name in (_UNREACHABLE + _NOT_COPIED).split()
        if any(dig(scope, *name.split(".")) not in (None, [], {}, "none") for scope in scopes)
    }
    if any(dig(scope, "sandbox", "mode") not in (None, "off") for scope in scopes):
        names.add("sandbox")
    for name, entry in (dig(config, "plugins", "entries") or {}).items():
        if dig(entry, "enabled") and name not in private["plugins"]["allow"]:
            names.add(f"plugins.entries.{name}")
    return sorted(names)
