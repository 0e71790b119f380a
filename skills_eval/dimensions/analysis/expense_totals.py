"""Total an expense sheet under a policy of several rules, or work back from totals to receipts."""

from dataclasses import dataclass

from skills_eval.dimensions.kit.asking import ask
from skills_eval.dimensions.kit.layout import bullets, listing, numbered, paragraphs, table
from skills_eval.dimensions.kit.names import people
from skills_eval.grading.reading.answers import Number, Numbers, SetOf
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue

_KINDS = (("meal", "taxi", "hotel"), ("餐费", "打车", "住宿"))
_CURRENCY = ("USD", "元")
_HOLDERS, _CHARGES_EACH = 5, 6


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


def _choices(amounts: list[int], charges: range) -> list[tuple[int, int, int]]:
    """The size, total and mask of each choice of these charges that one person could have made."""
    choices = [(0, 0, 0)]
    for charge in charges:
        amount, bit = amounts[charge], 1 << charge
        choices += [
            (size + 1, total + amount, mask | bit)
            for size, total, mask in choices
            if size < _CHARGES_EACH
        ]
    return choices


def _only_split(amounts: list[int], totals: list[int]) -> bool:
    """Whether the totals split the charges in one way, though none of them is telling alone."""
    charges, firsts = range(len(amounts)), dict[tuple[int, int], list[int]]()
    for size, spent, mask in _choices(amounts, charges[::2]):
        firsts.setdefault((_CHARGES_EACH - size, spent), []).append(mask)
    seconds, splits = _choices(amounts, charges[1::2]), [0]
    for total in totals:
        fitting = [
            first | second
            for size, spent, second in seconds
            for first in firsts.get((size, total - spent), ())
        ]
        if len(fitting) < 3:
            return False
        splits = [used | group for used in splits for group in fitting if not used & group]
    return len(splits) == 1


def _shared_card(draw: Draw) -> Dialogue:
    names = people(draw, _HOLDERS)
    while True:
        amounts = draw.sample(range(1000, 35000), _HOLDERS * _CHARGES_EACH)
        totals = [sum(amounts[holder::_HOLDERS]) for holder in range(_HOLDERS)]
        # A very high or low total would give its charges away.
        if max(totals) - min(totals) < 20000 and _only_split(amounts, totals):
            break
    ids = [f"C{number}" for number in draw.sample(range(10, 100), len(amounts))]
    spent = listing(draw, (f"{name} {total}" for name, total in zip(names, totals, strict=True)))
    question = paragraphs(
        draw.local(
            f"{_HOLDERS} colleagues share a company card, and each made exactly {_CHARGES_EACH} "
            f"of these charges. The receipts are lost, but we have each person's total: {spent}.",
            f"{_HOLDERS} 位同事共用一张公务卡，下列消费每人恰好刷了 {_CHARGES_EACH} 笔。"
            f"小票已经遗失，只知道各人的消费总额：{spent}。",
        ),
        table(
            draw.local(("charge", "amount"), ("编号", "金额")),
            sorted(zip(ids, amounts, strict=True)),
        ),
        draw.local(
            f"Only one way to share out the charges fits all the totals. Which are {names[0]}'s?",
            f"能同时对上所有人总额的分法只有一种。哪几笔是{names[0]}刷的？",
        ),
    )
    form = draw.local("the ids of those charges", "这几笔消费的编号")
    return ask(draw, question, SetOf(ids[::_HOLDERS], sorted(ids)), form)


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
    return draw.by_level(_one_total, _settlement, _shared_card)(draw)
