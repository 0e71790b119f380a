"""Moves an evaluation's trials to a cluster."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, cast

from skills_eval.model.agent import Agent
from skills_eval.model.errors import InputError
from skills_eval.run.cluster.address import checked_address
from skills_eval.run.cluster.refusals import portable_agent
from skills_eval.run.cluster.shipment import SentTask, pack
from skills_eval.run.cluster.variants import Entrant, pack_variation
from skills_eval.run.coordinator import Coordinator
from skills_eval.run.setup import Setup
from skills_eval.run.trial import Trial, Variant
from skills_eval.run.worker import Worker

if TYPE_CHECKING:
    from skills_eval.run.cluster.executor import ClusterExecutor


@dataclass
class StandIn:
    """Stands for an agent that only the workers connect, so that no key is needed here."""

    agent: Agent
    facts: dict[str, Any]  # from the workers
    executor: "ClusterExecutor"
    always_in_folder = False  # its folders are the workers', so this machine need not confine

    def __getattr__(self, name: str) -> Any:
        return getattr(self.agent, name)

    def connect(self) -> None:
        self.executor.connect()

    def describe(self) -> dict[str, Any]:
        return self.agent.describe() | self.facts

    def close(self) -> None:
        self.executor.shutdown(wait=False)
        self.agent.close()

    def executor_for(self, worker: Worker, variant: Variant, agent: Agent) -> Executor:
        """Returns the executor for a changed copy of its variant, with this or another agent."""
        is_other = agent is not cast(Agent, self)
        entrant = Entrant(worker, variant, agent if is_other else self.agent)
        return self.executor.varied(pack_variation(entrant, is_other))


def join_variants(
    setup: Setup,
    variants: Sequence[tuple[Coordinator, Variant, Agent | None]],
    judge: Agent | None,
    trials: Sequence[Trial],
) -> tuple[list[Agent], Agent | None]:
    """Returns stand-ins for the agents and the judge. Connecting one connects the cluster.

    Raises InputError, before any connection, for what cannot run there.
    """
    address = checked_address(setup.options.cluster or "")
    entrants = [Entrant(c.worker, variant, portable_agent(agent)) for c, variant, agent in variants]
    tasks = {trial.task.id: trial.task for trial in trials if isinstance(trial.task, SentTask)}
    shipment = pack(entrants, judge, [*tasks.values()])
    if not find_spec("distributed"):
        raise InputError("--cluster needs Dask. Run `pip install distributed`.")
    from skills_eval.run.cluster.executor import ClusterExecutor

    executor = ClusterExecutor(address, shipment, tasks, entrants)
    for coordinator, _, _ in variants:
        coordinator.run_on(executor)
    pairs = zip(entrants, executor.agent_facts, strict=True)
    return (
        [cast(Agent, StandIn(entrant.agent, facts, executor)) for entrant, facts in pairs],
        judge and cast(Agent, StandIn(judge, executor.judge_facts, executor)),
    )


def join_cluster(
    setup: Setup,
    coordinator: Coordinator,
    agent: Agent | None,
    judge: Agent | None,
    trials: Sequence[Trial],
) -> tuple[Agent, Agent | None]:
    """Does what `join_variants` does, for a run of one agent."""
    [agent], judge = join_variants(setup, [(coordinator, setup.variant, agent)], judge, trials)
    return agent, judge
