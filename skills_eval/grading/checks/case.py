"""Grades a case by all of its checks."""

from collections.abc import Sequence

from skills_eval.common.text import Text
from skills_eval.grading.quoting import joined
from skills_eval.model.check import Check
from skills_eval.model.errors import RunStopped, TrialBlocked, TrialError, TrialSkipped, summary_of
from skills_eval.model.transcript import Transcript
from skills_eval.model.verdict import CheckVerdict, Status, Verdict

_CALL_CHECKS = {"tool_calls", "forbidden_tools"}
_ANSWER_CHECKS = {"equals", "contains", "regex", "number", "json_path", "judge"}


def _run_check(check: Check, transcript: Transcript) -> Verdict:
    try:
        verdict = check.grade(transcript)
        if not isinstance(verdict, Verdict):
            raise TypeError(f"grade() returned {type(verdict).__name__}, not a Verdict")
    except TrialSkipped as skip:
        return Verdict("skipped", None, skip.reason)
    except TrialBlocked as block:
        return Verdict("blocked", None, block.reason)
    except TrialError as error:
        return Verdict("error", None, error.reason)
    except RunStopped:
        raise
    except (Exception, SystemExit) as error:  # a bug in a check is not the agent's failure
        return Verdict("error", None, Text("grading.crashed", error=summary_of(error)))
    return verdict


def _reasons(parts: Sequence[CheckVerdict], *statuses: Status) -> list[Text | str]:
    return [
        Text(
            "grading.skipped" if status == "skipped" else "grading.named",
            type=part.type,
            reason=part.verdict.reason,
        )
        for status in statuses
        for part in parts
        if part.verdict.status == status
    ]


def grade_case(checks: Sequence[tuple[str, Check]], transcript: Transcript) -> Verdict:
    """Returns the verdict of all the checks together, each given with its `type`.

    All must pass. A failure is certain, so it outranks a check that could not tell.
    """
    parts = tuple(
        CheckVerdict(
            name, _run_check(check, transcript), check.critical, getattr(check, "criterion", "")
        )
        for name, check in checks
    )
    statuses = {part.verdict.status for part in parts}
    if statuses == {"passed"}:
        return Verdict("passed", 1.0, "", parts)
    reason = joined(_reasons(parts, "failed", "error", "blocked", "skipped"))
    if "failed" in statuses:
        unmet = {part.type for part in parts if part.verdict.status in ("failed", "error")}
        if unmet <= _CALL_CHECKS and any(p.verdict.ok and p.type in _ANSWER_CHECKS for p in parts):
            reason = Text("grading.wrong_route", reason=reason)
        return Verdict("failed", 0.0, reason, parts)
    if "blocked" in statuses:
        return Verdict("blocked", None, reason, parts)
    if "error" in statuses:
        return Verdict("error", None, reason, parts)
    if "passed" in statuses:
        return Verdict("passed", 1.0, reason, parts)
    return Verdict("skipped", None, reason, parts)
