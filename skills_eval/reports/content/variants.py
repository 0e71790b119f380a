"""The report of several variants: a row for each, with its verdict against the first."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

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
    Words,
    note,
)
from skills_eval.reports.content.figures import (
    ABSENT,
    VERDICT_TONES,
    bar,
    between,
    dollars,
    duration,
    moment,
)
from skills_eval.reports.content.story import grounds, sentences
from skills_eval.scoring.naming import some


def variants_report(experiment: Experiment, on_page: bool = False) -> Report:
    """Returns the table and then the conclusion. A page has bars, and the conclusion on top."""
    rows = experiment.variants
    about: list[Words] = [moment(run.timestamp) for run in experiment.runs[:1]]
    subtitle = Paragraph([Span(part, "muted") for part in (*about, experiment.experiment)])
    tested: Words = Text("reports.variants_tested", first=rows[0].name)
    if any(_is_weighted(row, rows[0]) for row in rows):
        tested = sentences([tested, Text("reports.unweighted")])
    body: list[Block] = [_table(rows, on_page), note(tested), *_remarks(rows)]
    conclusion = Paragraph([Span(_conclusion(rows), strong=True)])
    parts: list[list[Block]] = [[conclusion, *body]] if on_page else [body, [conclusion]]
    sections = [Section("", part) for part in parts]
    return Report(Text("reports.variants_title", n=len(rows)), subtitle, sections)


def _is_weighted(row: VariantSummary, first: VariantSummary) -> bool:
    """Tells whether a row's change is visibly not the difference of the two scores."""
    delta = row.vs_first.overall_delta if row.vs_first else None
    if delta is None or row.overall_score is None or first.overall_score is None:
        return False
    return abs(row.overall_score - first.overall_score - delta) >= 0.5


def _table(rows: Sequence[VariantSummary], with_bars: bool) -> Table:
    """Returns the table, without the columns in which no variant has a value."""
    columns = [
        Column(Text("reports.variant")),
        Column(Text("reports.variant_score"), numeric=True),
        Column(minor=True),
        Column(Text("reports.variant_interval"), numeric=True),
        Column(Text("reports.variant_change"), numeric=True),
        Column(Text("reports.variant_verdict")),
        Column(Text("reports.cost"), numeric=True),
        Column(Text("reports.variant_tokens"), numeric=True),
        Column(Text("reports.variant_latency"), numeric=True),
    ]
    cells = [_cells(row, with_bars) for row in rows]
    kept = [n for n in range(len(columns)) if any(each[n] != ABSENT for each in cells)]
    return Table([columns[n] for n in kept], [Row([each[n] for n in kept]) for each in cells])


def _cells(row: VariantSummary, with_bar: bool) -> list[Cell]:
    score, usage = row.overall_score, row.usage
    return [
        Span(row.name, strong=True),
        ABSENT if score is None else f"{score:.1f}",
        bar(score, row.confidence_interval) if with_bar and score is not None else ABSENT,
        between(row.confidence_interval),
        *_verdict(row),
        ABSENT if row.cost_usd is None else dollars(row.cost_usd),
        _count(usage.input_tokens + usage.output_tokens) if usage else ABSENT,
        ABSENT if row.mean_latency_ms is None else duration(row.mean_latency_ms),
    ]


def _count(tokens: int) -> str:
    return f"{tokens:,}" if tokens < 1_000_000 else f"{tokens / 1_000_000:,.2f}M"


def _verdict(row: VariantSummary) -> list[Cell]:
    if not (change := row.vs_first):
        return [ABSENT, ABSENT]
    tone = VERDICT_TONES[change.verdict]
    delta = ABSENT if change.overall_delta is None else Span(f"{change.overall_delta:+.1f}", tone)
    return [delta, Span(Text(f"reports.variant_{change.verdict}"), tone, tone != "plain")]


def _remarks(rows: Sequence[VariantSummary]) -> Iterator[Block]:
    """Yields what the table cannot show: problems, unmet gates, and verdicts on other grounds."""
    for row in rows:
        unmet = [gate for gate in row.gates if gate.outcome != "passed"]
        texts: list[Words] = [row.problem, *(gate.message for gate in unmet)]
        change = row.vs_first
        if change and not any(gate.name == "fail_on_regression" for gate in unmet):
            average_fell = (change.confidence_interval or (0, 0))[1] < 0
            if change.verdict in ("regressed", "not_comparable") and not average_fell:
                texts.append(grounds(change))
            flipped = change.flipped if change.verdict == "no_detectable_change" else []
            if flipped and not row.gates and all(flip.after < flip.before for flip in flipped):
                texts.append(Text("reports.only_worse", ids=some((f.id for f in flipped), 5)))
        yield from (Callout(row.name, text, "warn") for text in texts if text)


def _conclusion(rows: Sequence[VariantSummary]) -> Text:
    by_verdict = defaultdict[str, list[str]](list)
    for row in sorted(rows, key=lambda row: -(row.overall_score or 0)):
        if row.vs_first:
            by_verdict[row.vs_first.verdict].append(row.name)
    for verdict in ("improved", "regressed", "no_detectable_change"):
        if names := by_verdict[verdict]:
            key = "several_improved" if verdict == "improved" and names[1:] else verdict
            values = {"names": some(names), "best": names[0], "first": rows[0].name}
            return Text(f"reports.conclusion_{key}", **values)
    return Text("reports.conclusion_not_comparable", first=rows[0].name)
