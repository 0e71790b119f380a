"""Loads the settings: the shipped ones, then the workspace's, then the options."""

from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from skills_eval.common.paths import CONFIG_DIR
from skills_eval.inputs.conversion import ConversionError, convert
from skills_eval.inputs.document import Document, load_document
from skills_eval.inputs.settings.model import Settings
from skills_eval.inputs.settings.options import Options
from skills_eval.inputs.settings.workspace import settings_file
from skills_eval.model.errors import InputError

_PLAIN_OPTIONS = ("name", "mode", "lang", "concurrency", "timeout", "budget", "max_cost", "repeats")
# What shapes the agent, whichever model or program runs it.
_OF_THE_AGENT = {"workspace", "system", "without_skills"}


def settings_documents(workspace: Path) -> list[Document]:
    """Reads the shipped settings and the workspace's, checking each so that errors name it."""
    paths = filter(None, [CONFIG_DIR / "config.json", settings_file(workspace)])
    documents = [load_document(path, frozenset({"name"})) for path in paths]
    for document in documents:
        for role in ("agent", "judge"):
            if isinstance(document.data, dict) and isinstance(document.data.get(role), str):
                document.data[role] = {"spec": document.data[role]}
        document.convert({} if document.data is None else document.data, Settings)
    return [document for document in documents if document.data]


def _merged(base: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    merged = base | over
    for key, value in over.items():
        if isinstance(value, dict) and isinstance(base.get(key), dict):
            # A dimension's blend is one recipe: weights left over from another would skew it.
            merged[key] = base[key] | value if key == "blend" else _merged(base[key], value)
    return merged


def _host(url: str | None) -> str:
    try:
        return urlsplit(url or "").netloc
    except ValueError:
        return ""


def with_options(
    saved: dict[str, Any], spec: str | None, base_url: str | None, api_key_env: str | None
) -> dict[str, Any]:
    """Returns an agent's settings with the options applied.

    A saved address and key do not follow the options to another provider.
    """
    stale: set[str] = set()
    if spec and "spec" in saved and spec.partition(":")[0] != saved["spec"].partition(":")[0]:
        stale = set(saved) - _OF_THE_AGENT
    elif base_url and _host(base_url) != _host(saved.get("base_url")):
        stale = {"api_key_env", "headers"}
    elif spec and "://" in spec[:8] and _host(spec) != _host(saved.get("spec")):
        stale = {"api_key_env", "headers", "body", "reply", "context"}
    if spec and spec != saved.get("spec", spec):
        stale.add("prices")
    given = {"spec": spec, "base_url": base_url, "api_key_env": api_key_env}
    kept = {key: value for key, value in saved.items() if key not in stale}
    return kept | {key: value for key, value in given.items() if value}


def load_settings(documents: list[Document], options: Options) -> Settings:
    """Returns the documents merged in order, with the options over them."""
    data: dict[str, Any] = {}
    for document in documents:
        data = _merged(data, document.data)
    data |= {key: value for key in _PLAIN_OPTIONS if (value := getattr(options, key)) is not None}
    data["agent"] = with_options(
        data.get("agent", {}), options.agent, options.base_url, options.api_key_env
    )
    data["judge"] = with_options(
        data.get("judge", {}), options.judge, options.judge_base_url, options.judge_api_key_env
    )
    try:
        settings = convert(data, Settings)
    except ConversionError as error:
        raise InputError(
            f"--{'.'.join(map(str, error.place)).replace('_', '-')}: {error}"
        ) from None
    for own in (settings.agent, settings.judge):
        kind, colon, target = own.spec.strip().partition(":")
        own.spec = kind.lower() + colon + target
    return settings
