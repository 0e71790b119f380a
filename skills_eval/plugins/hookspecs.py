"""The whole plugin contract.

A plugin is a module named by a `skills_eval` entry point, with any of these functions marked
`@hookimpl`. The built-in dimensions, checks, agents and readers use the same hooks.
"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import pluggy

from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.inputs.settings.model import Settings
from skills_eval.model.agent import Agent
from skills_eval.model.check import Check
from skills_eval.model.dimension import Dimension
from skills_eval.model.evidence import Source, Telemetry, Window

hookspec = pluggy.HookspecMarker("skills_eval")
hookimpl = pluggy.HookimplMarker("skills_eval")

# Takes what follows `kind:` in the spec, that agent's settings, all settings and the workspace.
# It raises InputError for a bad spec, and leaves contact with the agent to `Agent.connect`.
AgentFactory = Callable[[str, AgentSettings, Settings, Path], Agent]


@hookspec
def skills_eval_dimensions() -> Sequence[Dimension]:
    """Dimensions to score, each with its tasks, signals and weight."""
    raise NotImplementedError


@hookspec
def skills_eval_checks() -> Mapping[str, type[Check]]:
    """Checks for suites, by their `type`."""
    raise NotImplementedError


@hookspec
def skills_eval_agents() -> Mapping[str, AgentFactory]:
    """Kinds of agent, by the word before the colon in `--agent`."""
    raise NotImplementedError


@hookspec
def skills_eval_telemetry(
    sources: Sequence[Source], window: Window, settings: Settings
) -> Telemetry | None:
    """Metrics from those of the sources that the plugin understands, within the window.

    The workspace is the source of kind `workspace`. A dimension names the metrics that it uses
    in its `blend`.
    """
    raise NotImplementedError


@hookspec
def skills_eval_telemetry_kinds() -> Sequence[str]:
    """The kinds that `--telemetry KIND:DIR` may name."""
    raise NotImplementedError
