"""Find the rows of a worked sheet that are wrong, if any are."""

from collections.abc import Sequence

from skills_eval.dimensions.kit.asking import ask, twins
from skills_eval.dimensions.kit.layout import paragraphs, table
from skills_eval.dimensions.kit.names import people
from skills_eval.grading.reading.answers import SetOf
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue


def _sums(draw: Draw, ids: Sequence[str], wrong: Sequence[str]) -> str:
    lines = []
    for row in ids:
        price, fee = draw.randint(11, 60), draw.randint(2, 9)
        total = price + fee + (row in wrong) * draw.choice([10, 20, 30])
        lines.append(draw.local(f"Order {row}: ", f"订单 {row}：") + f"{price} + {fee} = {total}")
    return paragraphs(
        draw.local("Each line adds shipping to a price.", "每一行都是货款加运费。"),
        "\n".join(lines),
    )


def _slips(draw: Draw, flawed: bool, sizes: Sequence[int]) -> list[int]:
    """Returns what is added to each of a row's two computed figures."""
    return draw.sample([0, flawed * draw.choice(sizes) * draw.choice([1, -1])], 2)


def _invoice(draw: Draw, ids: Sequence[str], wrong: Sequence[str]) -> str:
    rows, total = [], 0
    for row in ids:
        count, price = draw.randint(6, 29), draw.randint(23, 98)
        slips = _slips(draw, row in wrong, [9, 10, 18, 20])
        amount = count * price + slips[0]
        total += amount + slips[1]
        rows.append((row, count, price, amount, total))
    return paragraphs(
        draw.local(
            "On this invoice, amount = quantity × price, and running total = the running total "
            "above (0 at the start) + amount.",
            "这张对账单中，金额 = 数量 × 单价，累计 = 上一行的累计（起始为 0）+ 金额。",
        ),
        table(
            draw.local(
                ("row", "quantity", "price", "amount", "running total"),
                ("行号", "数量", "单价", "金额", "累计"),
            ),
            rows,
        ),
    )


def _review(draw: Draw, sound: bool) -> Dialogue:
    first, letter = draw.randint(10, 19), draw.choice("BDFLR")
    ids = [f"{letter}{first + row}" for row in range(draw.by_level(3, 10))]
    wrong = []
    if not sound:
        count = draw.by_level(1, draw.randint(1, 2))
        draw.randint(1, 4)  # unused, but stored runs pair only while the later draws stay the same
        wrong = draw.sample(ids, count)
    (author,) = people(draw, 1)
    question = paragraphs(
        draw.say(
            [f"Please check {author}'s figures.", f"{author} wants these figures signed off."],
            [f"请复核{author}算的数。", f"{author}交来下面的数据，等你审核签字。"],
        ),
        draw.by_level(_sums, _invoice)(draw, ids, wrong),
        draw.local(
            "Judge each row by the figures as printed: carrying an earlier mistake forward is "
            "not a new mistake.",
            "每一行都按表中写出的数字来核对：沿用前面算错的数不算新的错误。",
        )
        * (draw.level == 2),
        draw.local("Which rows, if any, are miscalculated?", "有没有算错的行？有的话是哪些？"),
    )
    form = draw.local('the ids of the wrong rows, or "none"', "算错的行的编号，都对就写“无”")
    return ask(draw, question, SetOf(wrong, ids), form)


def flawed_rows(draw: Draw) -> tuple[Dialogue, Dialogue]:
    return twins(draw, _review(draw, sound=True), _review(draw, sound=False))
