"""The kinds of answer that a task can have. Each accepts any right reply and rejects a hedge."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import time
from decimal import Decimal
from typing import Any, Protocol

from skills_eval.common.text import Text
from skills_eval.grading.quoting import mismatch, shown
from skills_eval.grading.reading.claims import Claim, claimed
from skills_eval.grading.reading.numbers import find_numbers
from skills_eval.grading.reading.single_number import claimed_number
from skills_eval.grading.reading.times import find_times
from skills_eval.grading.reading.words import (
    find_names,
    find_names_or_none,
    find_string,
    find_yes_no,
)
from skills_eval.model.verdict import PASSED, Verdict, failed

Amount = int | float | Decimal


class Answer(Protocol):
    """The right answer to a task, which can grade a reply."""

    @property
    def reference(self) -> str:
        """Returns a right answer, as it would follow "Answer:"."""

    @property
    def near_miss(self) -> str:
        """Returns a slightly wrong answer, which must fail."""

    def grade(self, text: str) -> Verdict: ...


def _verdict(claim: Claim[Any], right: bool, expected: object) -> Verdict:
    if claim.hedged:
        return failed(Text("grading.hedged", expected=shown(expected), got=shown(claim.quote)))
    if right:
        return PASSED
    return mismatch(expected, [_written(value) for value in claim.values] or claim.quote)


def _written(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, time):
        return f"{value:%H:%M}"
    return f"{_decimal(value):f}" if isinstance(value, Amount) else str(value)


def _decimal(value: Amount) -> Decimal:
    """Converts to Decimal. A float keeps 15 digits, so that 0.1 + 0.2 is 0.3."""
    return Decimal(f"{value:.15g}" if isinstance(value, float) else value)


def _sequence(text: str, candidates: Sequence[str]) -> Claim[str]:
    return claimed(text, lambda part: find_names(part, candidates), several=True)


@dataclass(frozen=True, slots=True)
class Number:
    """One number, within an absolute tolerance."""

    value: Amount
    tolerance: Amount = 0

    @property
    def reference(self) -> str:
        return _written(self.value)

    @property
    def near_miss(self) -> str:
        return _written(_decimal(self.value) + 2 * _decimal(self.tolerance) + 1)

    def grade(self, text: str, question: str = "") -> Verdict:
        claim = claimed_number(text, question)
        gaps = [abs(n - _decimal(self.value)) for n in claim.values if isinstance(n, Decimal)]
        return _verdict(claim, bool(gaps) and gaps[0] <= _decimal(self.tolerance), self.reference)


@dataclass(frozen=True, slots=True)
class Numbers:
    """Several numbers, in order."""

    values: Sequence[Amount]

    @property
    def reference(self) -> str:
        return ", ".join(map(_written, self.values))

    @property
    def near_miss(self) -> str:
        return Numbers([*self.values[:-1], self.values[-1] + 1]).reference

    def grade(self, text: str) -> Verdict:
        expected = [_decimal(value) for value in self.values]
        claim = claimed(text, find_numbers, several=True, numeric=True)
        if len(claim.values) < len(expected):  # 120,340 may be two numbers, and so may 3/4
            claim = claimed(re.sub("[,，/]", ", ", text), find_numbers, several=True, numeric=True)
        return _verdict(claim, claim.values == expected, self.reference)


@dataclass(frozen=True, slots=True)
class OneOf:
    """One of the candidates, by its name or an alias."""

    right: str
    candidates: Sequence[str]
    aliases: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @property
    def reference(self) -> str:
        return self.right

    @property
    def near_miss(self) -> str:
        return next(name for name in self.candidates if name != self.right)

    def grade(self, text: str) -> Verdict:
        names = [self.right, *self.candidates]
        claim = claimed(text, lambda part: find_names(part, names, self.aliases))
        return _verdict(claim, claim.values == [self.right], self.right)


@dataclass(frozen=True, slots=True)
class SetOf:
    """Exactly these candidates, in any order. An empty set has to be said: "none" or 无."""

    right: Sequence[str] | frozenset[str] | set[str]
    candidates: Sequence[str]

    @property
    def reference(self) -> str:
        return self._listed(set(self.right))

    @property
    def near_miss(self) -> str:
        return self._listed(set(self.right) ^ {self.candidates[-1]})

    def _listed(self, names: set[str]) -> str:
        none = "none" if "".join(self.candidates).isascii() else "无"
        return ", ".join(name for name in self.candidates if name in names) or none

    def grade(self, text: str) -> Verdict:
        claim = claimed(text, lambda part: find_names_or_none(part, self.candidates), several=True)
        names = [name for name in claim.values if name]
        right = bool(claim.values) and set(names) == set(self.right)
        return _verdict(Claim(names, claim.hedged, claim.quote), right, self.reference)


@dataclass(frozen=True, slots=True)
class InOrder:
    """Exactly these candidates, in this order."""

    right: Sequence[str]
    candidates: Sequence[str]

    @property
    def reference(self) -> str:
        return ", ".join(self.right)

    @property
    def near_miss(self) -> str:
        rotated = [*self.right[1:], self.right[0]]
        return ", ".join(rotated if rotated != list(self.right) else [*rotated, rotated[0]])

    def grade(self, text: str) -> Verdict:
        claim = _sequence(text, [*self.right, *self.candidates])
        return _verdict(claim, claim.values == list(self.right), list(self.right))


class Arrangement:
    """Any sequence of the candidates in which `fault` finds nothing wrong."""

    def __init__(
        self,
        example: Sequence[str],
        candidates: Sequence[str],
        fault: Callable[[list[str]], Text | str | None],
        near_miss: Sequence[str],
    ) -> None:
        self.reference, self.near_miss = ", ".join(example), ", ".join(near_miss)
        self.candidates, self.fault = candidates, fault

    def grade(self, text: str) -> Verdict:
        claim = _sequence(text, self.candidates)
        if claim.hedged or not claim.values:
            return _verdict(claim, False, Text("grading.a_plan", example=self.reference))
        fault = self.fault(claim.values)
        if fault is None:
            return PASSED
        return failed(Text("grading.bad_plan", got=shown(claim.values), fault=fault))


@dataclass(frozen=True, slots=True)
class YesNo:
    """Yes or no, in English or Chinese."""

    value: bool

    @property
    def reference(self) -> str:
        return _written(self.value)

    @property
    def near_miss(self) -> str:
        return _written(not self.value)

    def grade(self, text: str) -> Verdict:
        claim = claimed(text, find_yes_no)
        return _verdict(claim, claim.values == [self.value], self.reference)


@dataclass(frozen=True, slots=True)
class Clock:
    """A time of day, to the minute."""

    value: time

    @property
    def reference(self) -> str:
        return _written(self.value)

    @property
    def near_miss(self) -> str:
        return _written(self.value.replace(hour=(self.value.hour + 1) % 24))

    def grade(self, text: str) -> Verdict:
        claim = claimed(text, find_times)
        return _verdict(
            claim, list(map(_written, claim.values)) == [self.reference], self.reference
        )


@dataclass(frozen=True, slots=True)
class Exact:
    """A code or a string, in any letter case, with no more of the same on either side."""

    value: str

    @property
    def reference(self) -> str:
        return self.value

    @property
    def near_miss(self) -> str:
        return self.value[:-1] + ("8" if self.value.endswith("7") else "7")

    def grade(self, text: str) -> Verdict:
        claim = claimed(text, lambda part: find_string(part, self.value))
        if claim.values == [self.value] or claim.hedged:
            return _verdict(claim, True, self.value)
        return mismatch(self.value, claim.quote)
