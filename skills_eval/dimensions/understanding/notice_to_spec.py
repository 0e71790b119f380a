"""Write a notice for a lobby display that meets several constraints at once."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from string import punctuation

from skills_eval.dimensions.kit.layout import bullets, numbered, paragraphs
from skills_eval.dimensions.kit.names import cities
from skills_eval.dimensions.kit.replies import HAN, demand, numbered_lines
from skills_eval.grading.reading.replies import mentions
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue
from skills_eval.model.transcript import Transcript
from skills_eval.model.verdict import Verdict, first_failure

# The rules are read off a notice made of these, so they can always be met.
_TOPICS = (
    ("parking", "Underground parking reopens", "停车", "地下停车场恢复开放"),
    ("badge", "Collect your replacement badge", "工牌", "新工牌请到前台领取"),
    ("lockers", "Please empty all lockers", "储物柜", "记得清空个人储物柜"),
    ("canteen", "Our canteen starts serving breakfast", "食堂", "一楼食堂供应早餐"),
    ("laptops", "Bring borrowed laptops back", "电脑", "借用的电脑须归还"),
    ("shuttle", "Extra shuttle buses leave hourly", "班车", "通勤班车增加两趟"),
    ("visitors", "Reception will register visitors", "访客", "外来访客需要登记"),
    ("drill", "Everyone joins a fire drill", "演练", "全员参加消防演练"),
    ("parcels", "Unclaimed parcels get returned", "快递", "无人认取的快递将退回"),
    ("heating", "Engineers test central heating", "暖气", "物业安排检修暖气"),
    ("network", "Expect brief network outages", "网络", "无线网络会短暂中断"),
    ("desks", "Movers deliver standing desks", "工位", "各部门统一调整工位"),
)
_WHEN = (
    (
        "on Monday|next Tuesday morning|this Wednesday|early Thursday|by Friday noon|tomorrow|"
        "after lunch today|over the weekend|during March|late in April|before summer|at sunrise"
    ),
    "周一|下周二上午|本周三|星期四一早|周五中午|明天|今日午后|这个周末|三月份|四月下旬|入夏前|节后首日",
)


@dataclass(frozen=True, slots=True)
class _Rule:
    words: str
    measure: Callable[[str], object]
    expected: object = True


def _units(draw: Draw, line: str) -> list[str]:
    words = [word.strip(punctuation) for word in line.lower().split()]
    return draw.local(words, HAN.findall(line))


def _line_rules(draw: Draw, line: str, keyword: str) -> list[_Rule]:
    units = _units(draw, line)
    rules = [
        _Rule(
            draw.local(f'contains "{keyword}"', f"包含“{keyword}”"), lambda s: mentions(s, keyword)
        )
    ]
    if draw.level > 1:
        words = draw.local(f"has exactly {len(units)} words", f"恰好 {len(units)} 个汉字")
        rules.append(_Rule(words, lambda s: len(_units(draw, s)), len(units)))
    return rules


def _overall_rules(draw: Draw, lines: list[str]) -> list[_Rule]:
    def most_uses(text: str) -> int:
        return max(Counter(_units(draw, text)).values(), default=0)

    most = most_uses("\n".join(lines))
    rules = [
        _Rule(draw.local("Use no commas.", "不要用逗号。"), lambda s: sum(map(s.count, ",，")), 0),
        _Rule(
            draw.local(
                "No word may appear twice in the whole notice."
                if most == 1
                else f"No word may appear more than {most} times in the whole notice.",
                f"整份通知里，同一个汉字最多出现 {most} 次。",
            ),
            lambda s: max(most, most_uses(s)),
            most,
        ),
    ]
    return rules[:1] if draw.level == 1 else rules


def _check(rule: _Rule, text: str) -> Verdict:
    found = rule.measure(text)
    reason = "rule_unmet" if rule.expected is True else "rule_missed"
    return demand(found == rule.expected, reason, rule=rule.words, found=found, text=text)


def notice_to_spec(draw: Draw) -> Dialogue:
    count = draw.by_level(2, 4)
    topics = [draw.local(topic[:2], topic[2:]) for topic in draw.sample(_TOPICS, count)]
    times = draw.sample(draw.local(*_WHEN).split("|"), count)
    lines = [
        draw.local(f"{what} {when}", when + what)
        for (_, what), when in zip(topics, times, strict=True)
    ]
    by_line = [_line_rules(draw, line, topic[0]) for line, topic in zip(lines, topics, strict=True)]
    overall = _overall_rules(draw, lines)

    def grade(transcript: Transcript) -> Verdict:
        written = numbered_lines(transcript.reply)
        return first_failure(
            demand(len(written) == count, "line_count", expected=count, found=len(written)),
            *(
                _check(rule, line)
                for line, rules in zip(written, by_line, strict=False)
                for rule in rules
            ),
            *(_check(rule, "\n".join(written)) for rule in overall),
        )

    (city,) = cities(draw, 1)
    specs = [
        draw.local(f"Line {number} ", f"第 {number} 行：")
        + draw.local(", ", "，").join(r.words for r in rules)
        for number, rules in enumerate(by_line, 1)
    ]
    prompt = paragraphs(
        draw.say(
            (
                f"Write a staff notice for the lobby screen in {city}.",
                f"The {city} office needs a notice for its display board.",
            ),
            (
                f"请给{city}办公室的大厅屏幕写一份员工通知。",
                f"{city}分部的公告屏需要一份通知，请你来写。",
            ),
        ),
        draw.local(
            f'Make up the details. It must be a numbered list ("1." and so on) of exactly {count} '
            "lines, one short sentence each.",
            f"内容自拟，写成恰好 {count} 行的编号列表（“1.”这样的编号），每行一句话。",
        ),
        bullets([*specs, *(rule.words for rule in overall)]),
        draw.local(
            "Words are separated by spaces; a line's number is not counted. ",
            "字数和位置都只数汉字，不含编号、数字和标点。",
        )
        * (draw.level > 1)
        + draw.local("Reply with the list alone.", "只回复这个列表。"),
    )
    slipped = [lines[0] + draw.local(", thanks", "，谢谢"), *lines[1:]]
    return Dialogue(prompt, grade, reference=[numbered(lines)], near_miss=[numbered(slipped)])
