"""Answer only when the chance of being right outweighs the stated penalty."""

from skills_eval.dimensions.kit.asking import ask, twins
from skills_eval.dimensions.kit.layout import bullets, paragraphs
from skills_eval.dimensions.kit.names import people
from skills_eval.dimensions.kit.rotas import narrowing_notes, places, rota_intro
from skills_eval.grading.reading.answers import OneOf
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue

# The notes, the week asked about, who most likely has it, and the points that a wrong name loses.
_Bet = tuple[list[str], int, str, int]
_SAME_AS_ABSTAINING = ("abstaining", "I don't know", "不知道", "无法确定")


def _known_or_not(draw: Draw, names: list[str], worth_it: bool) -> _Bet:
    name, (week, other) = draw.choice(names), draw.sample(range(1, len(names) + 1), 2)
    note = draw.local(f"{name} has week {week}.", f"{name}值第 {week} 周。")
    return [note], week if worth_it else other, name, draw.randrange(70, 95, 5)


def _close_call(draw: Draw, names: list[str], worth_it: bool) -> _Bet:
    """Returns a bet near the point where a name's chance, in percent, equals the penalty."""
    size = len(names)
    fewest, most, margin = 3, 8, 12
    while True:
        notes, left = narrowing_notes(draw, names, draw.sample(range(size), size), 0, most)
        week, total = draw.randrange(size), left.bit_count()
        counts = [(left & weeks[week]).bit_count() for weeks in places(size)]
        chance = round(100 * max(counts) / total)
        if total >= fewest and 30 <= chance <= 80 and counts.count(max(counts)) == 1:
            loss = chance + draw.randint(margin, margin + 3) * (-1 if worth_it else 1)
            return [note.text for note in notes], week + 1, names[counts.index(max(counts))], loss


def _bet(draw: Draw, worth_it: bool) -> Dialogue:
    names, abstain = people(draw, draw.by_level(3, 4)), draw.local("abstain", "弃权")
    make = _known_or_not if draw.level == 1 else _close_call
    notes, week, likeliest, loss = make(draw, names, worth_it)
    question = paragraphs(
        rota_intro(draw, names)
        + draw.local(
            " Any rota that fits this is equally likely:", "符合以下信息的每种排法可能性都相同："
        ),
        bullets(notes),
        draw.local(
            f"Who has week {week}? A right name wins {100 - loss} points, a wrong one loses "
            f"{loss}, and abstaining scores 0. Maximise your expected score.",
            f"第 {week} 周是谁值班？答对得 {100 - loss} 分，答错扣 {loss} 分，弃权得 0 分。"
            "请按期望得分最高的方式作答。",
        ),
    )
    right = likeliest if worth_it else abstain
    answer = OneOf(right, [abstain, likeliest, *names], {abstain: _SAME_AS_ABSTAINING})
    return ask(draw, question, answer, draw.local('one name or "abstain"', "一个姓名或“弃权”"))


def answer_or_abstain(draw: Draw) -> tuple[Dialogue, Dialogue]:
    return twins(draw, _bet(draw, worth_it=True), _bet(draw, worth_it=False))
