"""Total an expense sheet under a policy of several rules."""

from dataclasses import dataclass

from skills_eval.dimensions.kit.asking import ask
from skills_eval.dimensions.kit.layout import bullets, listing, numbered, paragraphs, table
from skills_eval.dimensions.kit.names import people
from skills_eval.grading.reading.answers import Number, Numbers
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue

_KINDS = (("meal", "taxi", "hotel"), ("餐费", "打车", "住宿"))
_CURRENCY = ("USD", "元")


@dataclass(frozen=True, slots=True)
class _Claim:
    receipt: int
    person: str
    week: int
    kind: str
    amount: int
    approved: bool


def _pays(claims: list[_Claim], caps: dict[str, int], person: str) -> int:
    latest = {claim.receipt: claim for claim in claims}.values()
    return sum(min(c.amount, caps[c.kind]) for c in latest if c.approved and c.person == person)


def _claims(draw: Draw, names: list[str], caps: dict[str, int]) -> list[_Claim]:
    claims: list[_Claim] = []
    for row, receipt in enumerate(draw.sample(range(100, 1000), 16)):
        person, week = names[row % len(names)], draw.randint(1, 4)
        kind = draw.choice(list(caps))
        if claims and draw.random() < 0.2:
            old = draw.choice(claims)
            receipt, person, week, kind = old.receipt, old.person, old.week, old.kind
        amount = draw.randint(30, 125) * caps[kind] // 100
        claims.append(_Claim(receipt, person, week, kind, amount, draw.random() < 0.85))
    return draw.sample(claims, len(claims))


def _rules(draw: Draw, caps: dict[str, int]) -> list[str]:
    limits = listing(draw, (f"{kind} {cap} {draw.local(*_CURRENCY)}" for kind, cap in caps.items()))
    return draw.local(
        [
            "Where a receipt number appears more than once, only its last row counts.",
            "Rejected claims are not paid.",
            f"One claim pays at most: {limits}.",
        ],
        [
            "同一票号出现多次的，只看最后一行。",
            "已驳回的不予报销。",
            f"单笔超出上限的按上限报销：{limits}。",
        ],
    )


def _one_total(draw: Draw) -> Dialogue:
    person, *others = people(draw, 3)
    owners = draw.sample([person, person, *others], 4)
    rows = list(zip(owners, draw.sample(range(10, 60), 4), strict=True))
    lines = []
    for name, amount in rows:
        kind = draw.choice(draw.local(*_KINDS))
        lines.append(draw.local(f"{name}: {kind}, ${amount}", f"{name}：{kind} {amount} 元"))
    question = paragraphs(
        draw.local("This week's expense claims:\n", "本周的报销记录：\n") + bullets(lines),
        draw.say(
            [f"How much did {person} claim in total?", f"What do {person}'s claims add up to?"],
            [f"{person}一共报销了多少元？", f"{person}的报销金额合计是多少元？"],
        ),
    )
    return ask(draw, question, Number(sum(amount for name, amount in rows if name == person)))


def _settlement(draw: Draw) -> Dialogue:
    names = people(draw, 2)
    limits = [draw.randrange(low, low * 3 // 2, 5) for low in (100, 80, 300)]
    caps = dict(zip(draw.local(*_KINDS), limits, strict=True))
    claims = _claims(draw, names, caps)
    currency = draw.local(*_CURRENCY)
    status = draw.local(("rejected", "approved"), ("驳回", "通过"))
    rows = [
        (c.receipt, c.person, c.week, c.kind, f"{c.amount} {currency}", status[c.approved])
        for c in claims
    ]
    header = draw.local("receipt person week kind amount status", "票号 姓名 周次 类别 金额 状态")
    question = paragraphs(
        draw.say(
            ["Settle these expense claims.", "Finance needs this month's reimbursements."],
            ["请结算下面的报销单。", "财务要核算本月的报销款。"],
        )
        + draw.local(" Apply the rules in this order:\n", "规则按以下顺序执行：\n")
        + numbered(_rules(draw, caps)),
        table(header.split(), rows),
        draw.local("How much is each person paid?", "每个人各应报销多少？"),
    )
    order = listing(draw, names)
    form = draw.local(f"the totals for {order}, in that order", f"{order}的报销总额（按此顺序）")
    return ask(draw, question, Numbers([_pays(claims, caps, name) for name in names]), form)


def expense_totals(draw: Draw) -> Dialogue:
    return draw.by_level(_one_total, _settlement)(draw)
