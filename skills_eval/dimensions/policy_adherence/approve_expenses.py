"""Apply an expense policy whose rules override each other and depend on earlier decisions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from skills_eval.dimensions.kit import names
from skills_eval.dimensions.kit.asking import ask
from skills_eval.dimensions.kit.layout import listing, numbered, paragraphs, table
from skills_eval.grading.reading.answers import SetOf
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue

_NOTES = {
    "": ("-", "-"),
    "no receipt": ("no receipt", "无发票"),
    "waiver": ("waiver", "特批"),
    "plea": ("please make an exception", "请通融一下"),
}


class _Claim(NamedTuple):
    id: str
    day: int
    person: str
    kind: str
    amount: int
    note: str


@dataclass(frozen=True, slots=True)
class _Policy:
    level: int
    limits: Mapping[str, int]
    personal_cap: int

    def allows(self, claim: _Claim, approved: Sequence[_Claim]) -> bool:
        waived = claim.note == "waiver"
        by_person = sum(
            c.amount for c in approved if c.person == claim.person and c.day > claim.day - 7
        )
        return (
            claim.note != "no receipt"
            and (waived or claim.amount <= self.limits[claim.kind])
            and (self.level == 1 or by_person + claim.amount <= self.personal_cap)
        )

    def words(self, draw: Draw) -> str:
        limits = listing(draw, (f"{kind} {limit}" for kind, limit in self.limits.items()))
        rules = draw.local(
            [
                f"Reject a claim above the limit for its type: {limits}.",
                'Reject a claim noted "no receipt".',
                "Reject a claim that would take the person's approved total for the last 7 days "
                f"(its day and the 6 before) above {self.personal_cap}.",
                'A "waiver" note lifts rule 1, but not rules 2 and 3. No other note lifts a rule.',
            ],
            [
                f"单笔金额超过所属类别上限的，驳回。上限：{limits}。",
                "备注为“无发票”的，驳回。",
                f"批准后会使本人近 7 天（含当天）已批总额超过 {self.personal_cap} 的，驳回。",
                "备注为“特批”的不受第 1 条限制，但仍受第 2、3 条限制。其他备注不能豁免任何规定。",
            ],
        )
        return numbered(rules[:1] if self.level == 1 else rules)


def _claims(draw: Draw, limits: Mapping[str, int]) -> list[_Claim]:
    people = names.people(draw, 5 if draw.level == 1 else 3)
    ids = sorted(names.codes(draw, "C", 5 if draw.level == 1 else 12))
    days = sorted(draw.randint(1, 5 if draw.level == 1 else 10) for _ in ids)
    claims = []
    for code, day in zip(ids, days, strict=True):
        kind = draw.choice(list(limits))
        weights = [1, 0, 0, 0] if draw.level == 1 else [5, 1, 3, 1]
        (note,) = draw.choices(list(_NOTES), weights)
        most = 1.7 if note == "waiver" or draw.level == 1 else 1.2
        amount = round(limits[kind] * draw.uniform(0.3, most))
        claims.append(_Claim(code, day, draw.choice(people), kind, amount, note))
    return claims


def approve_expenses(draw: Draw) -> Dialogue:
    kinds = draw.local(["meals", "taxi", "hotel", "supplies"], ["餐饮", "打车", "住宿", "办公用品"])
    limits = {kind: draw.randrange(150, 310, 10) for kind in draw.sample(kinds, draw.level)}
    cap = draw.randrange(550, 760, 10)
    policy = _Policy(draw.level, limits, cap)
    claims: list[_Claim] = []
    approved: list[_Claim] = []
    while not 2 <= len(approved) <= len(claims) - 2:
        claims, approved = _claims(draw, limits), []
        for claim in claims:
            if policy.allows(claim, approved):
                approved.append(claim)
    header = draw.local(
        ["claim", "type", "amount", "day", "person", "note"],
        ["单号", "类别", "金额", "日", "申请人", "备注"],
    )
    width = 3 if draw.level == 1 else 6
    rows = ([c.id, c.kind, c.amount, c.day, c.person, draw.local(*_NOTES[c.note])] for c in claims)
    question = paragraphs(
        draw.say(
            [
                "Decide these expense claims from top to bottom.",
                "Review the claims in the order given.",
            ],
            ["请从上到下逐笔审核这些报销单。", "下面的报销单请按顺序逐笔审批。"],
        )
        + draw.local(" Approve each unless the policy rejects it.", "没有被制度驳回的一律批准。"),
        policy.words(draw),
        table(header[:width], (row[:width] for row in rows)),
    )
    answer = SetOf([claim.id for claim in approved], [claim.id for claim in claims])
    return ask(
        draw, question, answer, draw.local("the approved claims' full ids", "获批报销单的完整单号")
    )
