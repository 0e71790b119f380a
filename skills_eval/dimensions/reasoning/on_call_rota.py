"""Rebuild an on-call rota from notes that only one order fits."""

from functools import reduce
from operator import and_

from skills_eval.dimensions.kit.asking import ask
from skills_eval.dimensions.kit.layout import bullets, paragraphs
from skills_eval.dimensions.kit.names import people
from skills_eval.dimensions.kit.rotas import (
    Note,
    every_order,
    narrowing_notes,
    rota_intro,
)
from skills_eval.grading.reading.answers import InOrder
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue


def _needed(notes: list[Note], size: int) -> list[str]:
    """Returns the notes less those that the rest imply, which would be short cuts."""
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


def on_call_rota(draw: Draw) -> Dialogue:
    size = draw.by_level(3, 5)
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
