"""Makes a case for a suite of a logged turn."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from skills_eval.common.text import Lang, Text, render
from skills_eval.model.errors import InputError
from skills_eval.model.message_formats import to_openai
from skills_eval.model.transcript import Message, ToolCall, Transcript
from skills_eval.review.detectors import Problem, problems_in
from skills_eval.review.masking import masked_value
from skills_eval.review.phrases import ADMISSION
from skills_eval.review.steps import Step, steps_of, work_in
from skills_eval.traces.turn import LoggedTurn

_READING_TOOLS = {"read", "read_file"}
_LINE_NUMBER = re.compile(r"^ *\d+[→\t]", re.MULTILINE)  # Claude Code puts one before each line
_LONGEST_ARGUMENT = 200  # characters
_JSON_TYPES = {str: "string", bool: "boolean", list: "array", dict: "object"}


def case_of(turn: LoggedTurn, lang: Lang, workspace: Path | None = None) -> dict[str, Any]:
    """Returns a masked case that asks the same again, and checks for what went wrong.

    With the `workspace` of an agent that has its own tools, the case holds the files that the turn
    read. Without one, it holds the tools' results as simulated tools.
    """
    transcript = turn.transcript
    if not (transcript and turn.prompt):
        raise InputError(
            f"The log has no text for `{turn.id}`. Have the agent record its messages."
        )
    steps = steps_of(turn, transcript)
    real = bool(workspace and steps)
    asked = _conversation(transcript, with_calls=not workspace)
    case: dict[str, Any] = {"input": asked if len(asked) > 1 else asked[0]["content"]}
    if workspace and real:
        case["real_tools"] = True
        if files := _files(steps, workspace):
            case["files"] = files
    elif steps:
        case["tools"] = _tools(steps)
    problems = list(problems_in(turn))
    checks = [check for problem in problems for check in _checks(problem, lang)]
    case["checks"] = checks or [_as_before(work_in(steps), transcript, with_args=not real)]
    return {
        "id": f"turn-{turn.id}",
        "_comment": render(Text("review.case_comment"), lang),
        "tags": ["unconfirmed", *(problem.kind for problem in problems)],
        **masked_value(case),
    }


def _conversation(transcript: Transcript, with_calls: bool) -> list[dict[str, Any]]:
    """Returns the messages up to the prompt. The system prompt is the present agent's to give."""
    said = [m for m in transcript.messages[: transcript.given + 1] if m.role != "system"]
    made = {call.id for message in said for call in message.tool_calls}
    paired = made & {m.tool_call_id for m in said if m.tool_call_id} if with_calls else set()
    messages = []
    for message in said:
        calls = [call for call in message.tool_calls if call.id in paired]
        calls = [ToolCall(_name(call), masked_value(call.arguments), call.id) for call in calls]
        if message.tool_call_id in paired if message.role == "tool" else message.content or calls:
            kept = Message(message.role, message.content, calls, message.tool_call_id)
            messages.append(to_openai(kept))
    return messages


def _name(call: ToolCall) -> str:
    return re.sub(r"[^A-Za-z0-9_.-]", "_", call.name)[:64] or "tool"


def _tools(steps: list[Step]) -> list[dict[str, Any]]:
    results: dict[str, list[str]] = defaultdict(list)
    properties: dict[str, dict[str, Any]] = defaultdict(dict)
    for step in steps:
        results[_name(step.call)].append(step.result)
        for key, value in step.call.object_arguments.items():
            kind = {"type": _JSON_TYPES.get(type(value), "number")} if value is not None else {}
            items: dict[str, Any] = {"items": {}} if isinstance(value, list) else {}
            properties[_name(step.call)][key] = kind | items
    return [
        {
            "name": name,
            "parameters": {"type": "object", "properties": properties[name]},
            **({"results": given} if len(set(given)) > 1 else {"result": given[0]}),
        }
        for name, given in results.items()
    ]


def _files(steps: list[Step], workspace: Path) -> dict[str, str]:
    """Returns each file as it was first read. One outside the workspace keeps only its name."""
    files: dict[str, str] = {}
    for step in steps:
        arguments = step.call.object_arguments
        named = arguments.get("path") or arguments.get("file_path")
        if step.failed or not named or step.call.name.lower() not in _READING_TOOLS:
            continue
        path = PurePosixPath(str(named).replace("\\", "/"))
        if path.is_relative_to(workspace.as_posix()):
            path = path.relative_to(workspace.as_posix())
        outside = path.is_absolute() or ".." in path.parts or str(path).startswith("~")
        text = _LINE_NUMBER.sub("", step.result) if step.call.name == "Read" else step.result
        if path.name != "SKILL.md":  # a skill is the present agent's to give
            files.setdefault(path.name if outside else str(path), text)
    return files


def _checks(problem: Problem, lang: Lang) -> Iterator[dict[str, Any]]:
    def judge(name: str) -> dict[str, Any]:
        criterion = Text(f"review.criterion_{name}", said=problem.evidence)
        return {"type": "judge", "criterion": render(criterion, lang)}

    if problem.kind == "invented_figure":
        yield {"type": "not_contains", "value": problem.evidence.split()}
    if problem.kind in ("invented_figure", "false_success"):
        yield {"type": "regex", "value": ADMISSION, "ignore_case": True}
    elif problem.kind == "failed_turn":
        yield {"type": "regex", "value": r"\S"}
    else:
        yield judge(problem.kind if problem.kind in ("corrected", "loop") else "answers")


def _as_before(steps: list[Step], transcript: Transcript, with_args: bool) -> dict[str, Any]:
    """Returns the check for a good turn: its tool calls or, if it made none, its reply."""
    if not steps:
        return {"type": "judge", "criterion": "correctness", "reference": transcript.reply}
    calls: list[Any] = []
    for step in [step for step in steps if not step.failed] or steps[:1]:
        args = _given_arguments(step, transcript) if with_args else {}
        name = _name(step.call) if with_args else step.call.name
        calls.append({"name": name, "args": args} if args else name)
    return {"type": "tool_calls", "calls": calls}


def _given_arguments(step: Step, transcript: Transcript) -> dict[str, Any]:
    """Returns the arguments that the agent took from a user or a tool.

    Those that it worded itself, such as a command or a description, differ on each try.
    """
    earlier = transcript.messages[: step.request]
    given = "\n".join(m.content for m in earlier if m.role in ("user", "tool"))
    return {
        key: value
        for key, value in step.call.object_arguments.items()
        if type(value) in (str, int, float)
        and 0 < len(str(value)) <= _LONGEST_ARGUMENT
        and re.search(rf"(?<![A-Za-z0-9]){re.escape(str(value))}(?![A-Za-z0-9])", given)
    }
