"""The report of several variants: a row for each, with its verdict against the first."""

from collections.abc import Iterator

from skills_eval.common.text import Text
from skills_eval.model.experiment import Experiment, VariantSummary
from skills_eval.reports.blocks import (
    Block,
    Callout,
    Cell,
    Column,
    Paragraph,
    Report,
    Row,
    Section,
    Span,
    Table,
    Tone,
    note,
)
from skills_eval.reports.content.figures import ABSENT, arrow, bar, between, dollars, duration

_TONES: dict[str, Tone] = {"improved": "good", "regressed": "bad", "not_comparable": "warn"}


def _verdict(row: VariantSummary) -> list[Cell]:
    if not (change := row.vs_first):
        return [ABSENT, ABSENT]
    tone = _TONES.get(change.verdict, "plain")
    delta = ABSENT if change.overall_delta is None else Span(arrow(change.overall_delta), tone)
    return [delta, Span(Text(f"reports.variant_{change.verdict}"), tone, tone != "plain")]


def _row(row: VariantSummary) -> Row:
    score, usage = row.overall_score, row.usage
    return Row(
        [
            Span(row.name, strong=True),
            ABSENT if score is None else f"{score:.1f}",
            ABSENT if score is None else bar(score, row.confidence_interval),
            between(row.confidence_interval),
            *_verdict(row),
            ABSENT if row.cost_usd is None else dollars(row.cost_usd),
            f"{usage.input_tokens + usage.output_tokens:,}" if usage else ABSENT,
            ABSENT if row.mean_latency_ms is None else duration(row.mean_latency_ms),
        ]
    )


def _opening(experiment: Experiment) -> Iterator[Block]:
    columns = [
        Column(Text("reports.variant")),
        Column(Text("reports.variant_score"), numeric=True),
        Column(minor=True),
        Column(Text("reports.variant_interval"), numeric=True),
        Column(Text("reports.variant_change"), numeric=True),
        Column(Text("reports.variant_verdict")),
        Column(Text("reports.cost"), numeric=True),
        Column(Text("reports.tokens"), numeric=True),
        Column(Text("reports.variant_latency"), numeric=True),
    ]
    yield Table(columns, [_row(row) for row in experiment.variants])
    yield note(Text("reports.variants_tested", first=experiment.variants[0].name))
    for row in experiment.variants:
        unmet = (gate.message for gate in row.gates if gate.outcome != "passed")
        yield from (Callout(row.name, text, "warn") for text in (row.problem, *unmet) if text)


def variants_report(experiment: Experiment) -> Report:
    title = Text("reports.variants_title", n=len(experiment.variants))
    subtitle = Paragraph([Span(experiment.experiment, "muted")])
    return Report(title, subtitle, [Section("", list(_opening(experiment)))])
