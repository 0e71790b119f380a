"""The tasks that flipped, each with its conversation before and after."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import takewhile, zip_longest

from msgspec.structs import replace

from skills_eval.common.text import Text, clip
from skills_eval.model.comparison import Comparison, Flip
from skills_eval.model.transcript import Message
from skills_eval.reports.blocks import (
    FIRST_DIFFERENCE,
    Block,
    Paragraph,
    Span,
    Step,
    Transcripts,
    Turn,
    abridged,
)
from skills_eval.reports.content.limits import Limits
from skills_eval.reports.content.turns import turns

# An edited system prompt is listed among the changes, and would hide what it led to.
_NOT_COMPARED = ("system", "reasoning")


def flips(change: Comparison, limits: Limits) -> Iterator[Block]:
    if not change.flipped:
        return
    worse = sum(flip.after < flip.before for flip in change.flipped)
    counts = Text("reports.flip_counts", worse=worse, better=len(change.flipped) - worse)
    yield Paragraph(
        [counts, Span(Text("reports.first_difference", mark=FIRST_DIFFERENCE), "muted")]
    )
    yield from (_transcripts(flip, limits) for flip in shown_flips(change, limits))
    yield from limits.more(len(change.flipped), limits.flips)


def shown_flips(change: Comparison, limits: Limits) -> list[Flip]:
    """Returns the flips that there is room for, with those that explain the verdict first."""
    # They come worst first, but an improvement is explained by the other end.
    ordered = change.flipped[::-1] if change.verdict == "improved" else change.flipped
    broken = set(change.broken)
    marked = {name for name, each in change.dimension_changes.items() if each.significant}
    ordered = sorted(ordered, key=lambda f: (f.id not in broken, f.dimension not in marked))
    return ordered[: limits.flips]


def _transcripts(flip: Flip, limits: Limits) -> Transcripts:
    fell = flip.after < flip.before
    reason = clip(flip.reason, limits.quote)
    before = _side(flip.transcript_before, flip.prompt, flip.reply_before)
    after = _side(flip.transcript_after, flip.prompt, flip.reply_after)
    steps = list(_aligned(before, after))
    first = next((n for n, step in enumerate(steps) if step.differs), len(steps))
    shared = before[:first]
    # The question, and what came just before the two sides part.
    opening = shared[:1] + shared[1:][-(limits.turns // 2) :]
    parted = steps[first : first + limits.turns]
    return Transcripts(
        flip.id,
        Span(f"{100 * flip.before:.0f} → {100 * flip.after:.0f}", "bad" if fell else "good", True),
        Text("reports.earlier_cause", reason=reason) if reason and not fell else reason,
        [replace(turn, text=abridged(turn.text, limits.quote)) for turn in opening],
        [_shortened(step, limits.quote) for step in parted],
        _footnote(
            bool(parted), len(shared) - len(opening) + len(steps[first:]) - len(parted), limits
        ),
    )


def _footnote(differ: bool, left_out: int, limits: Limits) -> Text | str:
    if not differ:
        return Text("reports.same_transcripts")
    return Text("reports.turns_left_out", n=left_out, where=limits.elsewhere) if left_out else ""


def _side(messages: Sequence[Message], prompt: str, reply: str) -> list[Turn]:
    """Returns one side's turns. The order of a call's arguments is no difference."""
    messages = messages or [Message("user", prompt), Message("assistant", reply)]
    return [turn for turn in turns(messages, sort_keys=True) if turn.role not in _NOT_COMPARED]


def _aligned(before: Sequence[Turn], after: Sequence[Turn]) -> Iterator[Step]:
    """Yields the turns in pairs, with a gap opposite a turn that only one side has."""
    old, new = ([(turn.role, turn.tool) for turn in side] for side in (before, after))
    # The equal start is paired as it is, so that the first difference is the true one.
    start = 0
    while start < min(len(old), len(new)) and not Step(before[start], after[start]).differs:
        yield Step(before[start], after[start])
        start += 1
    matcher = SequenceMatcher(None, old[start:], new[start:], autojunk=False)
    for _, a, a_end, b, b_end in matcher.get_opcodes():
        pairs = zip_longest(before[start + a : start + a_end], after[start + b : start + b_end])
        yield from (Step(*pair) for pair in pairs)


def _shortened(step: Step, limit: int) -> Step:
    """Abridges both texts, and keeps in sight the place where they begin to differ."""
    texts = [turn.text if turn else "" for turn in step.sides]
    same = 0
    if step.differs and max(map(len, texts)) > limit:
        same = sum(takewhile(bool, map(str.__eq__, *texts)))
    start = max(same - limit // 6, 0)
    before, after = (
        turn and replace(turn, text=abridged("… " * bool(start) + turn.text[start:], limit))
        for turn in step.sides
    )
    return Step(before, after)
