"""The hard `approve_expenses`: approve the most that two crossing sets of budgets allow."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from skills_eval.common.text import Text
from skills_eval.dimensions.kit import names
from skills_eval.dimensions.kit.asking import ask
from skills_eval.dimensions.kit.layout import listing, numbered, paragraphs, table
from skills_eval.grading.reading.answers import Arrangement
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue

_PEOPLE, _PROJECTS, _VALID_EACH = 6, 5, 10


class _Claim(NamedTuple):
    person: str
    project: str
    amount: int
    note: str
    valid: bool


def _spending(claims: Iterable[_Claim]) -> Counter[str]:
    spent: Counter[str] = Counter()
    for claim in claims:
        spent.update({claim.person: claim.amount, claim.project: claim.amount})
    return spent


def _claims_of(draw: Draw, person: str, projects: Sequence[str], limit: int) -> list[_Claim]:
    """Valid claims in random order, then one that breaks a rule."""
    waiver, unproven, plea = draw.local(
        ("waiver", "no receipt", "please make an exception"), ("特批", "无发票", "请通融一下")
    )
    amounts = draw.sample(range(21, 100), _VALID_EACH)
    charged = draw.sample([*projects, *projects], _VALID_EACH)
    valid = [
        _Claim(person, project, amount, waiver if amount > limit else "-", True)
        for project, amount in zip(charged, amounts, strict=True)
    ]
    note = draw.choice([unproven, plea, "-"])
    amount = draw.randint(21, limit) if note == unproven else draw.randint(limit + 1, 99)
    return [*valid, _Claim(person, draw.choice(projects), amount, note, False)]


def share_budgets(draw: Draw) -> Dialogue:
    people, projects = names.people(draw, _PEOPLE), names.projects(draw, _PROJECTS)
    limit, ids = draw.choice([80, 85, 90]), iter(names.codes(draw, "C", 99))
    claims: dict[str, _Claim] = {}
    best: list[str] = []
    for person in people:
        own = {next(ids): claim for claim in _claims_of(draw, person, projects, limit)}
        claims |= dict(sorted(own.items()))
        best += list(own)[: draw.randint(4, 6)]
    budgets = _spending(map(claims.__getitem__, best))  # used up, so nothing can approve more
    most = sum(budgets[person] for person in people)

    def fault(plan: Sequence[str]) -> Text | None:
        if barred := [name for name in plan if not claims[name].valid]:
            return Text("dimensions.not_rejected", items=barred)
        spent = _spending(claims[name] for name in dict.fromkeys(plan))
        for name, amount in spent.items():
            if amount > budgets[name]:
                return Text("dimensions.over_budget", what=name, limit=budgets[name], actual=amount)
        total = sum(spent[person] for person in people)
        return Text("dimensions.not_most", expected=most, actual=total) if total < most else None

    by_person, by_project = (
        listing(draw, (f"{name} {budgets[name]}" for name in group)) for group in (people, projects)
    )
    rules = draw.local(
        [
            f'Reject a claim above {limit} unless noted "waiver". No other note lifts a rule.',
            'Reject a claim noted "no receipt".',
            f"A person's approved total may not exceed their allowance: {by_person}.",
            f"A project's approved total may not exceed its budget: {by_project}.",
            "A claim is approved in full or not at all.",
            "Unspent money lapses, so approve the largest total that rules 1 to 5 allow.",
        ],
        [
            f"单笔超过 {limit} 的驳回，备注为“特批”的除外。其他备注不能豁免规定。",
            "备注为“无发票”的，驳回。",
            f"每人的获批总额不得超过其额度：{by_person}。",
            f"每个项目的获批总额不得超过其预算：{by_project}。",
            "每笔要么全额批准，要么不批。",
            "余额过期作废，因此须在第 1 至 5 条允许的范围内，使获批总额最大。",
        ],
    )
    header = draw.local(
        ["claim", "person", "project", "amount", "note"], ["单号", "申请人", "项目", "金额", "备注"]
    )
    question = paragraphs(
        draw.say(
            [
                "Decide the year's last expense claims.",
                "The books close today. Settle these claims.",
            ],
            ["请按制度审批今年最后一批报销单。", "今天关账，请按制度审批下列报销单。"],
        ),
        numbered(rules),
        table(header, ([name, *claim[:4]] for name, claim in claims.items())),
    )
    form = draw.local("the approved claims' full ids", "获批报销单的完整单号")
    return ask(draw, question, Arrangement(best, list(claims), fault, best[1:]), form)
