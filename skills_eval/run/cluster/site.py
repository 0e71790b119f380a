"""Sets up a run on one worker: its files, its agents and judge, and its sandbox."""

import os
import shutil
import sys
import threading
from contextlib import ExitStack, chdir
from copy import copy
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct, structs

from skills_eval.common.secrets import redacted, remember_environment
from skills_eval.common.text import render
from skills_eval.environments.sandbox.policy import real
from skills_eval.environments.throwaway.cleanup import temporary_root
from skills_eval.model.agent import Agent, Allowance
from skills_eval.model.errors import InputError
from skills_eval.model.run import TaskResult
from skills_eval.model.task import CaseTask
from skills_eval.run.cluster.commands import COMMAND, moved_command
from skills_eval.run.cluster.files import below, write_files
from skills_eval.run.cluster.likeness import (
    agent_traits,
    is_installed,
    judge_traits,
    require_traits,
)
from skills_eval.run.cluster.refusals import check_modules
from skills_eval.run.cluster.shipment import SentTask, Shipment
from skills_eval.run.cluster.variants import SentVariant, Variation
from skills_eval.run.dialogues import build_dialogues
from skills_eval.run.explain_trials import WorkerWithAgent
from skills_eval.run.setup import load_plugins
from skills_eval.run.trial import Trial, Variant
from skills_eval.run.worker import Worker


class Facts(Struct):
    """What a run's file says of the agent, the judge and the sandbox, as a worker saw them."""

    agent: dict[str, Any]
    judge: dict[str, Any]
    sandbox: list[str]


class Order(NamedTuple):
    """What goes to a worker for one trial."""

    trial: Trial
    task_is_shipped: bool  # then the trial has only its id
    variant: str  # the name of a shipped one
    variation: Variation | None


class Site:
    """Threads may share one. Raises EvalError if this worker cannot run the trials as they are."""

    def __init__(self, shipment: Shipment) -> None:
        remember_environment()
        self.variants: dict[str, Variant] = {}
        self._sandboxes: dict[str, list[str]] = {}
        self._varied: tuple[Variant, Worker] | None = None
        self._lock = threading.Lock()
        with ExitStack() as cleanup:
            self._root = real(cleanup.enter_context(temporary_root())) / "files"
            cleanup.callback(self._forget_modules)
            write_files(self._root, shipment.files)
            self._tasks = {name: self._moved_task(task) for name, task in shipment.tasks.items()}
            self._origin, hidden = shipment.job.workspace, [*map(self._moved, shipment.job.hidden)]
            self.job = job = structs.replace(
                shipment.job, workspace=self._moved(self._origin), hidden=hidden
            )
            self._current = below(self._root, shipment.current_folder)
            self._current.mkdir(parents=True, exist_ok=True)
            workspace = Path(job.workspace)
            registry = load_plugins(workspace, job.settings)
            self._worker = worker = Worker(job, registry, Allowance())
            cleanup.callback(worker.close)
            self._variation_cleanup = cleanup.enter_context(ExitStack())
            judge = registry.agent(job.judge, job.settings, workspace) if job.judge else None
            require_traits(shipment.judge_traits, judge_traits(judge))
            worker.add_judge(judge)
            for sent in shipment.variants:
                variant = self.variants[sent.variant.name] = self._moved_variant(sent.variant)
                agent = self._make_agent(sent, variant)
                self._check_agent(sent, variant, agent, worker)
                worker.add_agent(variant, agent)
                self._sandboxes[variant.name] = self._check_confinement(variant, agent)
            self._check_code(shipment.modules)
            self.close = cleanup.pop_all().close

    def run(self, order: Order, allowance: Allowance) -> TaskResult:
        variant, worker = self.variants[order.variant], self._worker
        if order.variation:
            with self._lock:
                variant, worker = self._vary(variant, order.variation)
        worker = copy(worker)  # the same agents and folders, with this trial's allowance
        worker.allowance = allowance
        task = self._tasks[order.trial.task.id] if order.task_is_shipped else order.trial.task
        return worker.run(structs.replace(order.trial, task=task, variant=variant))

    def facts(self, name: str) -> Facts:
        agent, judge = self._worker.agent(self.variants[name]), self._worker.judge
        described = (each.describe() if each else {} for each in (agent, judge))
        return redacted(Facts(next(described), next(described), self._sandboxes[name]))

    def _vary(self, shipped: Variant, variation: Variation) -> tuple[Variant, Worker]:
        """Sets a variation up in place of the last, whose trials have all ended."""
        if not self._varied or self._varied[0].name != variation.variant.name:
            self._varied = None
            self._variation_cleanup.close()
            write_files(self._root, variation.files)
            variant, own = self._moved_variant(variation.variant), variation.own_agent
            agent = self._make_agent(own, variant) if own else self._worker.agent(shipped)
            assert agent
            worker = WorkerWithAgent(self._worker, agent)
            self._variation_cleanup.callback(worker.close)
            if own:
                self._check_agent(own, variant, agent, worker)
                worker.connect(agent)
            self._varied = variant, worker
        return self._varied

    def _make_agent(self, sent: SentVariant, variant: Variant) -> Agent:
        if sent.make_agent:
            return sent.make_agent()
        job = self.job
        with chdir(self._current):  # a `python:` agent is imported from it, and runs in it
            return self._worker.registry.agent(variant.agent, job.settings, Path(job.workspace))

    def _moved(self, path: str) -> str:
        return str(below(self._root, path))

    def _moved_task(self, task: SentTask) -> SentTask:
        if not isinstance(task, CaseTask):
            return task
        fixtures = {place: self._moved(source) for place, source in task.fixtures.items()}
        return structs.replace(task, fixtures=fixtures, suite_folder=self._moved(task.suite_folder))

    def _moved_variant(self, variant: Variant) -> Variant:
        own, spec = variant.agent, variant.agent.spec
        if spec.startswith("script:"):
            spec = f"script:{self._moved(spec.removeprefix('script:'))}"
        elif spec.startswith(COMMAND):
            spec = moved_command(spec, self._origin, self.job.workspace)
        own = structs.replace(
            own, spec=spec, workspace=own.workspace and self._moved(own.workspace)
        )
        files = {place: source and self._moved(source) for place, source in variant.files.items()}
        return Variant(variant.name, own, files)

    def _check_agent(
        self, sent: SentVariant, variant: Variant, agent: Agent, worker: Worker
    ) -> None:
        prompt = worker.workspace(variant, agent).system_prompt(None)
        require_traits(sent.traits, agent_traits(agent, Path(self.job.workspace), prompt))
        for name in sent.variables:
            if name not in os.environ:
                raise InputError(
                    f"The agent may read {name}, which is set only here. Set it there."
                )
        for name in sent.programs:
            if not shutil.which(name):
                raise InputError(
                    f"One of the agent's skills requires `{name}`. Install it there, or list the "
                    "skill under `agent.without_skills`."
                )

    def _check_code(self, modules: list[str]) -> None:
        for module in modules:
            if not is_installed(module):
                raise InputError(f"The agent or a grader imports `{module}`. Install it there.")
        for task in self._tasks.values():
            if any(check_modules(task)):
                build_dialogues(task, self._worker.registry)  # imports its checks

    def _check_confinement(self, variant: Variant, agent: Agent) -> list[str]:
        """Returns what is enforced in throwaway folders, if any trial needs one."""
        if not (agent.always_in_folder or any(t.needs_real_tools for t in self._tasks.values())):
            return []
        lang, workspace = self.job.settings.lang, self._worker.workspace(variant, agent)
        if reason := workspace.unconfined:
            raise InputError(render(reason, lang))
        return [render(line, lang) for line in workspace.factory.sandbox.enforced()]

    def _forget_modules(self) -> None:
        """Unloads what `python` checks imported, as the next run may have edited it."""
        root = str(self._root)
        for name, module in list(sys.modules.items()):
            attributes = getattr(module, "__dict__", {})
            if str(attributes.get("__file__")).startswith(root):
                del sys.modules[name]
        sys.path[:] = [entry for entry in sys.path if not entry.startswith(root)]
