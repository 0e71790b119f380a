"""Loads plugins and asks them for their parts. A broken plugin is named, and the rest go on."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

import pluggy

from skills_eval.common.text import LANGUAGES, Text
from skills_eval.inputs.document import suggest
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.inputs.settings.model import Settings
from skills_eval.model.agent import Agent
from skills_eval.model.check import Check
from skills_eval.model.dimension import LEVELS, Dimension, Family
from skills_eval.model.errors import InputError, summary_of
from skills_eval.model.evidence import Finding, Source, Telemetry, Window
from skills_eval.plugins import builtin, hookspecs

GROUP = "skills_eval"
BUILTIN = "builtin"


def _families(dimension: Dimension) -> list[Family]:
    return [*dimension.families, *dimension.workspace_families]


def _try_out(dimension: Dimension) -> None:
    """Makes a task of each family, so that a plugin's fault shows now and not in mid-run."""
    if not all(0 <= weight < 1e9 for weight in (dimension.weight, *dimension.blend.values())):
        raise ValueError(f"{dimension.id} has a weight that is not a number from 0 up")
    families = _families(dimension)
    if len({family.name for family in families}) < len(families):
        raise ValueError(f"two families of {dimension.id} have the same name")
    for family in families:
        for lang in LANGUAGES:
            for level in LEVELS:
                if not family.dialogues("trial", lang, level)[0].prompt:
                    raise ValueError(f"{family.name} made a task with no prompt")


class Registry:
    def __init__(self) -> None:
        self.broken: dict[str, str] = {}  # plugin -> what is wrong with it
        self.owners: dict[str, str] = {}  # dimension -> plugin
        self._manager = pluggy.PluginManager(GROUP)
        self._manager.add_hookspecs(hookspecs)
        self._manager.register(builtin, BUILTIN)

    @classmethod
    def load(cls) -> "Registry":
        registry = cls()
        for entry in sorted(entry_points(group=GROUP), key=lambda entry: entry.name):
            with registry.blaming(entry.name):
                registry._manager.register(entry.load(), entry.name)
                registry._manager.check_pending()
        return registry

    @contextmanager
    def blaming(self, plugin: str) -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as error:
            if plugin == BUILTIN:
                raise
            self.broken[plugin] = summary_of(error)
            self._manager.set_blocked(plugin)

    @property
    def plugins(self) -> list[str]:
        return [name for name, plugin in self._manager.list_name_plugin() if plugin]

    @property
    def findings(self) -> list[Finding]:
        return [
            Finding(
                "broken_plugin",
                Text("plugins.broken_plugin", name=name, problem=problem),
                Text("plugins.mend_plugin", name=name),
            )
            for name, problem in self.broken.items()
        ]

    def _ask(self, hook: str, take: Callable[[str, Any], object], **arguments: object) -> None:
        """Calls a hook on one plugin at a time, so that a broken one does not stop the others."""
        plugins = {name: plugin for name, plugin in self._manager.list_name_plugin() if plugin}
        for name, plugin in plugins.items():
            others = [other for other in plugins.values() if other is not plugin]
            with self.blaming(name):
                for answer in self._manager.subset_hook_caller(hook, others)(**arguments):
                    take(name, answer)

    def _named(self, hook: str) -> dict[str, Any]:
        found: dict[str, Any] = {}

        def take(plugin: str, parts: dict[str, Any]) -> None:
            if taken := found.keys() & parts.keys():
                raise ValueError(f"the name {min(taken)} is taken")
            found.update(parts)

        self._ask(hook, take)
        return found

    @cached_property
    def dimensions(self) -> dict[str, Dimension]:
        found: dict[str, Dimension] = {}

        def take(plugin: str, dimensions: Sequence[Dimension]) -> None:
            offered = {dimension.id: dimension for dimension in dimensions}
            if taken := found.keys() & offered.keys():
                raise ValueError(f"the dimension {min(taken)} exists already")
            for dimension in offered.values() if plugin != BUILTIN else ():
                _try_out(dimension)
            found.update(offered)
            self.owners |= dict.fromkeys(offered, plugin)

        self._ask("skills_eval_dimensions", take)
        return found

    def family(self, dimension: str, name: str) -> Family:
        """Returns a dimension's family by its name. Raises LookupError."""
        return {family.name: family for family in _families(self.dimensions[dimension])}[name]

    @cached_property
    def checks(self) -> dict[str, type[Check]]:
        return self._named("skills_eval_checks")

    @cached_property
    def telemetry_kinds(self) -> list[str]:
        kinds: list[str] = []
        self._ask("skills_eval_telemetry_kinds", lambda _, more: kinds.extend(more))
        return kinds

    def telemetry(self, sources: Sequence[Source], window: Window, settings: Settings) -> Telemetry:
        whole = Telemetry()

        def take(plugin: str, part: Telemetry) -> None:
            for name, measured in part.metrics.items():
                if not (0 <= measured.score <= 1 and measured.n >= 1):
                    raise ValueError(f"{name} needs a score from 0 to 1, and an n from 1 up")
            whole.evidence |= part.evidence
            whole.metrics |= part.metrics
            whole.findings += part.findings
            whole.sources += part.sources

        self._ask("skills_eval_telemetry", take, sources=sources, window=window, settings=settings)
        return whole

    def agent(self, own: AgentSettings, settings: Settings, workspace: Path) -> Agent:
        factories: dict[str, hookspecs.AgentFactory] = self._named("skills_eval_agents")
        kind, _, target = own.spec.partition(":")
        if kind not in factories:
            remedy = suggest(kind, [*factories, "none"])
            raise InputError(f"`{kind}` is not a kind of agent (write KIND:WHAT). {remedy}")
        return factories[kind](target.strip(), own, settings, workspace)
