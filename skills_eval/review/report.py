"""Lays out a review for people: the groups first, then their turns."""

import shlex
from collections.abc import Iterator, Sequence

from skills_eval.common.text import Text
from skills_eval.reports import blocks
from skills_eval.reports.blocks import Block, Column, Item, Items, Row, Section, Span, Table, note
from skills_eval.review.model import Example, Group, Judged, Review

_MOST_ROWS = 20  # outside HTML, as are the next two
_MOST_QUOTED_GROUPS = 5
_MOST_QUOTED_TURNS = 2


def _kind(name: str) -> Text:
    return Text(f"review.kind_{name}")


def _columns(*names: str) -> list[Column]:
    """Returns columns by their titles' keys. A key that starts with # heads numbers."""
    return [Column(Text(f"review.column_{n.lstrip('#')}"), n.startswith("#")) for n in names]


def _opening(review: Review) -> Iterator[Block]:
    if review.turns:
        caption = Text("review.flagged", turns=review.turns)
        yield blocks.Headline(str(review.flagged_turns), caption)
    else:
        yield blocks.Callout(Text("review.no_turns"), Text("review.no_turns_step"), "warn")
    notes: list[blocks.Words] = [*review.warnings, *filter(None, [review.incomplete_reason])]
    if review.turns_without_text:
        notes.append(Text("review.without_text", count=review.turns_without_text))
    if notes:
        yield Items([Item(text, tone="warn") for text in notes])
    if review.unknown_records:
        yield note(Text("review.unknown", count=review.unknown_records))


def _before(review: Review, count: int) -> str:
    return str(count) if review.previous_turns else "–"


def _kinds(review: Review) -> Iterator[Block]:
    def share(count: int, turns: int) -> str:
        return f"{count} ({count / turns:.1%})" if turns else "–"

    rows = [
        Row([_kind(kind), share(it.count, review.turns), share(it.previous, review.previous_turns)])
        for kind, it in review.kinds.items()
        if it.count or it.previous
    ]
    if rows:
        yield Table(_columns("kind", "#turns", "#before"), rows)
        yield note(Text("review.previous", count=review.previous_turns))


def _groups(review: Review, whole: bool) -> Iterator[Block]:
    rows = [
        Row(
            [
                _kind(group.kind),
                Span(group.tool, code=True) if group.tool else "",
                Span(group.skill, code=True) if group.skill else "",
                str(group.count),
                _before(review, group.previous),
            ]
        )
        for group in review.findings[: None if whole else _MOST_ROWS]
    ]
    if rows:
        yield Table(_columns("kind", "tool", "skill", "#turns", "#before"), rows)
    if rest := len(review.findings) - len(rows):
        yield note(Text("review.more_groups", count=rest))


def _turns(examples: Sequence[Example], count: int, whole: bool, failed: bool) -> Iterator[Block]:
    shown = examples[: None if whole else _MOST_QUOTED_TURNS]
    for example in shown:
        quotes = [(Text("review.prompt"), example.prompt), (Text("review.reply"), example.reply)]
        yield blocks.SideBySide(
            example.id,
            Span(example.time, "muted"),
            Text(f"telemetry.kind_{example.evidence}") if failed else example.evidence,
            quotes,
            (Text("review.transcript"), example.transcript) if example.transcript else None,
        )
    if count > len(shown):
        yield note(Text("review.more_turns", count=count - len(shown)))


def _group(group: Group, whole: bool, rank: int) -> Section:
    about = " · ".join(filter(None, [group.tool, group.skill]))
    title = (
        Text("review.group", kind=_kind(group.kind), about=about) if about else _kind(group.kind)
    )
    turns = _turns(group.examples, group.count, whole, group.kind == "failed_turn")
    advice = blocks.Paragraph([Text(f"review.advice_{group.kind}")])
    return Section(title, [advice, *turns], folded=whole and rank >= _MOST_QUOTED_GROUPS)


def _judged(judged: Judged, whole: bool) -> Section:
    result = Text("review.not_graded", sampled=judged.sampled)
    if judged.confidence_interval:
        low, high = judged.confidence_interval
        counts = {"graded": judged.graded, "sampled": judged.sampled}
        result = Text("review.pass_rate", rate=judged.pass_rate, low=low, high=high, **counts)
    turns = _turns(judged.examples, len(judged.failed_turn_ids), whole, False)
    title = Text("review.judged", criterion=judged.criterion)
    return Section(title, [blocks.Paragraph([result]), *turns])


def report_of(review: Review, whole: bool, options: Sequence[str] = ()) -> blocks.Report:
    """Returns the report: `whole` for HTML, else cut to what fits a screen or a comment.

    With `options`, another command reads the same logs.
    """
    start, end = (time[:16].replace("T", " ") for time in review.window)
    quoted = review.findings[: None if whole else _MOST_QUOTED_GROUPS]
    command = shlex.join(["smartness-eval", "cases", "from", "TURN", "-o", "cases.yaml", *options])
    steps = [
        Text("review.next_case", command=command),
        *([] if whole else [Text("review.next_html")]),
    ]
    sections = [
        Section("", list(_opening(review))),
        Section(Text("review.by_kind"), list(_kinds(review))),
        Section(Text("review.groups"), list(_groups(review, whole))),
        *(_group(group, whole, rank) for rank, group in enumerate(quoted)),
        *(_judged(judged, whole) for judged in review.judged),
        Section(Text("review.next"), [Items([Item(step) for step in steps])] if quoted else []),
    ]
    subtitle = blocks.Paragraph([Text("review.window", start=start, end=end), *review.sources])
    return blocks.Report(Text("review.title"), subtitle, sections)
