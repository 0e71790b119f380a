"""Who holds which ticket, after a numbered run of handovers that refer to each other."""

from collections import Counter
from dataclasses import dataclass

from skills_eval.dimensions.kit.layout import listing
from skills_eval.dimensions.kit.names import people
from skills_eval.model.dimension import Draw

Owners = dict[str, str | None]  # None: the log does not say

_WORDINGS = {
    "give": (("{t} goes to {p}.", "{p} takes over {t}."), ("{t} 转给{p}。", "{p}接手 {t}。")),
    "swap": ("{t} and {u} swap owners.", "{t} 和 {u} 互换负责人。"),
    "follow": ("{t} goes to whoever has {u}.", "{t} 转给 {u} 的负责人。"),
    "rotate": (
        "{t} goes to {u}'s owner, {u} to {v}'s, {v} to {t}'s, all at once.",
        "同时调整：{t} 转给 {u} 的负责人，{u} 转给 {v} 的，{v} 转给 {t} 的。",
    ),
    "earlier": (
        "{t} goes to whoever had {u} just after entry {n}.",
        "{t} 转给第 {n} 条刚生效时 {u} 的负责人。",
    ),
    "trade": ("{p} and {q} trade all their tickets.", "{p}和{q}互换手上的全部工单。"),
    "lighter": (
        "{t} goes to {p} if {p} has fewer tickets than {q}, else to {q}.",
        "若{p}的工单比{q}少，{t} 归{p}，否则归{q}。",
    ),
    "lost": (
        ("{t} is reassigned during the call.", "{t} gets a new owner."),
        ("{t} 在电话会上改派了。", "{t} 换了负责人。"),
    ),
}
_KINDS = (
    ("give",),
    ("give", "swap", "swap", "follow", "trade"),
    ("swap", "swap", "rotate", "rotate", "earlier", "earlier", "trade", "lighter", "lighter"),
)
# With a gap in the log, nobody can tell how many tickets a person has.
_KINDS_WITH_GAPS = (
    ("give", "swap", "swap", "swap", "follow", "lost"),
    ("give", "lost", "follow", *("swap", "rotate", "rotate", "earlier") * 5),
)


@dataclass(frozen=True, slots=True)
class Handovers:
    team: list[str]
    opening: str
    entries: list[str]
    owners: Owners


def _hand_over(draw: Draw, kind: str, team: list[str], states: list[Owners]) -> tuple[str, Owners]:
    now = states[-1]
    t, u, v = draw.sample(list(now), 3)
    p, q = draw.sample([person for person in team if person != now[t]], 2)
    n = draw.randint(max(1, len(states) - 40), max(1, len(states) - 4))
    if kind == "earlier" and len(states) < 6:
        kind = "swap"
    load = Counter(now.values())
    effects: dict[str, Owners] = {
        "give": {t: p},
        "lost": {t: None},
        "swap": {t: now[u], u: now[t]},
        "follow": {t: now[u]},
        "rotate": {t: now[u], u: now[v], v: now[t]},
        "earlier": {t: states[min(n, len(states) - 1)][u]},
        "trade": {key: p if owner == q else q for key, owner in now.items() if owner in (p, q)},
        "lighter": {t: p if load[p] < load[q] else q},
    }
    return draw.say(*_WORDINGS[kind]).format(t=t, u=u, v=v, p=p, q=q, n=n), now | effects[kind]


def handovers(draw: Draw, tickets: int, entries: int, gaps: bool = False) -> Handovers:
    """With `gaps`, some entries do not name the new owner."""
    team = people(draw, draw.by_level(5, 5, 7))
    ids = [f"T{number}" for number in sorted(draw.sample(range(10, 100), tickets))]
    holders = draw.sample(team * -(-tickets // len(team)), tickets)
    states: list[Owners] = [dict(zip(ids, holders, strict=True))]
    kinds = draw.by_level(("give", "lost"), *_KINDS_WITH_GAPS) if gaps else draw.by_level(*_KINDS)
    lines = []
    for _ in range(entries):
        line, state = _hand_over(draw, draw.choice(kinds), team, states)
        lines.append(line)
        states.append(state)
    opening = draw.local("Ticket owners at the start: {}.", "各工单最初的负责人：{}。").format(
        listing(draw, (f"{ticket} {owner}" for ticket, owner in states[0].items()))
    )
    return Handovers(team, opening, lines, states[-1])
