"""Quantities under a numbered run of changes, which build on and withdraw each other."""

from collections.abc import Sequence
from dataclasses import dataclass

from skills_eval.dimensions.kit.names import products
from skills_eval.dimensions.kit.spacing import spaced
from skills_eval.model.dimension import Draw

_WORDINGS = {
    "add": ("Add {n} to {a}.", "{a}增加 {n}。"),
    "cut": ("Reduce {a} by {n}.", "{a}减少 {n}。"),
    "move": ("Reduce {a} by {n} and add {n} to {b}.", "{a}减少 {n}，{b}增加 {n}。"),
    "match": ("Make {a} {n} more than {b}.", "{a}改成比{b}多 {n}。"),
    "swap": ("Swap the figures for {a} and {b}.", "{a}和{b}的数量对调。"),
    "share": ("Move a third of {a} over to {b}.", "把{a}的三分之一划给{b}。"),
    "level": (
        "If {a} exceeds {b}, move half the gap from {a} to {b}; otherwise add {n} to {c}.",
        "如果{a}比{b}多，就把差额的一半从{a}划给{b}；否则{c}增加 {n}。",
    ),
    "top_up": (
        "Add {n} to the middle one by size of {a}, {b} and {c}.",
        "{a}、{b}、{c}三项中数量居中的那项增加 {n}。",
    ),
    "withdraw": ("Forget change {n}.", "第 {n} 条作废。"),
}
_KINDS = (
    ("add", "cut"),
    ("add", "cut", "move", "match", "swap"),
    ("add", "move", "swap", "share", "share", "share", "level", "level", "top_up", "top_up"),
)


@dataclass(frozen=True, slots=True)
class Change:
    kind: str
    n: int
    a: str = ""
    b: str = ""
    c: str = ""

    def text(self, draw: Draw) -> str:
        wording = draw.local(*_WORDINGS[self.kind])
        return spaced(wording.format(n=self.n, a=self.a, b=self.b, c=self.c))

    def effect(self, now: dict[str, int]) -> dict[str, int]:
        a, b, c, n = self.a, self.b, self.c, self.n
        match self.kind:
            case "add":
                return {a: now[a] + n}
            case "cut":
                return {a: now[a] - n}
            case "move":
                return {a: now[a] - n, b: now[b] + n}
            case "match":
                return {a: now[b] + n}
            case "swap":
                return {a: now[b], b: now[a]}
            case "share":
                return {a: now[a] - now[a] // 3, b: now[b] + now[a] // 3}
            case "level":
                half = (now[a] - now[b]) // 2
                return {a: now[a] - half, b: now[b] + half} if now[a] > now[b] else {c: now[c] + n}
            case _:
                middle = sorted(now[name] for name in (a, b, c))[1]
                return {next(name for name in (a, b, c) if now[name] == middle): middle + n}


def opening_figures(draw: Draw, names: Sequence[str]) -> dict[str, int]:
    low, high = draw.by_level((12, 40), (60, 200), (600, 4000))
    return dict(zip(names, draw.sample(range(low, high), len(names)), strict=True))


def draw_changes(draw: Draw, names: Sequence[str], count: int) -> list[Change]:
    """Past level 1 every eighth change withdraws an earlier one."""
    changes: list[Change] = []
    standing: list[int] = []
    for number in range(1, count + 1):
        if number % 8 == 0:
            changes.append(Change("withdraw", standing.pop(draw.randrange(len(standing) - 1))))
            continue
        size = draw.randint(*draw.by_level((2, 9), (3, 25), (17, 290)))
        involved = draw.sample(names, min(3, len(names)))
        changes.append(Change(draw.choice(draw.by_level(*_KINDS)), size, *involved))
        standing.append(number)
    return changes


def figures_after(start: dict[str, int], changes: Sequence[Change]) -> dict[str, int]:
    withdrawn = {change.n for change in changes if change.kind == "withdraw"}
    now = dict(start)
    for number, change in enumerate(changes, 1):
        if change.kind != "withdraw" and number not in withdrawn:
            now.update({name: max(0, value) for name, value in change.effect(now).items()})
    return now


def change_lines(draw: Draw, changes: Sequence[Change], first: int = 1) -> str:
    return "\n".join(f"{n}. {change.text(draw)}" for n, change in enumerate(changes, first))


def batches(changes: Sequence[Change], count: int) -> list[tuple[int, Sequence[Change]]]:
    """The changes in `count` runs, each with the number of its first."""
    size = -(-len(changes) // count)
    return [(at + 1, changes[at : at + size]) for at in range(0, len(changes), size)]


def change_rules(draw: Draw, speaker: str = "I say") -> str:
    basics = draw.local(
        f"Changes apply in order, each to the figures as they stand then. If {speaker} to forget "
        "a change, work everything out as if it had never been made. No figure goes below 0.",
        "各条改动按顺序生效，都以当时的数量为准。某条作废后，就当它从未出现过，全部重新计算。"
        "数量最少为 0。",
    )
    fine_print = draw.local(
        " Round a third or a half down. If several tie for the middle, take the one named first.",
        "三分之一和一半都向下取整；居中的数量有并列时，取并列项中先提到的那项。",
    )
    return draw.by_level("", basics, basics + fine_print)


def draw_order(draw: Draw) -> tuple[list[str], dict[str, int], list[Change]]:
    """A purchase order of level 1 or 2: its products, first quantities and changes."""
    items = products(draw, draw.by_level(2, 4, 0))
    start = opening_figures(draw, items)
    return items, start, draw_changes(draw, items, draw.by_level(1, 10, 0))
