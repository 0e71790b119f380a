"""The checks that read an agent's tool calls."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any, Literal

from msgspec import Struct

from skills_eval.common.text import Text, clip
from skills_eval.grading.checks.matching import Matching, best_matching, ordered_prefix
from skills_eval.grading.quoting import joined, shown
from skills_eval.grading.reading.json_values import as_typed, same_json
from skills_eval.model.check import Check
from skills_eval.model.transcript import ToolCall, Transcript
from skills_eval.model.verdict import PASSED, Verdict, failed

_ABSENT = Text("grading.absent")

Difference = tuple[str, object, object]  # where, what was expected, what came


class ExpectedCall(Struct, forbid_unknown_fields=True):
    name: str
    args: dict[str, Any] | None = None  # without them, any arguments will do


def _differences(expected: Any, got: Any, exact: bool, path: str = "") -> Iterator[Difference]:
    if isinstance(expected, dict) and isinstance(got, dict):
        for key in expected | got if exact else expected:
            inner = f"{path}.{key}" if path else key
            yield from _differences(expected.get(key, _ABSENT), got.get(key, _ABSENT), exact, inner)
    elif isinstance(expected, list) and isinstance(got, list) and len(expected) == len(got):
        for index, item in enumerate(expected):
            yield from _differences(item, got[index], exact, f"{path}[{index}]")
    elif not same_json(expected, got):
        yield path or "$", expected, got


def _as_json(value: object) -> object:
    """With its quotes, so that "5" and 5 can be told apart."""
    return value if value is _ABSENT else clip(as_typed([value])[1:-1])


class ToolCalls(Check):
    calls: list[str | ExpectedCall]
    match: Literal["exact", "in_order", "any_order", "subset"] | None = None
    args_match: Literal["subset", "exact", "ignore"] = "subset"

    def __post_init__(self) -> None:
        # In order, an empty list could never fail: left to the default, it means no call at all.
        self.match = self.match or ("in_order" if self.calls else "exact")
        if not all(call.name.strip() for call in self._expected()):
            raise ValueError("a call has an empty `name`")

    def _expected(self) -> list[ExpectedCall]:
        return [ExpectedCall(call) if isinstance(call, str) else call for call in self.calls]

    def _wrong_arguments(self, expected: ExpectedCall, made: ToolCall) -> Iterator[Difference]:
        if expected.args is not None and self.args_match != "ignore":
            yield from _differences(expected.args, made.arguments, self.args_match == "exact")

    def grade(self, transcript: Transcript) -> Verdict:
        expected, made = self._expected(), transcript.calls
        fits = [
            [
                index
                for index, call in enumerate(made)
                if call.name == wanted.name and not any(self._wrong_arguments(wanted, call))
            ]
            for wanted in expected
        ]
        matching = best_matching(fits)
        faults = list(self._unmatched(expected, made, matching))
        if self.match in ("exact", "in_order") and len(matching.partner) == len(expected):
            done = ordered_prefix(fits, map(len, transcript.call_rounds))
            if done < len(expected):
                early, late = expected[done].name, expected[done - 1].name
                got = shown([call.name for call in made])
                faults.insert(0, Text("grading.wrong_order", early=early, late=late, got=got))
        return failed(joined(faults)) if faults else PASSED

    def _unmatched(
        self, expected: list[ExpectedCall], made: list[ToolCall], matching: Matching
    ) -> Iterator[Text]:
        """Names the fault behind each call that found no partner, on either side."""
        spare = [call for index, call in enumerate(made) if index not in matching.owner]
        missing = []
        for wanted in (
            call for index, call in enumerate(expected) if index not in matching.partner
        ):
            tries = [call for call in spare if call.name == wanted.name]
            if not tries:
                missing.append(wanted.name)
                continue
            nearest = min(tries, key=lambda call: len(list(self._wrong_arguments(wanted, call))))
            spare.remove(nearest)
            for path, right, got in self._wrong_arguments(wanted, nearest):
                values = {"expected": _as_json(right), "got": _as_json(got)}
                yield Text("grading.wrong_argument", tool=wanted.name, path=clip(path), **values)
        names = {call.name for call in expected}
        for name in missing if self.match != "subset" else ():
            if stranger := next((call for call in spare if call.name not in names), None):
                spare.remove(stranger)
                yield Text("grading.wrong_tool", expected=name, got=shown(stranger.name))
            else:
                yield Text("grading.missing_call", tool=name)
        if self.match in ("exact", "subset"):
            for call in spare:
                yield Text(
                    "grading.extra_call", tool=shown(call.name), args=_as_json(call.arguments)
                )


class ForbiddenTools(Check):
    value: str | list[str]

    def __post_init__(self) -> None:
        if not self._names():
            raise ValueError("`value` names no tool; list the tools that must not be called")

    def _names(self) -> list[str]:
        listed = self.value if isinstance(self.value, str) else ",".join(self.value)
        return re.findall(r"""[^\s,;，；、|"'\[\]]+""", listed.casefold())

    def grade(self, transcript: Transcript) -> Verdict:
        names = self._names()
        called = dict.fromkeys(call.name for call in transcript.calls)
        used = [tool for tool in called if any(fnmatchcase(tool.casefold(), n) for n in names)]
        return failed(Text("grading.forbidden", tools=shown(used))) if used else PASSED
