"""Draws notes about an on-call rota. A mask has one bit for each possible order."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, reduce
from math import factorial
from operator import or_

from skills_eval.dimensions.kit.layout import listing
from skills_eval.model.dimension import Draw


@dataclass(frozen=True, slots=True)
class Note:
    text: str
    orders: int  # those in which it holds


def every_order(size: int) -> int:
    return (1 << factorial(size)) - 1


@cache
def places(size: int) -> list[list[int]]:
    """Returns, by person and week, the orders that give this person this week."""
    if size == 1:
        return [[1]]
    block = factorial(size - 1)
    # Block n holds the orders in which the last person takes week n, and the others close up.
    others = [
        [
            sum(weeks[week - (week > n)] << n * block for n in range(size) if n != week)
            for week in range(size)
        ]
        for weeks in places(size - 1)
    ]
    return [*others, [every_order(size - 1) << week * block for week in range(size)]]


def rota_intro(draw: Draw, names: Sequence[str]) -> str:
    team, size = listing(draw, names), len(names)
    return draw.say(
        [
            f"{team} each take one of the on-call weeks 1 to {size}, one person a week.",
            f"The support rota has weeks 1 to {size}. {team} cover one week each, never the same.",
        ],
        [
            f"{team}在第 1 至第 {size} 周轮流值班，每周一人，每人一周。",
            f"值班表共 {size} 周，由{team}各值一周，互不重复。",
        ],
    )


def _apart(size: int, first: int, second: int, gaps: Sequence[int]) -> int:
    """Returns the orders in which `second`'s week minus `first`'s is one of `gaps`."""
    one, other = places(size)[first], places(size)[second]
    orders = 0
    for week in range(size):
        fitting = [other[week + gap] for gap in gaps if 0 <= week + gap < size]
        orders |= one[week] & reduce(or_, fitting, 0)
    return orders


def _statement(draw: Draw, names: Sequence[str], weeks: Sequence[int], true: bool) -> Note:
    size = len(names)
    while True:
        first, second = draw.sample(range(size), 2)
        a, b, gap = names[first], names[second], draw.randint(2, max(2, size // 2))
        gaps, en, zh = draw.choice(
            [
                (range(1, size), f"{a}'s week is earlier than {b}'s", f"{a}比{b}早值班"),
                ([1], f"{b} has the week right after {a}", f"{a}值完的下一周就是{b}"),
                ([1, -1], f"{a} and {b} have adjacent weeks", f"{a}和{b}的值班周相邻"),
                (
                    [gap, -gap],
                    f"the week numbers of {a} and {b} differ by exactly {gap}",
                    f"{a}和{b}的周次之差正好是 {gap}",
                ),
            ]
        )
        if (weeks[second] - weeks[first] in gaps) == true:
            return Note(draw.local(en, zh), _apart(size, first, second, gaps))


def true_note(draw: Draw, names: Sequence[str], weeks: Sequence[int], forked: float) -> Note:
    """Returns a note that holds for `weeks`. `forked` is the chance of an either-or note."""
    if draw.random() >= forked:
        note = _statement(draw, names, weeks, True)
        return Note(note.text[0].upper() + note.text[1:] + draw.local(".", "。"), note.orders)
    one, other = (_statement(draw, names, weeks, true) for true in draw.sample([True, False], 2))
    text = draw.local(
        f"Exactly one of these holds: {one.text}; {other.text}.",
        f"以下两点恰有一点成立：{one.text}；{other.text}。",
    )
    return Note(text, one.orders ^ other.orders)


def narrowing_notes(
    draw: Draw, names: Sequence[str], weeks: Sequence[int], forked: float, leave: int = 1
) -> tuple[list[Note], int]:
    """Returns notes true of `weeks`, and the orders that fit them all: at most `leave`."""
    notes, left = [], every_order(len(names))
    while left.bit_count() > leave:
        note = true_note(draw, names, weeks, forked)
        if left & note.orders != left:
            notes.append(note)
            left &= note.orders
    return notes, left
