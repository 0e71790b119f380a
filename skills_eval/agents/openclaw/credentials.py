"""Finds the credential that OpenClaw would send to a provider. Nothing is refreshed or written."""

import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import orjson

from skills_eval.agents.openclaw.databases import auth_records, stored_secret
from skills_eval.agents.openclaw.installation import Installation, Json, dig, user_path
from skills_eval.common.secrets import remember

_VARIABLE = re.compile(r"\$\{?([A-Z][A-Z0-9_]*)\}?|([A-Z][A-Z0-9_]*_(?:KEY|TOKEN))")
_PROFILE_TYPES = ("oauth", "token", "api_key")  # in OpenClaw's order of preference


@dataclass(frozen=True, slots=True)
class Credential:
    secret: str = field(repr=False)
    is_login: bool = False  # the current access token of a login, never its refresh token
    account: str = ""


def variable_behind(value: object) -> str:
    """Returns the name of the variable that a config value refers to, if it does."""
    if isinstance(value, str):
        named = _VARIABLE.fullmatch(value.strip())
        return named[1] or named[2] if named else ""
    return str(dig(value, "id")) if dig(value, "source") == "env" else ""


def resolve_secret(value: object, installation: Installation) -> str:
    """Returns the text behind a config value or a reference, or nothing if it cannot be read.

    A reference to a program (`source: exec`) is never run.
    """
    if variable := variable_behind(value):
        return installation.variables.get(variable, "").strip()
    if isinstance(value, str):
        return value.strip()
    source, name = dig(value, "source"), str(dig(value, "id"))
    if source == "store":
        return stored_secret(installation, name).strip()
    provider = dig(installation.config, "secrets", "providers", str(dig(value, "provider")))
    if source == "file" and (path := dig(provider, "path")):
        return _secret_in_file(user_path(path), name)
    return ""


def _secret_in_file(path: Path, pointer: str) -> str:
    with suppress(OSError, ValueError):
        text = path.read_text(encoding="utf-8-sig")
        keys = [key.replace("~1", "/").replace("~0", "~") for key in pointer.split("/")[1:]]
        return str((dig(orjson.loads(text), *keys) if keys else text) or "").strip()
    return ""


def _ordered_profiles(installation: Installation, agent_id: str, provider: str) -> dict[str, Json]:
    profiles: dict[str, Json] = {}
    for store in auth_records(installation, agent_id, "store"):
        profiles |= store.get("profiles") or {}
    usable = {
        name: profile
        for kind in _PROFILE_TYPES
        for name, profile in profiles.items()
        if (profile.get("provider"), profile.get("type")) == (provider, kind)
        and not profile.get("setup")  # saved, but not yet activated
    }
    records = [installation.config.get("auth"), *auth_records(installation, agent_id, "state")]
    orders = [order for record in records if (order := dig(record, "order", provider))]
    return {name: usable[name] for name in (orders[-1] if orders else usable) if name in usable}


def _from_profile(profile: Json, installation: Installation) -> Credential:
    if (profile.get("expires") or float("inf")) < time.time() * 1000:
        return Credential("")
    name = {"oauth": "access", "token": "token", "api_key": "key"}[profile["type"]]
    secret = resolve_secret(profile.get(f"{name}Ref") or profile.get(name), installation)
    return Credential(secret, profile["type"] != "api_key", profile.get("accountId") or "")


def _candidates(
    installation: Installation, agent_id: str, provider: str, pinned: str, variables: Sequence[str]
) -> Iterator[Credential]:
    profiles = _ordered_profiles(installation, agent_id, provider)
    configured = dig(installation.config, "models", "providers", provider) or {}
    key = configured.get("apiKey")
    if pinned := pinned or (key if isinstance(key, str) and key in profiles else ""):
        if pinned in profiles:
            yield _from_profile(profiles[pinned], installation)
        return
    in_config = Credential(resolve_secret(key, installation))
    if configured.get("auth") == "api-key":
        yield in_config
    yield from (_from_profile(profile, installation) for profile in profiles.values())
    yield from (Credential(installation.variables.get(name, "").strip()) for name in variables)
    yield in_config


def find_credential(
    installation: Installation, agent_id: str, provider: str, pinned: str, variables: Sequence[str]
) -> Credential | None:
    """Returns the first usable credential: from auth profiles, `variables`, then the config.

    `pinned` names the only profile that may be used, if the model or the provider is tied to one.
    """
    candidates = _candidates(installation, agent_id, provider, pinned, variables)
    found = next((credential for credential in candidates if credential.secret), None)
    if found:
        remember(found.secret)
    return found
