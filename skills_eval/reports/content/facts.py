"""The figures of a run beside its score: means, reliability, cost, and how it was made."""

from collections.abc import Iterator

from skills_eval.common.text import Text, has_message
from skills_eval.model.run import Run
from skills_eval.reports.blocks import Block, Facts, Item, Items, Span, TrialsLink, Words
from skills_eval.reports.content.figures import dollars, duration, named, reading
from skills_eval.reports.content.limits import Limits
from skills_eval.scoring.naming import some

_Fact = tuple[Words, Words]
_FIRST_KS = 8


def figures(run: Run, limits: Limits) -> list[Block]:
    facts = Facts([*_quality(run, limits), *_reliability(run, limits), *_cost(run), *_origin(run)])
    flaky = TrialsLink(Text("reports.see_flaky"), {"status": "flaky"})
    return [facts, flaky] if run.flaky_tasks else [facts]


def _pair(name: Words, value: str) -> Text:
    return Text("reports.pair", name=name, value=value)


def _quality(run: Run, limits: Limits) -> Iterator[_Fact]:
    summary = run.summary
    if means := [_pair(name, f"{mean:.1f}/10") for name, mean in summary.criteria.items()]:
        yield Text("reports.criteria"), some(means, limits.rows)
    if summary.tool_call_accuracy is not None:
        yield Text("reports.tool_call_accuracy"), f"{summary.tool_call_accuracy:.1f}%"
    if summary.mean_latency_ms is not None:
        yield Text("reports.mean_latency"), duration(summary.mean_latency_ms)


def _reliability(run: Run, limits: Limits) -> Iterator[_Fact]:
    for name, rates in (("pass_at_k", run.pass_at_k), ("pass_hat_k", run.pass_hat_k)):
        listed = [f"k={k} {rate:.3f}" for k, rate in rates.items()]
        if len(listed) > _FIRST_KS + 1:
            listed[_FIRST_KS:-1] = ["…"]
        if listed:
            yield Text(f"reports.{name}"), " · ".join(listed)
    if run.flaky_tasks:
        yield Text("reports.flaky"), some(run.flaky_tasks, limits.samples)


def _cost(run: Run) -> Iterator[_Fact]:
    time = duration(run.duration_seconds * 1000)
    yield Text("reports.calls"), Text("reports.calls_in", n=run.calls, time=time)
    if run.trend_vs_last and (search := run.trend_vs_last.explanation) and search.trials:
        yield Text("reports.search_trials"), Text("reports.explain_trials", n=search.trials)
    if usage := run.usage:
        tokens = Text("reports.in_and_out", sent=usage.input_tokens, got=usage.output_tokens)
        yield Text("reports.tokens"), tokens
        yield Text("reports.cost"), _in_dollars(usage.cost_usd, run.partial_cost_usd)
    if usage := run.judge_usage:
        tokens = Text("reports.in_and_out", sent=usage.input_tokens, got=usage.output_tokens)
        yield Text("reports.judge_tokens"), tokens
        yield Text("reports.judge_cost"), _in_dollars(usage.cost_usd, None)


def _in_dollars(total: float | None, part: float | None) -> Words:
    if total is None and part is not None:
        return Text("reports.partial_cost", cost=dollars(part))
    return Text("reports.no_cost") if total is None else dollars(total)


def _origin(run: Run) -> Iterator[_Fact]:
    readings = [
        _pair(named("reports.evidence_", name), reading(name, value))
        for name, value in run.evidence.items()
        if has_message(f"reports.evidence_{name}")
    ]
    if readings:
        yield Text("reports.telemetry_days", days=run.window_days), some(readings, len(readings))
    if judge := run.agent.get("judge"):
        yield Text("reports.judge"), str(judge)
    if run.trend_vs_last and run.trend_vs_last.baseline_run_ids:
        yield Text("reports.baseline"), some(run.trend_vs_last.baseline_run_ids, 5)
    yield Text("reports.run"), Text("reports.run_id", id=run.run_id, seed=run.seed, v=run.version)


def evidence(run: Run) -> list[Block]:
    """Returns every reading, under the name that it has in the JSON."""
    pairs: list[tuple[Words, Words | Span]] = [
        (name, f"{value:,}") for name, value in run.evidence.items()
    ]
    sources = [Item(Span(source, code=True)) for source in run.telemetry_sources]
    return [Items(sources), Facts(pairs)] if pairs or sources else []


def sandbox(run: Run) -> list[Block]:
    lines = run.sandbox or run.agent.get("sandbox", [])
    return [Items([Item(Span(line, "muted"), tone="muted") for line in lines])] if lines else []
