"""Replay a stock journal with corrections, or find the entries that a stocktake disproves."""

from collections import Counter
from dataclasses import dataclass
from itertools import product

from skills_eval.dimensions.kit.asking import ask
from skills_eval.dimensions.kit.layout import bullets, labelled, listing, numbered, paragraphs
from skills_eval.dimensions.kit.names import cities, people, products
from skills_eval.grading.reading.answers import Number, Numbers, SetOf
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue

_WORDING = {
    "receive": ("{to} receives {amount}", "{to}入库 {amount}"),
    "ship": ("{source} ships {amount} to customers", "{source}出库 {amount}"),
    "move": ("{source} sends {amount} to {to}", "{source}调拨 {amount} 给{to}"),
    "correct": ("entry {about} should read {amount}", "第 {about} 条的数量更正为 {amount}"),
    "cancel": ("cancel entry {about}", "撤销第 {about} 条"),
}
_COUNTED = ("receive", "ship", "move")
_PER_LANE, _MISSED = 15, 13
_RULES = (
    (
        "A correction or cancellation applies from the start, as if the journal had always "
        "read that way. Of several corrections to one entry, the latest that stands wins.",
        "更正和撤销追溯生效，视同台账一开始就是这样记的。同一条记录多次更正的，以仍有效的最后一次为准。",
    ),
    (
        "An entry that ships or sends more than the warehouse then holds is skipped entirely.",
        "出库或调拨的数量超过该仓当时库存的，整条不执行。",
    ),
)


@dataclass(frozen=True, slots=True)
class _Entry:
    kind: str
    source: str
    to: str
    amount: int
    about: int  # the number of the entry that is corrected or cancelled


def _journal(draw: Draw, sites: list[str]) -> list[_Entry]:
    """It opens with a movement, so that there is always something to refer back to."""
    kinds = [*_COUNTED] * 3 + ["correct", "correct", "cancel"]
    entries: list[_Entry] = []
    for kind in [draw.choice(_COUNTED), *draw.sample(kinds, len(kinds))]:
        targets = [number for number, entry in enumerate(entries, 1) if entry.kind in _COUNTED]
        source, to = draw.sample(sites, 2)
        about = draw.choice(targets or [0])
        entries.append(_Entry(kind, source, to, draw.randint(11, 70), about))
    return entries


def _standing(entries: list[_Entry]) -> list[tuple[_Entry, int]]:
    """The movements that count, each with its final amount. Read backwards: the last word wins."""
    cancelled, corrected, standing = set(), dict[int, int](), []
    for number, entry in reversed(list(enumerate(entries, 1))):
        if number in cancelled:
            continue
        if entry.kind == "cancel":
            cancelled.add(entry.about)
        elif entry.kind == "correct":
            corrected.setdefault(entry.about, entry.amount)
        else:
            standing.append((entry, corrected.get(number, entry.amount)))
    return standing[::-1]


def _closing(opening: dict[str, int], entries: list[_Entry]) -> list[int]:
    stock = dict(opening)
    for entry, amount in _standing(entries):
        source, to = entry.source, entry.to
        if entry.kind == "receive":
            stock[to] += amount
        elif amount <= stock[source]:
            stock[source] -= amount
            stock[to] += 0 if entry.kind == "ship" else amount
    return list(stock.values())


def _one_movement(draw: Draw) -> Dialogue:
    (site,), (item,), (clerk,) = cities(draw, 1), products(draw, 1), people(draw, 1)
    held, change = draw.randint(41, 95), draw.randint(6, 19) * draw.choice([1, -1])
    event = draw.local(
        f"{clerk} then "
        + (f"added {change} more." if change > 0 else f"shipped {-change} of them."),
        f"随后{clerk}{'入库' if change > 0 else '出库'}了 {abs(change)} 件。",
    )
    question = draw.say(
        [
            f"The {site} warehouse had {held} {item}s. {event} How many are in stock now?",
            f"A count in {site} found {held} {item}s in stock. {event} What is the stock now?",
        ],
        [
            f"{site}仓原有{item} {held} 件，{event}现在库存是多少件？",
            f"{site}仓盘点时有{item} {held} 件，{event}目前还有多少件库存？",
        ],
    )
    return ask(draw, question, Number(held + change))


def _explanations(lanes: list[list[int]], missed: list[int]) -> int:
    """How many choices of transfers leave the same stock. Amounts are signed, round the ring."""
    surpluses = []  # for each lane, by the mask of the transfers chosen
    for amounts, net in zip(lanes, missed, strict=True):
        sums = [-net]
        for amount in amounts:
            sums += [total + amount for total in sums]
        surpluses.append(sums)
    # The same surplus on every lane goes round the ring and changes no stock.
    common = set(surpluses[0]).intersection(*surpluses[1:])
    sizes: dict[int, list[list[int]]] = {surplus: [[] for _ in lanes] for surplus in common}
    for lane, sums in enumerate(surpluses):
        for chosen, surplus in enumerate(sums):
            if surplus in common:
                sizes[surplus][lane].append(chosen.bit_count())
    return sum(sum(choice) == _MISSED for found in sizes.values() for choice in product(*found))


def _missed_transfers(draw: Draw) -> Dialogue:
    sites, (item,) = cities(draw, 3), products(draw, 1)
    while True:
        amounts = [
            n * draw.choice([1, -1]) for n in draw.sample(range(10001, 100000), 3 * _PER_LANE)
        ]
        lanes, missed = [amounts[lane::3] for lane in range(3)], draw.sample(amounts, _MISSED)
        if _explanations(lanes, [sum(set(lane) & set(missed)) for lane in lanes]) == 1:
            break
    surplus, lines = Counter[str](), {}
    for index, amount in enumerate(amounts):
        source, to = (sites[index % 3], sites[(index + 1) % 3])[:: 1 if amount > 0 else -1]
        lines[amount] = draw.local(*_WORDING["move"]).format(
            source=source, to=to, amount=abs(amount)
        )
        if amount in missed:
            surplus.update({source: abs(amount), to: -abs(amount)})
    draw.shuffle(amounts)
    ids = {amount: f"T{number}" for number, amount in enumerate(amounts, 11)}
    gaps = listing(draw, (f"{site} {surplus[site]:+}" for site in sites))
    question = paragraphs(
        draw.local(
            f"These {item} transfers between our three warehouses were all booked:\n",
            f"三个仓库之间的以下{item}调拨都已入账，单位为件：\n",
        )
        + bullets(labelled(draw, name, lines[amount]) for amount, name in ids.items()),
        draw.local(
            f"Exactly {_MISSED} of them never took place; the books are otherwise right. The "
            f"stocktake shows these differences (counted minus booked): {gaps}. Which transfers "
            "never took place? Only one choice fits.",
            f"其中恰有 {_MISSED} 笔实际并未执行，此外账目没有差错。盘点差异（实盘数减账面数）为："
            f"{gaps}。没有执行的是哪几笔？符合条件的组合只有一种。",
        ),
    )
    answer = SetOf([ids[amount] for amount in missed], list(ids.values()))
    return ask(draw, question, answer, draw.local("their ids", "这些调拨的编号"))


def _corrected_journal(draw: Draw) -> Dialogue:
    sites, (item,) = cities(draw, 2), products(draw, 1)
    opening = {site: draw.randint(40, 120) for site in sites}
    entries = _journal(draw, sites)
    counts = listing(draw, (f"{site} {count}" for site, count in opening.items()))
    question = paragraphs(
        draw.local(
            f"This is the {item} stock journal of our warehouses. Opening stock: {counts}.",
            f"下面是各仓库的{item}库存台账，单位为件。期初库存：{counts}。",
        ),
        bullets(draw.local(*rule) for rule in _RULES),
        numbered(
            draw.local(*_WORDING[e.kind]).format(
                source=e.source, to=e.to, amount=e.amount, about=e.about
            )
            for e in entries
        ),
        draw.say(
            ["What is each warehouse's closing stock?", "What does each one hold at the end?"],
            ["各仓的期末库存是多少？", "请算出每个仓最后的库存。"],
        ),
    )
    order = listing(draw, sites)
    form = draw.local(f"the figures for {order}, in that order", f"{order}的库存数（按此顺序）")
    return ask(draw, question, Numbers(_closing(opening, entries)), form)


def stock_ledger(draw: Draw) -> Dialogue:
    return draw.by_level(_one_movement, _corrected_journal, _missed_transfers)(draw)
