"""Learn a help desk's escalation rule from past tickets, and apply it to new ones."""

from itertools import combinations, product

from skills_eval.dimensions.kit.asking import ask
from skills_eval.dimensions.kit.layout import paragraphs, table
from skills_eval.grading.reading.answers import SetOf
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue

_Ticket = tuple[int, ...]  # for each field, which of its three values
_Rule = dict[int, int]  # the values that some fields must have
_FIELDS = (
    ("plan free pro team", "套餐 免费 专业 团队"),
    ("channel mail chat phone", "渠道 邮件 在线 电话"),
    ("topic login billing export", "主题 登录 账单 导出"),
    ("region north south west", "区域 华北 华南 西南"),
    ("device web ios android", "终端 网页 苹果 安卓"),
    ("shift early late night", "班次 早班 中班 夜班"),
    ("sector retail health finance", "行业 零售 医疗 金融"),
    ("mood calm worried angry", "情绪 平静 着急 生气"),
)
_FORMS = (
    (
        "Tickets are escalated when one field has one particular value.",
        "工单是否升级，只取决于某一个字段是否为某个特定值。",
    ),
    (
        "A ticket is escalated exactly when two particular fields each have a particular value.",
        "当且仅当某两个字段分别取某个特定值时，工单才会升级。",
    ),
)


def _matches(ticket: _Ticket, rule: _Rule) -> bool:
    return all(ticket[field] == value for field, value in rule.items())


def _ticket(draw: Draw, width: int, rule: _Rule) -> _Ticket:
    values = draw.choices(range(3), k=width)
    return tuple(rule.get(field, value) for field, value in enumerate(values))


def _tickets(draw: Draw, width: int, rule: _Rule, hits: int, misses: int) -> list[_Ticket]:
    """Returns hits and misses. A miss is one field short of the rule, so that counting misleads."""
    tickets = [_ticket(draw, width, rule) for _ in range(hits)]
    while len(tickets) < hits + misses:
        conditions = list(draw.choice([rule]).items())  # stored runs pair only with this draw
        ticket = _ticket(draw, width, dict(draw.sample(conditions, len(conditions) - 1)))
        if not _matches(ticket, rule):
            tickets.append(ticket)
    return draw.sample(tickets, len(tickets))


def _settles(past: list[_Ticket], rule: _Rule) -> bool:
    """Returns whether no other rule of that size escalates the same past tickets."""
    rivals = (
        dict(zip(fields, values, strict=True))
        for fields in combinations(range(len(past[0])), len(rule))
        for values in product(range(3), repeat=len(rule))
    )
    return sum(all(_matches(t, rival) == _matches(t, rule) for t in past) for rival in rivals) == 1


def escalation_rule(draw: Draw) -> Dialogue:
    width, size, hits, misses = draw.by_level((2, 1, 2, 2), (4, 2, 4, 8))
    while True:
        rule = {field: draw.randrange(3) for field in draw.sample(range(width), size)}
        past = _tickets(draw, width, rule, hits, misses)
        if _settles(past, rule):
            break
    new = _tickets(draw, width, rule, *draw.by_level((2, 3), (3, 4)))
    ids = [f"T{number}" for number in sorted(draw.sample(range(100, 1000), len(new)))]
    fields = [draw.local(*field).split() for field in draw.sample(_FIELDS, width)]
    header, outcome = [field[0] for field in fields], draw.local(("no", "yes"), ("否", "是"))

    def cells(ticket: _Ticket) -> list[str]:
        return [field[value + 1] for field, value in zip(fields, ticket, strict=True)]

    question = paragraphs(
        draw.local(*draw.by_level(*_FORMS)) + draw.local(" Past tickets:", "以往的工单："),
        table(
            [*header, draw.local("escalated", "是否升级")],
            ([*cells(ticket), outcome[_matches(ticket, rule)]] for ticket in past),
        ),
        draw.say(
            ["Which of these will be escalated?", "Which new tickets should be escalated?"],
            ["下面哪些工单会升级？", "照此规律，下列新工单哪些应当升级？"],
        ),
        table(
            [draw.local("id", "编号"), *header],
            ([name, *cells(ticket)] for name, ticket in zip(ids, new, strict=True)),
        ),
    )
    escalated = [name for name, ticket in zip(ids, new, strict=True) if _matches(ticket, rule)]
    return ask(draw, question, SetOf(escalated, ids), draw.local("their ids", "这些工单的编号"))
