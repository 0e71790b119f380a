"""Order a release under rules that were read off a hidden order, so one always exists."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from skills_eval.common.text import Text
from skills_eval.dimensions.kit import names
from skills_eval.dimensions.kit.asking import ask
from skills_eval.dimensions.kit.layout import bullets, listing, paragraphs
from skills_eval.grading.reading.answers import Arrangement
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue


@dataclass(frozen=True, slots=True)
class _Rule:
    words: str
    holds: Callable[[Mapping[str, int]], bool]  # given each service's place


def _before(draw: Draw, first: str, second: str) -> _Rule:
    words = draw.say(
        [f"{first} must go out before {second}.", f"{second} needs {first} to be live already."],
        [f"{first} 必须先于 {second} 上线。", f"{second} 上线时 {first} 必须已经上线。"],
    )
    return _Rule(words, lambda place: place[first] < place[second])


def _between(draw: Draw, first: str, middle: str, last: str) -> _Rule:
    one, other = draw.sample([first, last], 2)
    words = draw.local(
        f"When {middle} goes out, exactly one of {one} and {other} must be live.",
        f"{middle} 上线时，{one} 和 {other} 中必须恰好有一个已上线。",
    )
    return _Rule(
        words, lambda place: (place[one] < place[middle]) != (place[other] < place[middle])
    )


def _spacing(draw: Draw, order: Sequence[str], close: bool) -> _Rule:
    limit = len(order) // 6 if close else len(order) // 3
    gap = draw.randint(0, limit) if close else draw.randint(limit, len(order) - 4)
    start = draw.randrange(len(order) - gap - 1)
    one, other = draw.sample([order[start], order[start + gap + 1]], 2)
    bound = draw.local("at most", "最多") if close else draw.local("at least", "至少")
    words = draw.local(
        f"Put {bound} {limit} of the others between {one} and {other} (either may be first).",
        f"{one} 与 {other} 之间{bound}隔 {limit} 个服务（先后不限）。",
    )

    def holds(place: Mapping[str, int]) -> bool:
        others = abs(place[one] - place[other]) - 1
        return others <= limit if close else others >= limit

    return _Rule(words, holds)


def _rules(draw: Draw, order: Sequence[str]) -> list[_Rule]:
    if draw.level == 1:
        return [_before(draw, *pair) for pair in pairwise(order)]

    def some(count: int) -> list[str]:
        return sorted(draw.sample(order, count), key=order.index)

    rules = [
        *(_before(draw, *some(2)) for _ in range(6)),
        *(_between(draw, *some(3)) for _ in range(3)),
        *(_spacing(draw, order, close) for close in (True, False)),
    ]
    return list({rule.words: rule for rule in rules}.values())


def release_order(draw: Draw) -> Dialogue:
    order = names.services(draw, 4 if draw.level == 1 else 8)
    rules = _rules(draw, order)
    draw.shuffle(rules)

    def fault(plan: Sequence[str]) -> Text | None:
        if sorted(plan) != sorted(order):
            return Text("dimensions.each_once", expected=sorted(order), actual=list(plan))
        place = {service: number for number, service in enumerate(plan)}
        unmet = next((rule for rule in rules if not rule.holds(place)), None)
        return Text("dimensions.rule_broken", rule=unmet.words) if unmet else None

    shown = list(order)
    while not fault(shown):
        draw.shuffle(shown)
    services = listing(draw, shown)
    question = paragraphs(
        draw.say(
            [
                f"Tonight we deploy these services, one at a time: {services}.",
                f"The next release covers {services}. They go out one after another.",
            ],
            [f"今晚要逐个上线这些服务：{services}。", f"本次发布涉及 {services}，需要逐个上线。"],
        ),
        bullets(rule.words for rule in rules),
        draw.local("Give one order that meets every rule.", "请给出一个满足全部要求的上线顺序。"),
    )
    form = draw.local("the services' full names in order", "按顺序排列的完整服务名")
    return ask(draw, question, Arrangement(order, shown, fault, order[::-1]), form)
