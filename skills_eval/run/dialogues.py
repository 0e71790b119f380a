"""Builds a task's dialogues, which hold closures and never leave the worker."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path

from skills_eval.environments.simulated_tools import scripted
from skills_eval.grading.checks.case import grade_case
from skills_eval.inputs.document import Document
from skills_eval.inputs.suites.cases import opening_messages, read_checks
from skills_eval.inputs.suites.files import Entry
from skills_eval.model.check import Check
from skills_eval.model.task import CaseTask, Conversation, Dialogue, GeneratedTask
from skills_eval.model.verdict import PASSED
from skills_eval.plugins.registry import Registry

Checks = Sequence[tuple[str, Check]]
# Takes the number of a conversation and its checks, and returns the checks to grade it by.
Substitute = Callable[[int, Checks], Checks]


def dialogue_id(task_id: str, index: int) -> str:
    return task_id + ".twin" * index


@cache
def _entry_in(folder: str) -> Entry:
    """Returns a place to read checks at. The suite's loader has reported any mistake in them."""
    return Entry(None, Document(Path(folder, "suite"), None))


def checks_of(task: CaseTask, part: Conversation, registry: Registry) -> Checks:
    return read_checks(part, _entry_in(task.suite_folder), registry.checks)


def _written(task: CaseTask, part: Conversation, checks: Checks) -> Dialogue:
    *history, prompt = opening_messages(part)
    return Dialogue(
        prompt.content,
        partial(grade_case, checks) if checks else lambda _transcript: PASSED,
        part.follow_ups,
        history,
        [scripted(tool) for tool in part.tools],
        critical=[name for name, check in checks if check.critical],
        context=part.context,
        files=task.folder_files,
    )


def build_dialogues(
    task: CaseTask | GeneratedTask, registry: Registry, substitute: Substitute | None = None
) -> Sequence[Dialogue]:
    """Returns the task's dialogue, or its twins, with tools that have not been used."""
    if isinstance(task, GeneratedTask):
        family = registry.family(next(iter(task.dimensions)), task.family)
        return family.dialogues(task.seed, task.lang, task.level)
    dialogues = []
    for index, part in enumerate(task.conversations):
        checks = checks_of(task, part, registry)
        dialogues.append(_written(task, part, substitute(index, checks) if substitute else checks))
    return dialogues
