"""The top of a report: the comparison's story, the score and the gates."""

from collections import Counter
from collections.abc import Iterator, Sequence

from skills_eval.common.text import Lang, Text
from skills_eval.model.run import Gate, HistoryLine, Run
from skills_eval.reports.blocks import Block, Callout, Headline, Paragraph, Span, Words
from skills_eval.reports.content.figures import STATUS_TONES, VERDICT_TONES, bar
from skills_eval.reports.content.story import has_regressed, overfitting, story

_IN_RECAP = ("verdict_", "gate_", "incomplete", "partial", "overfitting", "broken_cases")


def verdict(run: Run, lang: Lang, history: Sequence[HistoryLine] = ()) -> Iterator[Block]:
    """Yields the opening blocks. Overfitting and a regression come before the score."""
    warnings = overfitting(run, lang, history)
    yield from warnings
    score = [_headline(run), *_caveats(run)]
    yield from [*story(run), *score] if has_regressed(run) else [*score, *story(run)]
    for gate in run.gates:
        name = Text(f"reports.gate_{gate.outcome}", gate=Text(f"reports.gate_name_{gate.name}"))
        text = "" if _is_explained(gate, run, bool(warnings)) else gate.message
        yield Callout(name, text, VERDICT_TONES[gate.outcome])
    if counts := list(_counts(run)):
        yield Paragraph(counts)


def recap(blocks: Sequence[Block]) -> Paragraph:
    """Returns the opening blocks in one line."""
    headline = next(block for block in blocks if isinstance(block, Headline))
    parts = [Span(headline.figure, headline.bar.tone if headline.bar else "warn", True)]
    callouts = [b for b in blocks if isinstance(b, Callout) and _is_in_recap(b.title)]
    return Paragraph(parts + [Span(b.title, b.tone, True) for b in callouts])


def _is_in_recap(title: Words) -> bool:
    return isinstance(title, Text) and title.key.removeprefix("reports.").startswith(_IN_RECAP)


def _is_explained(gate: Gate, run: Run, overfitted: bool) -> bool:
    """Tells whether the blocks above the gate already say what its message would."""
    if gate.name != "fail_on_regression":
        return False
    if not (change := run.trend_vs_last):
        return overfitted
    return gate.outcome == "failed" or (gate.outcome == "passed" and bool(change.detectable_drop))


def _caveats(run: Run) -> Iterator[Block]:
    if not run.complete:
        yield Callout(Text("reports.incomplete"), run.incomplete_reason, "warn")
    if run.partial:
        yield Callout(Text("reports.partial"), Text("reports.partial_means"), "warn")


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


def _counts(run: Run) -> Iterator[Span]:
    counts = run.summary.counts
    if not any(counts.values()):
        return
    trials, tasks = len(run.task_results), len({result.id for result in run.task_results})
    if trials > tasks:  # the lines above count tasks
        yield Span(Text("reports.count_trials", trials=trials, tasks=tasks), "muted")
    for status in dict.fromkeys(("passed", *STATUS_TONES)):
        n = counts.get(status, 0)
        if n or status in ("passed", "failed"):
            tone = STATUS_TONES[status] if n else "muted"
            yield Span(Text(f"reports.count_{status}", n=n), tone)
    if skipped := run.summary.skipped_checks:
        yield Span(Text("reports.count_skipped_checks", n=skipped), "warn")
    for purpose, n in Counter(trial.purpose for trial in run.extra_trials).items():
        yield Span(Text(f"reports.count_{purpose}", n=n), "muted")
