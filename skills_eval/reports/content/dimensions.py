"""The dimensions: their scores, the signals behind them, and those that were not measured."""

from collections.abc import Iterator
from functools import cache

from skills_eval.common.paths import CONFIG_DIR
from skills_eval.common.text import Lang, Text, clip, has_message
from skills_eval.grading.checks.rubrics import rubric_words
from skills_eval.inputs.document import load_document
from skills_eval.model.comparison import Comparison
from skills_eval.model.dimension import title
from skills_eval.model.run import DimensionScore, Run, Signal
from skills_eval.reports.blocks import (
    Block,
    Cell,
    Column,
    Facts,
    Paragraph,
    Radar,
    Row,
    Span,
    Table,
    TrialsLink,
    Words,
    note,
)
from skills_eval.reports.content.figures import ABSENT, arrow, bar, between, named
from skills_eval.reports.content.limits import Limits

_SIGNALS = ("tasks", "telemetry", "probes")
_RADAR_AXES = range(3, 21)
_DIMENSION, _SCORE = Column(Text("reports.dimension")), Column(Text("reports.score"), numeric=True)
_INTERVAL = Column(Text("reports.interval"), numeric=True)
_NOT_MEASURED = Span(Text("reports.not_measured"), "muted")


def radar(run: Run) -> list[Block]:
    axes = [
        (title(name), bar(each.score, each.confidence_interval))
        for name, each in run.dimensions.items()
        if each.score is not None
    ]
    return [Radar(Text("reports.radar"), axes)] if len(axes) in _RADAR_AXES else []


def dimensions(run: Run, lang: Lang, limits: Limits) -> Iterator[Block]:
    scores = {name: each.score for name, each in run.dimensions.items() if each.score is not None}
    if len(scores) > limits.rows:  # the weakest are worth the room
        scores = dict(sorted(scores.items(), key=lambda pair: pair[1]))
    if scores:
        yield from _measured(run, dict(list(scores.items())[: limits.rows]), lang, limits)
        yield from limits.more(len(scores), limits.rows)
    if run.load_factor < 1:
        yield note(Text("reports.own_load", share=run.load_factor))


def _measured(run: Run, scores: dict[str, float], lang: Lang, limits: Limits) -> Iterator[Block]:
    signals = [s for s in _SIGNALS if any(getattr(run.dimensions[n].breakdown, s) for n in scores)]
    signals = [] if signals == ["tasks"] else signals  # it would repeat the score
    change = run.trend_vs_last
    change = change if change and change.verdict != "not_comparable" else None
    signals = [] if change and limits.deep else signals  # a page has them in each row's details
    interval = Column(_INTERVAL.title, numeric=True, minor=bool(change))
    columns = [_DIMENSION, _SCORE, Column(minor=True), interval]
    compared = ("before_and_after", "change_column") if change else ()
    columns += [Column(Text(f"reports.{key}"), numeric=True) for key in compared]
    columns += [Column(Text(f"reports.{name}"), numeric=True, minor=True) for name in signals]
    rows = []
    for name, score in scores.items():
        each = run.dimensions[name]
        cells: list[Cell] = [title(name), Span(f"{score:.1f}", strong=True)]
        cells += [bar(score, each.confidence_interval), between(each.confidence_interval)]
        cells += [_before_and_after(name, change), _change(name, change)] if change else []
        cells += [_brief(getattr(each.breakdown, signal)) for signal in signals]
        rows.append(Row(cells, list(_details(run, name, score, lang)) if limits.deep else ()))
    yield Table(columns, rows)
    if change:
        untested = any(name in change.untested_deltas for name in scores)
        rest = Text("reports.untested_legend") if untested else ""
        yield note(Text("reports.change_legend", rest=rest))


def _brief(signal: Signal | None) -> Cell:
    return f"{signal.score:.0f}" if signal else ABSENT


def _before_and_after(name: str, comparison: Comparison) -> Span:
    change = comparison.dimension_changes.get(name)
    if change is None or change.before is None:
        return ABSENT
    return Span(
        f"{change.before:.1f} → {change.after:.1f}", "plain" if change.significant else "muted"
    )


def _change(name: str, comparison: Comparison) -> Span:
    if change := comparison.dimension_changes.get(name):
        if change.significant:
            return Span(f"* {arrow(change.delta)}", "good" if change.delta > 0 else "bad", True)
        return Span(arrow(change.delta), "muted")
    delta = comparison.untested_deltas.get(name)
    return ABSENT if delta is None else Span(f"({arrow(delta)})", "muted")


def _details(run: Run, name: str, score: float, lang: Lang) -> Iterator[Block]:
    dimension = run.dimensions[name]
    if words := rubric_words(name, score, lang):
        yield Paragraph([words])
    yield note(Text("reports.weighs", weight=dimension.weight))
    figures = (Column(Text(f"reports.{key}"), numeric=True) for key in ("share", "n"))
    source = Column(Text("reports.source"), minor=True)
    columns = [Column(Text("reports.signal")), _SCORE, _INTERVAL, *figures, source]
    yield Table(columns, list(_signal_rows(dimension)))
    read = dimension.breakdown.telemetry.metrics if dimension.breakdown.telemetry else {}
    for metric in _metrics(run, name):
        if metric not in read:
            label, needs = (Text(f"telemetry.{key}_{metric}") for key in ("metric", "needs"))
            yield note(Text("reports.metric_missing", metric=label, needs=needs))
    if any(name in result.shares for result in run.task_results):
        yield TrialsLink(Text("reports.see_trials"), {"dimension": name})


def _signal_rows(dimension: DimensionScore) -> Iterator[Row]:
    for name in _SIGNALS:
        if not (signal := getattr(dimension.breakdown, name)):
            continue
        label = Span(Text(f"reports.{name}"), strong=True)
        interval, share = between(signal.confidence_interval), f"{signal.weight:.0%}"
        yield Row([label, f"{signal.score:.1f}", interval, share, f"{signal.n:,}", ""])
        for metric, part in signal.metrics.items():
            figures = f"{part.score:.1f}", "", f"{part.weight:.0%}", f"{part.n:,}"
            indented = Text("reports.pair", name="└", value=named("telemetry.metric_", metric))
            yield Row([indented, *figures, Span(part.source, code=True)])


@cache
def _blends() -> dict[str, dict[str, float]]:
    document = load_document(CONFIG_DIR / "config.json")
    return document.convert(document.data.get("blend", {}), dict[str, dict[str, float]])


def _metrics(run: Run, name: str) -> list[str]:
    """Returns the telemetry that counts toward a dimension by default, the weightiest first."""
    blend = _blends().get(name, {}) if run.suite == "builtin" else {}
    known = [m for m, weight in blend.items() if weight and has_message(f"telemetry.needs_{m}")]
    return sorted(known, key=lambda metric: -blend[metric])


def unmeasured(run: Run, limits: Limits) -> Iterator[Block]:
    if names := [name for name, each in run.dimensions.items() if each.score is None]:
        rows = [Row([title(n), _NOT_MEASURED, _remedy(run, n)]) for n in names[: limits.rows]]
        columns = [_DIMENSION, Column(_SCORE.title, minor=True), Column(Text("reports.remedy"))]
        yield Table(columns, rows)
        yield from limits.more(len(names), limits.rows)


def _remedy(run: Run, name: str) -> Text:
    own = [r for r in run.task_results if r.dimension == name and r.kind != "command"]
    if run.agent.get("spec") == "none" and run.suite == "builtin":
        step = Text("reports.remedy_connect")
    elif unscored := next((result for result in own if result.score is None), None):
        return Text("reports.remedy_unscored", why=clip(unscored.reason))
    elif own and run.overfitting and run.overfitting.significant:
        step = Text("reports.remedy_probes")
    else:
        step = Text("reports.remedy_live" if name == "responsiveness" else "reports.remedy_cases")
    if metrics := _metrics(run, name):
        return Text("reports.remedy_or", step=step, needs=Text(f"telemetry.needs_{metrics[0]}"))
    return step


def opinions(run: Run, limits: Limits) -> Iterator[Block]:
    pairs: list[tuple[Words, Words]] = []
    for name, dimension in run.dimensions.items():
        if opinion := dimension.judge:
            key = "reports.no_opinion" if opinion.grade is None else "reports.opinion"
            reason = clip(opinion.reason, limits.quote)
            pairs.append((title(name), Text(key, grade=opinion.grade, reason=reason)))
    if pairs:
        yield Facts(pairs[: limits.rows])
        yield from limits.more(len(pairs), limits.rows)
