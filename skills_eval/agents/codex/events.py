"""Reads what `codex exec --json` prints, and what only Codex's session log shows."""

import re
import shlex
from contextlib import suppress
from typing import Any

from skills_eval.agents.programs.output import TurnOutput, events_in
from skills_eval.model.message_formats import as_text, read_messages
from skills_eval.model.transcript import Message, ToolCall

_LISTED_IN_LOG = ("CommandExecution", "FileChange")
_SUB_AGENT_TOOLS = ("spawn_agent", "collab_tool_call")
_INJECTED_SKILL = re.compile(r"<skill>\s*<name>([^<]+)</name>")


def read_events(stdout: str) -> TurnOutput:
    output = TurnOutput()
    items: dict[str, dict[str, Any]] = {}  # a command that is left running never completes
    completed = False
    for event in events_in(stdout):
        kind = event.get("type", "")
        if kind == "thread.started":
            output.session_id = event["thread_id"]
        elif kind.startswith("item."):
            items[event["item"]["id"]] = event["item"]
        elif kind == "turn.failed":
            output.problem = event["error"]["message"]
        completed |= kind == "turn.completed"
    reasoning = ""
    for item in items.values():
        if item["type"] == "reasoning":
            reasoning += item["text"]
        elif item["type"] == "agent_message":
            output.messages.append(Message("assistant", item["text"], reasoning=reasoning))
            reasoning = ""
        elif item["type"] != "error":  # such an item is only a warning
            output.messages += _call_with_result(*_read_call(item))
        if item.get("status") == "failed":
            output.failed_calls.add(item["id"])
    if completed:
        output.finish()
    return output


def add_log(output: TurnOutput, log: str) -> None:
    """Adds the last turn's injected skills, and the calls that the printed events leave out.

    Codex prints nothing for a command that a rule forbids, or for a patch that does not apply.
    """
    records = list(events_in(log))
    starts = [n for n, r in enumerate(records) if r["payload"].get("type") == "task_started"]
    output.version = records[0]["payload"].get("cli_version", "") if records else ""
    places = [n for n, message in enumerate(output.messages) if message.tool_calls]
    pending: dict[str, ToolCall] = {}
    unlisted: list[tuple[int, list[Message]]] = []
    listed = 0
    for record in records[starts[-1] :] if starts else ():
        payload = record["payload"]
        kind = payload.get("type", "")
        if record["type"] == "turn_context":
            output.model = payload.get("model", "")
        elif kind == "message":
            texts = (block.get("text", "") for block in payload["content"])
            output.skills_used += [m[1] for text in texts if (m := _INJECTED_SKILL.match(text))]
        elif kind in ("function_call", "custom_tool_call"):
            [message] = read_messages([{"role": "assistant", "tool_calls": [payload]}])
            pending[payload["call_id"]] = message.tool_calls[0]
        elif kind == "item_completed" and payload["item"]["type"] in _LISTED_IN_LOG:
            listed += 1
            if not pending.pop(payload["item"]["id"], None) and _is_one_wrapped_call(pending):
                pending.clear()
        elif kind.endswith("_call_output") and (call := pending.pop(payload["call_id"], None)):
            [result] = read_messages([{"role": "tool", "content": payload["output"]}])
            place = places[listed] if listed < len(places) else len(output.messages) - 1
            unlisted.append((place, _call_with_result(call, result.content)))
    for place, messages in reversed(unlisted):
        output.messages[place:place] = messages
    names = {call.name for message in output.messages for call in message.tool_calls}
    output.calls_visible = bool(starts) and names.isdisjoint(_SUB_AGENT_TOOLS)


def _is_one_wrapped_call(pending: dict[str, ToolCall]) -> bool:
    """Returns whether all that runs is a script with one call, which the printed item stands for.

    OpenAI's own models call tools from JavaScript, and those calls have ids of their own.
    """
    calls = [(call.name, str(call.arguments).count("tools.")) for call in pending.values()]
    return calls == [("exec", 1)]


def _call_with_result(call: ToolCall, result: str) -> list[Message]:
    return [Message("assistant", tool_calls=[call]), Message("tool", result, tool_call_id=call.id)]


def _read_call(item: dict[str, Any]) -> tuple[ToolCall, str]:
    if item["type"] == "command_execution":
        status = f"Exit code {item['exit_code']}\n" if item.get("exit_code") else ""
        call = ToolCall("exec_command", {"cmd": _without_shell(item["command"])}, item["id"])
        return call, status + item.get("aggregated_output", "")
    name = "apply_patch" if item["type"] == "file_change" else item["type"]
    arguments = {key: value for key, value in item.items() if key not in ("id", "type", "status")}
    return ToolCall(name, arguments, item["id"]), as_text(item.get("status", ""))


def _without_shell(command: str) -> str:
    """Returns the command as the model wrote it, out of Codex's `/bin/bash -lc '...'`."""
    with suppress(ValueError):
        _, option, script = shlex.split(command)
        if option in ("-lc", "-c"):
            return script
    return command
