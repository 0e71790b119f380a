"""Decides which model is called, and which key may go to it."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import urlsplit

from skills_eval.agents.http import public_address
from skills_eval.agents.openclaw.installation import is_gateway_model
from skills_eval.common.http_route import is_local
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.model.errors import InputError
from skills_eval.team.config import Config, LiveSettings

DEFAULT_BUDGET = 500
DEFAULT_RUNS = 5
TEMPERATURE = 0.7
_PROVIDERS = {"anthropic", "openai", "deepseek"}
_GENERIC_WORDS = {"api", "key", "token", "secret", "com", "ai", "io", "net", "org", "cn", "www"}


@dataclass(frozen=True, slots=True)
class Connection:
    provider: str
    model: str
    settings: AgentSettings
    runs: int
    budget: int


def _belongs(variable: str, url: str) -> bool:
    """Returns whether a key is named after the host, as OPENROUTER_API_KEY is openrouter.ai's."""
    words = set(re.split(r"[\W_]+", variable.lower()))
    if is_local(url):
        return words.isdisjoint(_PROVIDERS)
    return not words.isdisjoint(set((urlsplit(url).hostname or "").split(".")) - _GENERIC_WORDS)


def _key_variable(flags: LiveSettings, config: Config, provider: str, url: str) -> str | None:
    """Returns the file's key variable, if it may go to `url`."""
    variable, written = config.probes.api_key_env, config.probes
    if written.base_url:
        redirected = url != public_address(written.base_url)
    else:
        redirected = bool(flags.base_url) or provider != (written.provider or "anthropic")
    if variable is None or (config.trusted and not redirected):
        return variable
    host_is_the_files = written.base_url and not (redirected or flags.base_url)
    return variable if not host_is_the_files and _belongs(variable, url) else None


def _base_url(flags: LiveSettings, config: Config) -> str | None:
    written = config.probes
    if flags.base_url or not written.base_url:
        return flags.base_url
    if flags.provider not in (None, written.provider or "openai-compatible"):
        return None  # the file's address is another provider's
    address = public_address(written.base_url)
    if not (config.trusted or is_local(address)):
        raise InputError(
            f"{config.path} would send your prompts to {address}, which you did not name. "
            f"If you trust the file, add --config {config.path}; otherwise name a --base-url."
        )
    return written.base_url


def resolve(flags: LiveSettings, config: Config, note: Callable[[str], None]) -> Connection:
    """Returns the connection that the options, or else the file, describe.

    A file that the user did not name chooses no remote host, no key but the host's own, and no
    higher budget.
    """
    written, base_url = config.probes, _base_url(flags, config)
    implied = "openai-compatible" if base_url else "anthropic"
    provider = flags.provider or written.provider or implied
    kind = provider.removesuffix("-compatible")
    if provider == "openai-compatible" and not base_url:
        raise InputError("openai-compatible needs --base-url, such as http://localhost:11434/v1")
    same_provider = written.provider in (None, provider)
    model = flags.model or (written.model if same_provider else "")
    if not model or is_gateway_model(model):
        raise InputError(
            "Name the model that is to play the agents, with --model or as `probes.model` in "
            "agent-evals.yaml."
        )
    url = base_url or os.environ.get(f"{kind.upper()}_BASE_URL") or f"https://api.{kind}.com"
    address = public_address(url)
    variable = flags.api_key_env or _key_variable(flags, config, provider, address)
    usual = not base_url and written.api_key_env == f"{kind.upper()}_API_KEY"
    if written.api_key_env and not variable and not usual:
        note(
            f"The key that {config.path} names is not sent to {address}, as it may not belong "
            "there. To send a key, name its variable with --api-key-env."
        )
    runs = written.stochastic_runs if flags.stochastic_runs is None else flags.stochastic_runs
    runs = DEFAULT_RUNS if runs is None else runs
    budget = written.budget or DEFAULT_BUDGET
    settings = AgentSettings(
        spec=f"{kind}:{model}",
        base_url=base_url,
        api_key_env=variable,
        parameters={"temperature": TEMPERATURE if runs else 0},
    )
    return Connection(
        provider,
        model,
        settings,
        max(runs, 1),
        flags.budget or (budget if config.trusted else min(budget, DEFAULT_BUDGET)),
    )
