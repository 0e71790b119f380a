"""Pass or fail for CI. A gate never passes on evidence that is missing."""

from typing import Literal

from skills_eval.common.text import Text, render
from skills_eval.model.errors import ExitCode
from skills_eval.model.run import Gate, Run
from skills_eval.scoring.naming import some
from skills_eval.scoring.summary import with_critical_check
from skills_eval.scoring.trials import is_scored

_Ruling = tuple[Literal["passed", "failed", "not_evaluated"], Text]


def evaluate_gates(run: Run, fail_under: float | None, fail_on_regression: bool) -> list[Gate]:
    """The gates asked for, and `critical` wherever a critical check failed or did not run."""
    rulings: dict[Literal["fail_under", "fail_on_regression", "critical"], _Ruling] = {}
    if fail_under is not None:
        rulings["fail_under"] = _fail_under(run, fail_under)
    if fail_on_regression:
        rulings["fail_on_regression"] = _fail_on_regression(run)
    if critical := _critical(run):
        rulings["critical"] = critical
    return [
        Gate(name, outcome, render(message, run.lang))
        for name, (outcome, message) in rulings.items()
    ]


def exit_code(run: Run) -> ExitCode:
    outcomes = {gate.outcome for gate in run.gates}
    if "failed" in outcomes:
        return ExitCode.GATE_FAILED
    if "not_evaluated" in outcomes or not run.complete:
        return ExitCode.INCOMPLETE
    return ExitCode.DONE


def _fail_under(run: Run, least: float) -> _Ruling:
    if not run.complete:
        return _incomplete(run)
    hidden, reason = _unexamined(run)
    score = run.overall_score
    if score is None:
        return "not_evaluated", reason or Text("scoring.gate_no_score")
    # It fails outright only if passing every unscored task would not have been enough.
    scored = {result.id for result in run.task_results if is_scored(result)}
    at_best = score + (100 - score) * len(hidden - scored) / (len(hidden | scored) or 1)
    if at_best < least:
        return "failed", Text("scoring.gate_under", score=score, least=least)
    if reason:
        return "not_evaluated", reason
    return "passed", Text("scoring.gate_not_under", score=score, least=least)


def _fail_on_regression(run: Run) -> _Ruling:
    if not run.complete:
        return _incomplete(run)
    change = run.trend_vs_last
    if change is None:
        return "not_evaluated", Text("scoring.gate_no_baseline")
    if change.verdict == "not_comparable":
        return "not_evaluated", Text("scoring.gate_not_comparable", reason=change.reason)
    figures = {"delta": change.overall_delta, "p": change.p_value, "n": change.shared_tasks}
    if change.verdict == "regressed":
        return "failed", Text("scoring.gate_regressed", **figures)
    if reason := _unexamined(run)[1]:
        return "not_evaluated", reason
    if change.detectable_drop is None:
        fell = (change.overall_delta or 0) < 0  # and the test could not have said so
        return "not_evaluated" if fell else "passed", Text("scoring.gate_too_few", **figures)
    return "passed", Text("scoring.gate_held", drop=change.detectable_drop, **figures)


def _critical(run: Run) -> _Ruling | None:
    if failed := run.summary.critical_failures:
        return "failed", Text("scoring.critical", ids=some(failed))
    if unknown := with_critical_check(run.task_results, "error", "skipped", "blocked"):
        return "not_evaluated", Text("scoring.gate_critical_unknown", ids=some(unknown))
    return None


def _incomplete(run: Run) -> _Ruling:
    return "not_evaluated", Text("scoring.gate_incomplete", reason=run.incomplete_reason)


def _unexamined(run: Run) -> tuple[set[str], Text | None]:
    """The tasks that could hide a failure, and why.

    A command that found nothing to examine and a generated task that does not apply to this
    agent are skipped by design, and hide nothing.
    """
    results = run.task_results
    causes = {
        "gate_skipped_checks": [
            r.id for r in results if any(check.status == "skipped" for check in r.checks)
        ],
        "gate_blocked": [r.id for r in results if r.status == "blocked"],
        "gate_skipped_cases": [
            r.id for r in results if r.status == "skipped" and r.kind == "agent" and not r.family
        ],
    }
    hidden = {name for ids in causes.values() for name in ids}
    reasons = (Text(f"scoring.{key}", ids=some(ids)) for key, ids in causes.items() if ids)
    return hidden, next(reasons, None)
