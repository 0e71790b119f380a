"""What to fix: risks with their next steps, and the cases that did not pass."""

from collections import Counter
from collections.abc import Container, Iterator

from skills_eval.common.text import Lang, Text, clip
from skills_eval.model.run import Run, TaskResult
from skills_eval.reports.blocks import Block, Item, Items, Span, TrialsLink, Words
from skills_eval.reports.content.figures import STATUS_TONES
from skills_eval.reports.content.limits import Limits
from skills_eval.scoring.naming import some

_TOLD_AT_TOP = frozenset({"overfitting", "broken", "regression", "dimension_regression"})
_RANKS = {status: rank for rank, status in enumerate(STATUS_TONES)}


def risks(run: Run, lang: Lang, limits: Limits) -> Iterator[Block]:
    """Yields the risks that the top of the report has not told."""
    told = _TOLD_AT_TOP | ({"weak_dimension"} if _only_fallen_cases_fail(run) else set())
    flags = [flag for flag in run.risk_flags if flag.code not in told]
    items = []
    for flag in flags[: limits.risks]:
        words = flag.translations.get(lang, flag)
        is_critical = flag.code == "critical_failure"
        items.append(Item(words.message, words.next_step, "bad" if is_critical else "warn"))
    if items:
        yield Items(items)
        yield from limits.more(len(flags), limits.risks)


def _only_fallen_cases_fail(run: Run) -> bool:
    change = run.trend_vs_last
    if not change or change.verdict != "regressed":
        return False
    # A flaky task has a next step of its own.
    told = {*change.broken, *(flip.id for flip in change.flipped), *run.flaky_tasks}
    return all(result.id in told for result in run.task_results if result.status == "failed")


def _is_critical(result: TaskResult) -> bool:
    return any(check.critical and check.status == "failed" for check in result.checks)


def urgency(result: TaskResult) -> tuple[bool, int, bool]:
    """Returns a sort key: critical failures first, and a user's cases before generated ones."""
    return not _is_critical(result), _RANKS[result.status], bool(result.family)


def failures(run: Run, limits: Limits, shown: Container[str]) -> Iterator[Block]:
    """Yields the cases that did not pass, apart from those already `shown`."""
    unpassed = [
        r for r in run.task_results if r.status not in ("passed", "skipped") and r.id not in shown
    ]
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
        cause = _cause(result, limits)
        items.append(Item(Span(label, code=True), cause, STATUS_TONES[result.status]))
    yield Items(items)
    if limits.deep and (rest := len(cases) - len(items)):
        yield TrialsLink(Text("reports.more_trials", n=rest), {})
    else:
        yield from limits.more(len(cases), len(items))


def _cause(result: TaskResult, limits: Limits) -> Words:
    """Returns why a trial did not pass and, if it had a folder, what it called and changed."""
    cause = clip(result.reason, limits.quote)
    if all(facts.changed_files is None for facts in result.transcript_facts):
        return cause
    messages = result.transcripts[result.conversation]
    calls = [clip(call.name) for message in messages for call in message.tool_calls]
    files = [
        Text("reports.change_of", path=clip(f.path), change=Text(f"reports.change_{f.change}"))
        for f in result.changed_files
    ]
    none = Text("reports.none")
    done = {"calls": some(calls) if calls else none, "files": some(files) if files else none}
    return Text("reports.failed_in_folder", cause=cause, **done)


def _label(result: TaskResult, alike: int, trials: int) -> Words:
    notes = [Text("reports.critical")] if _is_critical(result) else []
    notes += [Text(f"reports.status_{result.status}")] if result.status != "failed" else []
    notes += [Text("reports.of_trials", n=alike, trials=trials)] if trials > 1 else []
    return Text("reports.noted", name=result.id, notes=notes) if notes else result.id
