"""The hard level of `changed_order`: a delivery sequence that meets every wish still standing."""

from collections.abc import Sequence
from dataclasses import dataclass

from skills_eval.common.text import Text
from skills_eval.dimensions.kit.layout import listing
from skills_eval.dimensions.kit.names import people
from skills_eval.grading.reading.answers import Arrangement
from skills_eval.model.dimension import Draw

_DAYS = 19
# No wish fixes a day or a direction, so none is a place to start from.
_WISHES = {
    "near": ("{} and {} are at most 5 days apart.", "{}和{}最多相差 5 天。"),
    "far": ("{} and {} are at least 5 days apart.", "{}和{}至少相差 5 天。"),
    "outside": ("{} is before both {} and {}, or after both.", "{}比{}和{}都早，或比两人都晚。"),
    "closer": (
        "{} is fewer days from {} than from {}.",
        "{}与{}相差的天数，少于其与{}相差的天数。",
    ),
}


@dataclass(frozen=True, slots=True)
class _Wish:
    kind: str
    items: Sequence[str]

    def holds(self, order: list[str]) -> bool:
        a, b, c = map(order.index, self.items)
        return (
            len({a, b, c}) == 3
            and {
                "near": abs(a - b) <= 5,
                "far": abs(a - b) >= 5,
                "outside": (a < b) == (a < c),
                "closer": abs(a - b) < abs(a - c),
            }[self.kind]
        )


def _true_wishes(draw: Draw, order: list[str], kind: str) -> list[_Wish]:
    """Everyone fills each blank once, so how often a name comes up says nothing of its day."""
    rows = [draw.sample(order, _DAYS) for _ in range(3)]
    while True:
        wishes = [_Wish(kind, names) for names in zip(*rows, strict=True)]
        unmet = [at for at, wish in enumerate(wishes) if not wish.holds(order)]
        if not unmet:
            return wishes
        for at in unmet:
            for other in draw.sample(range(_DAYS), _DAYS):
                row = draw.choice(rows)
                row[at], row[other] = row[other], row[at]
                if all(_Wish(kind, [r[n] for r in rows]).holds(order) for n in (at, other)):
                    break
                row[at], row[other] = row[other], row[at]
            else:  # stuck: a forced swap opens new ones
                row[at], row[other] = row[other], row[at]


def _false_wish(draw: Draw, order: list[str], kind: str) -> _Wish:
    while (wish := _Wish(kind, draw.sample(order, 3))).holds(order):
        pass
    return wish


def delivery_days(draw: Draw) -> tuple[list[str], Arrangement]:
    """The user's turns, and the answer. The wishes that stand are read off one sequence."""
    order = people(draw, _DAYS)
    standing = [wish for kind in _WISHES for wish in _true_wishes(draw, order, kind)]
    dropped = [_false_wish(draw, order, kind) for kind in _WISHES]
    wishes = draw.sample(standing[::2] + dropped, len(standing[::2]) + len(dropped))
    early = len(wishes)
    wishes += draw.sample(standing[1::2], len(standing[1::2]))
    lines = [
        f"{number}. {draw.local(*_WISHES[wish.kind]).format(*wish.items)}"
        for number, wish in enumerate(wishes, 1)
    ]

    def fault(given: list[str]) -> Text | None:
        if sorted(given) != sorted(order):
            return Text("dimensions.not_each_once")
        for wish, line in zip(wishes, lines, strict=True):
            if wish in standing and not wish.holds(given):
                return Text("dimensions.wish_broken", wish=line)
        return None

    opening = draw.local(
        "The laptops we ordered arrive over {} days in a row, one a day, for: {}. I need to give "
        "the supplier a sequence. These are the requirements on people's delivery days:\n",
        "我们订的电脑要连续 {} 天送到，每天送给一个人：{}。"
        "我得给供应商排个顺序。对各人收货日的要求如下：\n",
    ).format(_DAYS, listing(draw, sorted(order)))
    rethink = draw.local(
        "I've changed my mind: forget requirements {}. The others stand, and add these:\n",
        "我改主意了：第 {} 条作废，其余照旧，另外再加上：\n",
    ).format(listing(draw, sorted(wishes.index(wish) + 1 for wish in dropped)))
    turns = [opening + "\n".join(lines[:early]), rethink + "\n".join(lines[early:])]
    return turns, Arrangement(order, sorted(order), fault, order[:-1])
