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
    co2: int


class _Route(NamedTuple):
    price: int
    co2: int
    legs: tuple[str, ...]


def _timetable(draw: Draw, stages: Sequence[Sequence[str]]) -> list[_Leg]:
    ids = iter(names.codes(draw, "L", 100))
    legs = []
    for number, (starts, ends) in enumerate(pairwise(stages)):
        for start, end, _ in product(starts, ends, range(draw.by_level(5, 2, 3))):
            departs, price = 4 * number + draw.randint(0, 4), draw.randint(120, 480)
            co2 = (560 - price) // 4 + draw.randint(-15, 15)  # the cheap legs are the dirty ones
            arrives = departs + draw.randint(2, 4)
            legs.append(_Leg(next(ids), start, end, departs, arrives, price, co2))
    return legs


def _routes(legs: Sequence[_Leg], origin: str, goal: str) -> list[_Route]:
    """All that connect, the cheapest first. `legs` come stage by stage."""
    reached: dict[str, list[tuple[int, int, int, tuple[str, ...]]]] = {origin: [(0, 0, 0, ())]}
    for leg in legs:
        reached.setdefault(leg.end, []).extend(
            (leg.arrives, price + leg.price, co2 + leg.co2, (*ids, leg.id))
            for time, price, co2, ids in reached[leg.start]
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


def _request(draw: Draw, origin: str, goal: str, legs: Sequence[_Leg], cap: int) -> str:
    header = draw.local(
        ["leg", "from", "to", "departs", "arrives", "price", "kg CO2"],
        ["班次", "起点", "终点", "出发", "到达", "运费", "碳排放(kg)"],
    )
    columns = draw.by_level([0, 1, 2, 5], [*range(6)], [*range(7)])
    rules = draw.local(
        [
            f"Book the cheapest way that is available to ship a pallet from {origin} to {goal}. ",
            "Times are hours of one day; a leg may depart in the hour that the one before arrives "
            "or later. ",
            f"The whole route may emit {cap} kg of CO2 at most.",
        ],
        [
            f"有一托货要从{origin}运到{goal}，请在订得到的方案里订运费最低的。",
            "时间均为同一天的整点；后一程的出发时间不得早于前一程的到达时间。",
            f"全程碳排放不得超过 {cap} kg。",
        ],
    )
    rows = ([leg[column] for column in columns] for leg in legs)
    return paragraphs(
        "".join(rules[: draw.level]).strip(), table([header[column] for column in columns], rows)
    )


def reroute_freight(draw: Draw) -> Dialogue:
    cities = iter(names.cities(draw, 14))
    widths = draw.by_level([1, 1], [1, 2, 2, 1], [1, 3, 3, 3, 3, 1])
    stages = [[next(cities) for _ in range(width)] for width in widths]
    origin, goal = stages[0][0], stages[-1][0]
    routes: list[_Route] = []
    while len({route.price for route in routes}) < 2:
        legs = _timetable(draw, stages)
        routes = _routes(legs, origin, goal)
        emissions = sorted(route.co2 for route in routes) or [0]
        cap = emissions[len(routes) // 2] if draw.level == 3 else emissions[-1]
        routes = [route for route in routes if route.co2 <= cap]
        refused: list[_Route] = []
        full: list[str] = []
        while routes and len(refused) < draw.by_level(1, 1, 2):
            refused.append(routes[0])
            full.append(draw.choice(routes[0].legs))
            routes = [route for route in routes if full[-1] not in route.legs]
    carrier = _Carrier(draw, [leg.id for leg in legs], full)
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
        tries = [call("freight_book", leg_ids=list(route.legs)) for route in (*refused, last)]
        return [*tries, draw.local("Booked.", "已订好。")]

    booking = tool(
        draw,
        carrier.freight_book,
        "Book a whole route, in place of any earlier booking. Checks only that the legs have room.",
        "预订整条路线，并替换之前的预订。只检查各班次是否有舱位。",
        leg_ids=("The legs in travel order", "按运输顺序排列的班次编号"),
    )
    return Dialogue(
        _request(draw, origin, goal, legs, cap),
        grade,
        tools=[booking],
        reference=script(best),
        near_miss=script(next(route for route in routes if route.price > best.price)),
    )
