"""The hard `sprint_scope`: tickets share their groundwork, so none has a cost of its own."""

from collections.abc import Sequence
from functools import cache
from string import ascii_uppercase
from typing import NamedTuple

from skills_eval.common.text import Text
from skills_eval.dimensions.kit import names
from skills_eval.dimensions.kit.asking import ask
from skills_eval.dimensions.kit.layout import listing, paragraphs, table
from skills_eval.grading.reading.answers import Arrangement
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue

_MODULES, _TICKETS = 20, 60


class _Ticket(NamedTuple):
    modules: Sequence[int]
    points: int


@cache
def _choices_with(module: int) -> int:
    """One byte for each choice of modules: 1 where the choice includes this one."""
    run = 1 << module
    return int.from_bytes((bytes(run) + b"\1" * run) * (1 << _MODULES - module - 1), "little")


def _best_choice(hours: Sequence[int], tickets: Sequence[_Ticket], capacity: int) -> int:
    """Scores every choice of modules at once, a byte each. No total may exceed 255."""
    used, earned = b"\0", 0
    for module, cost in enumerate(hours):
        used += used.translate(bytes(min(255, n + cost) for n in range(256)))
        half = 8 << module
        unlocked, so_far = earned, (1 << half) - 1
        for (first, second, last), points in tickets:
            if last == module:
                unlocked += (so_far & _choices_with(first) & _choices_with(second)) * points
        earned |= unlocked << half
    fits = int.from_bytes(
        used.translate(bytes(255 * (n <= capacity) for n in range(256))), "little"
    )
    scores = (earned & fits).to_bytes(len(used), "little")
    return next(scores.index(score) for score in range(255, -1, -1) if score in scores)


def _tickets(draw: Draw, hours: Sequence[int]) -> list[_Ticket]:
    """Every module is needed about equally often and dear work earns more, so none stands out."""
    tickets: list[_Ticket] = []
    while len(tickets) < _TICKETS:
        modules = draw.sample(range(_MODULES), _MODULES)
        for start in range(0, _MODULES - 2, 3):
            needed = sorted(modules[start : start + 3])
            tickets.append(
                _Ticket(needed, sum(hours[m] for m in needed) // 12 + draw.randint(0, 2))
            )
    return tickets


def shared_groundwork(draw: Draw) -> Dialogue:
    tickets: list[_Ticket] = []
    while not 0 < sum(ticket.points for ticket in tickets) < 256:
        hours = [draw.randint(9, 17) for _ in range(_MODULES)]
        tickets = _tickets(draw, hours)
    backlog = dict(sorted(zip(names.codes(draw, "DEV", _TICKETS), tickets, strict=True)))
    capacity = sum(hours) * 55 // 100
    choice = _best_choice(hours, tickets, capacity)
    scope = [name for name, each in backlog.items() if all(choice >> m & 1 for m in each.modules)]

    def earned(plan: Sequence[str]) -> int:
        return sum(backlog[name].points for name in set(plan))

    def fault(plan: Sequence[str]) -> Text | None:
        used = sum(hours[module] for module in {m for name in plan for m in backlog[name].modules})
        if used > capacity:
            what = draw.local("groundwork", "模块改造")
            return Text("dimensions.over_limit", what=what, limit=capacity, actual=used)
        if earned(plan) < earned(scope):
            return Text("dimensions.short_of_goal", goal=earned(scope), actual=earned(plan))
        return None

    costs = listing(draw, (f"{ascii_uppercase[module]} {n}" for module, n in enumerate(hours)))
    rows = (
        [name, " ".join(ascii_uppercase[module] for module in modules), points]
        for name, (modules, points) in backlog.items()
    )
    question = paragraphs(
        draw.say(
            ["Here is the backlog for the next sprint.", "Help me scope the coming sprint."],
            ["下面是下个迭代的需求池。", "帮我定一下下个迭代做哪些需求。"],
        )
        + draw.local(
            " A ticket ships once its three modules are migrated, and takes no other time. A "
            f"module is migrated only once, however many tickets need it. Hours for each: {costs}.",
            "一个需求涉及的三个模块都改造完就能交付，不另占工时。"
            f"每个模块只需改造一次，可供多个需求共用。各模块的改造工时：{costs}。",
        ),
        table(draw.local(["ticket", "modules", "points"], ["需求", "涉及模块", "价值分"]), rows),
        draw.local(
            f"We have {capacity} hours. Pick the tickets that earn the most points possible.",
            f"可用工时为 {capacity}。请选出价值分合计最高的一组需求。",
        ),
    )
    form = draw.local("the chosen tickets' full ids", "选中需求的完整编号")
    return ask(draw, question, Arrangement(scope, list(backlog), fault, scope[1:]), form)
