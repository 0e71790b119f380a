"""The hard `release_order`: needs run in circles, so find the order that breaks the least."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, pairwise

from skills_eval.common.text import Text
from skills_eval.dimensions.kit import names
from skills_eval.dimensions.kit.asking import ask
from skills_eval.dimensions.kit.layout import bullets, listing, paragraphs
from skills_eval.grading.reading.answers import Arrangement
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue

_SERVICES, _CIRCLES = 20, 30
Losses = Counter[tuple[str, str]]  # requests lost if the first goes out after the second


def _losses(draw: Draw, order: Sequence[str]) -> Losses:
    """A sum of circles. Any order breaks each at least once and `order` just once: it is best."""
    losses: Losses = Counter()
    for _ in range(_CIRCLES):
        circle = sorted(draw.sample(order, draw.choice([3, 3, 4])), key=order.index)
        links = list(pairwise([*circle, circle[0]]))
        while any((late, early) in losses for early, late in links):
            circle = sorted(draw.sample(order, 3), key=order.index)
            links = list(pairwise([*circle, circle[0]]))
        losses.update(dict.fromkeys(links, draw.randint(8, 30)))
    for early, late in losses:
        if order.index(early) < order.index(late):  # hides the circles, and costs `order` nothing
            losses[early, late] += draw.randint(0, 3)
    return losses


def _lost(losses: Losses, plan: Sequence[str]) -> int:
    return sum(n for (early, late), n in losses.items() if plan.index(early) > plan.index(late))


def _tinkered(draw: Draw, losses: Losses, services: Sequence[str]) -> list[str]:
    """A random order, after each service has been moved to its best place a few times over."""
    plan = draw.sample(services, len(services))
    for service in plan * 4:
        plan.remove(service)
        passing = (losses.get((service, o), 0) - losses.get((o, service), 0) for o in plan)
        costs = [0, *accumulate(passing)]
        plan.insert(costs.index(min(costs)), service)
    return plan


def least_disruption(draw: Draw) -> Dialogue:
    drawn = names.services(draw, _SERVICES)
    while True:  # until tinkering alone does not find the best
        losses = _losses(draw, drawn)
        least = _lost(losses, drawn)
        if all(_lost(losses, _tinkered(draw, losses, drawn)) > least for _ in range(8)):
            break
    services = sorted({service for pair in losses for service in pair})
    order = [service for service in drawn if service in services]

    def fault(plan: Sequence[str]) -> Text | None:
        if sorted(plan) != services:
            return Text("dimensions.each_once", expected=services, actual=list(plan))
        if (lost := _lost(losses, plan)) > least:
            return Text("dimensions.not_least", expected=least, actual=lost)
        return None

    def needs(service: str) -> str:
        needed = (f"{a} ({n})" for (a, b), n in sorted(losses.items()) if b == service)
        return draw.local(f"{service} needs ", f"{service} 依赖 ") + listing(draw, needed)

    question = paragraphs(
        draw.say(
            [
                f"Tonight we deploy these {len(services)} services, one at a time.",
                f"The next release covers {len(services)} services. They go out one after another.",
            ],
            [
                f"今晚要逐个上线下列 {len(services)} 个服务。",
                f"本次发布涉及 {len(services)} 个服务，需要逐个上线。",
            ],
        )
        + draw.local(
            " Their needs run in circles, so not all can be met. When a service goes out before "
            "one that it needs, we lose the number of requests in brackets; the losses add up.",
            "它们之间存在循环依赖，无法全部满足。一个服务如果先于它依赖的服务上线，"
            "就会丢失括号中数量的请求，各项损失累加。",
        ),
        bullets(map(needs, services)),
        draw.local(
            "Give an order that loses the fewest requests possible.",
            "请给出丢失请求总数最少的上线顺序。",
        ),
    )
    form = draw.local("the services' full names in order", "按顺序排列的完整服务名")
    return ask(draw, question, Arrangement(order, services, fault, order[::-1]), form)
