"""Pass or fail for CI. A gate never passes on evidence that is missing."""

from typing import Literal

from skills_eval.common.text import Text, render
from skills_eval.model.comparison import Comparison
from skills_eval.model.dimension import title
from skills_eval.model.errors import ExitCode
from skills_eval.model.run import Gate, Run
from skills_eval.scoring.naming import some
from skills_eval.scoring.summary import with_critical_check
from skills_eval.scoring.trials import could_hide_a_failure, is_scored

_Ruling = tuple[Literal["passed", "failed", "not_evaluated"], Text]


def evaluate_gates(run: Run, fail_under: float | None, fail_on_regression: bool) -> list[Gate]:
    """Returns the gates asked for, and `critical` if a critical check failed or did not run."""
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
    guess = score + (100 - score) * len(hidden - scored) / (len(hidden | scored) or 1)
    at_worst, at_best = run.score_range or (score, guess)
    if at_best < least:
        return "failed", Text("scoring.gate_under", score=score, least=least)
    if reason:
        return "not_evaluated", reason
    if at_worst < least:
        errors = some(result.id for result in run.task_results if result.status == "error")
        figures = {"low": at_worst, "high": at_best, "least": least}
        return "not_evaluated", Text("scoring.gate_errors", ids=errors, **figures)
    return "passed", Text("scoring.gate_not_under", score=score, least=least)


def _fail_on_regression(run: Run) -> _Ruling:
    change = run.trend_vs_last
    if change and change.broken:
        return "failed", Text("scoring.gate_broken", n=len(change.broken), ids=some(change.broken))
    if not run.complete:
        return _incomplete(run)
    if change is None:
        return "not_evaluated", Text("scoring.gate_no_baseline")
    figures = {"delta": change.overall_delta, "p": change.p_value, "n": change.shared_tasks}
    if change.verdict == "regressed":
        fallen = [n for n, d in change.dimension_changes.items() if d.significant and d.delta < 0]
        if fallen and (change.confidence_interval or (0, 0))[1] >= 0:
            return "failed", Text("scoring.gate_dimension", names=some(map(title, fallen)))
        return "failed", Text("scoring.gate_regressed", **figures)
    if doubt := _doubt(run, change):
        return "not_evaluated", doubt
    if change.detectable_drop is None:
        # A fall that no retrial has made good, and that the test could not have shown.
        fell = (change.overall_delta or 0) < 0 and not _retrials_passed(run)
        return "not_evaluated" if fell else "passed", Text("scoring.gate_too_few", **figures)
    return "passed", Text("scoring.gate_held", drop=change.detectable_drop, **figures)


def _retrials_passed(run: Run) -> bool:
    return any(
        result.status == "passed" and result.purpose == "retrial" for result in run.extra_trials
    )


def _doubt(run: Run, change: Comparison) -> Text | None:
    """Returns why a regression cannot be ruled out, though none was found."""
    lists = {"edited": change.edited, "removed": change.removed}
    if said := [
        Text(f"scoring.cases_{key}", ids=some(ids, 10)) for key, ids in lists.items() if ids
    ]:
        return Text("scoring.gate_needs_accept", changes=said, run_id=run.run_id)
    if change.verdict == "not_comparable":
        return Text("scoring.gate_not_comparable", reason=change.reason)
    if reason := _unexamined(run)[1]:
        return reason
    return Text("scoring.gate_undecided", ids=some(change.undecided)) if change.undecided else None


def _critical(run: Run) -> _Ruling | None:
    if failed := run.summary.critical_failures:
        return "failed", Text("scoring.critical", ids=some(failed))
    if unknown := with_critical_check(run.task_results, "error", "skipped", "blocked"):
        return "not_evaluated", Text("scoring.gate_critical_unknown", ids=some(unknown))
    return None


def _incomplete(run: Run) -> _Ruling:
    return "not_evaluated", Text("scoring.gate_incomplete", reason=run.incomplete_reason)


def _unexamined(run: Run) -> tuple[set[str], Text | None]:
    """Returns the skipped and blocked tasks that could hide a failure, and why."""
    results = run.task_results
    causes = {
        "gate_skipped_checks": [
            r.id for r in results if any(check.status == "skipped" for check in r.checks)
        ],
        "gate_blocked": [r.id for r in results if r.status == "blocked"],
        "gate_skipped_cases": [
            r.id for r in results if r.status == "skipped" and could_hide_a_failure(r)
        ],
    }
    hidden = {name for ids in causes.values() for name in ids}
    reasons = (Text(f"scoring.{key}", ids=some(ids)) for key, ids in causes.items() if ids)
    return hidden, next(reasons, None)
