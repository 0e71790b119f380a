"""Naming a few things out of many inside a sentence."""

from collections.abc import Iterable

from skills_eval.common.text import Text


def some(names: Iterable[Text | str], limit: int = 3) -> Text:
    """The first few distinct names, and how many there are where that is not all."""
    distinct = list(dict.fromkeys(names))
    if len(distinct) <= limit:
        return Text("scoring.all_of", names=distinct)
    rest = len(distinct) - limit
    return Text("scoring.some_of", names=distinct[:limit], rest=rest, total=len(distinct))
