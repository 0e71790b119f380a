"""Reads the variants that one run compares: repeated `--agent`s, and those in the settings."""

from fnmatch import fnmatchcase
from typing import Any

import msgspec

from skills_eval.inputs.document import Document, suggest
from skills_eval.inputs.settings.agent import AgentSettings, VariantSettings
from skills_eval.inputs.settings.load import load_settings, with_options
from skills_eval.inputs.settings.model import Settings
from skills_eval.inputs.settings.options import Options
from skills_eval.model.errors import InputError

MAX_VARIANTS = 32


def _of_agents(documents: list[Document], options: Options) -> dict[str, AgentSettings]:
    kinds = {spec.partition(":")[0].lower().removesuffix("-responses") for spec in options.agents}
    hosts = kinds & {"openai", "anthropic", "claude-code", "codex"}
    hosts |= {spec for spec in options.agents if "://" in spec[:8]}
    if options.api_key_env and not options.base_url and len(hosts) > 1:
        raise InputError(
            "--api-key-env would send one key to several providers. Leave it out, or give each "
            "its own `api_key_env` under `variants` in the settings."
        )
    found: dict[str, AgentSettings] = {}
    for spec in options.agents:
        repeats = sum(name.partition(" #")[0] == spec for name in found)
        one = Options(agent=spec, base_url=options.base_url, api_key_env=options.api_key_env)
        found[f"{spec} #{repeats + 1}" if repeats else spec] = load_settings(documents, one).agent
    return found


def _laid_over(agent: AgentSettings, written: dict[str, Any]) -> AgentSettings:
    """Returns the agent with a variant's keys. Its key does not follow to another host."""
    redirect = (written.get(key) for key in ("spec", "base_url", "api_key_env"))
    base = with_options(msgspec.to_builtins(agent), *redirect)
    own = {key: value for key, value in written.items() if key != "name"}
    own["parameters"] = base.get("parameters", {}) | own.get("parameters", {})
    return msgspec.convert(base | own, AgentSettings, strict=False)


def _in_settings(documents: list[Document], settings: Settings) -> dict[str, AgentSettings]:
    found: dict[str, AgentSettings] = {}
    for document in documents:
        for index, written in enumerate(document.data.get("variants", ())):
            name = msgspec.convert(written, VariantSettings, strict=False).name
            if name in found:
                raise document.error(["variants", index], f"`{name}` is there twice. Rename one.")
            found[name] = _laid_over(settings.agent, written)
    return found


def chosen_variants(
    documents: list[Document], settings: Settings, options: Options
) -> dict[str, AgentSettings]:
    """Returns the variants to run by name, the first being the one to compare against."""
    chosen = _of_agents(documents, options) if len(options.agents) > 1 else {}
    known = _in_settings(documents, settings)
    for wanted in options.variants:
        matches = [name for name in known if name == wanted or fnmatchcase(name, wanted)]
        if not matches:
            remedy = suggest(wanted, [*known]) if known else "List them under `variants`."
            raise InputError(f"The settings have no variant `{wanted}`. {remedy}")
        chosen |= {name: known[name] for name in matches}
    if len(chosen) > MAX_VARIANTS:
        raise InputError(f"One run compares at most {MAX_VARIANTS} variants. Name fewer.")
    return chosen
