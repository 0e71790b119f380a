"""Draws numbered entries that settle a key, tie it to another, or withdraw an earlier entry."""

from collections.abc import Sequence
from dataclasses import dataclass

from skills_eval.model.dimension import Draw


@dataclass(frozen=True, slots=True)
class Ruling:
    """Settles `key`, unless it `follows` another key or `withdraws` the entry of that number."""

    key: str = ""
    follows: str = ""
    withdraws: int = 0


def draw_rulings(draw: Draw, keys: Sequence[str], count: int) -> list[Ruling]:
    """Returns entries in which a key follows only an earlier key, so there is no cycle."""
    rulings: list[Ruling] = []
    while len(rulings) < count:
        place = draw.randrange(len(keys))
        if rulings and rulings[-1].key == keys[place]:
            continue
        if draw.random() < 0.6 * len(rulings) / count and len(rulings) > 3:
            taken = {ruling.withdraws for ruling in rulings}
            open_entries = [n for n in range(1, len(rulings) + 1) if n not in taken]
            rulings.append(Ruling(withdraws=draw.choice(open_entries)))
        elif place and draw.random() < 0.55:
            rulings.append(
                Ruling(keys[place], follows=draw.choice(keys[max(0, place - 5) : place]))
            )
        else:
            rulings.append(Ruling(keys[place]))
    return rulings


def deciding_entries(rulings: Sequence[Ruling], keys: Sequence[str]) -> dict[str, int | None]:
    """Returns, for each key, the number of the entry that settles it in the end, if any does."""
    withdrawn: set[int] = set()
    latest: dict[str, int] = {}
    for number in range(len(rulings), 0, -1):
        if number not in withdrawn:
            withdrawn.add(rulings[number - 1].withdraws)
            latest.setdefault(rulings[number - 1].key, number)
    deciding: dict[str, int | None] = {}
    for key in keys:
        entry = latest.get(key)
        follows = rulings[entry - 1].follows if entry else ""
        deciding[key] = deciding[follows] if follows else entry
    return deciding


def withdrawal_rule(draw: Draw) -> str:
    return draw.local(
        "A withdrawn entry counts as never made, even if it was itself a withdrawal.",
        "被撤回的条目视为从未存在；撤回条目本身也可能被撤回，此时它撤回的那条恢复有效。",
    )
