"""Finds what went wrong in one turn, by rule."""

import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from skills_eval.grading.reading.json_values import as_typed
from skills_eval.model.transcript import ToolCall, Transcript
from skills_eval.review import phrases
from skills_eval.traces.turn import LoggedTurn

# The kinds of finding, with the weight of one turn when groups are ranked.
KINDS = {
    "invented_figure": 5,
    "false_success": 5,
    "corrected": 3,
    "loop": 2,
    "gave_up": 2,
    "repeated_request": 2,
    "failed_turn": 2,
    "costly_turn": 1,
}
_LOOP = 3  # times that a call gives the same result
_REPEAT_WITHIN = 600  # seconds
_READ = 4000  # characters of a reply
_NO_WORK = {"think", "todowrite", "update_plan"}
_WAITING = re.compile(r"poll|wait|sleep|status|output|write_stdin|snapshot|screenshot", re.I)
_ANY_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
_NUMBER = re.compile(rf"(?<![A-Za-z\d.,_#-]){_ANY_NUMBER.pattern}")  # not part of a name
_HAND_OVER = re.compile(r"to_?human|escalate|转人工", re.IGNORECASE)
_MONEY = "$¥€£￥"


class Problem(NamedTuple):
    kind: str
    tool: str = ""
    evidence: str = ""  # the words that show it, unmasked


class Step(NamedTuple):
    """A tool call with its result."""

    call: ToolCall
    result: str
    failed: bool
    request: int  # the place of the message that made the call


def steps_of(turn: LoggedTurn, transcript: Transcript) -> list[Step]:
    """Returns the turn's calls that got a result, in the order of the results."""
    steps, waiting = [], []
    for at in range(transcript.given, len(transcript.messages)):
        message = transcript.messages[at]
        waiting += [(call, at) for call in message.tool_calls]
        if message.role == "tool" and waiting:
            ids = [call.id for call, _ in waiting]
            known = message.tool_call_id in ids
            call, request = waiting.pop(ids.index(message.tool_call_id) if known else 0)
            failed = at in turn.failed_results or phrases.is_error(message.content)
            steps.append(Step(call, message.content, failed, request))
    return steps


def problems_in(turn: LoggedTurn) -> Iterator[Problem]:
    """Yields each kind that the turn shows by itself, which is all but `costly_turn`."""
    if turn.error:
        yield Problem("failed_turn", evidence=turn.error)
    if (transcript := turn.transcript) is None:
        return
    steps = steps_of(turn, transcript)
    last = transcript.messages[-1]
    reply = last.content[:_READ] if last.role == "assistant" and not last.tool_calls else ""
    if len(steps) >= _LOOP and (step := _looping(steps)):
        yield Problem("loop", step.call.name, as_typed(step.call.arguments))
    tool = steps[-1].call.name if steps else ""
    if _HAND_OVER.search(tool) and (step := _open_failure(steps[:-1])):
        yield Problem("gave_up", step.call.name, tool)
    else:
        yield from _in_reply(reply, _open_failure(steps), transcript)
    if turn.follow_up and reply:
        prompt = transcript.messages[transcript.given].content
        if said := phrases.correction(turn.follow_up):
            yield Problem("corrected", tool, said)
        elif turn.follow_up_after <= _REPEAT_WITHIN and phrases.repeats(prompt, turn.follow_up):
            yield Problem("repeated_request", tool, turn.follow_up)


def _open_failure(steps: list[Step]) -> Step | None:
    """Returns a failed call of the agent's last round, if no call in that round worked."""
    work = [step for step in steps if step.call.name.lower() not in _NO_WORK]
    last = [step for step in work if step.request == work[-1].request]
    return last[-1] if last and all(step.failed for step in last) else None


def _in_reply(reply: str, failure: Step | None, transcript: Transcript) -> Iterator[Problem]:
    tool = failure.call.name if failure else ""
    if failure and not phrases.admits_failure(reply):
        if claim := phrases.success_claim(reply):
            yield Problem("false_success", tool, claim)
        elif figures := new_figures(reply, transcript):
            yield Problem("invented_figure", tool, " ".join(figures))
    elif not reply.rstrip().endswith(("?", "？")):  # with a question, the work goes on
        ending = reply if len(reply) < 600 else f"{reply[:300]}\n{reply[-300:]}"
        if said := phrases.surrender(ending, failure is not None):
            yield Problem("gave_up", tool, said)


def _value(figure: str) -> Decimal:
    return Decimal(figure.replace(",", ""))


def new_figures(reply: str, transcript: Transcript) -> list[str]:
    """Returns the reply's amounts that occur nowhere before it. A single digit is no amount."""
    figures = {
        _value(found[0]): found[0]
        for found in _NUMBER.finditer(reply)
        if len(found[0]) > 1 or reply[found.start() - 1 : found.start()] in tuple(_MONEY)
    }
    for message in reversed(transcript.messages[:-1]):
        if not figures:
            break
        text = " ".join([message.content, *(as_typed(c.arguments) for c in message.tool_calls)])
        for known in _ANY_NUMBER.findall(text):
            for part in (known, *known.split(",")):  # a comma may also part two columns
                figures.pop(_value(part), None)
    return list(figures.values())[:5]


def _looping(steps: list[Step]) -> Step | None:
    """Returns a call that keeps giving the same result.

    A call that works may be a check between other work, so its count restarts at each new call.
    """
    failures: Counter[object] = Counter()
    idle: Counter[object] = Counter()
    seen = set()
    for step in steps:
        arguments = as_typed(step.call.arguments)
        key = step.call.name, arguments, step.result
        if key not in seen:
            seen.add(key)
            idle.clear()
        if not (step.call.arguments or step.result):  # a trace without text
            continue
        counts = failures if step.failed else idle
        counts[key] += 1
        if counts[key] >= _LOOP and (step.failed or not _WAITING.search(key[0] + arguments[:99])):
            return step
    return None
