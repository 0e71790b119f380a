"""Find the rows of a worked sheet that are wrong, if any are."""

from collections.abc import Sequence

from skills_eval.dimensions.kit.asking import ask, twins
from skills_eval.dimensions.kit.layout import listing, paragraphs, table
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
    """What is added to each of a row's two computed figures."""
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


def _quotes(draw: Draw, ids: Sequence[str], wrong: Sequence[str]) -> str:
    """A row is cleared only by finding its options, and faulted only by ruling out every set."""
    gaps: list[int] = []
    while len(gaps) < 100:
        prices, possible = sorted(draw.sample(range(1000, 10_000), 16)), 1
        for price in prices:
            possible |= possible << price
        digits = f"{possible:b}"  # a palindrome, as each set has its complement
        middle = range(sum(prices) * 38 // 100, sum(prices) * 62 // 100)
        gaps = [total for total in middle if digits[total] == "0"]
    sums = [total for total in middle if digits[total] == "1"]
    menu = listing(draw, prices)
    return paragraphs(
        draw.local(
            f"Our product has {len(prices)} options, priced {menu}. A quote is the sum of the "
            "options chosen, each at most once, with no discount or tax. These quotes do not say "
            "which were chosen, so count one as miscalculated only if no choice gives its total.",
            f"我们的产品有 {len(prices)} 个选配项，价格分别为 {menu} 元。"
            "报价就是所选各项的价格之和，每项最多选一次，没有折扣和税费。下列报价没有写明选了哪些项，"
            "所以只有任何选法都凑不出该总价时，才算这一行算错。",
        ),
        table(
            draw.local(("row", "quote"), ("行号", "报价")),
            [(row, draw.choice(gaps if row in wrong else sums)) for row in ids],
        ),
    )


def _review(draw: Draw, sound: bool) -> Dialogue:
    first, letter = draw.randint(10, 19), draw.choice("BDFLR")
    ids = [f"{letter}{first + row}" for row in range(draw.by_level(3, 10, 6))]
    wrong = (
        [] if sound else draw.sample(ids, draw.by_level(1, draw.randint(1, 2), draw.randint(1, 4)))
    )
    (author,) = people(draw, 1)
    question = paragraphs(
        draw.say(
            [f"Please check {author}'s figures.", f"{author} wants these figures signed off."],
            [f"请复核{author}算的数。", f"{author}交来下面的数据，等你审核签字。"],
        ),
        draw.by_level(_sums, _invoice, _quotes)(draw, ids, wrong),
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
