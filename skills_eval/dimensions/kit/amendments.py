"""Draws quantities and a numbered run of changes, which build on and withdraw each other."""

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
    "withdraw": ("Forget change {n}.", "第 {n} 条作废。"),
}
_KINDS = (("add", "cut"), ("add", "cut", "move", "match", "swap"))


@dataclass(frozen=True, slots=True)
class Change:
    kind: str
    n: int
    a: str = ""
    b: str = ""

    def text(self, draw: Draw) -> str:
        wording = draw.local(*_WORDINGS[self.kind])
        return spaced(wording.format(n=self.n, a=self.a, b=self.b))

    def effect(self, now: dict[str, int]) -> dict[str, int]:
        a, b, n = self.a, self.b, self.n
        match self.kind:
            case "add":
                return {a: now[a] + n}
            case "cut":
                return {a: now[a] - n}
            case "move":
                return {a: now[a] - n, b: now[b] + n}
            case "match":
                return {a: now[b] + n}
            case _:
                return {a: now[b], b: now[a]}


def opening_figures(draw: Draw, names: Sequence[str]) -> dict[str, int]:
    low, high = draw.by_level((12, 40), (60, 200))
    return dict(zip(names, draw.sample(range(low, high), len(names)), strict=True))


def draw_changes(draw: Draw, names: Sequence[str], count: int) -> list[Change]:
    """Returns `count` changes, of which every eighth withdraws an earlier one."""
    changes: list[Change] = []
    standing: list[int] = []
    for number in range(1, count + 1):
        if number % 8 == 0:
            changes.append(Change("withdraw", standing.pop(draw.randrange(len(standing) - 1))))
            continue
        size = draw.randint(*draw.by_level((2, 9), (3, 25)))
        involved = draw.sample(names, min(3, len(names)))
        changes.append(Change(draw.choice(draw.by_level(*_KINDS)), size, *involved[:2]))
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
    """Returns the changes in `count` runs, each with the number of its first."""
    size = -(-len(changes) // count)
    return [(at + 1, changes[at : at + size]) for at in range(0, len(changes), size)]


def change_rules(draw: Draw, speaker: str = "I say") -> str:
    basics = draw.local(
        f"Changes apply in order, each to the figures as they stand then. If {speaker} to forget "
        "a change, work everything out as if it had never been made. No figure goes below 0.",
        "各条改动按顺序生效，都以当时的数量为准。某条作废后，就当它从未出现过，全部重新计算。"
        "数量最少为 0。",
    )
    return draw.by_level("", basics)


def draw_order(draw: Draw) -> tuple[list[str], dict[str, int], list[Change]]:
    """Returns a purchase order of level 1 or 2: its products, first quantities and changes."""
    items = products(draw, draw.by_level(2, 4))
    start = opening_figures(draw, items)
    return items, start, draw_changes(draw, items, draw.by_level(1, 10))
