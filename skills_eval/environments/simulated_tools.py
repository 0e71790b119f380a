"""Answers an agent's tool calls with tools that run in our own process."""

from collections.abc import Sequence
from itertools import chain, repeat

from skills_eval.model.message_formats import as_text
from skills_eval.model.task import SimulatedTool
from skills_eval.model.transcript import Message, Tool, ToolCall, ToolFailure


def scripted(tool: SimulatedTool) -> Tool:
    """Returns a tool that gives the results that a suite lists for it."""
    *first, last = tool.results or [tool.result]
    results = chain(first, repeat(last))
    return Tool(tool.name, tool.description, tool.parameters, lambda _arguments: next(results))


def _run(call: ToolCall, tools: Sequence[Tool]) -> object:
    from jsonschema import Draft202012Validator

    tool = next((tool for tool in tools if tool.name == call.name), None)
    if tool is None:
        raise ToolFailure(f"no tool is named {call.name}")
    if not isinstance(call.arguments, dict):
        raise ToolFailure("the arguments must be a JSON object")
    for error in Draft202012Validator(tool.parameters).iter_errors(call.arguments):
        raise ToolFailure(f"invalid arguments at {error.json_path}: {error.message}")
    return tool.run(call.arguments)


def answer_call(call: ToolCall, tools: Sequence[Tool]) -> Message:
    """Runs one call and returns its result. A bad call gets an error that the agent can mend."""
    try:
        result = _run(call, tools)
    except ToolFailure as failure:
        result = {"error": str(failure)}
    return Message("tool", as_text(result), tool_call_id=call.id)
