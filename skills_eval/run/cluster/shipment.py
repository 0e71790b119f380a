"""Packs all that a worker needs for a run, which is sent to it once."""

import os
import pickle
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import packages_distributions
from pathlib import Path

from msgspec import structs

from skills_eval.agents.script import ScriptAgent
from skills_eval.agents.sources import sources_of_script
from skills_eval.common.secrets import holds_secret, remember
from skills_eval.environments.sandbox.policy import real
from skills_eval.environments.throwaway.contents import workspace_contents
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.model.agent import Agent
from skills_eval.model.errors import InputError
from skills_eval.model.task import AgentTask, CaseTask, GeneratedTask
from skills_eval.run.cluster import refusals
from skills_eval.run.cluster.files import Collection, File
from skills_eval.run.cluster.likeness import agent_traits, imported_modules, named_variables
from skills_eval.run.trial import Job, Variant
from skills_eval.run.variant_workspace import VariantWorkspace

SentTask = CaseTask | GeneratedTask


@dataclass(frozen=True)
class Shipment:
    """Every path in it is a real, absolute path on the coordinator."""

    job: Job
    tasks: dict[str, SentTask]
    files: dict[str, File]
    current_folder: str
    traits: dict[str, str]  # of the agent, which must be the same on a worker
    modules: list[str]  # installed here, and imported by the agent or a grader
    variables: list[str]  # the names of those that are set here, and that the agent may read


def _with_real_paths(task: SentTask) -> SentTask:
    if not isinstance(task, CaseTask):
        return task
    fixtures = {place: str(real(source)) for place, source in task.fixtures.items()}
    return structs.replace(task, fixtures=fixtures, suite_folder=str(real(task.suite_folder)))


def _sent_job(job: Job, variant: Variant, workspace: VariantWorkspace, agent: Agent) -> Job:
    """Returns the job with its system prompt read, and without the settings of other agents."""
    folder = workspace.path and str(real(workspace.path))
    own = structs.replace(variant.agent, system=workspace.own_prompt, workspace=folder)
    if isinstance(agent, ScriptAgent):
        own = structs.replace(own, spec=f"script:{agent.script}")
    settings = structs.replace(job.settings, agent=own, judge=AgentSettings(), variants=[])
    hidden = [str(real(path)) for path in job.hidden]
    return structs.replace(
        job, workspace=str(real(job.workspace)), settings=settings, hidden=hidden
    )


def _own_code(job: Job, agent: Agent, tasks: Sequence[AgentTask]) -> list[Path]:
    """Returns the files of the agent and of `python` checks. Raises InputError for a stray one."""
    root = Path(job.workspace)
    modules = {root / f"{name}.py" for task in tasks for name in refusals.check_modules(task)}
    of_checks = (path for file in modules if file.is_file() for path in sources_of_script(file))
    code = [*agent.sources(), *of_checks]
    for path in code:
        if not real(path).is_relative_to(root):
            raise InputError(
                f"{path} lies outside the workspace {root}, so it is not sent to the cluster. "
                "Move it there, or name another --workspace."
            )
    return code


def _collect(job: Job, code: Sequence[Path], cases: Sequence[CaseTask]) -> dict[str, File]:
    sandbox, collection = job.settings.sandbox, Collection(job.settings.sandbox)
    if own := job.settings.agent.workspace:
        hidden = map(Path, job.hidden)
        collection.add_listed(Path(own), workspace_contents(Path(own), sandbox, hidden, ()))
    # Code may read any file around it.
    folders = {case.suite_folder for case in cases if case.graders}
    for folder in folders | ({job.workspace} if code else set()):
        collection.add_code_folder(Path(folder))
    named = {path for case in cases for path in (*case.fixtures.values(), *case.graders)}
    for path in (*code, *map(Path, named)):
        collection.add(path)
    return collection.files


def _refuse_keys(job: Job, tasks: Sequence[AgentTask]) -> None:
    for role, own in (("agent", job.settings.agent), ("judge", job.judge or AgentSettings())):
        refusals.refuse_written_keys(own, role)
        remember(os.environ.get(own.api_key_env or "", "").strip())
    parts = {"The settings or the system prompt": job, **{f"The case `{t.id}`": t for t in tasks}}
    for name, part in parts.items():
        if holds_secret(pickle.dumps(part)):
            raise InputError(
                f"{name} would take a key from your environment to the cluster. Take the key out."
            )


def pack(
    job: Job,
    variant: Variant,
    workspace: VariantWorkspace,
    agent: Agent,
    judge: Agent | None,
    tasks: Sequence[SentTask],
) -> Shipment:
    """Returns the shipment. Raises InputError if the run cannot be the same on a worker."""
    job = _sent_job(job, variant, workspace, agent)
    sent = {task.id: _with_real_paths(task) for task in tasks}
    refusals.refuse_local_needs(job.settings.sandbox, agent, tasks)
    _refuse_keys(job, tasks)
    workspace.check()
    cases = [task for task in sent.values() if isinstance(task, CaseTask)]
    code = _own_code(job, agent, tasks)
    graders = {Path(path) for case in cases for path in case.graders if path.endswith(".py")}
    imported = {name for file in (*code, *graders) for name in imported_modules(file)}
    grants = refusals.grants_used(job.settings.sandbox, agent, tasks).values()
    variables = {name for grant in grants for name in grant.env if name in os.environ}
    if not isinstance(agent, ScriptAgent):  # which sees only those that it is granted
        variables.update(*map(named_variables, agent.sources()))
    current = real(Path.cwd())
    return Shipment(
        job,
        sent,
        _collect(job, code, cases),
        str(current) if current.is_relative_to(job.workspace) else job.workspace,
        agent_traits(agent, judge, workspace.system_prompt(None)),
        sorted(imported and imported & packages_distributions().keys()),
        sorted(variables),
    )
