"""Works out where an agent's model is served, what it costs, and how the proxy can call it."""

import base64
import re
from collections.abc import Sequence
from dataclasses import dataclass

import orjson

from skills_eval.agents.openclaw.credentials import find_credential, resolve_secret, variable_behind
from skills_eval.agents.openclaw.installation import Installation, Json, dig
from skills_eval.agents.openclaw.package import Plugin
from skills_eval.agents.programs.upstream import Upstream
from skills_eval.common.http_route import is_local
from skills_eval.environments.proxy.server import new_token
from skills_eval.environments.proxy.usage import Rates
from skills_eval.model.errors import AgentUnavailable

CHAT, CHATGPT = "openai-completions", "openai-chatgpt-responses"
_PROXIED_APIS = (CHAT, CHATGPT, "openai-responses", "azure-openai-responses", "anthropic-messages")
# The proxy does not speak these two, so their servers' OpenAI-compatible paths are used.
_COMPATIBLE_PATHS = {"ollama": "/v1", "google-generative-ai": "/v1beta/openai"}
# Bundled providers whose manifest has no address.
_ADDRESSES = {
    "openrouter": {"baseUrl": "https://openrouter.ai/api/v1"},
    "minimax": {"baseUrl": "https://api.minimax.io/anthropic", "api": "anthropic-messages"},
    "ollama": {"baseUrl": "http://127.0.0.1:11434", "api": "ollama"},
}
_DEFINITION_KEYS = """
    name reasoning input contextWindow contextTokens maxTokens thinkingLevelMap compat mediaInput
"""
_CHATGPT_URL = "https://chatgpt.com/backend-api/codex"
_ANTHROPIC_LOGIN = "sk-ant-oat"
_PINNED_PROFILE = re.compile(r"@(?=[\w-]+:[^/]+$)")


@dataclass(frozen=True, slots=True)
class Model:
    provider: str
    id: str
    profile: str  # the auth profile that it is tied to, if any

    @classmethod
    def parse(cls, reference: str) -> "Model":
        """Reads `provider/model` or `provider/model@profile`."""
        name, *profile = _PINNED_PROFILE.split(reference, maxsplit=1)
        provider, _, model_id = name.partition("/")
        return cls(provider.lower(), model_id, "".join(profile))

    def __str__(self) -> str:
        return f"{self.provider}/{self.id}"


@dataclass(frozen=True, slots=True)
class Route:
    """How a private gateway's calls reach the model."""

    api: str
    upstream: Upstream
    key_variables: Sequence[str]  # where OpenClaw would look for the key

    def provider_settings(self, proxy_url: str, placeholder: str) -> Json:
        """Returns what a private gateway's config says of the provider's address and key."""
        settings = {"baseUrl": proxy_url, "api": self.api, "apiKey": placeholder, "auth": "api-key"}
        # The header keeps OpenClaw from compressing calls, which the proxy has to read.
        login = {"auth": "token", "headers": {"content-encoding": "identity"}}
        return settings | login if self.api == CHATGPT else settings

    def new_placeholder(self) -> str:
        """Returns a proxy token in the credential's form, from which OpenClaw reads its kind."""
        if self.api == CHATGPT:
            claims = {"https://api.openai.com/auth": {"chatgpt_account_id": "smartness-eval"}}
            payload = base64.urlsafe_b64encode(orjson.dumps(claims)).decode().rstrip("=")
            return f"e30.{payload}.{new_token()}"
        is_login = self.upstream.key.startswith(_ANTHROPIC_LOGIN)
        return f"{_ANTHROPIC_LOGIN}01-{new_token()}" if is_login else new_token()


def model_row(provider: Json | None, model_id: str) -> Json:
    """Returns a model's entry in a provider's list, or an empty one."""
    return next((row for row in dig(provider, "models") or () if row.get("id") == model_id), {})


def header_settings(provider: Json | None, model_id: str) -> Json:
    """Returns the headers that a provider's entry gives for a model, as they stand there."""
    layers = (provider, dig(provider, "request"), model_row(provider, model_id))
    return {name: value for each in layers for name, value in (dig(each, "headers") or {}).items()}


def model_definition(model: Model, own: Json, plugin: Plugin | None) -> Json:
    """Returns the model's entry in the config, laid over its entry in the plugin's catalog.

    OpenClaw would not apply the catalog to a model at the proxy's address.
    """
    listed = model_row(_catalog(model, plugin), model.id)
    known = {key: listed[key] for key in _DEFINITION_KEYS.split() if key in listed}
    return {"id": model.id, "name": model.id} | known | own


def _catalog(model: Model, plugin: Plugin | None) -> Json:
    listed = dig(plugin and plugin.manifest, "modelCatalog", "providers", model.provider)
    return listed or _ADDRESSES.get(model.provider, {})


def model_rates(model: Model, definition: Json, plugin: Plugin | None) -> Rates | None:
    """Returns the configured prices, else the catalog's. OpenClaw writes zeros for unknown ones."""
    for row in (definition, model_row(_catalog(model, plugin), model.id)):
        cost = row.get("cost") or {}
        if cost.get("input") or cost.get("output"):
            cached = cost.get("cacheRead"), cost.get("cacheWrite")
            return Rates(cost.get("input", 0), cost.get("output", 0), *cached)
    return None


def find_route(
    installation: Installation, agent_id: str, model: Model, plugin: Plugin | None
) -> Route:
    """Returns the model's endpoint with its credential. Raises AgentUnavailable with the remedy."""
    name = model.provider
    configured, catalog = (
        dig(installation.config, "models", "providers", name),
        _catalog(model, plugin),
    )
    layers = [model_row(configured, model.id), configured, model_row(catalog, model.id), catalog]
    url, api = (
        next(filter(None, (dig(layer, key) for layer in layers)), "") for key in ("baseUrl", "api")
    )
    if api in _COMPATIBLE_PATHS:
        api, url = CHAT, re.sub(r"(/v1\w*)?/*$", "", url) + _COMPATIBLE_PATHS[api]
    if not url or (api or CHAT) not in _PROXIED_APIS or name == "github-copilot":
        raise AgentUnavailable(
            f"The model proxy cannot call {model}. In {installation.config_path}, give "
            f"`models.providers.{name}` a `baseUrl`, an API key and one of these as its `api`: "
            f"{CHAT}, openai-responses, anthropic-messages."
        )
    headers = {
        header: resolve_secret(value, installation)
        for header, value in header_settings(configured, model.id).items()
    }
    setups = dig(plugin and plugin.manifest, "setup", "providers") or ()
    variables = [v for setup in setups if setup["id"] == name for v in setup.get("envVars", ())]
    credential = find_credential(installation, agent_id, name, model.profile, variables)
    wanted = variable_behind(dig(configured, "apiKey")) or "".join(variables[-1:])
    remedy = (
        f"Export {wanted}, or save" if wanted else "Save"
    ) + f" a key with: openclaw models auth paste-api-key --provider {name}"
    if not (credential or headers or is_local(url) or name == "ollama"):
        raise AgentUnavailable(
            f"OpenClaw has no credential for `{name}` that the model proxy can hold. An expired "
            "login is not refreshed (a message to your agent does that), and a program that "
            f"fetches a key is not run. {remedy}"
        )
    if credential and credential.is_login and name == "openai":
        api, url = CHATGPT, url if api == CHATGPT else _CHATGPT_URL
        headers["chatgpt-account-id"] = credential.account
    if credential and credential.secret.startswith(_ANTHROPIC_LOGIN):
        # OpenClaw marks a subscription's token so only when it calls Anthropic directly.
        headers.setdefault("anthropic-beta", "oauth-2025-04-20")
    if api == CHATGPT:
        url = re.sub(r"(/codex)?(/v1|/responses)?/*$", "", url) + "/codex"
    upstream = Upstream(url, credential.secret if credential else "", remedy, headers)
    return Route(api or CHAT, upstream, variables)
