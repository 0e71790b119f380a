"""Declares simulated tools from plain functions, and grades what an agent did with them."""

import inspect
from collections.abc import Callable, Collection, Mapping
from typing import Any, Literal, TypeVar, get_args, get_origin

from skills_eval.common.text import Text
from skills_eval.model.dimension import Draw
from skills_eval.model.transcript import Tool, ToolCall, ToolFailure
from skills_eval.model.verdict import PASSED, Verdict, failed

T = TypeVar("T")
_JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean"}


def _schema(annotation: Any) -> dict[str, Any]:
    if get_origin(annotation) is Literal:
        return {"type": "string", "enum": list(get_args(annotation))}
    if get_origin(annotation) is list:
        return {"type": "array", "items": _schema(get_args(annotation)[0])}
    return {"type": _JSON_TYPES[annotation]}


def tool(
    draw: Draw, run: Callable[..., object], en: str, zh: str, /, **hints: tuple[str, str]
) -> Tool:
    """Returns a tool with the function's name and typed parameters; one with a default is optional.

    `hints` describe parameters in English and Chinese: `day=("YYYY-MM-DD", "格式 YYYY-MM-DD")`.
    """
    parameters = inspect.signature(run).parameters
    properties = {name: _schema(parameter.annotation) for name, parameter in parameters.items()}
    for name, hint in hints.items():
        properties[name]["description"] = draw.local(*hint)
    schema = {
        "type": "object",
        "properties": properties,
        "required": [name for name, given in parameters.items() if given.default is given.empty],
        "additionalProperties": False,
    }

    def run_with(arguments: dict[str, Any]) -> object:
        # JSON Schema lets 3.0 pass as an integer.
        whole = {k: int(v) for k, v in arguments.items() if properties[k]["type"] == "integer"}
        return run(**arguments | whole)

    return Tool(run.__name__, draw.local(en, zh), schema, run_with)


def call(name: str, /, **arguments: object) -> ToolCall:
    return ToolCall(name, arguments)


def known(draw: Draw, name: str, names: Collection[str]) -> str:
    """Returns the name as the world spells it, in any letter case. Fails the call if none."""
    wanted = name.strip().casefold()
    for candidate in names:
        if candidate.casefold() == wanted:
            return candidate
    raise ToolFailure(draw.local(f"not found: {name}", f"未找到：{name}"))


def same_state(expected: Mapping[str, T], actual: Mapping[str, T]) -> Verdict:
    """Compares a world's end state with the right one, and names the first difference."""
    nothing = Text("dimensions.nothing")
    wrong = [key for key in {**expected, **actual} if expected.get(key) != actual.get(key)]
    if not wrong:
        return PASSED
    item = wrong[0]
    return failed(
        Text(
            "dimensions.wrong_state",
            item=item,
            expected=expected.get(item, nothing),
            actual=actual.get(item, nothing),
            count=len(wrong),
        )
    )


def require(holds: object, reason: str, /, **values: object) -> Verdict:
    """Passes, or fails with that message of `dimensions/messages.toml`."""
    return PASSED if holds else failed(Text(f"dimensions.{reason}", **values))
