"""Reads the user's Codex configuration: what a trial keeps of it, and where the model is."""

import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

import msgspec
import orjson

from skills_eval.agents.programs.upstream import Upstream
from skills_eval.agents.provider import read_key
from skills_eval.inputs.document import parse_json
from skills_eval.inputs.files import read_text
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.model.errors import AgentUnavailable, InputError

DEFAULT_URL = "https://api.openai.com/v1"
_LOCAL_URLS = {"ollama": "http://localhost:11434/v1", "lmstudio": "http://localhost:1234/v1"}
# Only what is known to shape the agent is kept: any other setting may hold a key or a command.
_KEPT = re.compile(
    r"model(?!_provider)\w*|\w*instructions|personality|service_tier|compact_prompt|features|tools"
    r"|tool_output_token_limit|project_doc_\w+|skills|agents|memories|name|description|nickname\w+"
)


class Provider(msgspec.Struct):
    """The fields that we use of a `model_providers` entry."""

    name: str = "OpenAI"
    base_url: str = ""
    env_key: str = ""
    experimental_bearer_token: str = ""
    requires_openai_auth: bool = False
    query_params: dict[str, str] = {}
    http_headers: dict[str, str] = {}
    env_http_headers: dict[str, str] = {}
    request_max_retries: int | None = None
    stream_max_retries: int | None = None


class _Config(msgspec.Struct):
    model: str = ""
    model_provider: str = "openai"
    model_providers: dict[str, Provider] = {}
    openai_base_url: str = ""
    features: dict[str, Any] = {}


def read_config(path: Path) -> dict[str, Any]:
    """Returns a config.toml, or nothing if it is missing or empty. Raises InputError."""
    if not path.is_file() or not path.stat().st_size:
        return {}
    try:
        config = tomllib.loads(read_text(path))
        msgspec.convert(config, _Config)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise InputError(f"{path}: {error}. Correct it there.") from None
    return config


def kept_config(config: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the configuration without providers, keys, MCP servers, plugins and hooks."""
    return {name: value for name, value in config.items() if _KEPT.fullmatch(name)}


def toml_value(value: object) -> str:
    """Returns a value in TOML's inline form."""
    if isinstance(value, dict):
        return "{" + to_toml(value, ", ") + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(toml_value, value))}]"
    return orjson.dumps(value).decode().replace("\x7f", "\\u007f")


def to_toml(table: Mapping[str, object], separator: str = "\n") -> str:
    pairs = ((key, value) for key, value in table.items() if value is not None)
    return separator.join(f"{toml_value(key)} = {toml_value(value)}" for key, value in pairs)


def find_provider(config: Mapping[str, Any]) -> Provider:
    """Returns the provider that the configuration selects. Its URL is empty if we know none."""
    parsed = msgspec.convert(config, _Config)
    name = parsed.model_provider
    if name == "openai":
        url = parsed.openai_base_url or os.environ.get("OPENAI_BASE_URL") or DEFAULT_URL
        headers = {"OpenAI-Organization": "OPENAI_ORGANIZATION", "OpenAI-Project": "OPENAI_PROJECT"}
        return Provider(base_url=url, requires_openai_auth=True, env_http_headers=headers)
    return parsed.model_providers.get(name) or Provider(name, _LOCAL_URLS.get(name, ""))


def find_upstream(own: AgentSettings, provider: Provider, codex_home: Path) -> Upstream:
    url = own.base_url or provider.base_url
    if not url:
        raise AgentUnavailable(
            f"Codex's provider `{provider.name}` has no `base_url`. Name an endpoint of the "
            "Responses API with --base-url, and its key with --api-key-env."
        )
    if urlsplit(url).netloc != urlsplit(provider.base_url).netloc:
        provider = Provider()  # the key and headers are another host's
    source, key = _find_key(own.api_key_env or provider.env_key, provider, codex_home)
    if not key and urlsplit(url).netloc == urlsplit(DEFAULT_URL).netloc:
        raise AgentUnavailable(
            "Codex has no key for trials, and your ChatGPT login is never copied. "
            "Export CODEX_API_KEY, or name another variable with --api-key-env."
        )
    if provider.query_params:
        url += ("&" if "?" in url else "?") + urlencode(provider.query_params)
    from_variables = {h: os.environ.get(name, "") for h, name in provider.env_http_headers.items()}
    headers = {h: value for h, value in (provider.http_headers | from_variables).items() if value}
    remedy = f"Check {source}." if key else "No key was sent: name its variable with --api-key-env."
    return Upstream(url, key, remedy, headers)


def _find_key(variable: str, provider: Provider, codex_home: Path) -> tuple[str, str]:
    """Returns where the key came from, and the key."""
    if variable:
        return variable, read_key(variable)
    found = {"`experimental_bearer_token`": provider.experimental_bearer_token}
    if provider.requires_openai_auth:
        login = codex_home / "auth.json"
        found["CODEX_API_KEY"] = os.environ.get("CODEX_API_KEY", "")
        found[str(login)] = _stored_api_key(login)
        found["OPENAI_API_KEY"] = os.environ.get("OPENAI_API_KEY", "")
    return next(((source, key.strip()) for source, key in found.items() if key), ("", ""))


def _stored_api_key(login: Path) -> str:
    """Returns the key of `codex login --with-api-key`. A ChatGPT login's tokens are never used."""
    stored = parse_json(login, read_text(login)).data if login.is_file() else None
    if not isinstance(stored, dict) or stored.get("tokens"):
        return ""
    return str(stored.get("OPENAI_API_KEY") or "")
