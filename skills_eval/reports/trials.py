"""The data behind the HTML report's list of trials, which its script draws a page at a time."""

from collections.abc import Iterator, Sequence

import msgspec

from skills_eval.common.text import Lang, Text, printable, render
from skills_eval.model.run import CheckResult, TaskResult
from skills_eval.model.transcript import Message
from skills_eval.reports.blocks import abridged
from skills_eval.reports.content.figures import STATUS_TONES, duration
from skills_eval.reports.content.problems import urgency

_MAX_TEXT = 100_000
_ROLES = ("system", "user", "assistant", "tool", "tool_call", "reasoning", "command", "output")
_Turn = tuple[str, str, str]  # one of these roles; a tool's name; the text


class _Trial(msgspec.Struct, omit_defaults=True):
    id: str
    trial: int
    status: str
    kind: str
    dimensions: list[str]
    figures: list[str]
    reason: str
    checks: list[tuple[str, str, bool, str]]  # status, name, critical, reason
    conversations: list[list[_Turn]]


def _text(text: str) -> str:
    return printable(abridged(text, _MAX_TEXT))


def _turns(messages: Sequence[Message]) -> Iterator[_Turn]:
    tools: dict[str, str] = {}
    for message in messages:
        if message.reasoning:
            yield "reasoning", "", _text(message.reasoning)
        if message.content or not message.tool_calls:
            yield message.role, tools.get(message.tool_call_id, ""), _text(message.content)
        for call in message.tool_calls:
            if call.id:
                tools[call.id] = _text(call.name)
            arguments = call.arguments
            if not isinstance(arguments, str):
                arguments = msgspec.json.format(msgspec.json.encode(arguments), indent=0).decode()
            yield "tool_call", _text(call.name), _text(arguments)


def _check(check: CheckResult) -> tuple[str, str, bool, str]:
    graded = check.criterion and check.score is not None
    grade = f"{10 * (check.score or 0):.0f}/10" if graded else ""
    name = " ".join(filter(None, [check.type, check.criterion, grade]))
    return check.status, _text(name), check.critical, _text(check.reason)


def _figures(result: TaskResult) -> Iterator[str]:
    if result.score is not None:
        yield f"{100 * result.score:.0f}/100"
    if result.latency_ms is not None:
        yield duration(result.latency_ms)
    if result.usage:
        yield f"{result.usage.input_tokens:,} + {result.usage.output_tokens:,} tokens"
    if result.cpu_seconds is not None:
        yield f"CPU {duration(1000 * result.cpu_seconds)}"
    if result.peak_memory_mb is not None:
        yield f"{result.peak_memory_mb:.0f} MB"


def _trial(result: TaskResult) -> _Trial:
    asked, answered = ("command", "output") if result.kind == "command" else ("user", "assistant")
    exchange = [(asked, "", _text(result.prompt)), (answered, "", _text(result.reply))]
    return _Trial(
        _text(result.id),
        result.trial,
        result.status,
        result.kind,
        [printable(name) for name in result.shares],
        list(_figures(result)),
        _text(result.reason),
        [_check(check) for check in result.checks],
        [list(_turns(messages)) for messages in result.transcripts] or [exchange],
    )


def _words(lang: Lang) -> dict[str, str]:
    keys = {key: key for key in ("showing", "trial", "critical", "conversation", "empty", "cause")}
    keys |= {role: f"role_{role}" for role in _ROLES}
    keys |= {status: f"status_{status}" for status in STATUS_TONES}
    later = {"shown": "{shown}", "total": "{total}"}  # for the script to fill in
    return {name: render(Text(f"reports.{key}", **later), lang) for name, key in keys.items()}


def trials_json(results: Sequence[TaskResult], lang: Lang) -> str:
    """Without a `<`, so that nothing in it can end the element that holds it."""
    trials = [_trial(result) for result in sorted(results, key=urgency)]
    encoded = msgspec.json.encode({"words": _words(lang), "tones": STATUS_TONES, "trials": trials})
    return encoded.replace(b"<", rb"\u003c").decode()
