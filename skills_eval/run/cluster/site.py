"""Sets up a run on one worker: its files, its agent and judge, and its sandbox."""

import os
import sys
from contextlib import ExitStack, chdir
from copy import copy
from pathlib import Path
from typing import Any

from msgspec import Struct, structs

from skills_eval.common.secrets import remember_environment
from skills_eval.common.text import render
from skills_eval.environments.throwaway.cleanup import temporary_root
from skills_eval.model.agent import Allowance
from skills_eval.model.errors import InputError
from skills_eval.model.run import TaskResult
from skills_eval.model.task import CaseTask
from skills_eval.run.cluster.files import below, write_files
from skills_eval.run.cluster.likeness import agent_traits, is_installed
from skills_eval.run.cluster.refusals import check_modules
from skills_eval.run.cluster.shipment import SentTask, Shipment
from skills_eval.run.dialogues import build_dialogues
from skills_eval.run.setup import load_plugins
from skills_eval.run.trial import Job, Trial, Variant
from skills_eval.run.worker import Worker


class Facts(Struct):
    """What a run's file says of the agent, the judge and the sandbox, as a worker saw them."""

    agent: dict[str, Any]
    judge: dict[str, Any]
    sandbox: list[str]


class Site:
    """Threads may share one. Raises EvalError if this worker cannot run the trials as they are."""

    def __init__(self, shipment: Shipment) -> None:
        remember_environment()
        with ExitStack() as cleanup:
            self._root = cleanup.enter_context(temporary_root()) / "files"
            cleanup.callback(self._forget_modules)
            write_files(self._root, shipment.files)
            self._tasks = {name: self._moved_task(task) for name, task in shipment.tasks.items()}
            self.job = job = self._moved_job(shipment.job)
            self._variant = Variant(job.settings.name, job.settings.agent)
            workspace, current = Path(job.workspace), below(self._root, shipment.current_folder)
            current.mkdir(parents=True, exist_ok=True)
            registry = load_plugins(workspace, job.settings)
            self._worker = Worker(job, registry, Allowance())
            cleanup.callback(self._worker.close)
            with chdir(current):  # a `python:` agent is imported from it, and runs in it
                self._agent = registry.agent(job.settings.agent, job.settings, workspace)
            if job.judge:
                self._worker.add_judge(registry.agent(job.judge, job.settings, workspace))
            self._worker.add_agent(self._variant, self._agent)
            self._workspace = self._worker.workspace(self._variant, self._agent)
            self._check_likeness(shipment)
            self._sandbox = self._check_confinement()
            self.close = cleanup.pop_all().close

    def run(self, trial: Trial, allowance: Allowance, task_is_shipped: bool) -> TaskResult:
        worker = copy(self._worker)  # the same agents and folders, with this trial's allowance
        worker.allowance = allowance
        task = self._tasks[trial.task.id] if task_is_shipped else trial.task
        return worker.run(structs.replace(trial, task=task, variant=self._variant))

    def facts(self) -> Facts:
        judge = self._worker.judge
        return Facts(self._agent.describe(), judge.describe() if judge else {}, self._sandbox)

    def _moved(self, path: str) -> str:
        return str(below(self._root, path))

    def _moved_task(self, task: SentTask) -> SentTask:
        if not isinstance(task, CaseTask):
            return task
        fixtures = {place: self._moved(source) for place, source in task.fixtures.items()}
        return structs.replace(task, fixtures=fixtures, suite_folder=self._moved(task.suite_folder))

    def _moved_job(self, job: Job) -> Job:
        own = job.settings.agent
        spec = own.spec
        if spec.startswith("script:"):
            spec = f"script:{self._moved(spec.removeprefix('script:'))}"
        folder = own.workspace and self._moved(own.workspace)
        own = structs.replace(own, spec=spec, workspace=folder)
        return structs.replace(
            job,
            workspace=self._moved(job.workspace),
            settings=structs.replace(job.settings, agent=own),
            hidden=[*map(self._moved, job.hidden)],
        )

    def _check_likeness(self, shipment: Shipment) -> None:
        traits = agent_traits(self._agent, self._worker.judge, self._workspace.system_prompt(None))
        for name, wanted in shipment.traits.items():
            if traits[name] != wanted:
                raise InputError(
                    f"The {name} is {traits[name]} there, and {wanted} here. Name endpoints in the "
                    "settings, and keep the agent's files out of `sandbox.leave_out`."
                )
        for module in shipment.modules:
            if not is_installed(module):
                raise InputError(f"The agent or a grader imports `{module}`. Install it there.")
        for name in shipment.variables:
            if name not in os.environ:
                raise InputError(
                    f"The agent may read {name}, which is set only here. Set it there."
                )
        for task in self._tasks.values():
            if any(check_modules(task)):
                build_dialogues(task, self._worker.registry)  # imports its checks

    def _check_confinement(self) -> list[str]:
        """Returns what is enforced in throwaway folders, if any task needs one."""
        if not any(task.needs_real_tools for task in self._tasks.values()):
            return []
        lang = self.job.settings.lang
        if reason := self._workspace.unconfined:
            raise InputError(render(reason, lang))
        return [render(line, lang) for line in self._workspace.factory.sandbox.enforced()]

    def _forget_modules(self) -> None:
        """Unloads what `python` checks imported, as the next run may have edited it."""
        root = str(self._root)
        for name, module in list(sys.modules.items()):
            attributes = getattr(module, "__dict__", {})
            if str(attributes.get("__file__")).startswith(root):
                del sys.modules[name]
        sys.path[:] = [entry for entry in sys.path if not entry.startswith(root)]
