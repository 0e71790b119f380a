"""What changed in the agent, and which change is to blame."""

from collections.abc import Iterator

from skills_eval.common.text import Text, clip
from skills_eval.model.comparison import AgentChange, Comparison, ExplainOffer
from skills_eval.reports.blocks import (
    Block,
    Callout,
    Column,
    Diff,
    Row,
    Span,
    Table,
)
from skills_eval.reports.content.limits import Limits
from skills_eval.scoring.naming import some

_NAMED_AT_TOP = 5
_OPEN_DIFFS = 5


def _kind(change: AgentChange) -> Text:
    if change.files:
        return Text("reports.change_notes", n=change.files)
    return Text(f"reports.change_{change.change}")


def described(change: AgentChange) -> Text:
    return Text("reports.change_of", path=clip(change.path), change=_kind(change))


def causes(change: Comparison) -> Iterator[Block]:
    """Yields the lines that follow a verdict: what changed, then the culprit or how to find it."""
    if change.agent_changes:
        listed = [described(each) for each in _by_blame(change)]
        since = {"run": change.changes_since, "changes": some(listed, _NAMED_AT_TOP)}
        title = Text("reports.agent_changed", n=len(listed))
        yield Callout(title, Text("reports.agent_changed_since", **since))
    elif change.changes_since and change.verdict == "regressed":
        same = Text("reports.agent_unchanged_since", run=change.changes_since)
        yield Callout(Text("reports.agent_unchanged"), same)
    yield from _culprits(change)
    if offer := change.explain_offer:
        yield Callout(Text("reports.explain_offer"), offer_text(offer))


def offer_text(offer: ExplainOffer) -> Text:
    cost = Text("reports.explain_cost", cost=max(offer.cost_usd, 0.01)) if offer.cost_usd else ""
    trials = {"run_trials": offer.run_trials, "search_trials": offer.search_trials}
    return Text("reports.explain_command", command=offer.command, cost=cost, **trials)


def _culprits(change: Comparison) -> Iterator[Block]:
    if not (explanation := change.explanation):
        return
    untried = (each.cases for each in explanation.unexplained if each.why == "not_tried")
    tried = explanation.cases - sum(map(len, untried))
    groups = {tuple(sorted([c.path, *c.together_with])): c.cases for c in change.culprits}
    for paths, cases in groups.items():
        key = "together" if paths[1:] else "model" if paths == ("model",) else "mends"
        is_named_above = set(cases) == set(change.broken)
        ids = "" if is_named_above else Text("reports.namely", ids=some(cases))
        counts = {"n": len(cases), "total": tried, "ids": ids}
        mends = Text(f"reports.culprit_{key}", path=[*map(clip, paths)], **counts)
        yield Callout(Text("reports.culprit"), mends, "bad")
    for each in explanation.unexplained:
        title = Text("reports.untried" if each.why == "not_tried" else "reports.unexplained")
        values = {"ids": some(each.cases), "details": some(each.details, _NAMED_AT_TOP)}
        yield Callout(title, Text(f"reports.unexplained_{each.why}", **values), "warn")


def _by_blame(change: Comparison) -> list[AgentChange]:
    blamed = {culprit.path for culprit in change.culprits}
    return sorted(change.agent_changes, key=lambda each: each.path not in blamed)


def agent_changes(change: Comparison, limits: Limits) -> Iterator[Block]:
    """Yields the list of changes where the top has no room for it, and in a page their diffs."""
    listed = _by_blame(change)
    if len(listed) > _NAMED_AT_TOP:
        rows = [Row([Span(each.path, code=True), _kind(each)]) for each in listed[: limits.rows]]
        titles = Text("reports.column_path"), Text("reports.column_change")
        yield Table([*map(Column, titles)], rows)
        yield from limits.more(len(listed), limits.rows)
    shown = [each for each in listed if limits.deep and each.path in change.agent_diffs]
    for number, each in enumerate(shown):
        lines = change.agent_diffs[each.path].splitlines()
        yield Diff(each.path, _kind(each), lines, folded=number >= _OPEN_DIFFS)
