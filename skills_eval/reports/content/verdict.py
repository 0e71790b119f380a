"""What a reader must see first: the score, the comparison's verdict and the gates."""

from collections.abc import Iterator, Sequence

from skills_eval.common.text import Text
from skills_eval.model.comparison import Comparison
from skills_eval.model.run import Gate, Run
from skills_eval.reports.blocks import Block, Callout, Headline, Paragraph, Span, Tone, Words
from skills_eval.reports.content.causes import causes
from skills_eval.reports.content.figures import STATUS_TONES, bar
from skills_eval.scoring.naming import some

_IN_RECAP = ("reports.verdict_", "reports.gate_", "reports.incomplete", "reports.partial")
_TONES: dict[str, Tone] = {
    "regressed": "bad",
    "improved": "good",
    "no_detectable_change": "plain",
    "not_comparable": "warn",
    "passed": "good",
    "failed": "bad",
    "not_evaluated": "warn",
}


def verdict(run: Run) -> Iterator[Block]:
    yield _headline(run)
    if not run.complete:
        yield Callout(Text("reports.incomplete"), run.incomplete_reason, "warn")
    if run.partial:
        yield Callout(Text("reports.partial"), Text("reports.partial_means"), "warn")
    if change := run.trend_vs_last:
        yield from _story(change)
    for gate in run.gates:
        name = Text(f"reports.gate_{gate.outcome}", gate=Text(f"reports.gate_name_{gate.name}"))
        yield Callout(
            name, "" if _is_explained(gate, change) else gate.message, _TONES[gate.outcome]
        )
    if counts := list(_counts(run)):
        yield Paragraph(counts)


def _story(change: Comparison) -> Iterator[Block]:
    """Yields the verdict, the broken cases, what changed, and the culprit."""
    name = Text(f"reports.verdict_{change.verdict}")
    yield Callout(name, _explanation(change), _TONES[change.verdict])
    if broken := change.broken:
        title = Text("reports.broken_cases", n=len(broken))
        yield Callout(title, Text("reports.broken_are", ids=some(broken, 20)), "bad")
    yield from causes(change)


def recap(blocks: Sequence[Block]) -> Paragraph:
    """The verdict in one line."""
    headline = next(block for block in blocks if isinstance(block, Headline))
    parts = [Span(headline.figure, headline.bar.tone if headline.bar else "warn", True)]
    callouts = [b for b in blocks if isinstance(b, Callout) and _is_in_recap(b.title)]
    return Paragraph(parts + [Span(b.title, b.tone, True) for b in callouts])


def _is_in_recap(title: Words) -> bool:
    return isinstance(title, Text) and title.key.startswith(_IN_RECAP)


def _is_explained(gate: Gate, change: Comparison | None) -> bool:
    """The comparison's verdict, just above, has the figures that the gate would repeat."""
    if gate.name != "fail_on_regression" or not change:
        return False
    return gate.outcome == "failed" or (gate.outcome == "passed" and bool(change.detectable_drop))


def _headline(run: Run) -> Headline:
    if run.overall_score is None or run.confidence_interval is None:
        why = "reports.too_little" if run.complete else "reports.unfinished"
        return Headline(Text("reports.no_score"), Text(why))
    low, high = run.confidence_interval
    return Headline(
        f"{run.overall_score:.1f} / 100",
        Text("reports.score_caption", low=low, high=high),
        Text("reports.grade", grade=run.grade) if run.grade else Text("reports.no_grade"),
        bar(run.overall_score, run.confidence_interval),
    )


def _explanation(change: Comparison) -> Text | str:
    if change.overall_delta is None or change.confidence_interval is None:
        return change.reason
    low, high = change.confidence_interval
    drop = change.detectable_drop
    return Text(
        "reports.change",
        delta=change.overall_delta,
        n=change.shared_tasks,
        low=low,
        high=high,
        p=change.p_value,
        power=Text("reports.undetectable" if drop is None else "reports.detectable", drop=drop),
    )


def _counts(run: Run) -> Iterator[Span]:
    counts = run.summary.counts
    if not any(counts.values()):
        return
    for status in dict.fromkeys(("passed", *STATUS_TONES)):
        n = counts.get(status, 0)
        if n or status in ("passed", "failed"):
            tone = STATUS_TONES[status] if n else "muted"
            yield Span(Text(f"reports.count_{status}", n=n), tone)
    if skipped := run.summary.skipped_checks:
        yield Span(Text("reports.count_skipped_checks", n=skipped), "warn")
