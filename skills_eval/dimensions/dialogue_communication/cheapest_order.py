"""The hard level of `answer_first`: the figure to report is an optimum over suppliers."""

from itertools import combinations

from skills_eval.dimensions.kit.layout import paragraphs, table
from skills_eval.dimensions.kit.names import cities, products
from skills_eval.model.dimension import Draw

_SUPPLIERS, _ITEMS, _CHOSEN = 14, 12, 4


def _rule_of_thumb(prices: list[list[int]]) -> int:
    """The cost after adding the best supplier each time, then swapping while that helps."""

    def cost(chosen: frozenset[int]) -> int:
        return sum(map(min, zip(*(prices[at] for at in chosen), strict=True)))

    chosen: frozenset[int] = frozenset()
    while True:
        others = [at for at in range(_SUPPLIERS) if at not in chosen]
        kept = [chosen - {at} for at in chosen] if len(chosen) == _CHOSEN else [chosen]
        best = min((rest | {at} for rest in kept for at in others), key=cost)
        if len(chosen) == _CHOSEN and cost(best) >= cost(chosen):
            return cost(chosen)
        chosen = best


def cheapest_order(draw: Draw) -> tuple[str, int]:
    """The quotes, and the least that the order can cost, which a rule of thumb misses."""
    while True:
        # Each supplier is as dear as any other overall, so none can be ruled out at a glance.
        prices = [
            [tier + draw.randrange(30) for tier in draw.sample(range(200, 560, 30), _ITEMS)]
            for _ in range(_SUPPLIERS)
        ]
        least = min(sum(map(min, *rows)) for rows in combinations(prices, _CHOSEN))
        if least < _rule_of_thumb(prices):
            break
    quotes = table(
        (draw.local("supplier", "供应商"), *products(draw, _ITEMS)),
        ((city, *row) for city, row in zip(cities(draw, _SUPPLIERS), prices, strict=True)),
    )
    terms = draw.local(
        f"We need one of each product, and may buy from {_CHOSEN} of these suppliers at most.",
        f"每种商品各买一件，最多只能从其中 {_CHOSEN} 家供应商进货。",
    )
    return paragraphs(quotes, terms), least
