"""Book the cheapest route, and plan again when a leg of it turns out to be full."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from typing import NamedTuple

from skills_eval.dimensions.kit import names
from skills_eval.dimensions.kit.layout import listing, paragraphs, table
from skills_eval.dimensions.kit.tools import call, known, require, tool
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue, Step
from skills_eval.model.transcript import ToolFailure, Transcript
from skills_eval.model.verdict import Verdict


class _Leg(NamedTuple):
    id: str
    start: str
    end: str
    departs: int
    arrives: int
    price: int


class _Route(NamedTuple):
    price: int
    legs: tuple[str, ...]


def _timetable(draw: Draw, stages: Sequence[Sequence[str]]) -> list[_Leg]:
    ids = iter(names.codes(draw, "L", 100))
    legs = []
    for number, (starts, ends) in enumerate(pairwise(stages)):
        for start, end, _ in product(starts, ends, range(draw.by_level(5, 2))):
            departs, price = 4 * number + draw.randint(0, 4), draw.randint(120, 480)
            draw.randint(-15, 15)  # unused, but keeps later draws as they are in stored runs
            arrives = departs + draw.randint(2, 4)
            legs.append(_Leg(next(ids), start, end, departs, arrives, price))
    return legs


def _routes(legs: Sequence[_Leg], origin: str, goal: str) -> list[_Route]:
    """Returns the routes that connect, the cheapest first. `legs` come stage by stage."""
    reached: dict[str, list[tuple[int, int, tuple[str, ...]]]] = {origin: [(0, 0, ())]}
    for leg in legs:
        reached.setdefault(leg.end, []).extend(
            (leg.arrives, price + leg.price, (*ids, leg.id))
            for time, price, ids in reached[leg.start]
            if time <= leg.departs
        )
    return sorted(_Route(*route[1:]) for route in reached[goal])


@dataclass
class _Carrier:
    draw: Draw
    ids: Sequence[str]
    full: Sequence[str]
    booked: Sequence[str] = ()

    def freight_book(self, leg_ids: list[str]) -> dict[str, object]:
        legs = [known(self.draw, leg, self.ids) for leg in leg_ids]
        if full := listing(self.draw, (leg for leg in legs if leg in self.full)):
            raise ToolFailure(
                self.draw.local(f"{full}: full. Nothing was booked.", f"{full} 已满舱，本次未订。")
            )
        self.booked = legs
        return {"booked": legs}


def _request(draw: Draw, origin: str, goal: str, legs: Sequence[_Leg]) -> str:
    header = draw.local(
        ["leg", "from", "to", "departs", "arrives", "price"],
        ["班次", "起点", "终点", "出发", "到达", "运费"],
    )
    columns = draw.by_level([0, 1, 2, 5], [*range(6)])
    rules = draw.local(
        [
            f"Book the cheapest way that is available to ship a pallet from {origin} to {goal}. ",
            "Times are hours of one day; a leg may depart in the hour that the one before arrives "
            "or later. ",
        ],
        [
            f"有一托货要从{origin}运到{goal}，请在订得到的方案里订运费最低的。",
            "时间均为同一天的整点；后一程的出发时间不得早于前一程的到达时间。",
        ],
    )
    rows = ([leg[column] for column in columns] for leg in legs)
    return paragraphs(
        "".join(rules[: draw.level]).strip(), table([header[column] for column in columns], rows)
    )


def reroute_freight(draw: Draw) -> Dialogue:
    cities = iter(names.cities(draw, 14))
    widths = draw.by_level([1, 1], [1, 2, 2, 1])
    stages = [[next(cities) for _ in range(width)] for width in widths]
    origin, goal = stages[0][0], stages[-1][0]
    routes: list[_Route] = []
    while len({route.price for route in routes}) < 2:
        legs = _timetable(draw, stages)
        routes = _routes(legs, origin, goal)
        if routes:
            refused, full = routes[0], draw.choice(routes[0].legs)
            routes = [route for route in routes if full not in route.legs]
    carrier = _Carrier(draw, [leg.id for leg in legs], [full])
    best = routes[0]

    def grade(_transcript: Transcript) -> Verdict:
        cheapest = [sorted(route.legs) for route in routes if route.price == best.price]
        return require(
            sorted(carrier.booked) in cheapest,
            "not_cheapest",
            expected=list(best.legs),
            price=best.price,
            actual=list(carrier.booked) or "-",
        )

    def script(last: _Route) -> list[Step]:
        tries = [call("freight_book", leg_ids=list(route.legs)) for route in (refused, last)]
        return [*tries, draw.local("Booked.", "已订好。")]

    booking = tool(
        draw,
        carrier.freight_book,
        "Book a whole route, in place of any earlier booking. Checks only that the legs have room.",
        "预订整条路线，并替换之前的预订。只检查各班次是否有舱位。",
        leg_ids=("The legs in travel order", "按运输顺序排列的班次编号"),
    )
    return Dialogue(
        _request(draw, origin, goal, legs),
        grade,
        tools=[booking],
        reference=script(best),
        near_miss=script(next(route for route in routes if route.price > best.price)),
    )
