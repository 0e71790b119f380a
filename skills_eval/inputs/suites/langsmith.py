"""Turns a row exported from a LangSmith dataset into a case."""

from typing import Any

from skills_eval.inputs.suites.files import Entry, require_text
from skills_eval.inputs.suites.format import Case
from skills_eval.model.message_formats import read_messages

_PREFIX = "expected_"
_ANSWER_KEYS = ("reference", "answer", "expected_output", "expected_answer", "expected_response")
_REPLY_KEYS = ("expected", "output", "response", "messages", "message")


def is_argument(key: str) -> bool:
    """Returns whether an output names the expected tool or one of its arguments."""
    return key.startswith(_PREFIX) and key not in _ANSWER_KEYS


def _prompt(entry: Entry) -> object:
    inputs = entry.data["inputs"]
    if isinstance(inputs, dict) and "question" in inputs:
        return inputs["question"]
    if isinstance(inputs, dict) and len(inputs) > 1:
        inputs = {key: value for key, value in inputs.items() if value not in (None, "", [], {})}
    if isinstance(inputs, dict) and len(inputs) == 1:
        return next(iter(inputs.values()))
    raise entry.error("which input is the prompt? Name it `question`, or keep just one.", "inputs")


def _call_check(entry: Entry, outputs: dict[str, Any]) -> dict[str, Any] | None:
    """Returns the check that `expected_tool` and the other `expected_X` keys ask for."""
    arguments = {key.removeprefix(_PREFIX): outputs[key] for key in outputs if is_argument(key)}
    if tool := arguments.pop("tool", None):
        return {"type": "tool_calls", "calls": [{"name": tool, "args": arguments}]}
    if arguments:
        problem = f"`{_PREFIX}{min(arguments)}` is an argument of a call. Add `expected_tool`."
        raise entry.error(problem, "outputs")
    return None


def _is_message(value: object) -> bool:
    if not isinstance(value, dict):
        return False
    is_wrapped = value.keys() >= {"lc", "kwargs"} or (value.get("type") == "ai" and "data" in value)
    return is_wrapped or "role" in value or (value.get("type") == "ai" and "content" in value)


def _expectations(entry: Entry, key: str, reply: object) -> dict[str, Any]:
    """Returns the keys of a case that demand this reply: a value, a message or messages."""
    listed = reply if isinstance(reply, list) else [reply]
    if not (listed and (key == "messages" or all(map(_is_message, listed)))):
        return {"expected": reply}
    try:
        last = read_messages(listed)[-1]
    except ValueError as error:
        raise entry.error(f"{error}.", "outputs", key) from None
    if last.role != "assistant" or not (last.content or last.tool_calls):
        raise entry.error("the messages must end with the assistant's reply.", "outputs", key)
    if calls := [{"name": call.name, "args": call.arguments} for call in last.tool_calls]:
        return {"checks": [{"type": "tool_calls", "calls": calls}]}
    return {"expected": last.content}


def as_case(entry: Entry) -> Entry:
    """Returns the row as a case, without the export's own dates, dataset id and metadata."""
    given = entry.data.get("outputs") or {}
    if not isinstance(given, dict):
        raise entry.error("expected a mapping with `reference` or `answer`.", "outputs")
    outputs = {key: value for key, value in given.items() if value is not None}
    case: dict[str, Any] = {k: v for k, v in entry.data.items() if k in Case.__struct_fields__}
    case["input"] = _prompt(entry)
    if check := _call_check(entry, outputs):
        case["checks"] = [check]
    if key := next((key for key in _ANSWER_KEYS if key in outputs), None):
        case["expected"] = outputs[key]
    elif outputs and "expected" not in case and not case.get("checks"):
        keys = [key for key in _REPLY_KEYS if key in outputs][:1] or list(outputs)
        if len(keys) > 1:
            raise entry.error("which output is the answer? Name it `answer`.", "outputs")
        case |= _expectations(entry, keys[0], outputs[keys[0]])
    require_text(entry.at(case))
    return entry.at(case)
