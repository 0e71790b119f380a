"""Picks the renderer for a format. Each is imported only when it is asked for."""

from collections.abc import Mapping, Sequence

from skills_eval.common.text import Lang
from skills_eval.model.run import HistoryLine, Run, TaskResult, encode_json
from skills_eval.model.trend import Series
from skills_eval.reports.blocks import Report
from skills_eval.reports.content import pages
from skills_eval.reports.content.limits import COMMENT, PAGE, SCREEN

Trials = Sequence[TaskResult] | Mapping[str, Sequence[TaskResult]]  # one run's, or each variant's
FORMATS_WITHOUT_JUNIT = ("terminal", "json", "markdown", "html")
_LIMITS = {"terminal": SCREEN, "markdown": COMMENT, "html": PAGE}


def render_report(
    report: Report, form: str, lang: Lang, on_terminal: bool, trials: Trials = ()
) -> str:
    """Returns a report as terminal, markdown or html. Only html has the `trials`."""
    if form == "html":
        from skills_eval.reports.html import to_html

        return to_html(report, lang, trials)
    if form == "markdown":
        from skills_eval.reports.markdown import to_markdown

        return to_markdown(report, lang)
    from skills_eval.reports.terminal import to_terminal

    return to_terminal(report, lang, on_terminal)


def every_trial(run: Run) -> list[TaskResult]:
    """Returns the scored trials, and then those that a gate asked for."""
    return [*run.task_results, *run.extra_trials]


def render_run(
    run: Run, form: str, lang: Lang, history: Sequence[HistoryLine], on_terminal: bool
) -> str:
    if form == "json":
        return encode_json(run).decode()
    if form == "junit":
        from skills_eval.reports.junit import to_junit

        return to_junit(run, lang)
    report = pages.run_report(run, lang, _LIMITS[form], history)
    return render_report(report, form, lang, on_terminal, every_trial(run))


def render_comparison(run: Run, form: str, lang: Lang, on_terminal: bool) -> str:
    if form == "json":
        return encode_json(run.trend_vs_last).decode()
    report = pages.comparison_report(run, lang, _LIMITS[form])
    return render_report(report, form, lang, on_terminal, every_trial(run))


def render_trend(series: Sequence[Series], form: str, lang: Lang, on_terminal: bool) -> str:
    if form == "json":
        return encode_json(series).decode()
    return render_report(pages.trend_report(series, _LIMITS[form]), form, lang, on_terminal)
