"""Rebuild an on-call rota from notes that only one order fits, or count those that fit."""

from functools import reduce
from operator import and_

from skills_eval.dimensions.kit.asking import ask
from skills_eval.dimensions.kit.layout import bullets, paragraphs
from skills_eval.dimensions.kit.names import people
from skills_eval.dimensions.kit.rotas import (
    Note,
    every_order,
    loose_note,
    narrowing_notes,
    rota_intro,
)
from skills_eval.grading.reading.answers import InOrder, Number
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue


def _needed(notes: list[Note], size: int) -> list[str]:
    """A note that the rest imply would be a short cut."""
    for note in list(notes):
        rest = [other for other in notes if other is not note]
        if reduce(and_, (other.orders for other in rest), every_order(size)).bit_count() == 1:
            notes = rest
    return [note.text for note in notes]


def _plain_notes(draw: Draw, order: list[str]) -> list[str]:
    return [
        draw.say(
            [f"{name} has week {week}.", f"Week {week} goes to {name}."],
            [f"{name}值第 {week} 周。", f"第 {week} 周由{name}值班。"],
        )
        for week, name in draw.sample(list(enumerate(order, 1)), len(order) - 1)
    ]


def _rotas_left(draw: Draw) -> Dialogue:
    names, weeks = people(draw, 9), draw.sample(range(9), 9)
    notes, left = [], every_order(len(names))
    while (count := left.bit_count()) > 9000:
        note = loose_note(draw, names, weeks)
        # No note may prune much, or starting from it would cut the search short.
        if count // 2 < (left & note.orders).bit_count() < count:
            notes.append(note)
            left &= note.orders
    question = paragraphs(
        rota_intro(draw, names) + draw.local(" The rota must meet all of these:", "排班须满足："),
        bullets(note.text for note in notes),
        draw.say(
            ["Exactly how many different rotas does that leave?", "Exactly how many rotas fit?"],
            ["符合要求的排法一共有多少种？请给出准确数字。", "请准确算出还有多少种排法可选。"],
        ),
    )
    return ask(draw, question, Number(count))


def on_call_rota(draw: Draw) -> Dialogue:
    if draw.level == 3:
        return _rotas_left(draw)
    size = draw.by_level(3, 5, 0)
    names = order = people(draw, size)
    while order in (names, names[::-1]):
        order = draw.sample(names, size)
    if draw.level == 1:
        notes = _plain_notes(draw, order)
    else:
        weeks = [order.index(name) for name in names]
        found, _ = narrowing_notes(draw, names, weeks, forked=0.1)
        notes = _needed(found, size)
    draw.shuffle(notes)
    question = paragraphs(
        rota_intro(draw, names) + draw.local(" These notes are all true:", "已知："),
        bullets(notes),
        draw.say(
            ["What is the rota?", "In what order are they on call?"],
            ["请排出值班顺序。", "他们的值班顺序是怎样的？"],
        ),
    )
    form = draw.local("all the names in order, week 1 first", "从第 1 周起依次排列的全部姓名")
    return ask(draw, question, InOrder(order, names), form)
