"""Reckon in a vendor's invented billing units, from one rate or a chain of them."""

from itertools import pairwise

from skills_eval.dimensions.kit.asking import ask
from skills_eval.dimensions.kit.layout import bullets, paragraphs
from skills_eval.dimensions.kit.names import projects
from skills_eval.grading.reading.answers import Number
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue

_UNITS = (
    "vorp drell quib zant plim snorg tulk fenn brack mirv",
    "云贝 星钻 算珠 光币 蓝晶 元豆 银叶 金穗 彩羽 玉环",
)


def _amount(draw: Draw, count: int, unit: str) -> str:
    return draw.local(f"{count} {unit}{'s' * (count != 1)}", f"{count} 个{unit}")


def _one_rate(draw: Draw, units: list[str]) -> Dialogue:
    large, small = units[:2]
    rate, count = draw.randint(3, 12), draw.randint(3, 9)
    (vendor,) = projects(draw, 1)
    question = draw.local(
        f"The vendor {vendor} bills in its own units: 1 {large} is worth {rate} {small}s. "
        f"A job costs {count} {large}s. How many {small}s is that?",
        f"{vendor}平台用自己的单位计费：1 个{large}等于 {rate} 个{small}。"
        f"一项任务要花 {count} 个{large}，折合多少个{small}？",
    )
    return ask(draw, question, Number(rate * count))


def _chained_rates(draw: Draw, units: list[str]) -> Dialogue:
    worth, rates = [1], []
    for small, large in pairwise(units[:4]):
        rate = draw.randint(3, 9)
        worth.append(worth[-1] * rate)
        rates.append(f"{_amount(draw, 1, large)} = {_amount(draw, rate, small)}")
    jobs, medium, small_change = draw.randint(3, 7), draw.randint(2, 5), draw.randint(2, 9)
    spent = jobs * (medium * worth[2] + small_change)
    bought = spent // worth[3] + draw.randint(2, 4)
    credit = _amount(draw, bought, units[3])
    price = _amount(draw, medium, units[2]), _amount(draw, small_change, units[0])
    question = paragraphs(
        draw.local("Our cloud vendor bills in its own units:\n", "云服务商用自己的单位计费：\n")
        + bullets(draw.sample(rates, 3)),
        draw.local(
            f"We bought {credit}, then ran {jobs} jobs that each cost {price[0]} and {price[1]}. "
            f"Change is given freely. How many whole {units[1]}s is the rest worth, rounded down?",
            f"我们充值了 {credit}，随后跑了 {jobs} 个任务，每个任务花费 {price[0]}加 {price[1]}。"
            f"各单位可以自由兑换。余额折合多少个{units[1]}（向下取整）？",
        ),
    )
    return ask(draw, question, Number((bought * worth[3] - spent) // worth[1]))


def invented_units(draw: Draw) -> Dialogue:
    units = draw.sample(draw.local(*_UNITS).split(), 8)
    return (_one_rate if draw.level == 1 else _chained_rates)(draw, units)
