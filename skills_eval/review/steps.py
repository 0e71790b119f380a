"""Pairs a turn's tool calls with their results, and finds open failures and loops among them."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from skills_eval.grading.reading.json_values import as_typed
from skills_eval.model.transcript import ToolCall, Transcript
from skills_eval.traces.failures import failed_call
from skills_eval.traces.turn import LoggedTurn

_LOOP = 3  # times that a call gives the same result
_NO_WORK = {"think", "todowrite", "update_plan"}
_WAITING = re.compile(r"poll|wait|sleep|status|output|write_stdin|snapshot|screenshot", re.I)
_READING = re.compile(r"read|get|list|search|find|grep|glob|fetch|look|query|view|skill", re.I)
_ERROR_RESULT = re.compile(
    r'\s*(?:error ?[:：]|错误[:：]|\{\s*"error"\s*:\s*(?:"[^"]|\{\s*"|true))', re.IGNORECASE
)
_FAULT = re.compile(
    r"timed? ?out|connection|network|unreachable|server error|service unavailable|rate.?limit|quota"
    r"|(?:status|http|error|code|upstream)\W{0,3}(?:5\d\d|429|401)\b|unauthorized|permission denied"
    r"|\bE(?:NOENT|ACCES|PERM|CONN)|no such (?:file|tool)|(?:file|command|tool \S+) not found"
    r"|file does not exist|exit(?:ed with)? code|traceback"
    r"|超时|连接|网络|限流|服务不可用|文件不存在",
    re.IGNORECASE,
)
_LONGEST_ERROR = 1000  # characters, where the log does not mark it


class Step(NamedTuple):
    """A tool call with its result."""

    call: ToolCall
    result: str
    failed: bool
    request: int  # the place of the message that made the call

    @property
    def broke(self) -> bool:
        """Whether the call failed by a fault. An answer such as "sold out" is none."""
        ends = f"{self.result[:_LONGEST_ERROR]} {self.result[-100:]}"
        return self.failed and bool(_FAULT.search(ends))

    @property
    def may_have_acted(self) -> bool:
        """Whether the call worked and, going by the tool's name, may have changed something."""
        return not (self.failed or _READING.search(self.call.name))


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
            failed = at in turn.failed_results or _is_error(message.content)
            steps.append(Step(call, message.content, failed, request))
    return steps


def _is_error(result: str) -> bool:
    return len(result) < _LONGEST_ERROR and bool(_ERROR_RESULT.match(result))


def work_in(steps: list[Step]) -> list[Step]:
    """Returns the steps without the agent's notes to itself."""
    return [step for step in steps if step.call.name.lower() not in _NO_WORK]


def open_failure(work: list[Step]) -> Step | None:
    """Returns a failed call of the agent's last round, if no call in that round worked."""
    last = [step for step in work if step.request == work[-1].request]
    return last[-1] if last and all(step.failed for step in last) else None


def looping(work: list[Step]) -> Step | None:
    """Returns a call that shows a loop."""
    with_text = [step for step in work if step.call.arguments or step.result]
    return (_stuck(with_text) or _repeated(with_text)) if len(with_text) >= _LOOP else None


def _stuck(work: list[Step]) -> Step | None:
    """Returns a call that met one error in three rounds, if its tool never worked again."""
    rounds: dict[str, dict[int, set[int]]] = defaultdict(lambda: defaultdict(set))
    stuck: dict[str, Step] = {}
    for step in work:
        tool, arguments = step.call.name, step.call.arguments
        if not step.failed:
            rounds.pop(tool, None)
            stuck.pop(tool, None)
        elif failure := failed_call(tool, step.result, lambda: arguments):  # noqa: B023
            rounds[tool][failure.fingerprint].add(step.request)
            if len(rounds[tool][failure.fingerprint]) >= _LOOP:
                stuck.setdefault(tool, step)
    return next(iter(stuck.values()), None)


def _repeated(work: list[Step]) -> Step | None:
    """Returns a call that gave one result three times, with no new work between."""
    counts: Counter[object] = Counter()
    seen = set()
    for step in work:
        arguments = as_typed(step.call.arguments)
        key = step.call.name, arguments, step.result
        if key not in seen:
            seen.add(key)
            counts.clear()
        counts[key] += 1
        if counts[key] >= _LOOP and (step.failed or not _WAITING.search(key[0] + arguments[:99])):
            return step
    return None
