"""Draws a budget sheet whose lines are worked out from other lines."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from skills_eval.dimensions.kit.layout import bullets, labelled
from skills_eval.dimensions.kit.names import products
from skills_eval.model.dimension import Draw

_WORDINGS = {
    "sum": ("{a} plus {b}", "{a} 加 {b}"),
    "share": ("{a} plus {n}% of {b}", "{a} 加上 {b} 的 {n}%"),
    "blend": ("{n}% of the sum of {a} and {b}", "{a} 与 {b} 之和的 {n}%"),
    "choice": (
        "{a} plus a fee, which is {p} if {b} exceeds {c}, else {q}",
        "{a} 加一笔附加费，{b} 大于 {c} 时附加费取 {p}，否则取 {q}",
    ),
}


@dataclass(slots=True)
class CostSheet:
    values: dict[str, int] = field(default_factory=dict)
    formulas: dict[str, str] = field(default_factory=dict)
    # Pairs of given figures: the total depends on the first, and not on the second.
    forks: list[tuple[str, str]] = field(default_factory=list)
    order: list[str] = field(default_factory=list)
    total: str = ""

    def text(self, draw: Draw, blank: Collection[str] = ()) -> str:
        pending = draw.local("to be confirmed", "待确认")
        shown = self.values | self.formulas | dict.fromkeys(blank, pending)
        lines = bullets(labelled(draw, name, shown[name]) for name in self.order)
        rounding = draw.local(
            "\nRound each line down to a whole number.", "\n每一项的金额都向下取整。"
        )
        return lines + (rounding if draw.level > 1 else "")


def _price_list(draw: Draw) -> CostSheet:
    first, second, spare = names = products(draw, 3)
    sheet = CostSheet(dict(zip(names, draw.sample(range(20, 200, 5), 3), strict=True)))
    sheet.total = draw.local(
        f"the cost of one {first} and one {second}", f"{first}加{second}的总价"
    )
    sheet.values[sheet.total] = sheet.values[first] + sheet.values[second]
    sheet.forks.append((draw.choice([first, second]), spare))
    sheet.order = draw.sample(names, 3)
    return sheet


def _add_line(
    draw: Draw, sheet: CostSheet, kind: str, chain: list[str], fresh: Iterator[str]
) -> None:
    """Adds a line that builds on the one before, so that the total needs them all."""
    values, name, a = sheet.values, next(fresh), chain[-1]
    b, c = draw.sample(chain[-9:-1], 2)
    n = draw.choice((10, 20, 25, 50))
    p = q = ""
    if kind == "choice":
        p, q = next(fresh), next(fresh)
        values[p], values[q] = draw.sample(range(40, 900), 2)
        sheet.forks.append((p, q) if values[b] > values[c] else (q, p))
        values[name] = values[a] + values[sheet.forks[-1][0]]
    else:
        values[name] = {
            "sum": values[a] + values[b],
            "share": values[a] + values[b] * n // 100,
            "blend": (values[a] + values[b]) * n // 100,
        }[kind]
    sheet.formulas[name] = draw.local(*_WORDINGS[kind]).format(a=a, b=b, c=c, n=n, p=p, q=q)
    chain.append(name)


def cost_sheet(draw: Draw) -> CostSheet:
    if draw.level == 1:
        return _price_list(draw)
    fresh = iter(draw.sample([f"{column}{row}" for column in "BDF" for row in range(10, 100)], 200))
    chain = [next(fresh) for _ in range(3)]
    sheet = CostSheet({name: draw.randint(100, 900) for name in chain})
    for _ in range(2):
        # A choice ends each round, so that no later rounding swallows the last fee.
        for kind in (*draw.sample(("sum", "share", "blend"), 3), "choice"):
            _add_line(draw, sheet, kind, chain, fresh)
    sheet.total = chain[-1]
    sheet.order = draw.sample(list(sheet.values), len(sheet.values))
    return sheet
