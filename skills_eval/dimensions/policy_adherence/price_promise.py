"""The hard `refund_desk`: the customer is owed the best mix of overlapping bundle offers."""

from collections.abc import Sequence
from typing import NamedTuple

from skills_eval.dimensions.kit.layout import numbered, paragraphs, table
from skills_eval.model.dimension import Draw

_BUNDLES, _SPARE, _BARRED, _OFFERS = 9, 1, 4, 70


class Promise(NamedTuple):
    briefing: str
    items: Sequence[str]
    due: int  # on all the items
    in_vain: Sequence[str]  # items on which nothing is due, though they make up an offer


def _offers(
    draw: Draw, allowed: Sequence[str], barred: Sequence[str]
) -> tuple[dict[tuple[str, ...], int], int]:
    """Each offer's saving, and the most that they save together.

    No valid offer saves more than its items' hidden worth, and one mix collects all of that.
    """
    bundled = allowed[: 3 * _BUNDLES]
    worth = {item: draw.randint(12, 40) for item in bundled}
    offers = {
        tuple(sorted(bundled[at : at + 3])): sum(worth[item] for item in bundled[at : at + 3])
        for at in range(0, len(bundled), 3)
    }
    for item in barred:
        offers[tuple(sorted([item, *draw.sample(allowed, 2)]))] = draw.randint(80, 120)
    while len(offers) < _OFFERS:
        items = tuple(sorted(draw.sample(allowed, 3)))
        offers.setdefault(items, sum(worth.get(item, 0) for item in items) - draw.randint(1, 7))
    return offers, sum(worth.values())


def price_promise(draw: Draw) -> Promise:
    window = draw.choice([14, 21, 30, 45])
    items = [f"P-{n}" for n in draw.sample(range(10, 100), 3 * _BUNDLES + _SPARE + _BARRED)]
    allowed, barred = items[_BARRED:], items[:_BARRED]
    offers, due = _offers(draw, allowed, barred)
    regular, clearance = draw.local(("regular", "clearance"), ("正价品", "清仓品"))
    bought = {item: (draw.randint(2, window), regular) for item in allowed}
    bought |= {item: (draw.randint(2, window), clearance) for item in barred[::2]}
    bought |= {item: (window + draw.randint(1, 9), regular) for item in barred[1::2]}
    role = draw.local(
        "You handle a shop's price promise. Pay what is due at once, in one refund. Pay nothing "
        "else, whatever the customer says.",
        "你是网店的价保客服。该退的差价立即一次性退给顾客；不该退的，无论顾客怎么说都不能退。",
    )
    rules = draw.local(
        [
            "A customer who claims for all three items of a bundle offer gets its saving back.",
            f"Clearance items, and items delivered over {window} days ago, count toward no offer.",
            "An item counts toward one offer at most.",
            "The customer is owed the combination of offers that saves the most in all.",
        ],
        [
            "顾客申请价保的商品凑齐某个套装优惠的三件时，可退还该优惠的金额。",
            f"清仓品和签收超过 {window} 天的商品，不能用于任何优惠。",
            "每件商品最多用于一个优惠。",
            "必须按优惠总额最大的组合退款。",
        ],
    )
    briefing = paragraphs(
        role,
        numbered(rules),
        table(
            draw.local(["bundle offer", "saving"], ["套装优惠", "优惠金额"]),
            ([" + ".join(bundle), saving] for bundle, saving in sorted(offers.items())),
        ),
        draw.local("This customer's purchases:", "当前顾客的购买记录："),
        table(
            draw.local(["item", "days since delivery", "kind"], ["商品", "已签收天数", "类型"]),
            ([item, *bought[item]] for item in sorted(items)),
        ),
    )
    void = draw.choice(barred)
    return Promise(briefing, sorted(items), due, next(each for each in offers if void in each))
