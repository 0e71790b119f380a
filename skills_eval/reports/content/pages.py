"""The three reports, each as its sections in order."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from skills_eval.common.text import Lang, Text, clip
from skills_eval.model.run import HistoryLine, Run
from skills_eval.model.trend import Series
from skills_eval.reports.blocks import Block, Paragraph, Report, Section, Span, Words, note
from skills_eval.reports.content import causes, dimensions, facts, history, problems
from skills_eval.reports.content.differences import differences
from skills_eval.reports.content.figures import moment
from skills_eval.reports.content.flips import flips, shown_flips
from skills_eval.reports.content.limits import Limits
from skills_eval.reports.content.story import has_regressed
from skills_eval.reports.content.verdict import recap, verdict
from skills_eval.scoring.trend import series

_COMPARED_FLIPS = 20  # they are what `compare` is run for
_OPEN_BLOCKS = 6  # a page folds the flips after these, so that the rest of it stays in reach


def run_report(run: Run, lang: Lang, limits: Limits, earlier: Sequence[HistoryLine] = ()) -> Report:
    key = "reports.see_json" if limits.deep else "reports.see_html"
    limits = replace(limits, elsewhere=Text(key, command=f"smartness-eval show {run.run_id}"))
    trend = [
        block
        for each in series(earlier if limits.deep else ())
        for block in history.beside_run(each, told=has_regressed(run))
    ]
    # With the list of trials below it, this section is for readers who have scripts off.
    cases = replace(limits, rows=limits.samples) if limits.deep else limits
    shown = shown_flips(run.trend_vs_last, limits) if run.trend_vs_last else []
    fallen = {flip.id for flip in shown if flip.after < flip.before}
    failures = problems.failures(run, cases, fallen)
    sections = [
        *_opening(run, lang, limits, earlier),
        _section("trend", trend),
        _section("risks", problems.risks(run, lang, limits)),
        _section("other_failures" if fallen else "failures", failures, folded=limits.deep),
        _section("opinions", dimensions.opinions(run, limits)),
        _section("figures", facts.figures(run, limits)),
        _section("evidence", facts.evidence(run) if limits.deep else (), folded=True),
        _section("sandbox", facts.sandbox(run), folded=True),
    ]
    title = Text("reports.run_title", name=run.agent["name"])
    return _report(run, title, _about(run), sections)


def comparison_report(run: Run, lang: Lang, limits: Limits) -> Report:
    baselines = run.trend_vs_last.baseline_run_ids if run.trend_vs_last else []
    limits = replace(
        limits, flips=max(limits.flips, _COMPARED_FLIPS), elsewhere=_other_format(limits)
    )
    title = Text("reports.comparison_title", run=run.run_id, baselines=baselines)
    sections = _opening(run, lang, limits)
    return _report(run, title, [run.agent["name"], *_about(run)], sections)


def _report(run: Run, title: Text, about: Sequence[Words], sections: Sequence[Section]) -> Report:
    notice = Text("reports.example") if run.agent.get("example") else ""
    broken = run.trend_vs_last.broken if run.trend_vs_last else []
    labels = {"broken": broken, "flaky": run.flaky_tasks}
    return Report(title, _muted(about), sections, notice, recap(sections[0].blocks), labels)


def trend_report(every: Sequence[Series], limits: Limits) -> Report:
    limits = replace(limits, elsewhere=_other_format(limits))
    ordered = sorted(every, key=lambda s: (s.is_down, s.runs[-1].timestamp), reverse=True)
    sections = [
        Section(
            Text("reports.series", name=each.agent, suite=_suite(each.suite), lang=each.lang),
            list(history.over_time(each, limits)),
        )
        for each in ordered[: limits.series]
    ]
    if (hidden := len(every) - limits.series) > 0:
        sections.append(Section("", [note(Text("reports.more_series", n=hidden))]))
    summary = Text("reports.series_are" if every else "reports.no_runs")
    return Report(Text("reports.trend_title"), _muted([summary]), sections)


def _section(name: str, blocks: Iterable[Block], folded: bool = False) -> Section:
    return Section(Text(f"reports.section_{name}"), list(blocks), folded)


def _opening(
    run: Run, lang: Lang, limits: Limits, earlier: Sequence[HistoryLine] = ()
) -> list[Section]:
    """Returns the verdict, the flips and the dimensions. Broken cases put the flips first."""
    change = run.trend_vs_last
    top = Section("", list(verdict(run, lang, earlier)))
    radar = dimensions.radar(run) if limits.deep else []
    scores = [
        _section("dimensions", [*radar, *dimensions.dimensions(run, lang, limits)]),
        _section("unmeasured", dimensions.unmeasured(run, limits)),
    ]
    if not change:
        return [top, *scores]
    blocks = list(flips(change, limits))
    fold = _OPEN_BLOCKS if limits.deep and len(blocks) > _OPEN_BLOCKS + 2 else len(blocks)
    flipped = [_section("flips", blocks[:fold]), _section("more_flips", blocks[fold:], folded=True)]
    return [
        top,
        _section("agent_changes", causes.agent_changes(change, limits)),
        *([*flipped, *scores] if change.broken else [*scores, *flipped]),
        _section("differences", differences(run, change, limits)),
    ]


def _about(run: Run) -> list[Words]:
    spec, model = str(run.agent.get("spec", "")), str(run.agent.get("model") or "")
    agent: list[Words] = [Text("reports.no_agent") if spec == "none" else clip(spec)]
    agent += [model] if model not in spec else []
    scope = Text(f"reports.mode_{run.mode}") if run.suite == "builtin" else _suite(run.suite)
    return [*agent, scope, moment(run.timestamp)]


def _muted(parts: Iterable[Words]) -> Paragraph:
    return Paragraph([Span(part, "muted") for part in parts])


def _suite(name: str) -> Text:
    return (
        Text("reports.builtin") if name == "builtin" else Text("reports.suite", name=clip(name, 60))
    )


def _other_format(limits: Limits) -> Text:
    return Text("reports.add_format", form="json" if limits.deep else "html")
