"""Choose a sprint's tickets: a knapsack with one capacity for each team."""

from collections.abc import Mapping, Sequence
from itertools import combinations

from skills_eval.common.text import Text
from skills_eval.dimensions.kit import names
from skills_eval.dimensions.kit.asking import ask
from skills_eval.dimensions.kit.layout import listing, paragraphs, table
from skills_eval.grading.reading.answers import Arrangement
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue

Backlog = Mapping[str, Sequence[int]]  # the hours that a ticket takes each team, then its value


def _totals(backlog: Backlog, tickets: Sequence[str]) -> list[int]:
    return [sum(column) for column in zip(*(backlog[ticket] for ticket in tickets), strict=True)]


def _best(backlog: Backlog, capacity: Sequence[int]) -> list[str]:
    scopes = (scope for size in range(1, len(backlog)) for scope in combinations(backlog, size))
    totals = {scope: _totals(backlog, scope) for scope in scopes}
    fitting = [scope for scope, used in totals.items() if all(map(int.__le__, used, capacity))]
    return list(max(fitting, key=lambda scope: totals[scope][-1]))


def sprint_scope(draw: Draw) -> Dialogue:
    teams = draw.local(["backend", "frontend"], ["后端", "前端"])[: draw.level]
    backlog = {}
    for ticket in names.codes(draw, "DEV", 5 if draw.level == 1 else 9):
        hours = [draw.randint(2, 9 if draw.level == 1 else 15) for _ in teams]
        backlog[ticket] = [*hours, sum(hours) + draw.randint(0, 9 if draw.level == 1 else 6)]
    scope = draw.sample(list(backlog), 2 if draw.level == 1 else 4)
    capacity = _totals(backlog, scope)[:-1]
    scope = _best(backlog, capacity)
    goal = _totals(backlog, scope)[-1]

    def fault(plan: Sequence[str]) -> Text | None:
        *used, value = _totals(backlog, list(dict.fromkeys(plan))) or [0]
        for team, hours, limit in zip(teams, used, capacity, strict=False):
            if hours > limit:
                return Text("dimensions.over_limit", what=team, limit=limit, actual=hours)
        return Text("dimensions.short_of_goal", goal=goal, actual=value) if value < goal else None

    header = draw.local(
        ["ticket", *(f"{team} hours" for team in teams), "points"],
        ["需求", *(f"{team}工时" for team in teams), "价值分"],
    )
    limits = listing(
        draw,
        (
            f"{n} {name}" if draw.lang == "en" else f"{name} {n}"
            for n, name in zip(capacity, header[1:], strict=False)
        ),
    )
    question = paragraphs(
        draw.say(
            ["Here is the backlog for the next sprint.", "Help me scope the coming sprint."],
            ["下面是下个迭代的需求池。", "帮我定一下下个迭代做哪些需求。"],
        ),
        table(header, ([ticket, *row] for ticket, row in backlog.items())),
        draw.local(
            f"We have {limits}. Pick whole tickets that fit and earn at least {goal} points "
            "together. It can be done.",
            f"可用的{limits}。请选出一组需求（不能只做一部分），工时不超限，"
            f"且价值分合计不低于 {goal}。这样的组合是存在的。",
        ),
    )
    extra = next(ticket for ticket in backlog if ticket not in scope)
    form = draw.local("the chosen tickets' full ids", "选中需求的完整编号")
    return ask(draw, question, Arrangement(scope, list(backlog), fault, [*scope, extra]), form)
