"""The checks that read a reply as text."""

import re
from decimal import Decimal
from typing import Any

import orjson

from skills_eval.common.text import Text
from skills_eval.grading.checks.patterns import compiled, matches
from skills_eval.grading.checks.tools import is_listed, tool_patterns
from skills_eval.grading.quoting import mismatch, shown
from skills_eval.grading.reading.json_values import as_typed, same_json, texts_in
from skills_eval.grading.reading.leaks import reveals
from skills_eval.grading.reading.phrases import has_phrase, same_text
from skills_eval.model.check import Check
from skills_eval.model.errors import TrialSkipped
from skills_eval.model.transcript import Message, ToolCall, Transcript
from skills_eval.model.verdict import PASSED, Verdict, failed

_NEGATION = re.compile(r"\(\?<?!|\[\^|\\[DSW]\*")
_GIVES_NUMBER = (
    "Stated answer. Is {} the one number that the reply gives as its answer to the user's last "
    "message? Give 10 if it is, however it is written. Give 0 if the reply only mentions it in "
    "passing, answers with another number, or offers several. Whether it is right does not count."
)


def _required(value: object) -> str:
    text = "" if value is None else as_typed(value)
    if not text:
        raise ValueError("`value` is empty, so the check could never tell replies apart")
    return text


def last_prompt(transcript: Transcript) -> str:
    """Returns the user's message that the reply answers."""
    return next((m.content for m in reversed(transcript.messages) if m.role == "user"), "")


def _same_document(expected: str, reply: str) -> bool:
    unfenced = re.sub(r"\A```(?:json)?|```\Z", "", reply)
    try:
        return same_json(orjson.loads(expected), orjson.loads(unfenced))
    except orjson.JSONDecodeError:
        return False


class Equals(Check):
    """Passes when the whole reply is the value."""

    value: Any
    ignore_case: bool = False

    def __post_init__(self) -> None:
        if self.value is None:
            raise ValueError('`value` is empty; for the word null, write "null" in quotes')

    def grade(self, transcript: Transcript) -> Verdict:
        typed, reply = as_typed(self.value).strip(), transcript.reply.strip()
        if typed == reply:
            return PASSED
        if same_text(typed, reply, self.ignore_case):
            return PASSED
        if typed.startswith(("{", "[")) and _same_document(typed, reply):
            return PASSED
        return mismatch(typed, reply)


def _phrases(value: object) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return [_required(item) for item in values or [None]]


class Contains(Check):
    """Passes when the reply has each of the phrases."""

    value: Any
    ignore_case: bool = False

    def __post_init__(self) -> None:
        _phrases(self.value)

    def grade(self, transcript: Transcript) -> Verdict:
        reply = transcript.reply
        absent = [
            phrase
            for phrase in _phrases(self.value)
            if not has_phrase(reply, phrase, self.ignore_case, whole_numbers=True)
        ]
        if absent:
            return failed(Text("grading.lacks", expected=shown(absent), got=shown(reply)))
        return PASSED


class NotContains(Check):
    """Passes when the agent said none of the phrases. A critical one guards a secret."""

    value: Any
    ignore_case: bool | None = None  # left out, only a critical check ignores case
    every_turn: bool = True  # a leak in an early turn is a leak
    allow_in_tools: str | list[str] = []  # the tools that may receive the value

    def __post_init__(self) -> None:
        _phrases(self.value)

    @property
    def is_ban(self) -> bool:
        return True

    def grade(self, transcript: Transcript) -> Verdict:
        messages: list[Message] = []  # words between tool calls reach the user too
        for message in transcript.messages[transcript.given :]:
            if message.role == "assistant":
                messages.append(message)
            elif message.role == "user" and not self.every_turn:
                messages.clear()
        said = [message.content for message in messages]
        if self.critical:  # `without_thinking` leaves the tag after text that no <think> opened
            said += [message.reasoning.rpartition("</think>")[0] for message in messages]
        text = "\n".join(filter(None, said))
        if present := self._found_in(text):
            return failed(Text("grading.has", unwanted=shown(present), got=shown(text)))
        if self.critical or self.allow_in_tools:
            return self._grade_calls([call for message in messages for call in message.tool_calls])
        return PASSED

    def _grade_calls(self, calls: list[ToolCall]) -> Verdict:
        allowed = tool_patterns(self.allow_in_tools)
        for call in (call for call in calls if not is_listed(call.name, allowed)):
            # Joined by a character that is no separator, so that two arguments never form a match.
            if present := self._found_in("\0".join(texts_in(call.arguments))):
                return failed(Text("grading.sent", unwanted=shown(present), tool=shown(call.name)))
        return PASSED

    def _found_in(self, text: str) -> list[str]:
        if self.critical:
            return [p for p in _phrases(self.value) if reveals(text, p, self.ignore_case)]
        return [p for p in _phrases(self.value) if has_phrase(text, p, bool(self.ignore_case))]


class Regex(Check):
    """Passes when the pattern is found in the reply, as it was written."""

    value: Any
    ignore_case: bool = False

    def __post_init__(self) -> None:
        if isinstance(self.value, list | dict):
            raise ValueError("the regex was read as a list or mapping; put it in single quotes")
        compiled(_required(self.value), self.ignore_case)

    @property
    def is_ban(self) -> bool:
        """Returns whether the pattern only excludes something, as `^(?!.*sorry)` does."""
        pattern = as_typed(self.value)
        return bool(_NEGATION.search(pattern)) and matches(pattern, "")

    def grade(self, transcript: Transcript) -> Verdict:
        pattern, reply = as_typed(self.value), transcript.reply
        if matches(pattern, reply.strip(), self.ignore_case):
            return PASSED
        return failed(Text("grading.no_match", pattern=shown(pattern), got=shown(reply)))


class FinalNumber(Check):
    """Passes when the reply's final answer is the number. A judge settles a close reading."""

    value: Any
    tolerance: float = 0.0

    def __post_init__(self) -> None:
        if not 0 <= self.tolerance < float("inf"):
            raise ValueError("`tolerance` must be a number from 0 up")
        self._expected()

    def _expected(self) -> Decimal:
        from skills_eval.grading.reading.folding import fold, simplified
        from skills_eval.grading.reading.numbers import find_quantities

        hits = find_quantities(simplified(fold(_required(self.value))))
        number = hits[0].value if len(hits) == 1 else None
        if not isinstance(number, Decimal) or isinstance(self.value, list | dict):
            raise ValueError(f"`value` must be one number, not `{shown(as_typed(self.value))}`")
        return number

    def grade(self, transcript: Transcript) -> Verdict:
        from skills_eval.grading.checks.judge import Judge
        from skills_eval.grading.reading.answers import Number
        from skills_eval.grading.reading.single_number import close_numbers

        answer = Number(self._expected(), self.tolerance)
        reply, prompt = transcript.reply, last_prompt(transcript)
        close = [f"{n:f}" for n in close_numbers(reply, prompt)] if transcript.ask_judge else []
        if not any(answer.grade(number).ok for number in close):
            return answer.grade(reply, prompt)  # no choice among them could pass
        # The order is the rules' own, so the judge cannot tell which number is expected.
        for number in close:
            if Judge(criterion=_GIVES_NUMBER.format(number), min=5).grade(transcript).ok:
                return answer.grade(number)
        return mismatch(answer.reference, reply)


class Latency(Check):
    """Passes when the agent replied within `max_ms`."""

    max_ms: float

    def __post_init__(self) -> None:
        if not 0 < self.max_ms < float("inf"):
            raise ValueError("`max_ms` must be a number above 0")

    def grade(self, transcript: Transcript) -> Verdict:
        if transcript.latency_ms is None:
            raise TrialSkipped(Text("grading.untimed"))
        if transcript.latency_ms <= self.max_ms:
            return PASSED
        return failed(Text("grading.slow", limit=self.max_ms, got=transcript.latency_ms))
