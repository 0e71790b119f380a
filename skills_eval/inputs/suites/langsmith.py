"""Turns a row exported from a LangSmith dataset into a case."""

from typing import Any

from skills_eval.inputs.suites.files import Entry
from skills_eval.inputs.suites.format import Case

_PREFIX = "expected_"


def _prompt(entry: Entry) -> object:
    inputs = entry.data["inputs"]
    if isinstance(inputs, dict) and "question" in inputs:
        return inputs["question"]
    if isinstance(inputs, dict) and len(inputs) == 1:
        return next(iter(inputs.values()))
    raise entry.error("which input is the prompt? Name it `question`, or keep just one.", "inputs")


def as_case(entry: Entry) -> Entry:
    """The export's own bookkeeping (dates, dataset id, metadata) is passed over."""
    outputs = entry.data.get("outputs") or {}
    if not isinstance(outputs, dict):
        raise entry.error("expected a mapping with `reference` or `answer`.", "outputs")
    case: dict[str, Any] = {k: v for k, v in entry.data.items() if k in Case.__struct_fields__}
    case["input"] = _prompt(entry)
    for key in ("answer", "reference"):
        if outputs.get(key) is not None:
            case["expected"] = outputs[key]
    arguments = {
        key.removeprefix(_PREFIX): value
        for key, value in outputs.items()
        if key.startswith(_PREFIX) and value is not None
    }
    if tool := arguments.pop("tool", None):
        check = {"type": "tool_calls", "calls": [{"name": tool, "args": arguments}]}
        case["checks"] = [check]
    elif arguments:
        problem = f"`{_PREFIX}{min(arguments)}` is an argument of a call. Add `expected_tool`."
        raise entry.error(problem, "outputs")
    return entry.at(case)
