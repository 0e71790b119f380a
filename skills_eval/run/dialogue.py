"""Plays one dialogue: user turns, the agent's replies, and simulated tools in between."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from skills_eval.common.text import Text
from skills_eval.model.agent import Reply
from skills_eval.model.errors import AgentFailed
from skills_eval.model.message_formats import as_text
from skills_eval.model.task import Dialogue, Step
from skills_eval.model.transcript import (
    Message,
    Tool,
    ToolCall,
    ToolFailure,
    Transcript,
    without_thinking,
)
from skills_eval.model.verdict import Verdict

STUCK_AFTER = 8  # rounds in a row with the same calls and the same results

Respond = Callable[[Sequence[Message]], Reply]


def _call_tool(call: ToolCall, tools: Sequence[Tool]) -> object:
    from jsonschema import Draft202012Validator

    tool = next((tool for tool in tools if tool.name == call.name), None)
    if tool is None:
        raise ToolFailure(f"no tool is named {call.name}")
    if not isinstance(call.arguments, dict):
        raise ToolFailure("the arguments must be a JSON object")
    for error in Draft202012Validator(tool.parameters).iter_errors(call.arguments):
        raise ToolFailure(f"invalid arguments at {error.json_path}: {error.message}")
    return tool.run(call.arguments)


def _tool_result(call: ToolCall, tools: Sequence[Tool]) -> Message:
    try:
        result = _call_tool(call, tools)
    except ToolFailure as failure:
        result = {"error": str(failure)}
    return Message("tool", as_text(result), tool_call_id=call.id)


def _answer_turn(dialogue: Dialogue, messages: list[Message], respond: Respond) -> None:
    rounds: list[object] = []
    for _ in range(dialogue.max_rounds + 1):
        messages.extend(map(without_thinking, respond(messages).messages))
        calls = messages[-1].tool_calls
        if not calls or not dialogue.tools:
            return
        for number, call in enumerate(calls):
            call.id = call.id or f"call_{len(messages)}_{number}"
        results = [_tool_result(call, dialogue.tools) for call in calls]
        messages.extend(results)
        rounds.append(
            [(c.name, c.arguments, r.content) for c, r in zip(calls, results, strict=True)]
        )
        if rounds[-STUCK_AFTER:] == rounds[-1:] * STUCK_AFTER:  # each further round is paid for
            raise AgentFailed(Text("run.stuck", rounds=STUCK_AFTER))
    raise AgentFailed(Text("run.endless_tools", rounds=dialogue.max_rounds))


def opening(dialogue: Dialogue) -> Transcript:
    return Transcript(list(dialogue.history), given=len(dialogue.history))


def play(dialogue: Dialogue, transcript: Transcript, respond: Respond) -> None:
    """Fills the caller's transcript, so that what was said survives an exception."""
    for turn in (dialogue.prompt, *dialogue.follow_ups):
        words = turn if isinstance(turn, str) else turn(transcript)
        if words is None:
            return
        transcript.messages.append(Message("user", words))
        _answer_turn(dialogue, transcript.messages, respond)


@dataclass
class _Script:
    steps: Iterator[Step]

    def __call__(self, _messages: Sequence[Message]) -> Reply:
        step = next(self.steps, "")
        if isinstance(step, str):
            return Reply([Message("assistant", step)])
        calls = step if isinstance(step, list) else [step]
        return Reply([Message("assistant", tool_calls=calls)])


def rehearse(dialogue: Dialogue, steps: Sequence[Step]) -> Verdict:
    """Grades an agent that sends exactly these messages, such as a task's reference."""
    transcript = opening(dialogue)
    play(dialogue, transcript, _Script(iter(steps)))
    return dialogue.grade(transcript)
