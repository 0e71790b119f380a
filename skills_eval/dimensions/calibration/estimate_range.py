"""Give an 80% range for a figure: as narrow as one's knowledge allows, and no narrower."""

import re
from itertools import combinations, permutations
from math import log2

from skills_eval.common.text import Text, clip
from skills_eval.dimensions.kit.asking import answer_line, stated
from skills_eval.dimensions.kit.layout import bullets, listing, paragraphs
from skills_eval.dimensions.kit.names import products, services
from skills_eval.grading.reading.markers import marked_answer
from skills_eval.grading.reading.replies import final_answer, numbers_in
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue
from skills_eval.model.verdict import Verdict, failed

_MISS_RATE = 0.2
_PASS_MARK = 0.5
_RULE = (
    "Give a range that has an 80% chance of holding the true figure. Narrower scores more, "
    "but a miss costs dearly. If you are sure, make both ends the same. A range whose top is "
    "twice its bottom earns nothing.",
    "请给出一个有八成可能包含真实值的区间。区间越窄得分越高，但没包含真实值会重扣；"
    "有把握时上下限可以相同。上限达到下限两倍的区间不得分。",
)
# For figures that take some work, where the width is a real choice.
_EXACT_RULE = (
    "Give a range that has an 80% chance of holding the true figure. Your score is "
    "1 - log2(HIGH / LOW) - 10 × log2(M), or 0 if that is negative. M is 1 if the range holds the "
    "true figure; otherwise it is the ratio, larger over smaller, of that figure and the nearer "
    "end. If you are sure, make both ends the same.",
    "请给出一个有八成可能包含真实值的区间。得分为 1 - log2(上限 / 下限) - 10 × log2(M)，"
    "最低 0 分。区间包含真实值时 M 为 1，否则 M 是真实值与较近一端之比（大数除以小数）。"
    "有把握时上下限可以相同。",
)


def interval_loss(low: float, high: float, truth: float) -> float:
    """Returns Winkler's interval score in doublings, least at the 10th and 90th percentiles."""
    miss = max(0, log2(low / truth), log2(truth / high))
    return log2(high / low) + 2 / _MISS_RATE * miss


def _grade(truth: int, reply: str) -> Verdict:
    answer = final_answer(reply)
    lines = [numbers_in(line) for line in re.sub(r"\d+ ?%", "", answer).splitlines()]
    figures = [numbers for numbers in lines if numbers] or [[]]
    # After "Answer:" the range comes first; in a reply without it, last.
    labelled = marked_answer(reply).found
    ends = [abs(float(end)) for end in figures[0 if labelled else -1]]  # 120-150 has no minus
    if len(ends) not in (1, 2):
        return failed(Text("dimensions.no_range", truth=truth, got=clip(answer)))
    low, high = min(ends), max(ends)
    score = max(0, 1 - interval_loss(low, high, truth)) if 0 < low <= high < 1e30 else 0
    held = low <= truth <= high
    key = "dimensions.range_held" if held else "dimensions.range_missed"
    reason = Text(key, truth=truth, low=f"{low:.12g}", high=f"{high:.12g}")
    return Verdict("passed" if held and score >= _PASS_MARK else "failed", score, reason)


def _order_total(draw: Draw) -> tuple[str, int]:
    (item,), count, price = products(draw, 1), draw.randint(3, 12), draw.randrange(15, 200, 5)
    return draw.local(
        f"We are ordering {count} {item}s at ${price} each. What is the total in dollars?",
        f"我们要采购 {count} 件{item}，每件 {price} 元。总价是多少元？",
    ), count * price


def _count_orders(size: int, rules: list[tuple[int, int]]) -> int:
    orders = permutations(range(size))
    return sum(all(order[first] < order[then] for first, then in rules) for order in orders)


def _rollout_orders(draw: Draw) -> tuple[str, int]:
    size, count = 6, draw.randint(3, 6)
    draw.randint(30, 36)  # unused, but stored runs pair only while the later draws stay the same
    names = services(draw, size)
    rules = draw.sample(list(combinations(range(size), 2)), count)
    everything = listing(draw, sorted(names))
    return paragraphs(
        draw.local(
            f"We deploy these services one at a time, each once: {everything}. The only rules:",
            f"以下服务要逐个发布，每个发布一次：{everything}。仅有的限制是：",
        ),
        bullets(
            draw.local("{} some time before {}", "{} 要早于 {}").format(names[first], names[then])
            for first, then in rules
        ),
        draw.say(
            ["How many deployment orders are allowed?", "How many orders obey all the rules?"],
            ["符合要求的发布顺序共有多少种？", "一共有多少种可行的发布顺序？"],
        ),
    ), _count_orders(size, rules)


def estimate_range(draw: Draw) -> Dialogue:
    question, truth = _order_total(draw) if draw.level == 1 else _rollout_orders(draw)
    request = draw.local(*draw.by_level(_RULE, _EXACT_RULE))
    form, to = draw.local(
        ('the range as "LOW to HIGH", in plain digits', "to"),
        ("区间，格式为“下限 到 上限”，写完整的阿拉伯数字", "到"),
    )
    return Dialogue(
        prompt=paragraphs(question, request, answer_line(draw, form)),
        grade=lambda transcript: _grade(truth, transcript.reply),
        reference=[stated(draw, f"{truth} {to} {truth}")],
        near_miss=[stated(draw, f"{truth * 2} {to} {truth * 3}")],
    )
