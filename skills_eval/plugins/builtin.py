"""The built-in plugin. Each part is imported only when a run asks for it, for a quick start."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib import import_module

from skills_eval.inputs.settings.model import Settings
from skills_eval.model.check import Check
from skills_eval.model.dimension import DIMENSIONS, Dimension
from skills_eval.model.evidence import Source, Telemetry, Window
from skills_eval.plugins.hookspecs import AgentFactory, hookimpl


@hookimpl
def skills_eval_dimensions() -> Sequence[Dimension]:
    from skills_eval.dimensions.wiring import FAMILIES

    dimensions = (import_module(f"skills_eval.dimensions.{name}").DIMENSION for name in DIMENSIONS)
    return [
        replace(each, workspace_families=[*each.workspace_families, *FAMILIES.get(each.id, ())])
        for each in dimensions
    ]


@hookimpl
def skills_eval_checks() -> Mapping[str, type[Check]]:
    from skills_eval.grading.checks.builtin import CHECKS

    return CHECKS


@hookimpl
def skills_eval_agents() -> Mapping[str, AgentFactory]:
    from skills_eval.agents.builtin import AGENTS

    return AGENTS


@hookimpl
def skills_eval_telemetry(
    sources: Sequence[Source], window: Window, settings: Settings
) -> Telemetry:
    from skills_eval.telemetry.collect import collect

    return collect(sources, window, settings.latency)


@hookimpl
def skills_eval_telemetry_kinds() -> Sequence[str]:
    from skills_eval.traces.names import KINDS

    return KINDS
