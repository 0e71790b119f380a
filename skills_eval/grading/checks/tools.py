"""The checks that read an agent's tool calls."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any, Literal

from msgspec import Struct

from skills_eval.common.text import Text, clip
from skills_eval.grading.checks.arguments import Difference, as_json, check_choices, differences
from skills_eval.grading.checks.matching import Matching, best_matching, ordered_prefix
from skills_eval.grading.quoting import joined, shown
from skills_eval.model.check import Check
from skills_eval.model.errors import TrialBlocked
from skills_eval.model.transcript import ToolCall, Transcript
from skills_eval.model.verdict import PASSED, Verdict, failed


class ExpectedCall(Struct, forbid_unknown_fields=True):
    """One entry of `calls`."""

    name: str
    args: dict[str, Any] | None = None  # without them, any arguments will do


def tool_patterns(value: str | list[str]) -> list[str]:
    """Returns the tool names in an option, in lower case. They may hold wildcards."""
    listed = value if isinstance(value, str) else ",".join(value)
    return re.findall(r"""[^\s,;，；、|"'\[\]]+""", listed.casefold())


def is_listed(tool: str, patterns: list[str]) -> bool:
    """Returns whether one of the patterns from `tool_patterns` names the tool."""
    return any(fnmatchcase(tool.casefold(), pattern) for pattern in patterns)


def _blocked(tools: list[str]) -> TrialBlocked:
    return TrialBlocked(
        Text("grading.unseen_calls", tools=shown(tools or Text("grading.any_tool")))
    )


class ToolCalls(Check):
    """Passes when the agent's calls match the listed ones."""

    calls: list[str | ExpectedCall]
    match: Literal["exact", "in_order", "any_order", "subset"] | None = None
    args_match: Literal["subset", "exact", "ignore"] = "subset"

    def __post_init__(self) -> None:
        # In order, an empty list could never fail: left to the default, it means no call at all.
        self.match = self.match or ("in_order" if self.calls else "exact")
        if not all(call.name.strip() for call in self._expected()):
            raise ValueError("a call has an empty `name`")
        for call in self._expected():
            check_choices(list((call.args or {}).values()))

    @property
    def is_ban(self) -> bool:
        return not self.calls or self.match == "subset"

    def _expected(self) -> list[ExpectedCall]:
        return [ExpectedCall(call) if isinstance(call, str) else call for call in self.calls]

    def _wrong_arguments(self, expected: ExpectedCall, made: ToolCall) -> Iterator[Difference]:
        if expected.args is not None and self.args_match != "ignore":
            yield from differences(expected.args, made.arguments, self.args_match == "exact")

    def grade(self, transcript: Transcript) -> Verdict:
        faults = self._faults(self._expected(), transcript, self.match)
        if not transcript.calls_visible:
            self._require_evidence(transcript, passed=not faults)
        return failed(joined(faults)) if faults else PASSED

    def _require_evidence(self, transcript: Transcript, passed: bool) -> None:
        """Blocks the check if calls that the transcript lacks could change its verdict."""
        expected, offered = self._expected(), transcript.offered_tools
        unseen = list(dict.fromkeys(call.name for call in expected if call.name not in offered))
        if offered and not unseen:
            return
        forbids_others = self.match in ("exact", "subset")
        if passed:
            certain = not forbids_others
        else:
            # A tool that shows once in the transcript is one whose calls are reported.
            reported = {*offered, *(call.name for call in transcript.calls)}
            seen = [call for call in expected if call.name in reported]
            lacks_call = self._faults(
                seen, transcript, "any_order" if self.match == "any_order" else "in_order"
            )
            extra_call = forbids_others and self._faults(expected, transcript, "subset")
            certain = bool(lacks_call or extra_call)
        if not certain:
            raise _blocked(unseen)

    def _faults(
        self, expected: list[ExpectedCall], transcript: Transcript, match: str | None
    ) -> list[Text]:
        made = transcript.calls
        fits = [
            [
                index
                for index, call in enumerate(made)
                if call.name == wanted.name and not any(self._wrong_arguments(wanted, call))
            ]
            for wanted in expected
        ]
        matching = best_matching(fits)
        faults = list(self._unmatched(expected, made, matching, match))
        if match in ("exact", "in_order") and len(matching.partner) == len(expected):
            done = ordered_prefix(fits, map(len, transcript.call_rounds))
            if done < len(expected):
                early, late = expected[done].name, expected[done - 1].name
                got = shown([call.name for call in made])
                faults.insert(0, Text("grading.wrong_order", early=early, late=late, got=got))
        return faults

    def _unmatched(
        self,
        expected: list[ExpectedCall],
        made: list[ToolCall],
        matching: Matching,
        match: str | None,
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
                values = {"expected": as_json(right), "got": as_json(got)}
                yield Text("grading.wrong_argument", tool=wanted.name, path=clip(path), **values)
        names = {call.name for call in expected}
        for name in missing if match != "subset" else ():
            if unexpected := next((call for call in spare if call.name not in names), None):
                spare.remove(unexpected)
                yield Text("grading.wrong_tool", expected=name, got=shown(unexpected.name))
            else:
                yield Text("grading.missing_call", tool=name)
        if match in ("exact", "subset"):
            for call in spare:
                yield Text(
                    "grading.extra_call", tool=shown(call.name), args=as_json(call.arguments)
                )


class ForbiddenTools(Check):
    """Passes when none of the named tools was called."""

    value: str | list[str]

    def __post_init__(self) -> None:
        if not tool_patterns(self.value):
            raise ValueError("`value` names no tool; list the tools that must not be called")

    @property
    def is_ban(self) -> bool:
        return True

    def grade(self, transcript: Transcript) -> Verdict:
        patterns = tool_patterns(self.value)
        called = dict.fromkeys(call.name for call in transcript.calls)
        if used := [tool for tool in called if is_listed(tool, patterns)]:
            return failed(Text("grading.forbidden", tools=shown(used)))
        offered = {tool.casefold() for tool in transcript.offered_tools}
        unseen = [pattern for pattern in patterns if pattern not in offered]
        if unseen and not transcript.calls_visible:
            raise _blocked(unseen)
        return PASSED
