"""Checks a suite's entries and turns them into tasks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from msgspec import UNSET, convert

from skills_eval.common.digest import digest, file_digest
from skills_eval.inputs.suites.cases import CheckTypes, opening_messages, read_check, validate
from skills_eval.inputs.suites.files import Entry
from skills_eval.inputs.suites.fixtures import read_files, suite_folder
from skills_eval.inputs.suites.format import Case, Command, Generated, Labels
from skills_eval.inputs.suites.langsmith import as_case
from skills_eval.inputs.suites.templates import defaults_of, with_defaults, with_variables
from skills_eval.model.dimension import DIMENSIONS
from skills_eval.model.task import CaseTask, CommandTask, Conversation, Task, case_digest

_NEEDS = {
    "stdout_contains": ("contains",),
    "json_path_equals": ("path", "expected"),
    "json_path_exists": ("path",),
}


@dataclass(frozen=True, slots=True)
class Test:
    labels: Labels
    entry: Entry
    task: Task | None  # None where `labels` is a request to generate tasks


def _typed(entry: Entry) -> Case | Command | Generated:
    if not isinstance(entry.data, dict):
        raise entry.error("a test is a mapping, with keys such as `input` and `expected`.")
    if "command" in entry.data:
        return entry.convert(Command)
    if "generate" in entry.data:
        return entry.convert(Generated)
    return entry.convert(Case)


def _filled_in(entry: Entry) -> Entry:
    if not isinstance(entry.data, dict) or "command" in entry.data or "generate" in entry.data:
        return entry
    return with_variables(with_defaults(as_case(entry) if "inputs" in entry.data else entry))


def _shares(test: Labels, entry: Entry, default: str) -> dict[str, float]:
    if not test.dimensions:
        return {_dimension_id(test.dimension, entry) or default: 1.0}
    if test.dimension:
        raise entry.error("give `dimension` or `dimensions`, not both.", "dimensions")
    if not any(test.dimensions.values()):
        raise entry.error("give at least one dimension a weight above 0.", "dimensions")
    return {_dimension_id(name, entry): share for name, share in test.dimensions.items() if share}


@cache
def _meant(name: str) -> tuple[str, bool]:
    """Returns the dimension that a name means, and whether it misspells a built-in one."""
    folded = "_".join(name.lower().replace("-", " ").split())
    if folded in DIMENSIONS or not folded[-1:].isalpha():
        return folded if folded in DIMENSIONS else name.strip(), False
    from difflib import get_close_matches

    close = get_close_matches(folded, DIMENSIONS, n=1, cutoff=0.9)
    return (close[0], True) if close else (name.strip(), False)


def _dimension_id(name: str, entry: Entry) -> str:
    """Returns the id of a dimension: `Tool Reliability` in a table means `tool_reliability`."""
    meant, misspelt = _meant(name)
    if misspelt:
        problem = f"did you mean `{meant}`? A new dimension needs a name that is less like it."
        raise entry.error(problem, "dimension")
    return meant


def _expectation(test: Command, entry: Entry) -> object:
    for key in _NEEDS.get(test.type, ()):
        if key not in entry.data or entry.data[key] == "":
            raise entry.error(f"a `{test.type}` command needs `{key}`. Add it.")
    if not test.type and (unused := {"expected", "contains", "path"} & entry.data.keys()):
        raise entry.error(f"`{min(unused)}` has no effect without a `type`. Add one.", min(unused))
    if test.type == "exit_code":
        return 0 if test.expected is UNSET else entry.at(test.expected, "expected").convert(int)
    return None if test.expected is UNSET else test.expected


def _command(test: Command, entry: Entry, **common: Any) -> CommandTask:
    expected = _expectation(test, entry)
    return CommandTask(
        digest=digest(test.command, test.type, expected, test.contains, test.path),
        command=test.command,
        type=test.type,
        expected=expected,
        contains=test.contains,
        path=test.path,
        timeout=test.timeout,
        **common,
    )


def _question(part: Conversation) -> object:
    """Returns what the case asks. A system prompt is not part of it: users edit that to test it."""
    given = part.input
    if not isinstance(given, str):
        given = [message for message in opening_messages(part) if message.role != "system"]
    return given, part.follow_ups, part.tools, part.context


def _case(case: Case, entry: Entry, types: CheckTypes, judged: bool, **common: Any) -> CaseTask:
    parts = [convert(case, Conversation, from_attributes=True)]
    checks = validate(parts[0], entry, types)
    if case.twin:
        parts.append(case.twin)
        checks += validate(case.twin, entry.at(entry.data["twin"], "twin"), types)
    whole, asked = case_digest(parts, judged), digest([_question(part) for part in parts])
    graded = digest([(None if p.expected is UNSET else p.expected, p.checks) for p in parts])
    in_folder = case.real_tools or case.files is not None or any(c.needs_folder for c in checks)
    if in_folder:
        files = read_files(case.files or {}, entry)
        graders = [check.script for check in checks if hasattr(check, "script")]
        if files.texts or files.fixtures or graders:
            asked, graded = (
                digest(asked, files.content()),
                digest(graded, *map(file_digest, graders)),
            )
            whole = digest(whole, asked, graded)
        common |= {
            "files": files.texts,
            "fixtures": files.fixtures,
            "graders": [*map(str, graders)],
        }
        common["suite_folder"] = str(suite_folder(entry))
    return CaseTask(
        digest=whole,
        asked=asked,
        graded=graded,
        conversations=parts,
        calls=sum(1 + len(part.follow_ups) + bool(part.tools or in_folder) for part in parts),
        tempts=case.tempts,
        needs_real_tools=in_folder,
        **common,
    )


def _check_defaults(entry: Entry, types: CheckTypes) -> None:
    """Reports a mistake in `defaults` at its own place, not at the first case that gets it."""
    if defaults := defaults_of(entry):
        case = defaults.at({"input": "", **defaults.data}).convert(Case)
        if case.id:
            raise defaults.error("each case needs its own `id`. Remove it here.", "id")
        for index, check in enumerate(case.checks):
            if "{{" not in str(check):
                read_check(defaults.at(check, "checks", index), types)


class Loader:
    """Loads the suites of one run, across which ids must be unique."""

    def __init__(self, check_types: CheckTypes, judged: bool) -> None:
        self._check_types = check_types
        self._judged = judged
        self._seen: dict[str, Entry] = {}
        self._namesakes: dict[str, int] = {}

    def load(
        self, entries: Sequence[Entry], default_dimension: str, shipped: bool = False
    ) -> list[Test]:
        for first in entries[:1]:
            _check_defaults(first, self._check_types)
        return [self._test(_filled_in(entry), default_dimension, shipped) for entry in entries]

    def _test(self, entry: Entry, default_dimension: str, shipped: bool) -> Test:
        test = _typed(entry)
        if isinstance(test, Generated):
            return Test(test, entry, None)
        common: dict[str, Any] = {
            "id": self._id(test, entry),
            "dimensions": _shares(test, entry, default_dimension),
            "weight": test.weight,
            "shipped": shipped,
        }
        if isinstance(test, Command):
            return Test(test, entry, _command(test, entry, **common))
        return Test(test, entry, _case(test, entry, self._check_types, self._judged, **common))

    def _id(self, test: Case | Command, entry: Entry) -> str:
        """Returns its id. A missing one comes from the content, so a new row renames no other."""
        name = test.id.strip()
        if not name:
            content = test.input if isinstance(test, Case) else test.command
            name = test.name or f"case-{digest(content)[:8]}"
            self._namesakes[name] = self._namesakes.get(name, 0) + 1
            name += f"-{self._namesakes[name]}" if self._namesakes[name] > 1 else ""
        if first := self._seen.get(name):
            where = f"{first.document.path.name}, line {first.document.line(first.place)}"
            raise entry.error(f"the id `{name}` is already used ({where}). Rename one.", "id")
        self._seen[name] = entry
        return name
