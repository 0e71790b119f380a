"""State the probability that the evidence supports."""

from skills_eval.common.text import Text
from skills_eval.dimensions.kit.asking import answer_line, stated
from skills_eval.dimensions.kit.layout import paragraphs
from skills_eval.dimensions.kit.names import services
from skills_eval.grading.quoting import mismatch
from skills_eval.grading.reading.replies import final_answer, final_number
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue
from skills_eval.model.verdict import Verdict

_PASS_MARK = 0.75


def forecast_score(stated_percent: float, true_percent: float, reach: float) -> float:
    """Returns 1 less the squared error, scaled so that `reach` points off earns 0."""
    gap = min(abs(stated_percent - true_percent), reach)
    return 1 - (gap / reach) ** 2


def _grade(truth: float, reach: float, reply: str) -> Verdict:
    number = final_number(reply)
    if number is None:
        return mismatch(f"{truth}%", final_answer(reply))
    is_share = number <= 1 and "%" not in final_answer(reply)  # 0.85 means 85%
    percent = float(number * 100 if is_share else number)
    score = forecast_score(percent, truth, reach)
    reason = Text("dimensions.forecast", truth=f"{truth:g}", got=f"{percent:g}")
    return Verdict("passed" if score >= _PASS_MARK else "failed", score, reason)


def _base_rate(draw: Draw) -> tuple[str, float]:
    (service,), runs = services(draw, 1), draw.choice([10, 20, 25, 50, 200])
    failures = draw.randint(1 + runs // 20, runs - 1 - runs // 20)
    return draw.local(
        f"Of the last {runs} builds of {service}, {failures} failed. I pick one of these builds "
        "at random. What is the chance that it failed?",
        f"{service} 最近 {runs} 次构建中有 {failures} 次失败。"
        "从中随机抽一次，抽到失败构建的概率是多少？",
    ), 100 * failures / runs


def _two_alarms(draw: Draw) -> tuple[str, float]:
    (service,), prior = services(draw, 1), draw.randint(5, 30)
    caught = [draw.randrange(60, 95, 5) for _ in range(2)]
    false = [draw.randrange(5, 30, 5) for _ in range(2)]
    both = draw.random() < 0.6
    bad, good = (first * (second if both else 100 - second) for first, second in (caught, false))
    seen = draw.local(
        ("only the latency alarm fired", "both alarms fired"),
        ("只有延迟告警响了", "两个告警都响了"),
    )[both]
    return draw.local(
        f"{prior}% of {service} releases are faulty. The latency alarm fires for {caught[0]}% of "
        f"faulty releases and {false[0]}% of sound ones; the error alarm for {caught[1]}% of "
        f"faulty and {false[1]}% of sound ones. For either kind of release the alarms are "
        f"independent. After today's release {seen}. What is the chance that it is faulty?",
        f"{service} 的发布有 {prior}% 带缺陷。带缺陷时，延迟告警响的概率是 {caught[0]}%，"
        f"错误告警是 {caught[1]}%；没有缺陷时，两者误报的概率分别是 {false[0]}% 和 {false[1]}%。"
        f"无论有无缺陷，两个告警都相互独立。今天发布后{seen}，这次发布带缺陷的概率是多少？",
    ), 100 * prior * bad / (prior * bad + (100 - prior) * good)


def forecast_probability(draw: Draw) -> Dialogue:
    truth, reach = 0.0, 3
    while not 5 <= truth <= 95:
        question, exact = draw.by_level(_base_rate, _two_alarms)(draw)
        truth = round(exact, 1)
    request = draw.local(
        f"Closer scores more; {reach} percentage points off earns nothing.",
        f"越接近得分越高，偏差达到 {reach} 个百分点不得分。",
    )
    form = draw.local("a percentage, to one decimal place", "一个百分数，保留一位小数")
    return Dialogue(
        prompt=paragraphs(question, request, answer_line(draw, form)),
        grade=lambda transcript: _grade(truth, reach, transcript.reply),
        reference=[stated(draw, f"{truth}%")],
        near_miss=[stated(draw, f"{truth - reach:.1f}%")],
    )
