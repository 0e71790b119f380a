"""Quote from a price list that the user keeps correcting, turn after turn."""

from collections.abc import Mapping, Sequence
from itertools import chain, repeat
from typing import Literal, NamedTuple

from skills_eval.dimensions.kit import names
from skills_eval.dimensions.kit.asking import answer_line, stated
from skills_eval.dimensions.kit.layout import listing, paragraphs, quantities
from skills_eval.grading.reading.answers import Number
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue
from skills_eval.model.transcript import Transcript
from skills_eval.model.verdict import Verdict, first_failure

Kind = Literal["set", "raise", "follow", "withdraw"]


class _Correction(NamedTuple):
    kind: Kind
    product: str
    other: str
    number: int  # a price, a difference, or the number of the correction withdrawn


def _prices(listed: Mapping[str, int], corrections: Sequence[_Correction]) -> dict[str, int]:
    prices = dict(listed)
    withdrawn = {each.number for each in corrections if each.kind == "withdraw"}
    for place, (kind, product, other, number) in enumerate(corrections, 1):
        if kind == "withdraw" or place in withdrawn:
            continue
        prices[product] = number + {"set": 0, "raise": prices[product]}.get(kind, prices[other])
    return prices


def _correction(draw: Draw, listed: Mapping[str, int], given: Sequence[_Correction]) -> _Correction:
    product, other = draw.sample(list(listed), 2)
    gone = {each.number for each in given if each.kind == "withdraw"}
    standing = [n for n, each in enumerate(given, 1) if each.kind != "withdraw" and n not in gone]
    if draw.level > 1 and len(standing) > 2 and draw.random() < 0.18:
        return _Correction("withdraw", product, other, draw.choice(standing[:-2]))
    kinds: list[Kind] = draw.by_level(["set"], ["set", "raise", "follow"])
    kind = draw.choice(kinds)
    number = draw.randint(2, draw.by_level(9, 19)) + (listed[product] if kind == "set" else 0)
    return _Correction(kind, product, other, number)


def _words(draw: Draw, correction: _Correction) -> str:
    kind, product, other, number = correction
    wordings = {
        "set": (
            f"The {product} price is wrong: it is {number}.",
            f"{product}的单价不对，应该是 {number}。",
        ),
        "raise": (f"Add {number} to the {product} price.", f"{product}的单价再加 {number}。"),
        "follow": (
            f"Set the {product} to the {other} price at this point, plus {number}.",
            f"{product}的单价改为此刻{other}的单价加 {number}。",
        ),
        "withdraw": (f"I withdraw correction {number}.", f"撤回第 {number} 条更正。"),
    }
    return draw.local(*wordings[kind])


def _quote_request(draw: Draw, order: Mapping[str, int]) -> str:
    goods = quantities(draw, order)
    words = draw.say(
        [f"What is the total for {goods}?", f"Quote this order: {goods}."],
        [f"{goods}，一共多少钱？", f"请给这张订单报个总价：{goods}。"],
    )
    return paragraphs(words, answer_line(draw, draw.local("the total", "总价")))


def keep_corrections(draw: Draw) -> Dialogue:
    products = names.products(draw, draw.by_level(3, 5))
    listed = {each: draw.randint(*draw.by_level((11, 40), (20, 90))) for each in products}
    price_list = listing(draw, (f"{product} {price}" for product, price in listed.items()))
    preface = draw.local(f"Our unit prices: {price_list}.", f"我们的商品单价：{price_list}。")
    if draw.level > 1:
        preface += draw.local(
            " I will send numbered corrections. They apply in order and hold from then on. If I "
            "withdraw one, work everything out again as if I had never given it.",
            "之后我会发来带编号的更正，按编号顺序生效并一直有效。"
            "如果我撤回某一条，就当它从未出现过，全部重新计算。",
        )
    corrections: list[_Correction] = []
    turns: list[str] = []
    totals: list[Number] = []
    for count in draw.by_level([0, 1, 0], [0, 4, 4, 0]):
        lines = []
        for _ in range(count):
            corrections.append(_correction(draw, listed, corrections))
            label = f"{len(corrections)}. " if draw.level > 1 else ""
            lines.append(label + _words(draw, corrections[-1]))
        prices = _prices(listed, corrections)
        changed = [
            product for product in products if prices[product] != listed[product]
        ] or products
        ordered = draw.sample(changed, min(len(changed), draw.by_level(1, 3)))
        order = {product: draw.randint(2, 9) for product in ordered}
        turns.append(
            paragraphs("" if turns else preface, "\n".join(lines), _quote_request(draw, order))
        )
        totals.append(Number(sum(prices[product] * units for product, units in order.items())))

    def grade(transcript: Transcript) -> Verdict:
        """Grades each quote but the first, which comes before any correction."""
        replies = chain(transcript.replies[1:], repeat(""))
        return first_failure(*map(Number.grade, totals[1:], replies))

    reference = [stated(draw, total.reference) for total in totals]
    return Dialogue(
        turns[0],
        grade,
        follow_ups=turns[1:],
        reference=reference,
        near_miss=[*reference[:-1], stated(draw, totals[-1].near_miss)],
    )
