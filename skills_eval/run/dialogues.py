"""Builds a task's dialogues, which hold closures and never leave the worker."""

from collections.abc import Callable, Sequence
from functools import partial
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

_VALIDATED = Entry(None, Document(Path(), None))  # the suite's loader has reported any mistake


def dialogue_id(task_id: str, index: int) -> str:
    return task_id + ".twin" * index


def checks_of(part: Conversation, registry: Registry) -> Checks:
    return read_checks(part, _VALIDATED, registry.checks)


def _written(part: Conversation, checks: Checks) -> Dialogue:
    *history, prompt = opening_messages(part)
    return Dialogue(
        prompt.content,
        partial(grade_case, checks) if checks else lambda _transcript: PASSED,
        part.follow_ups,
        history,
        [scripted(tool) for tool in part.tools],
        critical=[name for name, check in checks if check.critical],
        context=part.context,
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
        checks = checks_of(part, registry)
        dialogues.append(_written(part, substitute(index, checks) if substitute else checks))
    return dialogues
