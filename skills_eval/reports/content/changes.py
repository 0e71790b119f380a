"""Where a comparison's change lies: the tasks that flipped, and what else is different."""

from collections.abc import Iterator

from skills_eval.common.text import Text, clip, has_message
from skills_eval.model.comparison import Comparison, Flip
from skills_eval.model.run import Run
from skills_eval.reports.blocks import (
    Block,
    Column,
    Paragraph,
    Row,
    SideBySide,
    Span,
    Table,
    abridged,
    note,
)
from skills_eval.reports.content.figures import named, reading
from skills_eval.reports.content.limits import Limits

_BEFORE, _AFTER = Text("reports.before"), Text("reports.after")


def flips(change: Comparison, limits: Limits) -> Iterator[Block]:
    if not change.flipped:
        return
    worse = sum(flip.after < flip.before for flip in change.flipped)
    yield Paragraph([Text("reports.flip_counts", worse=worse, better=len(change.flipped) - worse)])
    yield from (_flip(flip, limits) for flip in shown_flips(change, limits))
    yield from limits.more(len(change.flipped), limits.flips)


def shown_flips(change: Comparison, limits: Limits) -> list[Flip]:
    """Returns the flips that there is room for, with those that explain the verdict first."""
    # They come worst first, but an improvement is explained by the other end.
    ordered = change.flipped[::-1] if change.verdict == "improved" else change.flipped
    broken = set(change.broken)
    marked = {name for name, each in change.dimension_changes.items() if each.significant}
    ordered = sorted(ordered, key=lambda f: (f.id not in broken, f.dimension not in marked))
    return ordered[: limits.flips]


def _flip(flip: Flip, limits: Limits) -> SideBySide:
    fell = flip.after < flip.before
    reason = clip(flip.reason, limits.quote)
    replies = (_BEFORE, flip.reply_before), (_AFTER, flip.reply_after)
    return SideBySide(
        flip.id,
        Span(f"{100 * flip.before:.0f} → {100 * flip.after:.0f}", "bad" if fell else "good", True),
        Text("reports.earlier_cause", reason=reason) if reason and not fell else reason,
        [(label, abridged(reply, limits.quote)) for label, reply in replies],
        (Text("reports.prompt"), abridged(flip.prompt, limits.quote)),
    )


def differences(run: Run, change: Comparison, limits: Limits) -> Iterator[Block]:
    rows = []
    for each in change.also_changed[: limits.rows]:
        sides = (Span(clip(side, limits.quote), code=True) for side in (each.before, each.after))
        rows.append(Row([named("reports.differs_", each.what), *sides]))
    if rows:
        yield Table([Column(), Column(_BEFORE), Column(_AFTER)], rows)
        yield from limits.more(len(change.also_changed), limits.rows)
    moved = [
        Text("reports.pair", name=named("reports.evidence_", name), value=reading(name, delta, "+"))
        for name, delta in change.untested_deltas.items()
        if abs(delta) >= (1 if name.endswith("_ms") else 0.005) and name not in run.dimensions
        if limits.deep or has_message(f"reports.evidence_{name}")
    ]
    if moved:
        yield note(Text("reports.untested", changes=moved))
