"""Puts what was expected and what came into a failure's reason."""

from collections.abc import Sequence

from skills_eval.common.text import Text, clip
from skills_eval.model.verdict import Verdict, failed

_MOST_ITEMS = 30
_MOST_REASONS = 8


def shown(value: object) -> object:
    """Returns a value as a message quotes it: short, and as a word where it is empty."""
    if isinstance(value, Text):
        return value
    if isinstance(value, list | tuple | set | frozenset):
        items = sorted(value, key=str) if isinstance(value, set | frozenset) else value
        more = ["…"] if len(items) > _MOST_ITEMS else []
        return [*map(shown, items[:_MOST_ITEMS]), *more] or Text("grading.nothing")
    return ("" if value is None else clip(str(value))) or Text("grading.nothing")


def mismatch(expected: object, got: object) -> Verdict:
    """Returns a failure that quotes what was expected and what came."""
    return failed(Text("grading.mismatch", expected=shown(expected), got=shown(got)))


def joined(reasons: Sequence[Text | str]) -> Text | str:
    """Returns several reasons as one. Past the first few, it gives only their number."""
    if len(reasons) > _MOST_REASONS:
        more = Text("grading.more", count=len(reasons) - _MOST_REASONS + 1)
        reasons = [*reasons[: _MOST_REASONS - 1], more]
    if len(reasons) > 1:
        return Text("grading.both", first=reasons[0], rest=joined(reasons[1:]))
    return reasons[0] if reasons else ""
