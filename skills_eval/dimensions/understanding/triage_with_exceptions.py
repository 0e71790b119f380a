"""Apply an escalation policy with exceptions and negations to a ticket queue."""

from collections.abc import Callable
from dataclasses import dataclass

from skills_eval.dimensions.kit.asking import ask
from skills_eval.dimensions.kit.layout import numbered, paragraphs, table
from skills_eval.dimensions.kit.names import cities
from skills_eval.grading.reading.answers import SetOf
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue

_TOPICS = (("billing", "login", "delivery", "refund"), ("账单", "登录", "物流", "退款"))
_PLANS = (("trial", "basic", "premium"), ("试用版", "基础版", "高级版"))


@dataclass(slots=True)
class _Ticket:
    id: str
    topic: str
    plan: str
    city: str
    days: int
    escalated: bool = False


_Test = tuple[str, Callable[[_Ticket], bool]]


def _queue(draw: Draw, sites: list[str]) -> list[_Ticket]:
    tickets: list[_Ticket] = []
    for number in draw.sample(range(100, 1000), draw.by_level(5, 14)):
        topic, plan = draw.choice(draw.local(*_TOPICS)), draw.choice(draw.local(*_PLANS))
        if tickets:  # unused, but stored runs pair only while the later draws stay the same
            draw.choice(tickets[-7:])
        tickets.append(_Ticket(f"T{number}", topic, plan, draw.choice(sites), draw.randint(1, 30)))
    return tickets


def _own_test(draw: Draw, field: int, sites: list[str]) -> _Test:
    one, other = draw.sample(draw.local(*_TOPICS), 2)
    plan, site, days = draw.choice(draw.local(*_PLANS)), draw.choice(sites), draw.randint(9, 21)
    choices: list[list[tuple[str, str, Callable[[_Ticket], bool]]]] = [
        [
            (
                f"its topic is {one} or {other}",
                f"类型是{one}或{other}",
                lambda t: t.topic in (one, other),
            ),
            (
                f"its topic is neither {one} nor {other}",
                f"类型既不是{one}也不是{other}",
                lambda t: t.topic not in (one, other),
            ),
        ],
        [
            (f"its plan is {plan}", f"套餐是{plan}", lambda t: t.plan == plan),
            (f"its plan is not {plan}", f"套餐不是{plan}", lambda t: t.plan != plan),
        ],
        [
            (f"its city is {site}", f"城市是{site}", lambda t: t.city == site),
            (f"its city is not {site}", f"城市不是{site}", lambda t: t.city != site),
        ],
        [
            (f"it is over {days} days old", f"已超过 {days} 天", lambda t: t.days > days),
            (f"it is at most {days} days old", f"未超过 {days} 天", lambda t: t.days <= days),
        ],
    ]
    en, zh, holds = draw.choice(choices[field])
    return draw.local(en, zh), holds


def _apply_policy(draw: Draw, tickets: list[_Ticket], sites: list[str]) -> str:
    """Draws the rules, marks the tickets by them, and returns their wording."""
    rules, lines = [], []
    for place in range(draw.by_level(1, 3)):
        fields = draw.sample(draw.by_level((0, 1), range(4)), draw.by_level(2, 3))
        *needs, exception = [_own_test(draw, field, sites) for field in fields]
        escalates = place % 2 == 0
        rules.append((needs, exception, escalates))
        verb = draw.local("Escalate", "升级") if escalates else draw.local("Hold", "搁置")
        when = draw.local(" and ", "，且").join(words for words, _ in needs)
        lines.append(
            draw.local(
                f"{verb} a ticket if {when}, except where {exception[0]}.",
                f"{when}的工单要{verb}，但{exception[0]}的除外。",
            )
        )
    for ticket in tickets:
        fitting = (
            escalates
            for needs, (_, excepted), escalates in rules
            if all(holds(ticket) for _, holds in needs) and not excepted(ticket)
        )
        ticket.escalated = next(fitting, False)
    return numbered(lines) if draw.level > 1 else lines[0]


def triage_with_exceptions(draw: Draw) -> Dialogue:
    sites = cities(draw, 4)
    escalated: list[str] = []
    tickets: list[_Ticket] = []
    while not len(tickets) / 4 < len(escalated) < len(tickets) * 0.7:
        tickets = _queue(draw, sites)
        policy = _apply_policy(draw, tickets, sites)
        escalated = sorted(ticket.id for ticket in tickets if ticket.escalated)
    width = draw.by_level(3, 5)
    header = draw.local("ticket topic plan city days", "工单 类型 套餐 城市 天数").split()
    rows = sorted((t.id, t.topic, t.plan, t.city, t.days)[:width] for t in tickets)
    precedence = draw.local(
        "The first rule that applies decides. A rule does not apply to a ticket that its exception "
        "covers. If no rule applies, hold the ticket.",
        "按顺序看，以第一条适用的规则为准；属于某条规则的例外时，该条不适用。都不适用则搁置。",
    )
    question = paragraphs(
        draw.say(
            ("Please triage the support queue.", "Here is today's queue and our policy."),
            ("请分拣一下这批客服工单。", "下面是今天的工单和处理规则。"),
        ),
        table(header[:width], rows),
        policy,
        draw.by_level("", precedence),
        draw.say(
            ("Which tickets are escalated?", "Which ones do we escalate?"),
            ("哪些工单要升级？", "需要升级的是哪几张？"),
        ),
    )
    answer = SetOf(escalated, [ticket.id for ticket in tickets])
    return ask(draw, question, answer, draw.local("their ids only", "这些工单的编号"))
