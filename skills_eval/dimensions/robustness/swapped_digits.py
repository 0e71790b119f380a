"""The hard level of `typo_ridden_order`: find the mistyped amounts from the totals alone."""

from decimal import Decimal
from itertools import product

from skills_eval.common.text import Text
from skills_eval.dimensions.kit.asking import ask
from skills_eval.dimensions.kit.layout import paragraphs, table
from skills_eval.grading.reading.answers import Arrangement
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue

_COLUMNS = "ABCDEFGHIJKL"
_ROWS = [str(number) for number in range(1, len(_COLUMNS) + 1)]
_LINES = {row: [column + row for column in _COLUMNS] for row in _ROWS} | {
    column: [column + row for row in _ROWS] for column in _COLUMNS
}


def _swapped(amount: Decimal) -> Decimal:
    dollars, cents = str(amount).split(".")
    return Decimal(f"{cents}.{dollars}")


def _order(draw: Draw) -> dict[str, Decimal]:
    """Each total lies near the middle of its range, so it favours neither reading of a cell."""
    order = {}
    for column, row in product(_COLUMNS, _ROWS):
        dollars, cents = draw.sample(range(10, 100), 2)
        order[column + row] = Decimal(f"{dollars}.{cents}")
    lean = {line: sum(order[c] - _swapped(order[c]) for c in _LINES[line]) for line in _LINES}
    for cell in draw.choices(list(order), k=3 * len(order)):
        column, row, change = cell[0], cell[1:], 2 * (_swapped(order[cell]) - order[cell])
        if sum((lean[line] + change) ** 2 - lean[line] ** 2 for line in (column, row)) < 0:
            order[cell] = _swapped(order[cell])
            lean[column] += change
            lean[row] += change
    return order


def swapped_digits(draw: Draw) -> Dialogue:
    order = _order(draw)
    slips = [cell for cell in order if draw.random() < 0.5]
    typed = order | {cell: _swapped(order[cell]) for cell in slips}
    totals = {line: sum(order[cell] for cell in cells) for line, cells in _LINES.items()}

    def fault(named: list[str]) -> Text | None:
        mended = typed | {cell: _swapped(typed[cell]) for cell in named}
        for line, cells in _LINES.items():
            if (found := sum(mended[cell] for cell in cells)) != totals[line]:
                expected = str(totals[line])
                return Text("dimensions.line_off", line=line, expected=expected, found=str(found))
        return None

    total = draw.local("total", "合计")
    rows = [(row, *(typed[cell] for cell in _LINES[row]), totals[row]) for row in _ROWS]
    question = paragraphs(
        draw.local(
            "Typed this order sheet on the train, sorry. In many of the amounts I swapped the "
            "dollars and the cents (47.12 for 12.47, say), and I can't tell which. I made no other "
            "slip, and all the totals are right: I pasted them from the supplier's mail.",
            "这张订单表是在地铁上敲的，见谅。不少金额的小数点前后两部分被我敲反了"
            "（比如 12.47 敲成 47.12），也记不清是哪些。除此之外没有别的错，"
            "各项合计是从供应商邮件里粘贴的，都没问题。",
        ),
        table(
            (draw.local("row", "行"), *_COLUMNS, total),
            [*rows, (total, *(totals[column] for column in _COLUMNS), sum(order.values()))],
        ),
        draw.local(
            "Which cells do I swap back? Any choice that makes every row and column add up "
            "will do.",
            "该把哪些单元格换回来？只要能让每行、每列都对得上合计即可。",
        ),
    )
    form = draw.local("those cells, each written like C7", "这些单元格，每个写成 C7 的形式")
    return ask(draw, question, Arrangement(slips, list(order), fault, slips[1:]), form)
