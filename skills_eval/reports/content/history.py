"""Scores over time."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from statistics import fmean

from msgspec.structs import replace

from skills_eval.common.text import Text
from skills_eval.model.dimension import title
from skills_eval.model.run import HistoryLine
from skills_eval.model.trend import Fall, Series
from skills_eval.reports.blocks import (
    Bar,
    Block,
    Callout,
    Chart,
    Column,
    Row,
    Span,
    Spark,
    Table,
    Words,
    note,
)
from skills_eval.reports.content.causes import described
from skills_eval.reports.content.figures import ABSENT, bar, between
from skills_eval.reports.content.limits import Limits
from skills_eval.reports.content.story import sentences
from skills_eval.scoring.naming import some
from skills_eval.scoring.trend import OVERALL

_SPARK_RUNS = 30
_CHART_POINTS = 120
_TOLD_FALLS = 3


def _drawable(runs: Sequence[HistoryLine]) -> list[HistoryLine]:
    """Returns the runs to draw. An outage, or a run without the agent, would look like a fall."""
    complete = [run for run in runs if run.complete]
    return [run for run in complete if run.tasks] or complete


def _name(dimension: str) -> Words:
    return Text("reports.overall") if dimension == OVERALL else title(dimension)


def chart(runs: Sequence[HistoryLine], falls: Sequence[Fall] = ()) -> list[Block]:
    points = [
        (run.timestamp, bar(run.overall_score, run.confidence_interval))
        for run in _drawable(runs)
        if run.overall_score is not None
    ]
    if len(points) < 2:
        return []
    size = -(-len(points) // _CHART_POINTS)
    key = "reports.chart" if size == 1 else "reports.chart_of_means"
    # Counted back from the latest run, so that the last point is as well founded as the rest.
    ends = range(len(points), 0, -size)[::-1]
    means = [_mean(points[max(end - size, 0) : end]) for end in ends]
    times = [time for time, _ in means]
    marked = [bisect_left(times, fall.timestamp) for fall in falls]
    label = Text(key, n=len(points), size=size)
    return [
        Chart(sentences([label, Text("reports.chart_falls")]) if falls else label, means, marked)
    ]


def _mean(points: Sequence[tuple[str, Bar]]) -> tuple[str, Bar]:
    figures = zip(*((each.score, each.low, each.high) for _, each in points), strict=True)
    score, low, high = map(fmean, figures)
    return points[-1][0], Bar(score, low, high)


def beside_run(series: Series, told: bool) -> Iterator[Block]:
    """Yields the trend for a run's page. If its top has `told` of a fall, that is only marked."""
    if not told:
        yield from (_fall(each) for each in series.falls[-1:] if not each.recovered)
    yield from _declines(series)
    if drawn := chart(series.runs, series.falls):
        yield from [*drawn, *_overfitted(series.runs)]


def _overfitted(runs: Sequence[HistoryLine]) -> list[Block]:
    """Returns the reason for a dip that is not marked as a fall."""
    flagged = [run.run_id for run in reversed(_drawable(runs)) if run.overfitted]
    return [note(Text("reports.overfitted_runs", runs=some(flagged)))] if flagged else []


def _fall(fall: Fall) -> Callout:
    parts = [Text("reports.fall", before=fall.before, after=fall.after, day=fall.timestamp[:10])]
    if fall.broken:
        parts.append(Text("reports.fall_broken", n=fall.broken))
    if fall.dimensions:
        fallen = (
            Text("reports.from_to", name=title(name), before=before, after=after)
            for name, (before, after) in fall.dimensions.items()
        )
        parts.append(Text("reports.fall_dimensions", dimensions=some(fallen)))
    if fall.changes is not None:
        key = "reports.fall_changes" if fall.changes else "reports.fall_unchanged"
        parts.append(Text(key, changes=some(map(described, fall.changes), 5)))
    if fall.recovered:
        parts.append(Text("reports.fall_recovered"))
    name = Text("reports.fell_in", run=fall.run_id)
    return Callout(name, sentences(parts), "plain" if fall.recovered else "bad")


def _declines(series: Series) -> Iterator[Block]:
    for each in series.declines:
        text = Text("reports.decline", points=each.points, runs=each.runs, p=each.p_value)
        yield Callout(Text("reports.declining", name=_name(each.dimension)), text, "bad")


def over_time(series: Series, limits: Limits) -> Iterator[Block]:
    runs = _drawable(series.runs)
    first, last = series.runs[0].timestamp[:10], series.runs[-1].timestamp[:10]
    omitted = len(series.runs) - len(runs)
    rest = Text("reports.left_out", n=omitted) if omitted else ""
    yield note(Text("reports.period", n=len(series.runs), first=first, last=last, rest=rest))
    yield from map(_fall, reversed(series.falls[-_TOLD_FALLS:]))
    in_json = replace(limits, elsewhere=Text("reports.add_format", form="json"))
    yield from in_json.more(len(series.falls), _TOLD_FALLS)
    yield from _declines(series)
    yield from _overfitted(runs)
    yield from chart(runs, series.falls) if limits.deep else ()
    recent = runs[-_SPARK_RUNS:]
    tracks = {OVERALL: [run.overall_score for run in recent]}
    for name in dict.fromkeys(name for run in reversed(recent) for name in run.dimension_scores):
        tracks.setdefault(name, [run.dimension_scores.get(name) for run in recent])
    falling = {each.dimension for each in series.declines}
    for fall in (each for each in series.falls if not each.recovered):
        falling |= {*fall.dimensions, *([OVERALL] if fall.after < fall.before else [])}
    rows = [_row(name, scores, name in falling) for name, scores in tracks.items()]
    if recent:
        columns = [Column(), Column(Text("reports.last_runs", n=len(recent)))]
        columns += [Column(Text("reports.latest"), numeric=True)]
        columns += [Column(Text("reports.range"), numeric=True, minor=True)]
        yield Table(columns, rows[: limits.rows])
        yield from limits.more(len(rows), limits.rows)


def _row(name: str, scores: Sequence[float | None], falling: bool) -> Row:
    label = Span(_name(name), "bad" if falling else "plain", strong=name == OVERALL)
    known = [score for score in scores if score is not None]
    if not known:
        return Row([label, Span(Text("reports.not_measured"), "muted"), ABSENT, ABSENT])
    latest = ABSENT
    if scores[-1] is not None:
        latest = Span(f"{'↓ ' * falling}{scores[-1]:.1f}", label.tone, strong=True)
    return Row([label, Spark(scores, label.tone), latest, between((min(known), max(known)))])
