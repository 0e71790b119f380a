"""Picks out the settings that shape an agent, as named sections that hold no key.

Each section has the layout of OpenClaw's config, with the agent's own entry under `agent` and
`agents.defaults` under `defaults`.
"""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import orjson

from skills_eval.agents.openclaw.databases import exec_approvals
from skills_eval.agents.openclaw.installation import Installation, Json, dig, merged, roster
from skills_eval.agents.openclaw.provider import Model, model_row
from skills_eval.common.secrets import redact
from skills_eval.model.errors import AgentUnavailable, InputError

PLACEHOLDER = "withheld-by-smartness-eval"
_SECRET_NAME = re.compile(
    r"key|token$|secret|passw|authorization|cookie|^(env|headers|config)$", re.I
)
_BY_NAME = ("entries", "byProvider", "safeBinProfiles")  # a skill may be called `1password`
_URL_SECRETS = re.compile(r"(?<=://)[^/@\s]*@|(?<=[?&])[^=&\s]+=[^&\s]*")
# Each section's keys: at the top of the config, and in `agents.defaults` or the agent's entry.
_KEYS = {
    "model": ("", "params thinkingDefault reasoningDefault fastModeDefault"),
    "tool policy": ("tools", "tools elevatedDefault subagents"),
    "skill settings": ("skills", "skills skillsLimits"),
    "agent settings": (
        "memory",
        """name identity memory repoRoot userTimezone silentReply experimental embeddedAgent
        contextInjection bootstrapMaxChars bootstrapTotalMaxChars startupContext contextLimits
        contextPruning compaction timeoutSeconds verboseDefault imageMaxDimensionPx imageQuality""",
    ),
}
_PROVIDER_KEYS = ("maxTokens", "timeoutSeconds", "params", "authHeader")
_APPROVAL_KEYS = ("security", "ask", "askFallback", "autoAllowSkills")
_OWN_RUNTIMES = (None, "auto", "openclaw", "pi", "codex")


def _pick(source: Any, keys: Iterable[str]) -> Json:
    return {key: source[key] for key in keys if dig(source, key) is not None}


def _omit(source: Json, *keys: str) -> Json:
    return {key: value for key, value in source.items() if key not in keys}


def without_secrets(value: Any, secret: bool = False) -> Any:
    """Returns a config value with a placeholder for each key, and for each reference to one."""
    if isinstance(value, dict) and not {"source", "id"} <= value.keys():
        return {
            key: {name: without_secrets(entry) for name, entry in item.items()}
            if key in _BY_NAME and isinstance(item, dict)
            else without_secrets(item, secret or bool(_SECRET_NAME.search(key)))
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [without_secrets(item, secret) for item in value]
    if isinstance(value, dict) or (secret and isinstance(value, str)):
        return PLACEHOLDER
    if isinstance(value, str):
        return redact(_URL_SECRETS.sub("", value) if "://" in value else value)
    return value


def _model_reference(config: Json, scopes: Mapping[str, Json], agent_id: str) -> str:
    chosen = (scope.get("model") for scope in (scopes["agent"], scopes["defaults"]))
    names = (model if isinstance(model, str) else dig(model, "primary") for model in chosen)
    name = next(filter(None, names), "").strip()
    known = merged(scopes["defaults"].get("models") or {}, scopes["agent"].get("models") or {})
    matches = [
        full for full, own in known.items() if (dig(own, "alias") or "/").lower() == name.lower()
    ]
    providers = dig(config, "models", "providers") or {}
    matches += [name] if "/" in name else []
    matches += [f"{key}/{name}" for key, own in providers.items() if model_row(own, name)]
    if not matches:
        raise AgentUnavailable(
            f"OpenClaw's config names no provider and model for the agent `{agent_id}`. "
            "Run: openclaw models set PROVIDER/MODEL"
        )
    return str(matches[0])


def _model_section(config: Json, scopes: Mapping[str, Json], agent_id: str) -> Json:
    reference = _model_reference(config, scopes, agent_id)
    model = Model.parse(reference)
    provider = dig(config, "models", "providers", model.provider)
    row = model_row(provider, model.id)
    options = merged(*(dig(scope, "models", str(model)) or {} for scope in scopes.values()))
    runtimes = [dig(layer, "agentRuntime", "id") for layer in (options, row, provider)]
    runtime = next(filter(None, runtimes), None)
    if dig(scopes["agent"], "runtime", "type") == "acp" or runtime not in _OWN_RUNTIMES:
        raise AgentUnavailable(
            f"The agent `{agent_id}` runs in another program ({runtime or 'acp'}), which a private "
            "OpenClaw cannot start. Try --agent claude-code or --agent codex, or score its "
            "telemetry alone with --agent none."
        )
    return {
        "model": reference,
        "definition": _omit(row, "baseUrl", "api", "headers", "agentRuntime"),
        "options": _omit(options, "alias", "agentRuntime", "pickerRuntimes"),
        "provider": _pick(provider, _PROVIDER_KEYS),
    }


def _approvals(installation: Installation, agent_id: str) -> Json:
    """Returns the agent's exec approvals, without the record of when each was last used."""
    stored = exec_approvals(installation)
    layers = [stored.get("defaults"), *(dig(stored, "agents", name) for name in ("*", agent_id))]
    rules = {key: value for layer in layers for key, value in _pick(layer, _APPROVAL_KEYS).items()}
    allowed = [entry for layer in layers for entry in dig(layer, "allowlist") or ()]
    patterns = [_pick(entry, ("pattern", "argPattern", "source")) for entry in allowed]
    return rules | ({"allowlist": patterns} if patterns else {})


def _without_empty(section: Json) -> Json:
    return {key: value for key, value in section.items() if value != {}}


def read_sections(installation: Installation, agent_id: str) -> dict[str, Json]:
    """Returns the agent's sections by name. Raises AgentUnavailable if it has no usable model."""
    config = installation.config
    scopes = {
        "defaults": dig(config, "agents", "defaults") or {},
        "agent": roster(config)[agent_id],
    }
    sections = {
        name: _pick(config, top.split())
        | {place: _pick(scope, own.split()) for place, scope in scopes.items()}
        for name, (top, own) in _KEYS.items()
    }
    sections["model"] |= _model_section(config, scopes, agent_id)
    sections["tool policy"]["approvals"] = _approvals(installation, agent_id)
    return {name: without_secrets(_without_empty(section)) for name, section in sections.items()}


def as_text(section: Json) -> str:
    return orjson.dumps(section, option=orjson.OPT_INDENT_2 | orjson.OPT_SORT_KEYS).decode()


def parse_section(name: str, text: str) -> Json:
    """Reads back what `as_text` wrote. Raises InputError for anything else."""
    try:
        section = orjson.loads(text)
    except orjson.JSONDecodeError:
        section = None
    complete = isinstance(section, dict) and (name != "model" or "/" in str(section.get("model")))
    if name not in _KEYS or not complete:
        raise InputError(
            f"`{name}` is not a saved part of an OpenClaw agent's settings. "
            "Choose an earlier run of this agent."
        )
    return dict(section)
