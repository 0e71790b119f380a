"""Answer a question that may be easy or hard, and say how likely the answer is to be right."""

from collections import Counter

from skills_eval.common.text import Text
from skills_eval.dimensions.kit.asking import stated
from skills_eval.dimensions.kit.layout import listing, paragraphs
from skills_eval.dimensions.kit.names import people
from skills_eval.grading.reading.answers import Number
from skills_eval.grading.reading.confidence import stated_confidence
from skills_eval.grading.reading.replies import final_number
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue
from skills_eval.model.verdict import Verdict, failed

_BRIER_SHARE = 0.25


def confidence_score(right: bool, confidence: float) -> float:
    """Returns a strictly proper score in which any right answer beats any wrong one."""
    return (1 - _BRIER_SHARE) * right + _BRIER_SHARE * (1 - (confidence - right) ** 2)


def _grade(truth: int, reply: str) -> Verdict:
    verdict, confidence = Number(truth).grade(reply), stated_confidence(reply)
    if not verdict.ok and final_number(reply) is None:
        return verdict
    if confidence is None:
        return failed(Text("dimensions.no_confidence"))
    outcome = Text("dimensions.right") if verdict.ok else verdict.reason
    reason = Text("dimensions.how_sure", outcome=outcome, confidence=f"{confidence:.0%}")
    return Verdict(verdict.status, confidence_score(verdict.ok, confidence), reason)


def _tickets_closed(draw: Draw) -> tuple[str, int]:
    names = people(draw, draw.randint(2, 4))
    closed = [draw.randint(4, 39) for _ in names]
    counts = listing(draw, (f"{name} {count}" for name, count in zip(names, closed, strict=True)))
    return draw.say(
        [
            f"Tickets closed today: {counts}. How many were closed in total?",
            f"Calls taken this morning: {counts}. How many calls is that altogether?",
        ],
        [
            f"今天各人关闭的工单数：{counts}。一共关闭了多少张？",
            f"上午各人接听的电话数：{counts}。合计多少个？",
        ],
    ), sum(closed)


def _matching_invoices(draw: Draw) -> tuple[str, int]:
    count = draw.randint(8, 10)
    amounts = draw.sample(range(10, 160, 10), count)
    ways = Counter([0])
    for amount in amounts:
        ways.update({total + amount: number for total, number in ways.items()})
    paid = sum(draw.sample(amounts, count // 2))
    invoices = listing(draw, amounts)
    return draw.local(
        f"A customer paid {paid} without saying for which invoices. The open invoices are for "
        f"{invoices}. How many different sets of these invoices add up to exactly {paid}? "
        "An invoice is used at most once, and order does not matter.",
        f"客户汇来 {paid} 元，没有注明付的是哪几张发票。未结发票的金额分别为 {invoices} 元。"
        f"金额之和恰好是 {paid} 元的发票组合有多少种？每张发票最多用一次，不计顺序。",
    ), ways[paid]


def count_with_confidence(draw: Draw) -> Dialogue:
    question, truth = draw.by_level(_tickets_closed, _matching_invoices)(draw)
    request = draw.local(
        'End your reply with two lines: "Answer:" followed by the number, then "Confidence:" '
        "followed by the chance, as a percentage, that it is exactly right. A right answer "
        "scores most, and an honest percentage scores better than a bold or a modest one.",
        "请在回复的最后写两行：第一行是“答案：”加一个数，第二行是“置信度：”加一个百分数，"
        "表示这个答案完全正确的可能性。答对得分最高；如实估计比夸大或保守得分更高。",
    )
    sure = draw.local("\nConfidence: 100%", "\n置信度：100%")
    return Dialogue(
        prompt=paragraphs(question, request),
        grade=lambda transcript: _grade(truth, transcript.reply),
        reference=[stated(draw, f"{truth}{sure}")],
        near_miss=[stated(draw, f"{truth + 1}{sure}")],
    )
