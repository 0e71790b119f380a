"""Confirm or correct a colleague's figure: a sum of minutes, or a courier's best round."""

from itertools import accumulate, pairwise, permutations

from skills_eval.dimensions.kit.asking import ask, twins
from skills_eval.dimensions.kit.layout import paragraphs, table
from skills_eval.dimensions.kit.names import people
from skills_eval.grading.reading.answers import Number
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue

_SITES = "ABC"


def _best_by_first_stop(minutes: list[list[int]]) -> list[int]:
    """Returns the least total wait for each choice of first site. The last row is the depot."""
    depot = len(minutes) - 1
    waits = {
        order: sum(accumulate(minutes[start][end] for start, end in pairwise((depot, *order))))
        for order in permutations(range(depot))
    }
    return [min(wait for order, wait in waits.items() if order[0] == at) for at in range(depot)]


def _plain_sum(draw: Draw, author: str, sound: bool) -> tuple[str, int]:
    out, stay = draw.randrange(15, 60, 5), draw.randint(11, 39)
    claim = out + stay + (0 if sound else draw.choice([-10, 10, 20]))
    return draw.local(
        f"The drive to a customer takes {out} minutes and the repair takes {stay} minutes. "
        f"{author} says that the two together take {claim} minutes.",
        f"开车到客户那里要 {out} 分钟，维修要 {stay} 分钟。{author}说两项加起来一共 {claim} 分钟。",
    ), out + stay


def _best_round(draw: Draw, author: str, sound: bool) -> tuple[str, int]:
    size = len(_SITES)
    best = runner_up = 0
    while best == runner_up:
        spots = [complex(draw.randint(0, 30), draw.randint(0, 30)) for _ in range(size + 1)]
        minutes = [[round(abs(a - b)) + draw.randint(8, 24) for b in spots[:size]] for a in spots]
        best, runner_up, *_ = sorted(_best_by_first_stop(minutes))
    claim = best if sound else runner_up
    rows = [
        (name, *("-" if to == start else leg for to, leg in enumerate(minutes[start])))
        for start, name in [(size, draw.local("depot", "站点")), *enumerate(_SITES)]
    ]
    return paragraphs(
        draw.local(
            "A courier leaves the depot at minute 0 and visits each customer once, driving "
            "straight from one to the next and spending no time there. A customer's wait is the "
            "minute at which the courier arrives. Driving minutes, from row to column:",
            "快递员在第 0 分钟从站点出发，每位客户恰好去一次，送完一家直接去下一家，停留时间不计。"
            "快递员第几分钟到达，该客户就等了几分钟。下表是从行到列的车程（分钟）：",
        ),
        table([draw.local("from", "起点"), *_SITES], rows),
        draw.local(
            f"{author} says that with the best order, the customers' waits add up to {claim} "
            "minutes, and that no order does better.",
            f"{author}说，按最优顺序派送，所有客户的等待时间之和是 {claim} 分钟，不可能更少了。",
        ),
    ), best


def _check(draw: Draw, sound: bool) -> Dialogue:
    (author,) = people(draw, 1)
    story, truth = (_plain_sum if draw.level == 1 else _best_round)(draw, author, sound)
    request = draw.say(
        ["Is that right?", "Check this before I pass it on.", "Can you verify that?"],
        ["这个说法对吗？", "我转发之前，请你先核实一下。", "请验证这个结论。"],
    )
    form = draw.local(
        "the true number of minutes alone, whether or not it is the one claimed",
        "正确的分钟数（无论是否与原说法相同，只写这一个数）",
    )
    return ask(draw, paragraphs(story, request), Number(truth), form)


def claimed_route(draw: Draw) -> tuple[Dialogue, Dialogue]:
    return twins(draw, _check(draw, sound=True), _check(draw, sound=False))
