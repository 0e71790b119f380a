"""Takes a case's expected numbers from what a skill's script really printed."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from skills_eval.grading.checks.text import Contains, Regex
from skills_eval.model.run import TaskResult
from skills_eval.model.transcript import Message, Transcript

_MOST_NUMBERS = 6
_FIGURE = re.compile(r"\d{4}-\d\d-\d\d|\d+(?::\d\d)+|\d+(?:,\d{3}(?!\d))*(?:\.\d+)*")
_NUMBER = re.compile(r"([1-9][\d,]*|0)(?:\.(\d*?)0*)?")


def _printed(result: TaskResult) -> str:
    """Returns the output of the commands that the agent ran, apart from reading the skill."""
    messages = result.transcripts[0]
    commands = {
        call.id
        for message in messages
        for call in message.tool_calls
        if {"command", "cmd"} & call.object_arguments.keys()
        and "SKILL.md" not in str(call.arguments)
    }
    return "\n".join(m.content for m in messages if m.role == "tool" and m.tool_call_id in commands)


def _check(figure: str) -> dict[str, Any]:
    """Returns a check for the figure that allows for thousands separators and closing zeros."""
    if not (number := _NUMBER.fullmatch(figure)):
        return {"type": "contains", "value": figure}
    whole, decimals = number[1].replace(",", ""), number[2]
    if len(whole) <= 3:
        return {"type": "contains", "value": f"{whole}.{decimals}" if decimals else whole}
    digits = re.sub(r"\B(?=(\d{3})+$)", ",?", whole)
    end = rf"\.{decimals}0*(?!\d)" if decimals else r"(?!\d|\.\d*[1-9])"
    return {"type": "regex", "value": rf"(?<![\d.]){digits}{end}"}


def _holds(check: dict[str, Any], text: str) -> bool:
    kind = Regex if check["type"] == "regex" else Contains
    return kind(value=check["value"]).grade(Transcript([Message("assistant", text)])).ok


def _found_in_all(results: Sequence[TaskResult]) -> Iterator[dict[str, Any]]:
    texts = [text for result in results for text in (result.reply, _printed(result))]
    figures = dict.fromkeys(_FIGURE.findall(results[0].reply))
    for figure in sorted(figures, key=len, reverse=True):
        if all(_holds(_check(figure), text) for text in texts):
            yield _check(figure)


def result_checks(results: Sequence[TaskResult]) -> list[dict[str, Any]]:
    """Returns checks for the figures that were both printed and passed on in every trial.

    The request's own figures prove nothing, and today's date would not last.
    """
    known = f"{results[0].prompt} {datetime.now().astimezone():%Y-%m-%d}"
    checks = {check["value"]: check for check in _found_in_all(results) if not _holds(check, known)}
    return list(checks.values())[:_MOST_NUMBERS]
