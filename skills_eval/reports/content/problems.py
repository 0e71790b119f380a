"""What to fix: risks with their next steps, and the cases that did not pass."""

from collections import Counter
from collections.abc import Iterator

from skills_eval.common.text import Lang, Text, clip
from skills_eval.model.run import Run, TaskResult
from skills_eval.reports.blocks import Block, Item, Items, Span, Words
from skills_eval.reports.content.figures import STATUS_TONES
from skills_eval.reports.content.limits import Limits

_GRAVE = ("overfitting", "regression", "dimension_regression", "critical_failure")
_RANKS = {status: rank for rank, status in enumerate(STATUS_TONES)}


def risks(run: Run, lang: Lang, limits: Limits) -> Iterator[Block]:
    items = []
    for flag in run.risk_flags[: limits.risks]:
        words = flag.translations.get(lang, flag)
        items.append(Item(words.message, words.next_step, "bad" if flag.code in _GRAVE else "warn"))
    if items:
        yield Items(items)
        yield from limits.more(len(run.risk_flags), limits.risks)


def _is_critical(result: TaskResult) -> bool:
    return any(check.critical and check.status == "failed" for check in result.checks)


def urgency(result: TaskResult) -> tuple[bool, int, bool]:
    """A sort key: critical failures first, and a user's own cases before generated ones."""
    return not _is_critical(result), _RANKS[result.status], bool(result.family)


def failures(run: Run, limits: Limits) -> Iterator[Block]:
    unpassed = [r for r in run.task_results if r.status not in ("passed", "skipped")]
    cases: dict[str, TaskResult] = {}
    for result in sorted(unpassed, key=urgency):
        cases.setdefault(result.id, result)
    own = [result for result in cases.values() if not result.family][: limits.rows]
    generated = [result for result in cases.values() if result.family][: limits.samples]
    if not cases:
        return
    trials = Counter(result.id for result in run.task_results)
    alike = Counter((result.id, result.status) for result in unpassed)
    items = []
    for result in sorted([*own, *generated], key=urgency):
        label = _label(result, alike[result.id, result.status], trials[result.id])
        cause = clip(result.reason, limits.quote)
        items.append(Item(Span(label, code=True), cause, STATUS_TONES[result.status]))
    yield Items(items)
    yield from limits.more(len(cases), len(items))


def _label(result: TaskResult, alike: int, trials: int) -> Words:
    notes = [Text("reports.critical")] if _is_critical(result) else []
    notes += [Text(f"reports.status_{result.status}")] if result.status != "failed" else []
    notes += [Text("reports.of_trials", n=alike, trials=trials)] if trials > 1 else []
    return Text("reports.noted", name=result.id, notes=notes) if notes else result.id
