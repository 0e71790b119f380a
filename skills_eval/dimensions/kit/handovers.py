"""Draws a numbered run of ticket handovers, and works out who holds each ticket."""

from dataclasses import dataclass

from skills_eval.dimensions.kit.layout import listing
from skills_eval.dimensions.kit.names import people
from skills_eval.model.dimension import Draw

Owners = dict[str, str | None]  # None: the log does not say

_WORDINGS = {
    "give": (("{t} goes to {p}.", "{p} takes over {t}."), ("{t} 转给{p}。", "{p}接手 {t}。")),
    "swap": ("{t} and {u} swap owners.", "{t} 和 {u} 互换负责人。"),
    "follow": ("{t} goes to whoever has {u}.", "{t} 转给 {u} 的负责人。"),
    "trade": ("{p} and {q} trade all their tickets.", "{p}和{q}互换手上的全部工单。"),
    "lost": (
        ("{t} is reassigned during the call.", "{t} gets a new owner."),
        ("{t} 在电话会上改派了。", "{t} 换了负责人。"),
    ),
}
_KINDS = (("give",), ("give", "swap", "swap", "follow", "trade"))
_KINDS_WITH_GAPS = (("give", "lost"), ("give", "swap", "swap", "swap", "follow", "lost"))


@dataclass(frozen=True, slots=True)
class Handovers:
    team: list[str]
    opening: str
    entries: list[str]
    owners: Owners


def _hand_over(draw: Draw, kind: str, team: list[str], states: list[Owners]) -> tuple[str, Owners]:
    now = states[-1]
    t, u, _ = draw.sample(list(now), 3)
    p, q = draw.sample([person for person in team if person != now[t]], 2)
    # Unused, like the third ticket, but stored runs pair only while the later draws stay the same.
    draw.randint(1, max(1, len(states) - 4))
    effects: dict[str, Owners] = {
        "give": {t: p},
        "lost": {t: None},
        "swap": {t: now[u], u: now[t]},
        "follow": {t: now[u]},
        "trade": {key: p if owner == q else q for key, owner in now.items() if owner in (p, q)},
    }
    return draw.say(*_WORDINGS[kind]).format(t=t, u=u, p=p, q=q), now | effects[kind]


def handovers(draw: Draw, tickets: int, entries: int, gaps: bool = False) -> Handovers:
    """Returns a log and its outcome. With `gaps`, some entries do not name the new owner."""
    team = people(draw, 5)
    ids = [f"T{number}" for number in sorted(draw.sample(range(10, 100), tickets))]
    holders = draw.sample(team * -(-tickets // len(team)), tickets)
    states: list[Owners] = [dict(zip(ids, holders, strict=True))]
    kinds = draw.by_level(*(_KINDS_WITH_GAPS if gaps else _KINDS))
    lines = []
    for _ in range(entries):
        line, state = _hand_over(draw, draw.choice(kinds), team, states)
        lines.append(line)
        states.append(state)
    opening = draw.local("Ticket owners at the start: {}.", "各工单最初的负责人：{}。").format(
        listing(draw, (f"{ticket} {owner}" for ticket, owner in states[0].items()))
    )
    return Handovers(team, opening, lines, states[-1])
