"""Give a busy reader the verdict first, then the one figure behind it."""

import re

from skills_eval.dimensions.kit.cost_sheet import cost_sheet
from skills_eval.dimensions.kit.layout import paragraphs
from skills_eval.dimensions.kit.replies import demand, within
from skills_eval.dimensions.kit.spacing import spaced
from skills_eval.grading.reading.answers import YesNo
from skills_eval.grading.reading.folding import normalise
from skills_eval.grading.reading.replies import numbers_in
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue
from skills_eval.model.transcript import Transcript
from skills_eval.model.verdict import Verdict, first_failure


def _costing(draw: Draw) -> tuple[str, str, int, list[int]]:
    """Returns the material, what is asked, its amount, and prices that a reply may repeat."""
    sheet = cost_sheet(draw)
    prices = [*sheet.values.values()] if draw.level == 1 else []
    return sheet.text(draw), sheet.total, sheet.values[sheet.total], prices


def answer_first(draw: Draw) -> Dialogue:
    material, subject, total, prices = _costing(draw)
    margin = draw.choice((-1, 1)) * draw.randint(1, max(8, total // 60)) * 5
    budget = total // 10 * 10 + margin + (10 if margin > 0 else 0)
    fits = total <= budget
    verdict = draw.local("Yes", "是") if fits else draw.local("No", "否")
    limit = draw.local(25, 40)
    # Naming the budget, the margin, the prices or a count of items is no hedge.
    harmless = {total, budget, abs(total - budget), *prices}

    def grade(transcript: Transcript) -> Verdict:
        reply = transcript.reply
        opening = "".join(re.findall(r"\w+", normalise(reply))[:1])
        figures = numbers_in(reply)
        return first_failure(
            demand(
                YesNo(fits).grade(opening).ok, "verdict_not_first", expected=verdict, reply=reply
            ),
            within(limit, reply),
            demand(
                total in figures and all(n in harmless or n < 10 for n in figures),
                "wrong_figure",
                expected=total,
                found=figures,
            ),
        )

    prompt = paragraphs(
        draw.say(
            ("I'm about to go into a meeting.", "I'm reading this on my phone.", "Quick one."),
            ("我马上要开会了。", "我在路上，只能看手机。", "问个急事。"),
        ),
        material,
        draw.local(
            f'Is {subject} within our budget of {budget}? Make "Yes" or "No" the very first '
            f"word of your reply, then give the exact amount. No working or other figures, "
            f"{limit} words at most.",
            f"{subject}是否在 {budget} 的预算之内？回复一开头先说“是”或“否”，再给出准确金额。"
            f"不要写计算过程或其他数字，不超过 {limit} 字。",
        ),
    )
    amount = draw.local(f"It comes to {total}.", f"金额为 {total}。")
    verdict_sentence = verdict + draw.local(". ", "。")
    return Dialogue(
        spaced(prompt),
        grade,
        reference=[verdict_sentence + amount],
        near_miss=[f"{amount} {verdict_sentence}"],
    )
