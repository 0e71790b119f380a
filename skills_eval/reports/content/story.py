"""A comparison in words: its verdict, the broken cases, what changed, and what to do."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from skills_eval.common.text import Lang, Text, clip
from skills_eval.model.comparison import Comparison, DimensionChange
from skills_eval.model.dimension import title
from skills_eval.model.run import HistoryLine, Run
from skills_eval.reports.blocks import Block, Callout, TrialsLink, Words
from skills_eval.reports.content.causes import causes
from skills_eval.reports.content.figures import VERDICT_TONES
from skills_eval.scoring.naming import some

_NAMED_CASES = 20


def has_regressed(run: Run) -> bool:
    return run.trend_vs_last is not None and run.trend_vs_last.verdict == "regressed"


def overfitting(run: Run, lang: Lang, history: Sequence[HistoryLine]) -> list[Block]:
    """Returns the warning of overfitting, and the reason if it left nothing to compare with."""
    flags = (flag for flag in run.risk_flags if flag.code == "overfitting")
    blocks: list[Block] = [
        Callout(Text("reports.overfitting"), sentences([words.message, words.next_step]), "bad")
        for words in (flag.translations.get(lang, flag) for flag in flags)
    ]
    if run.trend_vs_last or run.experiment:
        return blocks
    earlier = [
        line
        for line in history
        if line.timestamp < run.timestamp and line.complete and line.tasks and line.is_in_series
    ]
    if earlier and all(line.overfitted for line in earlier):
        why = Text("reports.passed_over", n=len(earlier))
        blocks.append(Callout(Text("reports.nothing_compared"), why, "warn"))
    elif blocks:
        blocks.append(
            Callout(Text("reports.nothing_compared"), Text("reports.no_baseline"), "warn")
        )
    return blocks


def story(run: Run) -> Iterator[Block]:
    """Yields the verdict, the broken cases, what changed, the culprit and what to do."""
    if not (change := run.trend_vs_last):
        return
    name = Text(f"reports.verdict_{change.verdict}")
    yield Callout(name, grounds(change, _is_weighted(run)), VERDICT_TONES[change.verdict])
    if broken := change.broken:
        yield Callout(
            Text("reports.broken_cases", n=len(broken)), some(broken, _NAMED_CASES), "bad"
        )
    if len(broken) > _NAMED_CASES:
        yield TrialsLink(Text("reports.see_broken"), {"status": "broken"})
    yield from causes(change)
    if has_regressed(run):
        gated = any(gate.name == "fail_on_regression" for gate in run.gates) and not run.experiment
        accept = [Text("reports.do_accept", run=run.run_id)] if gated and run.complete else []
        yield Callout(Text("reports.what_to_do"), sentences([_remedy(run, change), *accept]))


def _is_weighted(run: Run) -> bool:
    """Tells whether the score is visibly not the plain mean that a change is measured on."""
    scores = [result.score for result in run.task_results if result.score is not None]
    if not scores or run.overall_score is None:
        return False
    return abs(run.overall_score - 100 * fmean(scores)) >= 1


def grounds(change: Comparison, weighted: bool = False) -> Words:
    """Returns what the verdict rests on. For a regression, that is only what proves it."""
    if change.overall_delta is None or change.confidence_interval is None:
        return Text("reports.rests_on_broken") if change.broken else change.reason
    low, high = change.confidence_interval
    figures = {"delta": change.overall_delta, "n": change.shared_tasks, "p": change.p_value}
    average: Words = Text("reports.change", low=low, high=high, **figures)
    if weighted and change.overall_delta:
        average = sentences([average, Text("reports.unweighted")])
    if change.verdict == "regressed":
        found: list[Words] = [Text("reports.rests_on_broken")] if change.broken else []
        fallen = [_fall(*pair) for pair in change.dimension_changes.items() if _fell(pair[1])]
        if high < 0 or not (found or fallen):
            found.append(average)
        if fallen:
            found.append(Text("reports.rests_on_dimensions", dimensions=some(fallen, 5)))
        return sentences(found)
    drop = change.detectable_drop
    power = Text("reports.undetectable" if drop is None else "reports.detectable", drop=drop)
    return sentences([average, power])


def _fell(change: DimensionChange) -> bool:
    return change.significant and change.delta < 0


def _fall(name: str, change: DimensionChange) -> Words:
    if change.before is None:  # release 0.1 stored only the difference
        return title(name)
    return Text("reports.from_to", name=title(name), before=change.before, after=change.after)


def _remedy(run: Run, change: Comparison) -> Text:
    if change.culprits:
        return Text("reports.do_restore", paths=some(clip(c.path) for c in change.culprits))
    if run.experiment:
        return Text("reports.do_keep_first")
    if change.agent_changes and not change.explanation:
        return Text("reports.do_undo")
    if change.also_changed:
        return Text("reports.do_undo_others")
    return Text("reports.do_look_outside" if change.changes_since else "reports.do_undo_latest")


def sentences(parts: Sequence[Words]) -> Words:
    first, *rest = parts
    return Text("reports.sentences", first=first, rest=sentences(rest)) if rest else first
