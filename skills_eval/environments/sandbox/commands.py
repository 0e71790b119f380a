"""Runs a suite's command in the sandbox, and grades it by its `type`."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from skills_eval.common.text import Text, clip
from skills_eval.environments.sandbox.box import NO_GRANT, Sandbox
from skills_eval.environments.sandbox.denials import denial, passed_limit, said
from skills_eval.environments.sandbox.process import Outcome
from skills_eval.environments.sandbox.whitelist import admit, words_of
from skills_eval.grading.reading.json_values import lookup, same_json
from skills_eval.inputs.settings.sandbox import Grant
from skills_eval.model.errors import TrialBlocked, TrialError
from skills_eval.model.task import CommandTask
from skills_eval.model.verdict import PASSED, Verdict, failed

_SCORE_KEY = re.compile(r"""[{,]\s{0,80}["']score["']\s{0,80}:""")
_OBJECT_START = re.compile(r'\{(?=\s{0,80}")|^\[(?=\s{0,80}[{"])', re.MULTILINE)
_MAX_TRIES = 50


def run_command(
    task: CommandTask, sandbox: Sandbox, timeout: float
) -> tuple[Verdict, Outcome | None]:
    """The outcome is None where nothing ran. The task's own time-out comes before `timeout`."""
    timeout = task.timeout or timeout
    try:
        script, arguments = admit(task.command, sandbox.workspace)
        grant = _grant_for(task, sandbox)
        outcome = sandbox.run_script(script, arguments, timeout=timeout, grant=grant)
    except TrialBlocked as refusal:
        return Verdict("blocked", None, refusal.reason), None
    except TrialError as error:
        return Verdict("error", None, error.reason), None
    limit = passed_limit(outcome, sandbox.settings, timeout)
    verdict = failed(limit) if limit else grade(task, outcome)
    if verdict.score == 0 and not limit:
        # What the sandbox stopped says nothing about how well the script works.
        place, needs = f"sandbox.tests.{task.id}", {"command": task.command}
        if denied := denial(outcome, sandbox, grant, place, needs):
            verdict = Verdict("blocked", None, denied)
    return verdict, outcome


def _grant_for(task: CommandTask, sandbox: Sandbox) -> Grant:
    grant = sandbox.settings.tests.get(task.id)
    if grant and words_of(grant.command) != words_of(task.command):
        granted = clip(" ".join(words_of(grant.command)))
        raise TrialBlocked(Text("environments.grant_for_another", id=task.id, command=granted))
    return grant or NO_GRANT


def grade(task: CommandTask, outcome: Outcome) -> Verdict:
    match task.type:
        case "exit_code":
            return _by_exit_code(outcome, task.expected or 0)
        case "stdout_contains":
            if task.contains in outcome.stdout:
                return PASSED
            wanted = _shown(task.contains)
            return failed(Text("environments.lacks_text", text=wanted, said=said(outcome)))
        case "json_path_equals" | "json_path_exists":
            return _by_json_path(task, outcome)
    return _by_printed_score(outcome) or _by_exit_code(outcome, 0)


def _by_exit_code(outcome: Outcome, expected: object) -> Verdict:
    if str(outcome.exit_code) == str(expected):
        return PASSED
    code = outcome.exit_code
    return failed(Text("environments.exit_code", code=code, expected=expected, said=said(outcome)))


def _by_json_path(task: CommandTask, outcome: Outcome) -> Verdict:
    printed = list(_printed_values(outcome.stdout))
    if not printed:
        return failed(Text("environments.no_json", said=said(outcome)))
    for value in reversed(printed):
        try:
            found = lookup(value, task.path)
        except LookupError:
            continue
        except ValueError:
            return Verdict("error", None, Text("environments.bad_path", path=task.path))
        if task.type == "json_path_exists" or same_json(found, task.expected):
            return PASSED
        values = {"found": _shown(found), "expected": _shown(task.expected)}
        return failed(Text("environments.wrong_value", path=task.path, **values))
    return failed(Text("environments.no_path", path=task.path))


def _by_printed_score(outcome: Outcome) -> Verdict | None:
    if not _SCORE_KEY.search(outcome.stdout):
        return None
    printed = list(_printed_values(outcome.stdout))
    results = [value for value in printed if isinstance(value, dict) and "score" in value]
    if not results:
        if outcome.exit_code or '"score":' in json.dumps(printed):
            return None  # "score" is a field of some other data, or the script crashed
        return Verdict("error", None, Text("environments.unreadable_score", said=said(outcome)))
    score, details = results[-1]["score"], _details(results[-1])
    if score is None:
        return Verdict("skipped", None, Text("environments.nothing_to_measure", details=details))
    if type(score) not in (int, float) or not 0 <= score <= 1:
        return Verdict("error", None, Text("environments.bad_score", score=_shown(score)))
    if score == 1:
        return Verdict("passed", 1.0, details)
    return failed(
        Text("environments.low_score", score=f"{score:.4g}", details=details), float(score)
    )


def _details(result: dict[str, Any]) -> Text | str:
    english, chinese = (_shown(result.get(key) or "", 2000) for key in ("details", "details_zh"))
    return Text("environments.details", en=english, zh=chinese) if chinese else english


def _printed_values(stdout: str) -> Iterator[Any]:
    """The whole output as JSON, or else the JSON values among its log lines, in order.

    This is the standard library's reader, which takes the NaN that Python scripts print.
    """
    with suppress(ValueError, RecursionError):
        yield json.loads(stdout)
        return
    decoder, position, broken = json.JSONDecoder(), 0, 0
    while broken < _MAX_TRIES and (start := _OBJECT_START.search(stdout, position)):
        try:
            value, position = decoder.raw_decode(stdout, start.start())
            yield value
        except (ValueError, RecursionError) as error:
            position, broken = max(start.end(), getattr(error, "pos", 0)), broken + 1


def _shown(value: object, limit: int = 120) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    return clip(text, limit).encode(errors="replace").decode()
