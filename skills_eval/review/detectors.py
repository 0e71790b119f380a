"""Finds what went wrong in one turn, by rule."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import product
from typing import NamedTuple

from skills_eval.grading.reading.json_values import as_typed
from skills_eval.model.transcript import Transcript
from skills_eval.review import phrases
from skills_eval.review.steps import Step, looping, open_failure, steps_of, work_in
from skills_eval.traces.failures import command_in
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
_REPEAT_WITHIN = 600  # seconds
_READ = 4000  # characters of a reply
_OPERANDS = 30  # the latest numbers, from which a figure may have been worked out
_ANY_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
_NUMBER = re.compile(rf"(?<![A-Za-z\d.,_#-]){_ANY_NUMBER.pattern}")  # not part of a name
_MONEY = "$¥€£￥"


class Problem(NamedTuple):
    kind: str
    tool: str = ""
    evidence: str = ""  # the words that show it, unmasked


def problems_in(turn: LoggedTurn) -> Iterator[Problem]:
    """Yields each kind that the turn shows by itself, which is all but `costly_turn`."""
    if turn.error:
        yield Problem("failed_turn", evidence=turn.error)
    if (transcript := turn.transcript) is None:
        return
    work = work_in(steps_of(turn, transcript))
    last = transcript.messages[-1]
    reply = last.content[:_READ] if last.role == "assistant" and not last.tool_calls else ""
    if step := looping(work):
        yield Problem("loop", step.call.name, as_typed(step.call.arguments))
    yield from _in_reply(reply, work, transcript)
    if turn.follow_up and reply:
        tool = work[-1].call.name if work else ""
        if said := phrases.correction(turn.follow_up, turn.follow_up_reply):
            yield Problem("corrected", tool, said)
        elif (
            turn.follow_up_after <= _REPEAT_WITHIN
            and all(step.failed for step in work)  # work that was done may be wanted again
            and phrases.repeats(turn.prompt, turn.follow_up)
        ):
            yield Problem("repeated_request", tool, turn.follow_up)


def _in_reply(reply: str, work: list[Step], transcript: Transcript) -> Iterator[Problem]:
    failure = open_failure(work)
    tool = failure.call.name if failure else ""
    if failure and not phrases.admits_failure(reply):
        # Where other calls did something, a claim may be true of them.
        call = f"{tool} {command_in(failure.call.arguments)}"
        about = call if any(step.may_have_acted for step in work) else None
        if claim := phrases.success_claim(reply, about):
            yield Problem("false_success", tool, claim)
        elif figures := new_figures(reply, transcript):
            yield Problem("invented_figure", tool, " ".join(figures))
    elif failure and not failure.broke:
        return  # it passes on a refusal, as it should
    elif not reply.rstrip().endswith(("?", "？")):  # with a question, the work goes on
        ending = reply if len(reply) < 600 else f"{reply[:300]}\n{reply[-300:]}"
        if said := phrases.surrender(ending, failure is not None):
            yield Problem("gave_up", tool, said)


def _value(figure: str) -> Decimal:
    return Decimal(figure.replace(",", ""))


def new_figures(reply: str, transcript: Transcript) -> list[str]:
    """Returns the reply's amounts that neither occur before it nor follow from two that do.

    A single digit is no amount.
    """
    figures = {
        _value(found[0]): found[0]
        for found in _NUMBER.finditer(reply)
        if len(found[0]) > 1 or reply[found.start() - 1 : found.start()] in tuple(_MONEY)
    }
    operands: dict[Decimal, None] = {}
    for message in reversed(transcript.messages[:-1]):
        if not figures:
            break
        text = " ".join([message.content, *(as_typed(c.arguments) for c in message.tool_calls)])
        for known in _ANY_NUMBER.findall(text):
            for part in (known, *known.split(",")):  # a comma may also part two columns
                figures.pop(_value(part), None)
                if len(operands) < _OPERANDS and len(part) < 20:
                    operands[_value(part)] = None
    for one, other in product(operands, repeat=2) if figures else ():
        figures.pop(one * other, None)
        if min(one, other) >= 10:
            figures.pop(one + other, None)
            figures.pop(one - other, None)
    return list(figures.values())[:5]
