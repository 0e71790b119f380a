"""Packs a variant, so that a worker can make the same agent."""

import os
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from msgspec import structs

from skills_eval.agents.programs.portable import Portable
from skills_eval.agents.script import ScriptAgent
from skills_eval.environments.sandbox.policy import real
from skills_eval.model.agent import Agent
from skills_eval.model.task import AgentTask
from skills_eval.run.cluster import refusals
from skills_eval.run.cluster.commands import COMMAND, command_words
from skills_eval.run.cluster.files import Collection, File
from skills_eval.run.cluster.likeness import (
    agent_code,
    agent_traits,
    named_variables,
)
from skills_eval.run.trial import Variant
from skills_eval.run.worker import Worker


class Entrant(NamedTuple):
    """A variant that is to run on the cluster, as the coordinator has it."""

    worker: Worker
    variant: Variant
    agent: Agent  # never connected here


@dataclass(frozen=True)
class SentVariant:
    variant: Variant  # with its system prompt read, and a name that no other one has
    make_agent: Callable[[], Agent] | None  # None: it is made from its settings
    traits: dict[str, str]  # which must be the same on a worker
    variables: list[str]  # the names of those that are set here, and that the agent may read
    programs: list[str]  # those that are installed here, and that its skills require


@dataclass(frozen=True)
class Variation:
    """A shipped variant with other files or settings. It goes with each of its trials."""

    variant: Variant
    files: dict[str, File]  # those that are laid over the workspace
    own_agent: SentVariant | None  # None: the shipped variant's agent serves


def _resolved(entrant: Entrant, name: str) -> Variant:
    worker, variant, agent = entrant
    workspace, spec = worker.workspace(variant, agent), variant.agent.spec
    if isinstance(agent, ScriptAgent):
        spec = f"script:{agent.script}"
    elif spec.startswith(COMMAND):
        spec = COMMAND + shlex.join(command_words(spec, real(worker.job.workspace)))
    folder = workspace.path and str(real(workspace.path))
    own = structs.replace(variant.agent, spec=spec, system=workspace.own_prompt, workspace=folder)
    files = {place: source and str(real(source)) for place, source in variant.files.items()}
    return Variant(name, own, files)


def pack_variant(entrant: Entrant, name: str, tasks: Sequence[AgentTask]) -> SentVariant:
    """Raises InputError if the agent needs something that is not sent."""
    (worker, variant, agent), sandbox = entrant, entrant.worker.job.settings.sandbox
    refusals.refuse_local_needs(sandbox, agent, tasks)
    refusals.refuse_written_keys(variant.agent, "agent")
    workspace, root = worker.workspace(variant, agent), real(worker.job.workspace)
    workspace.check()
    grants = refusals.grants_used(sandbox, agent, tasks).values()
    variables = {name for grant in grants for name in grant.env if name in os.environ}
    if not isinstance(agent, ScriptAgent):  # which sees only those that it is granted
        variables.update(*map(named_variables, agent_code(agent, root)))
    recipe = agent.recipe() if isinstance(agent, Portable) else None
    return SentVariant(
        _resolved(entrant, name),
        recipe.make if recipe else None,
        agent_traits(agent, root, workspace.system_prompt(None)),
        sorted(variables.union(recipe.variables if recipe else ())),
        sorted(recipe.programs if recipe else ()),
    )


def pack_variation(entrant: Entrant, has_own_agent: bool) -> Variation:
    """Returns what differs from the shipped variant. Raises InputError if that has a key."""
    name = os.urandom(8).hex()
    own = pack_variant(entrant, name, ()) if has_own_agent else None
    variant = _resolved(entrant, name)
    refusals.refuse_known_keys((variant, own))
    collection = Collection(entrant.worker.job.settings.sandbox)
    collection.clean_settings(entrant.agent, variant)
    collection.add(filter(None, variant.files.values()))
    return Variation(variant, collection.files, own)
