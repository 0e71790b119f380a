"""Reads `agent-evals.yaml`, with the keys that thinkwright/agent-evals reads."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, field, structs

from skills_eval.inputs.document import Document, load_document, suggest
from skills_eval.inputs.settings.section import Count, Section
from skills_eval.team.domains import Domain, builtin_domains, domain_id
from skills_eval.team.prose import words_of

CONFIG_NAMES = ("agent-evals.yaml", "agent-evals.yml")
MAX_RUNS = 100

Share = Annotated[float, Meta(ge=0, le=1)]
Provider = Literal["anthropic", "openai", "openai-compatible"]


class DomainEntry(Section):
    name: Annotated[str, Meta(min_length=1)]
    extends: Literal["builtin", ""] = ""
    keywords: list[str] = []


class Thresholds(Section):
    min_overall_score: Share = 0.7
    min_boundary_score: Share = 0.5
    max_overlap_score: Share | None = None  # also flags pairs whose domain overlap is above it
    # Found in agent-evals' own sample file, and accepted so that such a file loads.
    min_calibration_score: Share | None = None
    max_refusal_suppression: Share | None = None


class LiveSettings(Section):
    provider: Provider | None = None
    model: str | None = None
    base_url: str | None = None
    api_key_env: str | None = None
    budget: Count | None = None
    stochastic_runs: Annotated[int, Meta(ge=0, le=MAX_RUNS)] | None = None


class ConfigFile(Section):
    schema: str = field(default="", name="$schema")
    domains: list[str | DomainEntry] = []
    thresholds: Thresholds = field(default_factory=Thresholds)
    probes: LiveSettings = field(default_factory=LiveSettings)


@dataclass(frozen=True, slots=True)
class Config:
    domains: dict[str, Domain]
    thresholds: Thresholds
    probes: LiveSettings
    lists_domains: bool = False  # so each one is expected to have an owner
    path: Path | None = None
    trusted: bool = False  # the user named it; one that we found may have come with a download


def _domains(entries: list[str | DomainEntry], document: Document) -> dict[str, Domain]:
    builtin = builtin_domains()
    domains: dict[str, Domain] = {}
    for index, written in enumerate(entries):
        entry = DomainEntry(name=written) if isinstance(written, str) else written
        name = domain_id(entry.name)
        if not all(map(words_of, entry.keywords)):
            raise document.error(["domains", index], "a keyword has no letter in it. Remove it.")
        if entry.keywords and not entry.extends:
            domains[name] = Domain(entry.keywords)
            continue
        base = domains.get(name) or builtin.get(name)
        if base is None:
            problem = f"`{entry.name}` is not a built-in domain. {suggest(name, list(builtin))}"
            remedy = "A domain of your own has `name` and `keywords`, and no `extends`."
            raise document.error(["domains", index], f"{problem} {remedy}")
        domains[name] = structs.replace(base, keywords=[*entry.keywords, *base.keywords])
    return domains or builtin


def _find(target: Path) -> Path | None:
    folders = [target, target.resolve().parent] if target.is_dir() else [target.parent]
    paths = (folder / name for folder in folders for name in CONFIG_NAMES)
    return next((path for path in paths if path.is_file()), None)


def load_config(target: Path, named: Path | None = None) -> Config:
    """Reads the named file, else the one inside `target`, else the one beside it."""
    path = named or _find(target)
    if path is None:
        return Config(builtin_domains(), Thresholds(), LiveSettings())
    document = load_document(path)
    file = document.convert({} if document.data is None else document.data, ConfigFile)
    domains = _domains(file.domains, document)
    return Config(domains, file.thresholds, file.probes, bool(file.domains), path, bool(named))
