"""Checks a suite's entries and turns them into tasks."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

from msgspec import UNSET

from skills_eval.common.digest import digest
from skills_eval.inputs.suites.cases import CheckTypes, dialogue_maker
from skills_eval.inputs.suites.files import Entry
from skills_eval.inputs.suites.format import Case, Command, Conversation, Generated, Labels
from skills_eval.inputs.suites.langsmith import as_case
from skills_eval.model.dimension import DIMENSIONS
from skills_eval.model.task import AgentTask, CommandTask, Task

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
    """The built-in dimension that a name spells, or all but spells."""
    folded = "_".join(name.lower().replace("-", " ").split())
    if folded in DIMENSIONS or not folded[-1:].isalpha():
        return folded if folded in DIMENSIONS else name.strip(), False
    from difflib import get_close_matches

    close = get_close_matches(folded, DIMENSIONS, n=1, cutoff=0.9)
    return (close[0], True) if close else (name.strip(), False)


def _dimension_id(name: str, entry: Entry) -> str:
    """`Tool Reliability` in a spreadsheet means `tool_reliability`, not a new dimension."""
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


def _content(part: Case | Conversation, judged: bool) -> object:
    expected = None if part.expected is UNSET else part.expected
    # Without the judge a case is graded on fewer checks, which makes it another task.
    with_judge = judged and any(check.get("type") == "judge" for check in part.checks)
    return part.input, part.system, part.follow_ups, part.tools, expected, part.checks, with_judge


def _case(case: Case, entry: Entry, types: CheckTypes, judged: bool, **common: Any) -> AgentTask:
    parts: list[tuple[Case | Conversation, Entry]] = [(case, entry)]
    if case.twin:
        parts.append((case.twin, entry.at(entry.data["twin"], "twin")))
    makers = [dialogue_maker(part, place, types) for part, place in parts]
    return AgentTask(
        digest=digest([_content(part, judged) for part, _ in parts]),
        build=lambda: [make() for make in makers],
        calls=sum(1 + len(part.follow_ups) + bool(part.tools) for part, _ in parts),
        tempts=case.tempts,
        needs_real_tools=case.real_tools,
        **common,
    )


class Loader:
    """One for a run, as ids must be unique across all of its suites."""

    def __init__(self, check_types: CheckTypes, judged: bool) -> None:
        self._check_types = check_types
        self._judged = judged
        self._seen: dict[str, Entry] = {}
        self._namesakes: dict[str, int] = {}

    def load(self, entries: Iterable[Entry], default_dimension: str) -> list[Test]:
        return [self._test(entry, default_dimension) for entry in entries]

    def _test(self, entry: Entry, default_dimension: str) -> Test:
        if isinstance(entry.data, dict) and "inputs" in entry.data:
            entry = as_case(entry)
        test = _typed(entry)
        if isinstance(test, Generated):
            return Test(test, entry, None)
        common: dict[str, Any] = {
            "id": self._id(test, entry),
            "dimensions": _shares(test, entry, default_dimension),
            "weight": test.weight,
        }
        if isinstance(test, Command):
            return Test(test, entry, _command(test, entry, **common))
        return Test(test, entry, _case(test, entry, self._check_types, self._judged, **common))

    def _id(self, test: Case | Command, entry: Entry) -> str:
        """A missing id comes from the content, so that inserting a row renames no other."""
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
