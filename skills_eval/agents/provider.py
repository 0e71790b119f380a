"""Finds a model API's address and key."""

import os
import re
from dataclasses import dataclass
from urllib.parse import urlsplit, urlunsplit

from skills_eval.agents.http import public_address
from skills_eval.agents.variables import read_variable
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.model.errors import AgentUnavailable, InputError

_KEYS_BY_HOST = {
    "api.openai.com": "OPENAI_API_KEY",
    "api.anthropic.com": "ANTHROPIC_API_KEY",
    "api.deepseek.com": "DEEPSEEK_API_KEY",
}


@dataclass(frozen=True)
class Provider:
    kind: str
    default_url: str
    path: str

    def locate(self, settings: AgentSettings) -> tuple[str, str | None]:
        """Returns the URL to call and its key's variable. No other host gets a provider's key."""
        prefix = self.kind.partition("-")[0].upper()
        from_environment = os.environ.get(f"{prefix}_BASE_URL")
        base = settings.base_url or from_environment or self.default_url
        public_address(base)
        parts = urlsplit(base)
        variable = settings.api_key_env or _KEYS_BY_HOST.get(parts.hostname or "")
        if not variable and base == from_environment and os.environ.get(f"{prefix}_API_KEY"):
            variable = f"{prefix}_API_KEY"  # the pair that the provider's own SDK would use
        path = parts.path.rstrip("/").removesuffix(self.path) or "/v1"
        if self.kind == "anthropic" and not path.endswith("/v1"):
            path += "/v1"  # its SDK's base URLs leave the version out
        return urlunsplit(parts._replace(path=path + self.path)), variable


def read_key(variable: str | None) -> str:
    """Returns the key in `variable`, or "" if none is named."""
    if not variable:
        return ""
    if variable not in os.environ and not re.fullmatch(r"[A-Z_][A-Z0-9_]*|[a-z_]+", variable):
        raise InputError("--api-key-env takes the name of an environment variable, not the key.")
    key = read_variable(variable)
    if not (key.isascii() and key.isprintable()):
        raise AgentUnavailable(f"{variable} has characters that no key has. Copy the key again.")
    return key
