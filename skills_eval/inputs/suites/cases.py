"""Turns a suite's case into dialogues."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import chain, repeat

from msgspec import UNSET

from skills_eval.grading.checks.case import grade_case
from skills_eval.inputs.document import suggest
from skills_eval.inputs.suites.files import Entry
from skills_eval.inputs.suites.format import Case, Conversation, SimulatedTool
from skills_eval.model.check import Check
from skills_eval.model.message_formats import read_messages
from skills_eval.model.task import Dialogue
from skills_eval.model.transcript import Message, Tool

CheckTypes = Mapping[str, type[Check]]


def _check(entry: Entry, types: CheckTypes) -> tuple[str, Check]:
    options = dict(entry.data)
    if "type" not in options:
        raise entry.error(f"a check needs a `type`. Use one of: {', '.join(types)}.")
    name = str(options.pop("type")).strip().lower()
    if name not in types:
        raise entry.error(f"unknown check `{name}`. {suggest(name, list(types))}", "type")
    return name, entry.at(options).convert(types[name])


def _checks(case: Case | Conversation, entry: Entry, types: CheckTypes) -> list[tuple[str, Check]]:
    checks = [_check(entry.at(c, "checks", n), types) for n, c in enumerate(case.checks)]
    if case.expected is None:
        raise entry.error("`expected` is empty. Fill it in, or quote the word null.", "expected")
    if case.expected is not UNSET:
        equals = entry.at({"value": case.expected}, "expected").convert(types["equals"])
        checks.insert(0, ("equals", equals))
    if not checks:
        raise entry.error("the case has no check. Add `expected` or `checks`.")
    return checks


def _messages(case: Case | Conversation, entry: Entry) -> list[Message]:
    try:
        given = case.input
        messages = [Message("user", given)] if isinstance(given, str) else read_messages(given)
    except ValueError as error:
        raise entry.error(f"{error}.", "input") from None
    if not messages or messages[-1].role != "user" or not messages[-1].content.strip():
        raise entry.error("the input must end with something that the user says.", "input")
    return [Message("system", case.system), *messages] if case.system else messages


def _check_tools(case: Case | Conversation, entry: Entry) -> None:
    from jsonschema import Draft202012Validator, SchemaError

    for index, tool in enumerate(case.tools):
        if tool.name in (other.name for other in case.tools[:index]):
            raise entry.error(f"two tools are named `{tool.name}`. Rename one.", "tools", index)
        try:
            Draft202012Validator.check_schema(tool.parameters)
            if tool.parameters.get("type") != "object":
                raise SchemaError("it lacks `type: object`")
        except SchemaError as error:
            problem = f"not a JSON Schema of the arguments ({error.message}). Correct it."
            raise entry.error(problem, "tools", index, "parameters") from None


def _simulated(tool: SimulatedTool) -> Tool:
    *first, last = tool.results or [tool.result]
    results = chain(first, repeat(last))
    return Tool(tool.name, tool.description, tool.parameters, lambda _arguments: next(results))


def dialogue_maker(
    case: Case | Conversation, entry: Entry, types: CheckTypes
) -> Callable[[], Dialogue]:
    """Raises InputError now, so that a mistake stops the run before any call."""
    *history, prompt = _messages(case, entry)
    checks = _checks(case, entry, types)
    critical = [name for name, check in checks if check.critical]
    if case.tools:
        _check_tools(case, entry)
    return lambda: Dialogue(
        prompt.content,
        partial(grade_case, checks),
        case.follow_ups,
        history,
        [_simulated(tool) for tool in case.tools],
        critical=critical,
    )
