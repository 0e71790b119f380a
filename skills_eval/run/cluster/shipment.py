"""Packs all that a worker needs for a run, which is sent to it once."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import packages_distributions
from pathlib import Path

from msgspec import structs

from skills_eval.agents.programs.portable import Portable
from skills_eval.agents.sources import sources_of_script
from skills_eval.environments.sandbox.policy import real
from skills_eval.environments.throwaway.contents import workspace_contents
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.model.agent import Agent
from skills_eval.model.errors import InputError
from skills_eval.model.task import AgentTask, CaseTask, GeneratedTask
from skills_eval.run.cluster import refusals
from skills_eval.run.cluster.commands import COMMAND, named_paths
from skills_eval.run.cluster.files import Collection, File
from skills_eval.run.cluster.likeness import (
    agent_code,
    imported_modules,
    judge_traits,
)
from skills_eval.run.cluster.variants import Entrant, SentVariant, pack_variant
from skills_eval.run.trial import Job

SentTask = CaseTask | GeneratedTask


@dataclass(frozen=True)
class Shipment:
    """Every path in it is a real, absolute path on the coordinator."""

    job: Job
    variants: list[SentVariant]
    tasks: dict[str, SentTask]
    files: dict[str, File]
    current_folder: str
    modules: list[str]  # installed here, and imported by an agent or a grader
    judge_traits: dict[str, str]


def _with_real_paths(task: SentTask) -> SentTask:
    if not isinstance(task, CaseTask):
        return task
    fixtures = {place: str(real(source)) for place, source in task.fixtures.items()}
    return structs.replace(task, fixtures=fixtures, suite_folder=str(real(task.suite_folder)))


def _sent_job(job: Job) -> Job:
    """Returns the job without the settings of any agent but the judge."""
    nobody = AgentSettings()
    settings = structs.replace(job.settings, agent=nobody, judge=nobody, variants=[])
    hidden = [str(real(path)) for path in job.hidden]
    return structs.replace(
        job, workspace=str(real(job.workspace)), settings=settings, hidden=hidden
    )


def _own_code(root: Path, entrants: Sequence[Entrant], tasks: Sequence[AgentTask]) -> list[Path]:
    """Returns the files of the agents and `python` checks. Raises InputError for a stray one."""
    modules = {root / f"{name}.py" for task in tasks for name in refusals.check_modules(task)}
    code = [path for file in modules if file.is_file() for path in sources_of_script(file)]
    for _, variant, agent in entrants:
        if variant.agent.spec.startswith(COMMAND):
            code += [*named_paths(variant.agent.spec, root), *agent_code(agent, root)]
        elif not isinstance(agent, Portable):
            code += agent.sources()
    for path in code:
        if not real(path).is_relative_to(root):
            raise InputError(
                f"{path} lies outside the workspace {root}, so it is not sent to the cluster. "
                "Move it there, or name another --workspace."
            )
    return code


def pack(entrants: Sequence[Entrant], judge: Agent | None, tasks: Sequence[SentTask]) -> Shipment:
    """Returns the shipment. Raises InputError if the run cannot be the same on a worker."""
    job = _sent_job(entrants[0].worker.job)
    root, sandbox, current = Path(job.workspace), job.settings.sandbox, real(Path.cwd())
    refusals.refuse_written_keys(job.judge or AgentSettings(), "judge")
    variants = [pack_variant(each, str(number), tasks) for number, each in enumerate(entrants)]
    refusals.refuse_known_keys((job, variants), tasks)
    sent = {task.id: _with_real_paths(task) for task in tasks}
    cases = [task for task in sent.values() if isinstance(task, CaseTask)]
    code = _own_code(root, entrants, tasks)
    graders = {Path(path) for case in cases for path in case.graders}

    collection = Collection(sandbox)
    shaped = [(each.agent, own.variant) for each, own in zip(entrants, variants, strict=True)]
    for agent, variant in shaped:
        collection.clean_settings(agent, variant)
    for agent, variant in shaped:
        if folder := variant.agent.workspace:
            hidden, linked = map(Path, job.hidden), agent.linked_folders()
            collection.add_listed(
                Path(folder), workspace_contents(Path(folder), sandbox, hidden, linked)
            )
        collection.add(filter(None, variant.files.values()))
    # Code may read any file around it.
    folders = {case.suite_folder for case in cases if case.graders}
    for folder in folders | ({job.workspace} if code else set()):
        collection.add_code_folder(Path(folder))
    files = [path for path in (*code, *graders) if path != root]
    collection.add([*files, *(path for case in cases for path in case.fixtures.values())])

    imported = {name for file in files if file.suffix == ".py" for name in imported_modules(file)}
    return Shipment(
        job,
        variants,
        sent,
        collection.files,
        str(current) if current.is_relative_to(root) else job.workspace,
        sorted(imported and imported & packages_distributions().keys()),
        judge_traits(judge),
    )
