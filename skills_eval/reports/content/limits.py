"""How much a report has room for."""

from msgspec import Struct

from skills_eval.common.text import Text
from skills_eval.reports.blocks import Block, note


class Limits(Struct, frozen=True):
    rows: int  # of dimensions, of a user's failed cases, of differences
    risks: int
    samples: int  # failed built-in tasks, which the risks sum up already
    flips: int
    turns: int  # of a flip, from its first difference on
    quote: int  # characters of a reply or a cause
    series: int
    deep: bool = False  # has charts, and details that open on request
    elsewhere: Text | str = ""  # where to find what did not fit

    def more(self, total: int, shown: int) -> list[Block]:
        more = Text("reports.more", n=total - shown, where=self.elsewhere)
        return [note(more)] if total > shown else []


SCREEN = Limits(rows=30, risks=10, samples=3, flips=3, turns=4, quote=240, series=12)
COMMENT = Limits(rows=30, risks=12, samples=10, flips=5, turns=6, quote=300, series=12)
PAGE = Limits(
    rows=200, risks=100, samples=10, flips=200, turns=60, quote=4000, series=40, deep=True
)
