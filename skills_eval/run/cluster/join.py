"""Moves an evaluation's trials to a cluster."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from typing import Any, cast

from skills_eval.model.agent import Agent
from skills_eval.model.errors import InputError
from skills_eval.run.cluster.address import checked_address
from skills_eval.run.cluster.refusals import portable_agent
from skills_eval.run.cluster.shipment import SentTask, pack
from skills_eval.run.coordinator import Coordinator
from skills_eval.run.setup import Setup
from skills_eval.run.trial import Trial


@dataclass
class _StandIn:
    """Stands for an agent that only the workers connect, so that no key is needed here."""

    agent: Agent
    facts: dict[str, Any]  # from the workers
    connect: Callable[[], None] = lambda: None
    release: Callable[[], None] = lambda: None

    def __getattr__(self, name: str) -> Any:
        return getattr(self.agent, name)

    def describe(self) -> dict[str, Any]:
        return self.agent.describe() | self.facts

    def close(self) -> None:
        self.release()
        self.agent.close()


def join_cluster(
    setup: Setup,
    coordinator: Coordinator,
    agent: Agent | None,
    judge: Agent | None,
    trials: Sequence[Trial],
) -> tuple[Agent, Agent | None]:
    """Returns stand-ins for the agent and the judge. Connecting the first connects the cluster.

    Raises InputError, before any connection, for what cannot run there.
    """
    address, agent = checked_address(setup.options.cluster or ""), portable_agent(agent)
    if setup.options.explain:
        raise InputError("--explain runs on this machine only. Leave out --cluster.")
    worker, variant = coordinator.worker, setup.variant
    tasks = {trial.task.id: trial.task for trial in trials if isinstance(trial.task, SentTask)}
    workspace = worker.workspace(variant, agent)
    shipment = pack(worker.job, variant, workspace, agent, judge, [*tasks.values()])
    if not find_spec("distributed"):
        raise InputError("--cluster needs Dask. Run `pip install distributed`.")
    from skills_eval.run.cluster.executor import ClusterExecutor

    executor = ClusterExecutor(address, shipment, tasks, worker)
    coordinator.run_on(executor)
    release = partial(executor.shutdown, wait=False)
    return (
        cast(Agent, _StandIn(agent, executor.agent_facts, executor.connect, release)),
        judge and cast(Agent, _StandIn(judge, executor.judge_facts)),
    )
