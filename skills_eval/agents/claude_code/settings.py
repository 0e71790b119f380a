"""Reads the user's Claude Code settings: what a trial keeps of them, and where the model is."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from skills_eval.agents.programs.upstream import Upstream
from skills_eval.agents.provider import read_key
from skills_eval.common.secrets import remember
from skills_eval.inputs.document import parse_json
from skills_eval.inputs.files import read_text
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.model.errors import AgentUnavailable

DEFAULT_URL = "https://api.anthropic.com"
# In the order in which Claude Code prefers them.
KEY_VARIABLES = ("ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN")
HEADERS_VARIABLE = "ANTHROPIC_CUSTOM_HEADERS"

# Only what is known to shape the agent is kept: any other setting may hold a key or a command.
_KEPT_SETTINGS = re.compile(
    r"\$schema|model\w*|\w+Models?|effortLevel|alwaysThinkingEnabled|outputStyle|language|agent"
    r"|attribution|include\w+|skill\w+|auto(Memory|Compact)Enabled|autoCompactWindow"
    r"|claudeMdExcludes|respectGitignore|disableAllHooks|permissions|env|hooks"
)
_KEPT_VARIABLES = re.compile(
    r"ANTHROPIC_(\w+_)?MODEL|CLAUDE_CODE_(SUBAGENT_MODEL|EFFORT_LEVEL|DISABLE_\w+|MAX_\w+)"
    r"|CLAUDE_CODE_AUTO_COMPACT_WINDOW|MAX_THINKING_TOKENS|API_TIMEOUT_MS|BASH_(MAX|DEFAULT)_\w+"
    r"|ENABLE_TOOL_SEARCH|DISABLE_PROMPT_CACHING\w*"
)
_CLOUDS = ("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY")
_LEADS_OUTSIDE = re.compile(r"~|\$\{?HOME|://|(?:^|[\s\"'=])/(?!usr/|bin/|dev/)")


def read_settings(path: Path) -> dict[str, Any]:
    """Returns a settings file, or nothing if it is missing or empty. Raises InputError."""
    if not path.is_file() or not path.stat().st_size:
        return {}
    document = parse_json(path, read_text(path))
    settings = document.convert(document.data, dict[str, Any])
    for name in ("env", "permissions", "enabledPlugins"):
        document.convert(settings.get(name, {}), dict[str, Any], [name])
    document.convert(settings.get("hooks", {}), dict[str, list[dict[str, Any]]], ["hooks"])
    return settings


def kept_variables(variables: Mapping[str, object]) -> dict[str, str]:
    return {name: str(v) for name, v in variables.items() if _KEPT_VARIABLES.fullmatch(name)}


def kept_settings(settings: Mapping[str, Any], in_workspace: bool) -> dict[str, Any]:
    """Returns the settings without keys, MCP servers, plugins and hooks that lead outside."""
    kept = {name: value for name, value in settings.items() if _KEPT_SETTINGS.fullmatch(name)}
    if "env" in kept:
        kept["env"] = {name: kept["env"][name] for name in kept_variables(kept["env"])}
    if "permissions" in kept:  # remembered `allow` rules often quote a token
        rules = kept["permissions"]
        kept["permissions"] = {name: rules[name] for name in ("deny", "ask") if name in rules}
    if "hooks" in kept:
        kept["hooks"] = {
            event: [group for group in groups if in_workspace and _stays_inside(group)]
            for event, groups in kept["hooks"].items()
        }
    return kept


def _stays_inside(group: Mapping[str, Any]) -> bool:
    def is_local(hook: object) -> bool:
        if not isinstance(hook, dict) or hook.get("type") not in ("command", "prompt", "agent"):
            return False
        command = re.sub(r'"?\$\{?CLAUDE_PROJECT_DIR\}?"?', ".", str(hook.get("command")))
        return not _LEADS_OUTSIDE.search(command)

    return isinstance(group.get("hooks"), list) and all(map(is_local, group["hooks"]))


def all_variables(from_settings: Mapping[str, object]) -> dict[str, str]:
    """Returns the environment, with the settings' variables laid over it."""
    return {name: str(value).strip() for name, value in {**os.environ, **from_settings}.items()}


def find_address(own: AgentSettings, variables: Mapping[str, str]) -> str:
    url = own.base_url or variables.get("ANTHROPIC_BASE_URL") or DEFAULT_URL
    return re.sub(r"/v1/?(?=\?|$)", "", url)


def find_upstream(own: AgentSettings, variables: Mapping[str, str]) -> tuple[Upstream, str]:
    """Returns the endpoint, and the variable in which Claude Code must be given its token."""
    cloud = next((name for name in _CLOUDS if variables.get(name) in ("1", "true")), None)
    if cloud and not (own.base_url or own.api_key_env):
        raise AgentUnavailable(
            f"{cloud} is set, and a cloud's login cannot be lent to a trial. Name an endpoint "
            "of the Messages API with --base-url, and its key with --api-key-env."
        )
    url, configured = find_address(own, variables), find_address(AgentSettings(), variables)
    if urlsplit(url).netloc != urlsplit(configured).netloc:
        variables = {}  # the key and headers are another host's
    name = own.api_key_env or next(filter(variables.get, KEY_VARIABLES), "")
    key = read_key(name) if own.api_key_env else variables.get(name, "")
    if not key and urlsplit(url).netloc == urlsplit(DEFAULT_URL).netloc:
        raise AgentUnavailable(
            "Claude Code has no key for trials, and your login is never copied. Export "
            "ANTHROPIC_API_KEY, or run `claude setup-token` and export CLAUDE_CODE_OAUTH_TOKEN."
        )
    lines = (line.partition(":") for line in variables.get(HEADERS_VARIABLE, "").split("\n"))
    headers = {header.strip(): value.strip() for header, _, value in lines if value}
    remember(key)
    remedy = f"Check {name}." if key else "No key was sent: name its variable with --api-key-env."
    upstream = Upstream(url, key, remedy, headers)
    return upstream, name if name in KEY_VARIABLES else "ANTHROPIC_API_KEY"
