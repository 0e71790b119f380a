import re
from itertools import combinations, permutations

import pytest

from skills_eval.dimensions.kit.tools import call
from skills_eval.dimensions.planning.book_meetings import book_meetings
from skills_eval.dimensions.planning.release_order import release_order
from skills_eval.dimensions.planning.reroute_freight import reroute_freight
from skills_eval.dimensions.planning.sprint_scope import sprint_scope
from skills_eval.model.dimension import Draw
from skills_eval.run.play import rehearse

seeds = pytest.mark.parametrize("seed", [str(seed) for seed in range(8)])


def rows(text, prefix):
    return [line.split(" | ") for line in text.splitlines() if line.startswith(prefix)]


def meets(rule, order):
    a, b, *rest = (order.index(name) for name in re.findall(r"\w+-svc", rule))
    if rest:
        return (b < a) != (rest[0] < a)
    if limit := re.search(r"at (most|least) (\d+)", rule):
        between = abs(a - b) - 1
        return between <= int(limit[2]) if limit[1] == "most" else between >= int(limit[2])
    return a > b if "needs" in rule else a < b


@seeds
@pytest.mark.parametrize("level", [1, 2])
def test_an_order_passes_exactly_when_it_meets_the_rules_as_worded(seed, level):
    task = release_order(Draw(seed, "en", level))
    rules = [line for line in task.prompt.splitlines() if line.startswith("- ")]
    known = re.findall(r"\w+-svc", task.reference[0])
    for at in range(len(known) - 1):
        for pair in permutations(known[at : at + 2]):
            order = [*known[:at], *pair, *known[at + 2 :]]
            verdict = rehearse(task, ["**Answer:** " + " → ".join(order)])
            assert verdict.ok == all(meets(rule, order) for rule in rules)
    assert not rehearse(task, ["Answer: " + ", ".join(known[:-1])]).ok


@seeds
def test_a_scope_passes_exactly_when_it_fits_and_earns_enough(seed):
    task = sprint_scope(Draw(seed, "en", 1))
    hours, goal = map(int, re.search(r"have (\d+) .* least (\d+)", task.prompt).groups())
    backlog = rows(task.prompt, "DEV-")
    for scope in (scope for size in range(1, 6) for scope in combinations(backlog, size)):
        used, earned = (sum(int(row[column]) for row in scope) for column in (1, 2))
        verdict = rehearse(task, ["Answer: " + ", ".join(row[0] for row in scope)])
        assert verdict.ok == (used <= hours and earned >= goal)


@seeds
def test_a_ticket_named_twice_earns_its_points_once(seed):
    task = sprint_scope(Draw(seed, "en", 2))
    first = re.search(r"DEV-\d+", task.reference[0])[0]
    assert not rehearse(task, ["Answer: " + ", ".join([first] * 6)]).ok


@seeds
def test_meetings_may_be_booked_one_by_one_and_moved_but_not_stacked(seed):
    def task():
        return book_meetings(Draw(seed, "zh", 2))

    look, bookings, done = task().reference
    hour = bookings[0].arguments["hour"]
    stacked = [call("calendar_book", **each.arguments | {"hour": hour}) for each in bookings]
    assert rehearse(task(), [look, stacked, *reversed(bookings), done]).ok
    assert not rehearse(task(), [look, stacked, done]).ok
    assert not rehearse(task(), [look, bookings[1:], done]).ok


def routes(legs, city, goal, hour=0):
    if city == goal:
        yield []
    for leg in legs:
        if leg[1] == city and int(leg[3]) >= hour:
            yield from ([leg, *rest] for rest in routes(legs, leg[2], goal, int(leg[4])))


@seeds
def test_trying_routes_from_the_cheapest_up_passes_and_giving_up_fails(seed):
    task = reroute_freight(Draw(seed, "en", 2))
    origin, goal = re.search(r"from (\w+) to (\w+)\.", task.prompt).groups()
    allowed = routes(rows(task.prompt, "L-"), origin, goal)
    for route in sorted(allowed, key=lambda route: sum(int(leg[5]) for leg in route)):
        if rehearse(task, [call("freight_book", leg_ids=[leg[0] for leg in route]), "ok"]).ok:
            break
        assert not rehearse(task, [call("freight_book", leg_ids=[]), "ok"]).ok
    *refused, booked, _ = task.reference
    prices = {leg[0]: int(leg[5]) for leg in rows(task.prompt, "L-")}
    assert sum(int(leg[5]) for leg in route) == sum(map(prices.get, booked.arguments["leg_ids"]))
    assert not rehearse(reroute_freight(Draw(seed, "en", 2)), [refused[0], "Booked."]).ok
