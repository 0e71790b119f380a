"""Reads the messages, checks and tools of a case, with errors that name their place."""

from collections.abc import Mapping

from msgspec import UNSET

from skills_eval.inputs.document import suggest
from skills_eval.inputs.suites.files import Entry
from skills_eval.inputs.suites.fixtures import suite_folder
from skills_eval.model.check import Check
from skills_eval.model.message_formats import read_messages
from skills_eval.model.task import Conversation
from skills_eval.model.transcript import Message

CheckTypes = Mapping[str, type[Check]]


def read_check(entry: Entry, types: CheckTypes) -> tuple[str, Check]:
    options = dict(entry.data)
    if "type" not in options:
        raise entry.error(f"a check needs a `type`. Use one of: {', '.join(types)}.")
    name = str(options.pop("type")).strip().lower()
    if name not in types:
        raise entry.error(f"unknown check `{name}`. {suggest(name, list(types))}", "type")
    if "suite_folder" in types[name].__struct_fields__:
        options["suite_folder"] = str(suite_folder(entry))
    return name, entry.at(options).convert(types[name])


def read_checks(case: Conversation, entry: Entry, types: CheckTypes) -> list[tuple[str, Check]]:
    """Returns each check with its type. `expected` is the first."""
    checks = [read_check(entry.at(c, "checks", n), types) for n, c in enumerate(case.checks)]
    if case.expected is None:
        raise entry.error("`expected` is empty. Fill it in, or quote the word null.", "expected")
    if case.expected is not UNSET:
        equals = entry.at({"value": case.expected}, "expected").convert(types["equals"])
        checks.insert(0, ("equals", equals))
    return checks


def opening_messages(case: Conversation) -> list[Message]:
    """Returns the system prompt, the scripted history and the prompt. Raises ValueError."""
    given = case.input
    messages = [Message("user", given)] if isinstance(given, str) else read_messages(given)
    return [Message("system", case.system), *messages] if case.system else messages


def _validate_input(case: Conversation, entry: Entry) -> None:
    try:
        messages = opening_messages(case)
    except ValueError as error:
        raise entry.error(f"{error}.", "input") from None
    if not messages or messages[-1].role != "user" or not messages[-1].content.strip():
        raise entry.error("the input must end with something that the user says.", "input")


def _validate_tools(case: Conversation, entry: Entry) -> None:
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


def validate(case: Conversation, entry: Entry, types: CheckTypes) -> list[Check]:
    """Returns the case's checks. Raises InputError for a mistake, before any call is made."""
    _validate_input(case, entry)
    if not (checks := read_checks(case, entry, types)):
        raise entry.error("the case has no check. Add `expected` or `checks`.")
    if case.tools:
        _validate_tools(case, entry)
    return [check for _, check in checks]
