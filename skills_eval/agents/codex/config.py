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
from msgspec.structs import replace

from skills_eval.agents.programs.portable import refuse_provider_keys
from skills_eval.agents.programs.upstream import Upstream
from skills_eval.agents.provider import read_key
from skills_eval.inputs.document import parse_json
from skills_eval.inputs.files import read_text
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.model.errors import AgentUnavailable, InputError

DEFAULT_URL = "https://api.openai.com/v1"
_LOGIN = "auth.json"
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


def codex_home() -> Path:
    return Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser()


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


def provider_without_keys(own: AgentSettings, provider: Provider, source: Path) -> Provider:
    """Returns the provider for a cluster's workers. Raises InputError if it needs a written key."""
    if own.base_url and urlsplit(own.base_url).netloc != urlsplit(provider.base_url).netloc:
        unused: dict[str, Any] = {"query_params": {}, "http_headers": {}, "env_http_headers": {}}
        return replace(provider, base_url="", experimental_bearer_token="", **unused)
    url = _with_query(provider.base_url, provider)
    refuse_provider_keys(source, url, provider.http_headers, "under `env_http_headers`")
    if provider.experimental_bearer_token and not (own.api_key_env or provider.env_key):
        raise InputError(
            f"The provider's key is written in {source}, and no key is sent to a cluster. Set a "
            "variable on each worker, and name it with --api-key-env."
        )
    return replace(provider, experimental_bearer_token="")


def _with_query(url: str, provider: Provider) -> str:
    query = urlencode(provider.query_params)
    return url + ("&" if "?" in url else "?") + query if query else url


def find_upstream(own: AgentSettings, provider: Provider, home: Path) -> Upstream:
    url = own.base_url or provider.base_url
    if not url:
        raise AgentUnavailable(
            f"Codex's provider `{provider.name}` has no `base_url`. Name an endpoint of the "
            "Responses API with --base-url, and its key with --api-key-env."
        )
    if urlsplit(url).netloc != urlsplit(provider.base_url).netloc:
        provider = Provider()  # the key and headers are another host's
    source, key = _find_key(own.api_key_env or provider.env_key, provider, home)
    if not key and urlsplit(url).netloc == urlsplit(DEFAULT_URL).netloc:
        raise AgentUnavailable(
            "Codex has no key for trials, and your ChatGPT login is never copied. "
            "Export CODEX_API_KEY, or name another variable with --api-key-env."
        )
    from_variables = {h: os.environ.get(name, "") for h, name in provider.env_http_headers.items()}
    headers = {h: value for h, value in (provider.http_headers | from_variables).items() if value}
    remedy = f"Check {source}." if key else "No key was sent: name its variable with --api-key-env."
    return Upstream(_with_query(url, provider), key, remedy, headers)


def _find_key(variable: str, provider: Provider, home: Path) -> tuple[str, str]:
    """Returns where the key came from, and the key."""
    if variable:
        return variable, read_key(variable)
    found = {"`experimental_bearer_token`": provider.experimental_bearer_token}
    if provider.requires_openai_auth:
        found["CODEX_API_KEY"] = os.environ.get("CODEX_API_KEY", "")
        found[str(home / _LOGIN)] = _stored_api_key(home)
        found["OPENAI_API_KEY"] = os.environ.get("OPENAI_API_KEY", "")
    return next(((source, key.strip()) for source, key in found.items() if key), ("", ""))


def stored_login(home: Path) -> object:
    login = home / _LOGIN
    return parse_json(login, read_text(login)).data if login.is_file() else None


def _stored_api_key(home: Path) -> str:
    """Returns the key of `codex login --with-api-key`. A ChatGPT login's tokens are never used."""
    stored = stored_login(home)
    if not isinstance(stored, dict) or stored.get("tokens"):
        return ""
    return str(stored.get("OPENAI_API_KEY") or "")
