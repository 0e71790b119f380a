"""The geometry of the HTML report's charts. The templates draw it."""

from collections.abc import Iterable, Sequence
from math import ceil, cos, floor, sin, tau
from textwrap import wrap
from typing import NamedTuple

from skills_eval.reports.blocks import Bar, Chart, Spark

Point = tuple[float, float]
_RADIUS = 120
_LABEL_WIDTH = 14


class Label(NamedTuple):
    x: float
    y: float
    anchor: str
    lines: list[str]


class RadarShape(NamedTuple):
    rings: list[str]
    spokes: list[Point]
    band: str
    scores: list[Point]
    labels: list[Label]


class ChartShape(NamedTuple):
    """A chart in percent of the plot, so that it stretches to any width but its text does not."""

    ticks: list[tuple[float, int]]
    band: str
    scores: list[Point]


def path(points: Iterable[Point]) -> str:
    return "M" + " ".join(f"{x:.1f},{y:.1f}" for x, y in points)


def radar_shape(names: Sequence[str], bars: Sequence[Bar]) -> RadarShape:
    angles = [tau * index / len(bars) for index in range(len(bars))]

    def around(scores: Iterable[float]) -> list[Point]:
        reach = (_RADIUS * score / 100 for score in scores)
        return [
            (round(r * sin(angle), 1), round(-r * cos(angle), 1))
            for r, angle in zip(reach, angles, strict=True)
        ]

    labels = []
    for name, (x, y) in zip(names, around([107] * len(bars)), strict=True):
        lines = wrap(name, _LABEL_WIDTH, max_lines=2, placeholder="…")
        anchor = "middle" if abs(x) < 1 else "start" if x > 0 else "end"
        # Text hangs below its point at the bottom of the chart, and stands above it at the top.
        baseline = y + 11 + (y / _RADIUS - 1) * 6.5 * len(lines)
        labels.append(Label(x, round(baseline, 1), anchor, lines))
    return RadarShape(
        rings=[path(around([score] * len(bars))) + "Z" for score in (25, 50, 75, 100)],
        spokes=around([100] * len(bars)),
        band=f"{path(around(b.high for b in bars))}Z{path(around(b.low for b in bars))}Z",
        scores=around(bar.score for bar in bars),
        labels=labels,
    )


def chart_shape(chart: Chart) -> ChartShape:
    bars = [bar for _, bar in chart.points]
    lowest, highest = min(bar.low for bar in bars), max(bar.high for bar in bars)
    step = 10 if highest - lowest <= 50 else 20
    bottom = min(floor(lowest / step) * step, 100 - step)
    top = max(ceil(highest / step) * step, bottom + step)

    def height(score: float) -> float:
        return round(100 * (top - score) / (top - bottom), 2)

    def across(scores: Iterable[float]) -> list[Point]:
        return [(round(100 * i / (len(bars) - 1), 2), height(s)) for i, s in enumerate(scores)]

    return ChartShape(
        ticks=[(height(score), score) for score in range(bottom, top + 1, step)],
        band=path([*across(b.high for b in bars), *across(b.low for b in bars)[::-1]]) + "Z",
        scores=across(bar.score for bar in bars),
    )


def spark_path(spark: Spark) -> str:
    """Returns the SVG path, with a gap for a missing score and a dot for a lone one."""
    heights = spark.heights()
    steps = []
    for index, height in enumerate(heights):
        if height is not None:
            point = f"{100 * index / max(len(heights) - 1, 1):.1f},{100 * (1 - height):.1f}"
            joined = index and heights[index - 1] is not None
            steps.append(f"L{point}" if joined else f"M{point}h0")
    return "".join(steps)
