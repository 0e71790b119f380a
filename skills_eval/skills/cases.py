"""Reads the tests in a skill's `evals/` folder, and sorts them by what they can show."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from msgspec import UNSET, structs

from skills_eval.inputs.document import load_document
from skills_eval.inputs.suites.cases import CheckTypes
from skills_eval.inputs.suites.files import Entry, read_entries
from skills_eval.inputs.suites.loader import Loader, Test
from skills_eval.model.task import CaseTask, Conversation
from skills_eval.skills.foreign_formats import eval_cases, trigger_cases
from skills_eval.workspace.skills import Skill

EVALS = "evals"
DIMENSION = "skill"
_SUITE_ENDINGS = (".yaml", ".yml", ".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".xlsx")
_USE_CHECKS = {"skill_used": True, "skill_not_used": False}
_JUDGED = ("judge", "expectation")
_NAMES_A_SKILL = re.compile(r"SKILL\.md|'Skill'|skills/")
_CLAIMS_USE = re.compile(
    r"\b(?:use[sd]?|using|(?:invok|activat)(?:e[sd]?|ing)|(?:load|trigger|call|consult)(?:s|ed)?|reads?"
    r"|runs?|ran) (?:the |this )(?:\S+ ){0,2}skill\b|\bskill (?:is|was|gets) (?:not )?"
    r"(?:used|invoked|loaded|triggered|activated|called|read)\b|\breads? (?:the )?SKILL\.md"
    r"|(?:使用|调用|触发|加载|读取)了?(?:该|此|本|这个| ?[\w-]+ ?)?技能",
    re.IGNORECASE,
)


@dataclass(slots=True)
class SkillCases:
    files: list[Path]
    lift: list[CaseTask] = field(default_factory=list)  # without their checks on a skill's use
    triggers: list[CaseTask] = field(default_factory=list)  # these have no other checks
    should_trigger: dict[str, bool] = field(default_factory=dict)  # by id, where it is known
    left_out_claims: list[str] = field(default_factory=list)  # about the use of the skill
    unjudged: list[str] = field(default_factory=list)  # cases with checks that need a judge


def files_of(skill: Skill) -> list[Path]:
    folder = skill.folder / EVALS
    suites = (
        path for path in sorted(folder.glob("cases.*")) if path.suffix.lower() in _SUITE_ENDINGS
    )
    triggers = {*folder.glob("*queries.json"), *folder.glob("trigger*.json")}
    if (whole := folder / "eval_queries.json") in triggers:  # these two are its parts
        triggers -= {whole.with_name(f"{part}_queries.json") for part in ("train", "validation")}
    return [*folder.glob("evals.json"), *sorted(triggers), *suites]


def _entries(path: Path, skill: Skill) -> Iterator[Entry]:
    if path.name.startswith("cases."):
        return iter(read_entries(path))
    document = load_document(path)
    file = Entry(document.data, document)
    if path.name == "evals.json":
        return eval_cases(file, skill.folder, skill.name)
    return trigger_cases(file, skill.name)


def _case_of(test: Test, skill: Skill) -> CaseTask:
    """Returns the test as a case in a throwaway folder. Its author may be a stranger."""
    task = test.task
    if not isinstance(task, CaseTask):
        raise test.entry.error("a skill's test is a case with an `input`. Remove this one.")
    for source in task.fixtures.values():
        if not Path(source).resolve().is_relative_to(skill.folder.resolve()):
            raise test.entry.error(
                f"{source} is outside the skill. Move it into {EVALS}/.", "files"
            )
        if (skill.folder / EVALS).resolve().is_relative_to(Path(source).resolve()):
            raise test.entry.error(f"{source} holds the tests. Name the inputs alone.", "files")
    return structs.replace(
        task,
        dimensions={DIMENSION: 1.0},
        needs_real_tools=True,
        calls=task.calls + (not task.needs_real_tools),
    )


def _type(check: dict[str, Any]) -> str:
    return str(check["type"]).strip().lower()


def _is_about_use(check: dict[str, Any]) -> bool:
    """Returns whether the check asks if a skill was used, which settles it without the skill."""
    if _type(check) in _JUDGED:
        return bool(_CLAIMS_USE.search(str(check.get("criterion", ""))))
    is_call = _type(check) == "tool_calls" and _NAMES_A_SKILL.search(str(check))
    return _type(check) in _USE_CHECKS or bool(is_call)


def _wanted(part: Conversation, skill: Skill) -> bool | None:
    """Returns whether the case says that this skill should be used, or None if it says neither."""
    for check in part.checks:
        names = check["value"] if isinstance(check.get("value"), list) else [check.get("value")]
        if _type(check) in _USE_CHECKS and any(skill.is_called(str(name)) for name in names):
            return _USE_CHECKS[_type(check)]
    return None


def _add(cases: SkillCases, task: CaseTask, skill: Skill, judged: bool) -> None:
    parts = []
    for part in task.conversations:
        about_use = list(filter(_is_about_use, part.checks))
        cases.left_out_claims += [c["criterion"] for c in about_use if _type(c) in _JUDGED]
        others = [check for check in part.checks if check not in about_use]
        kept = [check for check in others if judged or _type(check) not in _JUDGED]
        if kept != others and task.id not in cases.unjudged:
            cases.unjudged.append(task.id)
        parts.append(structs.replace(part, checks=kept))
    graded = any(part.checks or part.expected is not UNSET for part in parts)
    (cases.lift if graded else cases.triggers).append(structs.replace(task, conversations=parts))
    if (wanted := _wanted(task.conversations[0], skill)) is not None:
        cases.should_trigger[task.id] = wanted


def read_cases(skill: Skill, check_types: CheckTypes, judged: bool) -> SkillCases:
    """Returns the skill's tests. Raises InputError for a mistake in one, before any call."""
    cases, loader = SkillCases(files_of(skill)), Loader(check_types, judged)
    for path in cases.files:
        for test in loader.load(list(_entries(path, skill)), DIMENSION):
            if test.labels.enabled:
                _add(cases, _case_of(test, skill), skill, judged)
    _choose_requests(cases)
    return cases


def _choose_requests(cases: SkillCases) -> None:
    """Keeps the requests that test only the trigger. Other cases fill a side that has none."""
    stated = cases.should_trigger
    own = {task.id: stated[task.id] for task in cases.triggers if task.id in stated}
    sides = set(own.values())
    others = {task.id: stated.get(task.id, True) for task in [*cases.lift, *cases.triggers]}
    cases.should_trigger = own | {name: side for name, side in others.items() if side not in sides}
    cases.triggers = [task for task in cases.triggers if task.id in cases.should_trigger]
