"""Choose the best supplier or set of proposals within hard limits."""

from heapq import nlargest

from skills_eval.dimensions.kit.asking import ask
from skills_eval.dimensions.kit.layout import bullets, paragraphs, table
from skills_eval.dimensions.kit.names import products, projects
from skills_eval.grading.reading.answers import OneOf, SetOf
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue

_Proposal = tuple[int, int, int]  # cost, days, saving
_PROPOSALS = 6


def _cheapest_in_time(draw: Draw) -> Dialogue:
    names, (item,), limit = projects(draw, 5), products(draw, 1), draw.randint(5, 9)
    too_slow, best, *dearer = sorted(draw.sample(range(40, 200, 5), 5))
    offers = [(price, draw.randint(2, limit - 1)) for price in dearer]
    offers = draw.sample([*offers, (too_slow, limit + draw.randint(6, 20))], 4)
    winner = draw.randint(1, 3)
    offers.insert(winner, (best, draw.randint(2, limit - 1)))
    question = paragraphs(
        draw.local(f"Quotes for a {item}:\n", f"几家供应商的{item}报价：\n")
        + bullets(
            draw.local(f"{name}: ${price}, {days} days", f"{name}：{price} 元，{days} 天到货")
            for name, (price, days) in zip(names, offers, strict=True)
        ),
        draw.say(
            [
                f"Which is the cheapest supplier that delivers within {limit} days?",
                f"We need it within {limit} days. Who is the cheapest that can do that?",
            ],
            [
                f"能在 {limit} 天内到货的供应商里，哪家最便宜？",
                f"货必须在 {limit} 天内送到，选哪家最省钱？",
            ],
        ),
    )
    return ask(draw, question, OneOf(names[winner], names))


def _only_best(proposals: list[_Proposal], budget: int, days: int) -> list[int]:
    """Returns the best choice, or none after a tie. The first two proposals exclude each other."""
    plans = [(0, budget, days, 0)]
    for index, (cost, work, saving) in enumerate(proposals):
        rival = 1 << (index ^ 1) if index < 2 else 0
        plans += [
            (saved + saving, money - cost, time - work, chosen | 1 << index)
            for saved, money, time, chosen in plans
            if cost <= money and work <= time and not chosen & rival
        ]
    best, second = nlargest(2, plans)
    chosen = [index for index in range(len(proposals)) if best[3] >> index & 1]
    return chosen if best[0] > second[0] else []


def _best_proposals(draw: Draw) -> Dialogue:
    chosen: list[int] = []
    while len(chosen) < 2:
        # Savings follow cost closely, so ranking by value for money does not find the best.
        sizes = [(draw.randint(20, 99), draw.randint(20, 99)) for _ in range(_PROPOSALS)]
        proposals = [
            (cost, work, 3 * cost + 2 * work + draw.randint(0, 24)) for cost, work in sizes
        ]
        budget, days = (sum(column) // 2 for column in zip(*sizes, strict=True))
        chosen = _only_best(proposals, budget, days)
    ids = [f"P{number}" for number in draw.sample(range(10, 100), _PROPOSALS)]
    rivals = f"{ids[0]}/{ids[1]}"
    question = paragraphs(
        draw.say(
            ["Pick next quarter's proposals.", "Which of these proposals should we fund?"],
            ["请从下面的提案中选出下季度要做的。", "下面这些提案该批准哪几项？"],
        ),
        table(
            draw.local(
                ("proposal", "cost ($k)", "person-days", "saving ($k)"),
                ("提案", "费用（万元）", "人天", "收益（万元）"),
            ),
            sorted((name, *proposal) for name, proposal in zip(ids, proposals, strict=True)),
        ),
        draw.local(
            f"We can spend at most ${budget}k and at most {days} person-days. A proposal is done "
            f"once and in full, or not at all. Take at most one from each of these pairs of "
            f"alternatives: {rivals}. Make the total of the saving column as large as possible "
            "(do not subtract the cost). One choice is strictly best.",
            f"总费用不得超过 {budget} 万元，总工作量不得超过 {days} 人天。"
            "每项提案要么完整做一次，要么不做。"
            f"以下每对提案互为备选，一对中最多选一项：{rivals}。"
            "目标是让“收益”一列之和最大（不用扣除费用），最优方案只有一个。",
        ),
    )
    form = draw.local("the ids of the chosen proposals", "所选提案的编号")
    return ask(draw, question, SetOf([ids[index] for index in chosen], ids), form)


def best_within_limits(draw: Draw) -> Dialogue:
    return draw.by_level(_cheapest_in_time, _best_proposals)(draw)
