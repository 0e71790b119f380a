"""Has a judge grade a random sample of turns for the user's criteria."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple

from msgspec import structs

from skills_eval.grading.checks.judge import Judge, read_grade
from skills_eval.model.transcript import Message, ToolCall, Transcript
from skills_eval.review.examples import example_of
from skills_eval.review.masking import excerpt, masked_value
from skills_eval.review.model import Example, Judged
from skills_eval.scoring.intervals import wilson
from skills_eval.traces.turn import LoggedTurn

_MESSAGE = 4000  # characters
_EARLIER_MESSAGES = 6


class Drawn(NamedTuple):
    """A sampled turn, masked."""

    example: Example
    transcript: Transcript


class Sample:
    """Keeps `size` of the turns that it is shown, each with the same chance."""

    def __init__(self, size: int, seed: int | None) -> None:
        self._size, self._random, self._seen = size, Random(seed), 0
        self.turns: list[Drawn] = []

    def add(self, turn: LoggedTurn) -> None:
        self._seen += 1
        if turn.transcript is None or self._random.randrange(self._seen) >= self._size:
            return
        if len(self.turns) == self._size:
            self.turns.pop(self._random.randrange(self._size))
        drawn = Drawn(example_of(turn, "", with_transcript=True), _masked(turn.transcript))
        # In random order, so that the turns graded before a budget runs out are a sample too.
        self.turns.insert(self._random.randint(0, len(self.turns)), drawn)


def _masked(transcript: Transcript) -> Transcript:
    start = max(0, transcript.given - _EARLIER_MESSAGES)
    messages = [
        Message(
            message.role,
            excerpt(message.content, _MESSAGE),
            [ToolCall(call.name, masked_value(call.arguments)) for call in message.tool_calls],
        )
        for message in transcript.messages[start:]
    ]
    return Transcript(messages, transcript.given - start)


def request_for(turn: Drawn, criterion: str) -> tuple[str, str]:
    """Returns the system prompt and the prompt that the `judge` check sends for this turn."""
    sent: list[Message] = []

    def note(messages: list[Message]) -> str:
        sent[:] = messages
        return "Grade: 0"  # ends the check, whose verdict is not used

    results = [m.content for m in turn.transcript.messages if m.role != "assistant"]
    Judge(criterion=criterion).grade(replace(turn.transcript, ask_judge=note, context=results))
    return sent[0].content, sent[1].content


def judged(criterion: str, turns: Sequence[Drawn], replies: Sequence[str]) -> Judged:
    """Returns the share of turns that pass. A reply without a grade counts neither way."""
    least, graded, failed = Judge().min, 0, []
    for turn, reply in zip(turns, replies, strict=True):
        if found := read_grade(reply):
            graded += 1
            if found[0] < least:
                why = excerpt(f"{found[0]:g}/10 {found[1]}", 400)
                failed.append(structs.replace(turn.example, evidence=why))
    rate = 1 - len(failed) / graded if graded else None
    interval = None if rate is None else wilson(rate, graded)
    return Judged(criterion, len(turns), graded, rate, interval, [e.id for e in failed], failed)
