"""Keep track of a purchase order that the user amends over several turns."""

from dataclasses import replace

from skills_eval.dimensions.kit import amendments
from skills_eval.dimensions.kit.asking import ask
from skills_eval.dimensions.kit.layout import listing, paragraphs, quantities
from skills_eval.dimensions.kit.names import cities
from skills_eval.grading.reading.answers import Number, Numbers
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue


def _after(draw: Draw, turns: list[str], last: Dialogue) -> Dialogue:
    """Returns the turns, which need no more than an OK, and then the question."""
    wait = draw.local("Just say OK for now.", "先回复“收到”就行。")
    opening, *later = (paragraphs(turn, wait) for turn in turns)
    noted = [draw.local("OK", "收到")] * len(turns)
    return replace(
        last,
        prompt=opening,
        follow_ups=[*later, last.prompt],
        reference=[*noted, *last.reference],
        near_miss=[*noted, *last.near_miss],
    )


def changed_order(draw: Draw) -> Dialogue:
    items, start, changes = amendments.draw_order(draw)
    final = amendments.figures_after(start, changes)
    opening = draw.say(
        ("I'm drafting an order for the {} office: {}.", "Note down this order for {}: {}."),
        ("我在给{}办公室拟采购单：{}。", "帮我记一下{}分部的采购单：{}。"),
    ).format(*cities(draw, 1), quantities(draw, start))
    rethink = (
        ("I've changed my mind.", "Sorry, a correction.", "I just spoke to the office."),
        ("我改主意了。", "不好意思，要改一下。", "刚和那边确认过。"),
    )
    if draw.level == 1:
        item = changes[0].a
        question = draw.local(f"How many {item}s are we ordering now?", f"现在{item}要订多少？")
        turns = []
        last = ask(
            draw,
            paragraphs(draw.say(*rethink), changes[0].text(draw), question),
            Number(final[item]),
        )
    else:
        turns = [
            paragraphs(draw.say(*rethink), amendments.change_lines(draw, batch, first))
            for first, batch in amendments.batches(changes, draw.level)
        ]
        order = listing(draw, items)
        last = ask(
            draw,
            draw.local("That's all. What is the final order?", "就这些了。最终各订多少？"),
            Numbers(list(final.values())),
            draw.local(f"the quantities in this order: {order}", f"各项数量，顺序为：{order}"),
        )
    return _after(draw, [paragraphs(opening, amendments.change_rules(draw)), *turns], last)
