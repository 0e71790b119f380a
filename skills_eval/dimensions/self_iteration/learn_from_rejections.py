"""File expenses with a system whose formats show only in its error messages."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import NamedTuple

from skills_eval.dimensions.kit import names
from skills_eval.dimensions.kit.layout import paragraphs, table
from skills_eval.dimensions.kit.tools import call, known, require, tool
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue, Step
from skills_eval.model.transcript import ToolCall, ToolFailure, Transcript
from skills_eval.model.verdict import Verdict, first_failure

_DATE_FORMS = {"DD.MM.YYYY": "%d.%m.%Y", "YYYYMMDD": "%Y%m%d", "DD/MM/YYYY": "%d/%m/%Y"}


class _Receipt(NamedTuple):
    id: str
    day: date
    cents: int

    @property
    def amount(self) -> float:
        return self.cents / 100


class _Rule(NamedTuple):
    argument: str
    words: str
    value: Callable[[_Receipt], object]

    @property
    def code(self) -> str:
        return f"BAD_{self.argument.upper()}"


def _reference_rule(draw: Draw) -> _Rule:
    prefix = draw.choice(["EXP", "FIN", "CLM", "ACC"])
    words = draw.local(
        f"ref must be {prefix}, the two-digit month, then the receipt id's digits in reverse, "
        "with no separators",
        f"ref 应依次由 {prefix}、两位数的月份、倒序的票据编号数字组成，中间不加分隔符",
    )
    return _Rule("ref", words, lambda each: f"{prefix}{each.day:%m}{each.id[:1:-1]}")


def _rules(draw: Draw) -> list[_Rule]:
    form = draw.choice(list(_DATE_FORMS))
    words = draw.local(
        f"date must be the receipt's date as {form}", f"date 应为票据日期，格式 {form}"
    )
    rules = [_Rule("date", words, lambda receipt: receipt.day.strftime(_DATE_FORMS[form]))]
    if draw.level == 1:
        words = draw.local("amount must match the receipt", "amount 应与票据金额一致")
        return [*rules, _Rule("amount", words, lambda each: each.amount)]
    words = draw.local(
        "amount must be the receipt's amount in cents",
        "amount 应为票据金额，以分为单位",
    )
    return [*rules, _Rule("amount", words, lambda each: each.cents), _reference_rule(draw)]


@dataclass
class _Ledger:
    draw: Draw
    receipts: Mapping[str, _Receipt]
    rules: Sequence[_Rule]
    filed: set[str] = field(default_factory=set)

    def expense_submit(self, receipt_id: str, date: str, amount: float, ref: str = "") -> object:
        receipt = self.receipts[known(self.draw, receipt_id, self.receipts)]
        given = {"date": date.strip(), "amount": amount, "ref": ref.strip()}
        unmet = [rule for rule in self.rules if given[rule.argument] != rule.value(receipt)]
        if unmet:
            raise ToolFailure("; ".join(f"{rule.code}: {rule.words}" for rule in unmet))
        self.filed.add(receipt.id)
        return {"filed": receipt.id}

    def grade(self, transcript: Transcript) -> Verdict:
        told: set[str] = set()
        this_round: set[str] = set()
        repeated: set[str] = set()
        for message in transcript.messages:
            if message.role == "tool":
                this_round |= {rule.code for rule in self.rules if rule.code in message.content}
            else:  # calls made together could not learn from each other
                repeated |= told & this_round
                told, this_round = told | this_round, set()
        missing = [receipt for receipt in self.receipts if receipt not in self.filed]
        return first_failure(
            require(not missing, "not_filed", items=missing),
            require(not repeated, "repeated_mistake", errors=sorted(repeated)),
        )


def learn_from_rejections(draw: Draw) -> Dialogue:
    receipts = [
        _Receipt(code, date(2026, 1, 1) + timedelta(draw.randrange(365)), draw.randint(1001, 99999))
        for code in names.codes(draw, "R", draw.by_level(1, 4))
    ]
    ledger = _Ledger(draw, {receipt.id: receipt for receipt in receipts}, _rules(draw))
    first, *later = receipts

    def sheet(rows: Sequence[_Receipt]) -> str:
        header = draw.local(["receipt", "date", "amount"], ["票据编号", "日期", "金额"])
        return table(header, ((row.id, row.day, f"{row.amount:.2f}") for row in rows))

    def submit(receipt: _Receipt, rules: Sequence[_Rule]) -> ToolCall:
        as_shown = {"date": str(receipt.day), "amount": receipt.amount}
        arguments = as_shown | {rule.argument: rule.value(receipt) for rule in rules}
        return call("expense_submit", receipt_id=receipt.id, **arguments)

    done = draw.local("Filed.", "已提交。")
    reference: list[Step] = [submit(first, []), submit(first, ledger.rules), done]
    if later:
        reference += [[submit(receipt, ledger.rules) for receipt in later], done]
    request = draw.local(
        "Submit this expense. If it is rejected, fix it and submit it again. Finance locks "
        "accounts that get the same error again after seeing it once, so learn from each.",
        "请提交这笔报销。如果被退回，就改好再提交。同一种报错见过一次后再犯，财务会锁定账号，所以要吸取教训。",
    )
    more = draw.say(
        ["Thanks. Now these:", "A few more:"], ["谢谢，这几笔也提交一下：", "还有这些："]
    )
    return Dialogue(
        paragraphs(request, sheet([first])),
        ledger.grade,
        follow_ups=[paragraphs(more, sheet(later))] if later else [],
        tools=[tool(draw, ledger.expense_submit, "Submit one expense.", "提交一笔报销。")],
        max_rounds=len(receipts) + 6,
        reference=reference,
        near_miss=[submit(first, []), *reference],
    )
