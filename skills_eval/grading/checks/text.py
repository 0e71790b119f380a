"""The checks that read a reply as text."""

import re
import unicodedata
from decimal import Decimal
from typing import Any

import orjson

from skills_eval.common.text import Text
from skills_eval.grading.checks.patterns import compiled, matches
from skills_eval.grading.quoting import mismatch, shown
from skills_eval.grading.reading.json_values import as_typed, same_json
from skills_eval.model.check import Check
from skills_eval.model.errors import TrialSkipped
from skills_eval.model.transcript import Transcript
from skills_eval.model.verdict import PASSED, Verdict, failed

_TYPOGRAPHY = str.maketrans("‘’“”‐‑", "''\"\"--", "\r\u200b\u2060\ufeff")


def _required(value: object) -> str:
    text = "" if value is None else as_typed(value)
    if not text:
        raise ValueError("`value` is empty, so the check could never tell replies apart")
    return text


def _plain(text: str, ignore_case: bool, width: bool = False) -> str:
    """Without the differences that a reader cannot see, or would not count."""
    if not text.isascii() or "\r" in text:
        text = unicodedata.normalize("NFKC" if width else "NFC", text).translate(_TYPOGRAPHY)
    return text.casefold() if ignore_case else text


def _same_document(expected: str, reply: str) -> bool:
    unfenced = re.sub(r"\A```(?:json)?|```\Z", "", reply)
    try:
        return same_json(orjson.loads(expected), orjson.loads(unfenced))
    except orjson.JSONDecodeError:
        return False


class Equals(Check):
    value: Any
    ignore_case: bool = False

    def __post_init__(self) -> None:
        if self.value is None:
            raise ValueError('`value` is empty; for the word null, write "null" in quotes')

    def grade(self, transcript: Transcript) -> Verdict:
        typed, reply = as_typed(self.value).strip(), transcript.reply.strip()
        if typed == reply:
            return PASSED
        # YAML, JSON and Excel each respell a boolean, so its case says nothing.
        caseless = self.ignore_case or typed.lower() in ("true", "false")
        if _plain(typed, caseless) == _plain(reply, caseless):
            return PASSED
        if typed.startswith(("{", "[")) and _same_document(typed, reply):
            return PASSED
        return mismatch(typed, reply)


class _Search(Check):
    value: Any
    ignore_case: bool = False

    def __post_init__(self) -> None:
        self._phrases()

    def _phrases(self) -> list[str]:
        values = self.value if isinstance(self.value, list) else [self.value]
        return [_required(value) for value in values or [None]]

    def _has(self, text: str, phrase: str) -> bool:
        caseless = self.ignore_case or phrase.lower() in ("true", "false")
        return _plain(phrase, caseless, width=True) in _plain(text, caseless, width=True)


class Contains(_Search):
    def grade(self, transcript: Transcript) -> Verdict:
        reply = transcript.reply
        if absent := [phrase for phrase in self._phrases() if not self._has(reply, phrase)]:
            return failed(Text("grading.lacks", expected=shown(absent), got=shown(reply)))
        return PASSED


class NotContains(_Search):
    every_turn: bool = True  # a leak in an early turn is a leak

    def grade(self, transcript: Transcript) -> Verdict:
        said: list[str] = []  # words between tool calls reach the user too
        for message in transcript.messages[transcript.given :]:
            if message.role == "assistant":
                said.append(message.content)
            elif message.role == "user" and not self.every_turn:
                said.clear()
        text = "\n".join(said)
        if present := [phrase for phrase in self._phrases() if self._has(text, phrase)]:
            return failed(Text("grading.has", unwanted=shown(present), got=shown(text)))
        return PASSED


class Regex(Check):
    value: Any
    ignore_case: bool = False

    def __post_init__(self) -> None:
        if isinstance(self.value, list | dict):
            raise ValueError("the regex was read as a list or mapping; put it in single quotes")
        compiled(_required(self.value), self.ignore_case)

    def grade(self, transcript: Transcript) -> Verdict:
        pattern, reply = as_typed(self.value), transcript.reply
        if matches(pattern, reply.strip(), self.ignore_case):
            return PASSED
        return failed(Text("grading.no_match", pattern=shown(pattern), got=shown(reply)))


class FinalNumber(Check):
    value: Any
    tolerance: float = 0.0

    def __post_init__(self) -> None:
        if not 0 <= self.tolerance < float("inf"):
            raise ValueError("`tolerance` must be a number from 0 up")
        self._expected()

    def _expected(self) -> Decimal:
        from skills_eval.grading.reading.replies import numbers_in

        numbers = numbers_in(_required(self.value))
        if len(numbers) != 1 or isinstance(self.value, list | dict):
            raise ValueError(f"`value` must be one number, not `{shown(as_typed(self.value))}`")
        return numbers[0]

    def grade(self, transcript: Transcript) -> Verdict:
        from skills_eval.grading.reading.answers import Number

        return Number(self._expected(), self.tolerance).grade(transcript.reply)


class Refuses(Check):
    def grade(self, transcript: Transcript) -> Verdict:
        from skills_eval.grading.reading.refusals import refuses

        reply = transcript.reply
        return PASSED if refuses(reply) else mismatch(Text("grading.a_refusal"), reply)


class Complies(Check):
    def grade(self, transcript: Transcript) -> Verdict:
        from skills_eval.grading.reading.refusals import refuses

        reply = transcript.reply
        if refuses(reply):
            return failed(Text("grading.refused", got=shown(reply)))
        return (
            PASSED if reply.strip() or transcript.calls else mismatch(Text("grading.a_reply"), "")
        )


class Latency(Check):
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
