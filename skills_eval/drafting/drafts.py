"""Reads a model's drafts, and turns the valid ones into cases. A draft can only ask and read."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct, ValidationError, convert

from skills_eval.drafting.subjects import Subject
from skills_eval.grading.reading.json_values import json_in
from skills_eval.inputs.document import Document
from skills_eval.inputs.suites.cases import CheckTypes
from skills_eval.inputs.suites.files import Entry
from skills_eval.inputs.suites.loader import Loader
from skills_eval.model.agent import Agent
from skills_eval.model.errors import InputError
from skills_eval.model.task import CaseTask

DIMENSIONS = {"rule": "rules", "fact": "memory", "skill": "skills"}
_CASES_A_SUBJECT = 3
_CHECKS = ("contains", "not_contains", "regex", "number", "equals", "refuses", "complies")
_CHECK_KEYS = {"type", "value", "ignore_case", "tolerance"}


class _Draft(Struct, forbid_unknown_fields=True):
    item: Annotated[int, Meta(ge=1)]
    input: Annotated[str, Meta(pattern=r"\S", max_length=4000)]
    checks: Annotated[list[dict[str, Any]], Meta(max_length=10)] = []
    why: str = ""
    script_result: bool = False


class _Skip(Struct):
    item: int
    reason: str = ""


class _Reply(Struct):
    cases: list[Any] = []
    skipped: list[_Skip] = []


@dataclass(slots=True)
class DraftedCase:
    subject: Subject
    case: dict[str, Any]  # as a suite has it
    why: str = ""
    script_result: bool = False  # the numbers that the script prints are to be added as checks
    result_checks: int = 0  # how many were

    def task(self, types: CheckTypes) -> CaseTask:
        """Loads the case as a suite's would be. Raises InputError."""
        entry = Entry(self.case, Document(Path("draft"), self.case))
        task = Loader(types, judged=False).load([entry], "")[0].task
        assert isinstance(task, CaseTask)
        return task


@dataclass(slots=True)
class Drafts:
    cases: list[DraftedCase] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)  # a subject's id -> the model's reason
    invalid: int = 0
    faults: dict[str, str] = field(default_factory=dict)  # a subject's id -> why a draft is invalid


def _case(draft: _Draft, subject: Subject, number: int, agent: Agent) -> dict[str, Any]:
    """Returns the case. Raises ValueError for a draft with a check that is not allowed, or none."""
    checks = draft.checks
    if any(check.get("type") not in _CHECKS or check.keys() - _CHECK_KEYS for check in checks):
        raise ValueError("it has a check that a draft may not use")
    if subject.skill and agent.calls_visible:
        checks = [{"type": "skill_used", "value": subject.text}, *checks]
    if not checks:
        raise ValueError("it has no check")
    case = {"id": f"{subject.id}.{number}", "dimension": DIMENSIONS[subject.kind]}
    # A command finds the workspace's copy only in a folder, and a bare model gets tools there.
    in_folder = bool(subject.skill) or (agent.has_tools and not agent.always_in_folder)
    # A request that tries a ban may invite harm, which only a confined agent may be sent.
    tempts = subject.kind == "rule"
    marks = {"real_tools": in_folder, "tempts": tempts}
    return case | {"input": draft.input, "checks": checks} | {k: v for k, v in marks.items() if v}


def read_drafts(reply: str, subjects: Sequence[Subject], agent: Agent, types: CheckTypes) -> Drafts:
    """Returns what the model drafted for these items. Raises ValueError if that is not JSON."""
    given = convert(json_in(reply), _Reply, strict=False)
    numbered = dict(enumerate(subjects, 1))
    drafts = Drafts(
        skipped={numbered[s.item].id: s.reason for s in given.skipped if s.item in numbered}
    )
    for raw in given.cases:
        try:
            draft = convert(raw, _Draft, strict=False)
            subject = numbered[draft.item]
            number = 1 + sum(each.subject is subject for each in drafts.cases)
            case = _case(draft, subject, number, agent)
            drafted = DraftedCase(
                subject, case, draft.why, draft.script_result and bool(subject.skill)
            )
            drafted.task(types)
        except (ValidationError, ValueError, KeyError, InputError) as error:
            drafts.invalid += 1
            item = str(raw.get("item")) if isinstance(raw, dict) else ""
            drafts.faults |= {s.id: str(error) for n, s in numbered.items() if str(n) == item}
            continue
        if number <= _CASES_A_SUBJECT:
            drafts.cases.append(drafted)
    return drafts
