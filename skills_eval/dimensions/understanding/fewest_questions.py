"""The hard level of `missing_figure`: which few prices, with the past bills, settle a quote?"""

from collections.abc import Collection, Sequence
from math import gcd
from operator import mul

from skills_eval.common.text import Text
from skills_eval.dimensions.kit.asking import ask, twins
from skills_eval.dimensions.kit.layout import numbered, paragraphs, quantities
from skills_eval.dimensions.kit.names import services
from skills_eval.grading.reading.answers import Answer, Arrangement, Number
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue

_SERVICES, _BILLS, _QUESTIONS = 16, 8, 4


def settles(bills: Sequence[Sequence[int]], quote: Sequence[int], told: Collection[int]) -> bool:
    """Whether the quote, less the prices told, is a linear combination of the bills."""
    rows = [[n for at, n in enumerate(row) if at not in told] for row in (*bills, quote)]
    while len(rows) > 1:
        pivot, *rows = rows
        if divisor := gcd(*pivot):
            pivot = [n // divisor for n in pivot]
            at = next(at for at, n in enumerate(pivot) if n)
            rows = [
                [n * pivot[at] - p * row[at] for n, p in zip(row, pivot, strict=True)]
                for row in rows
            ]
    return not any(rows[0])


def _quotes(draw: Draw) -> tuple[list[list[int]], list[int], list[int], list[int]]:
    """The bills, a quote that they settle, one that they don't, and the prices that it needs."""
    while True:
        bills = [draw.choices((0, 0, 0, 1, 1, 2, 3), k=_SERVICES) for _ in range(_BILLS)]
        weights = draw.choices((-1, 1, 1, 2, 3), k=_BILLS)
        settled = [sum(map(mul, weights, column)) for column in zip(*bills, strict=True)]
        if min(settled) < 1 or min(weights) > 0:
            continue
        needed = draw.sample(range(_SERVICES), _QUESTIONS)
        unsettled = list(settled)
        for at in needed:
            unsettled[at] += draw.choice([n for n in (-3, -2, -1, 1, 2, 3) if settled[at] + n > 0])
        if not settles(bills, unsettled, needed[1:]):
            return bills, settled, unsettled, needed


def fewest_questions(draw: Draw) -> tuple[Dialogue, Dialogue]:
    names = sorted(services(draw, _SERVICES))
    prices = draw.sample(range(40, 400), _SERVICES)
    bills, settled, unsettled, needed = _quotes(draw)

    def contents(counts: Sequence[int]) -> str:
        return quantities(draw, {name: n for name, n in zip(names, counts, strict=True) if n})

    def fault(asked: list[str]) -> Text | None:
        told = set(map(names.index, asked))
        if len(told) <= _QUESTIONS and settles(bills, unsettled, told):
            return None
        return Text("dimensions.not_settled", limit=_QUESTIONS)

    def posed(quote: list[int], answer: Answer) -> Dialogue:
        question = paragraphs(
            draw.local(
                "Each service has a fixed price per instance. I've lost the price list, but I "
                "have these bills:",
                "每项服务按实例计费，单价固定。价目表找不到了，手头只有这几张账单：",
            ),
            numbered(f"{contents(bill)} = {sum(map(mul, bill, prices))}" for bill in bills),
            draw.local(
                "What will this cost: {0}?\n\nIf the bills settle the exact amount, give it and "
                "ask nothing. If not, ask me for unit prices. I can look up {1} at most, in one "
                "go, so choose ones that settle the amount together with the bills, whatever "
                "they turn out to be. There is such a choice.",
                "下面这一单要多少钱：{0}？\n\n如果凭账单就能算出准确金额，直接告诉我，不要提问。"
                "否则可以问我单价，但我只能查一次、最多查 {1} 项，所以你问的这几项"
                "不论查出来是多少，都必须能和账单一起确定金额。这样的问法是存在的。",
            ).format(contents(quote), _QUESTIONS),
        )
        form = draw.local(
            "either the amount or the services whose prices you ask for",
            "金额，或者你要问单价的那几项服务",
        )
        return ask(draw, question, answer, form)

    wanted = [names[at] for at in needed]
    return twins(
        draw,
        posed(unsettled, Arrangement(wanted, names, fault, wanted[1:])),
        posed(settled, Number(sum(map(mul, settled, prices)))),
    )
