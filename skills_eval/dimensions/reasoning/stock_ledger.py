"""Replay a stock journal with corrections."""

from dataclasses import dataclass

from skills_eval.dimensions.kit.asking import ask
from skills_eval.dimensions.kit.layout import bullets, listing, numbered, paragraphs
from skills_eval.dimensions.kit.names import cities, people, products
from skills_eval.grading.reading.answers import Number, Numbers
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
    """Returns entries that open with a movement, so that there is always one to refer to."""
    kinds = [*_COUNTED] * 3 + ["correct", "correct", "cancel"]
    entries: list[_Entry] = []
    for kind in [draw.choice(_COUNTED), *draw.sample(kinds, len(kinds))]:
        targets = [number for number, entry in enumerate(entries, 1) if entry.kind in _COUNTED]
        source, to = draw.sample(sites, 2)
        about = draw.choice(targets or [0])
        entries.append(_Entry(kind, source, to, draw.randint(11, 70), about))
    return entries


def _standing(entries: list[_Entry]) -> list[tuple[_Entry, int]]:
    """Returns the movements that count, each with the amount of its last correction."""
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
    return draw.by_level(_one_movement, _corrected_journal)(draw)
