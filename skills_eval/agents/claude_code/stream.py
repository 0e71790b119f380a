"""Reads what `claude -p --output-format stream-json --verbose` prints."""

from typing import Any, Literal

from skills_eval.agents.programs.output import TurnOutput, events_in
from skills_eval.model.message_formats import read_messages
from skills_eval.model.transcript import Message, ToolCall

_SINCE_LAST = "model_usage_since_last_result"
_CUT_SHORT: dict[str, Literal["truncated", "filtered"]] = {
    "max_tokens": "truncated",
    "refusal": "filtered",
}


def read_stream(stdout: str, prompt: str = "") -> TurnOutput:
    output = TurnOutput()
    said: dict[str, Message] = {}  # by message id: each block of a message is an event of its own
    results: dict[str, Message] = {}
    failed = output.failed_calls
    endings: list[dict[str, Any]] = []  # a task in the background adds one when it is done
    for event in events_in(stdout):
        kind = event.get("type")
        if kind == "system" and event.get("subtype") == "init":
            _read_start(output, event, prompt)
        elif kind == "assistant" and not event.get("error"):  # else its words for a failed call
            _add_blocks(said, event)
        elif kind == "user":
            content = event["message"]["content"]
            results |= {m.tool_call_id: m for m in read_messages([event["message"]])}
            failed |= {
                b["tool_use_id"] for b in content if isinstance(b, dict) and b.get("is_error")
            }
        elif kind == "result":
            endings.append(event)
    for message in said.values():
        output.messages.append(message)
        for call in message.tool_calls:
            output.messages.append(results.get(call.id) or Message("tool", tool_call_id=call.id))
            output.skills_used += _skill_of(call) if call.id not in failed else []
    if endings:
        output.cost_usd = _cost(endings)
        _read_ending(output, endings[-1])
    return output


def _read_start(output: TurnOutput, event: dict[str, Any], prompt: str) -> None:
    output.session_id = event.get("session_id", "")
    output.version = event.get("claude_code_version", "")
    output.model = event.get("model", "")
    # A prompt that begins with /NAME loads that skill without a tool call.
    output.skills_used += [n for n in event.get("skills", ()) if prompt.split()[:1] == [f"/{n}"]]


def _add_blocks(said: dict[str, Message], event: dict[str, Any]) -> None:
    [part] = read_messages([event["message"]])
    if event.get("parent_tool_use_id"):  # a sub-agent's calls count, but its words are no reply
        if not part.tool_calls:
            return
        part.content = ""
    whole = said.setdefault(event["message"]["id"], Message("assistant"))
    whole.content = "\n".join(filter(None, [whole.content, part.content]))
    whole.reasoning += part.reasoning
    whole.tool_calls += part.tool_calls


def _skill_of(call: ToolCall) -> list[str]:
    name = call.object_arguments.get("skill") if call.name == "Skill" else None
    return [str(name).removeprefix("/")] if name else []


def _cost(endings: list[dict[str, Any]]) -> float | None:
    """Returns None where Claude Code does not know a model, and has only guessed its price."""
    # `modelUsage` is a running total, which may include a session's earlier turns.
    steps = [ending[_SINCE_LAST] for ending in endings if _SINCE_LAST in ending]
    models = [m for step in steps or [endings[-1].get("modelUsage", {})] for m in step.values()]
    if not models or any(model.get("costBasis") == "unknown" for model in models):
        return None
    return float(sum(model.get("costUSD", 0) for model in models))


def _read_ending(output: TurnOutput, result: dict[str, Any]) -> None:
    output.cut_short = _CUT_SHORT.get(result.get("stop_reason", ""), "")
    # After a failed model call, `subtype` is still "success".
    if result.get("subtype") == "success" and (not result.get("is_error") or output.cut_short):
        output.finish()
    else:
        reasons = (result.get(name) for name in ("result", "errors", "subtype"))
        output.problem = str(next(filter(None, reasons), ""))
