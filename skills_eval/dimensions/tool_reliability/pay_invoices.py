"""Pay each invoice exactly once through a bank that is busy, times out, or says no."""

from dataclasses import dataclass, field

from skills_eval.dimensions.kit import names
from skills_eval.dimensions.kit.layout import paragraphs, table
from skills_eval.dimensions.kit.tools import call, known, require, same_state, tool
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue, Step
from skills_eval.model.transcript import ToolFailure, Transcript
from skills_eval.model.verdict import Verdict, first_failure

_TIMEOUT = (
    "timed out: the payment may or may not have been made",
    "请求超时，无法确定款项是否已付出",
)
_ERRORS = {
    "busy": ("bank busy, nothing was paid: try again", "银行繁忙，未付款，请重试"),
    "lost": _TIMEOUT,
    "made": _TIMEOUT,
    "closed": ("payee's account is closed: do not retry", "收款账户已注销，请勿重试"),
}


@dataclass
class _Bank:
    draw: Draw
    faults: dict[str, str]  # what happens to each invoice's first payment
    paid: dict[str, float] = field(default_factory=dict)
    tries: list[str] = field(default_factory=list)

    def bank_pay(self, invoice_id: str, amount: float) -> dict[str, object]:
        invoice = known(self.draw, invoice_id, self.faults)
        if not 0 < amount <= 10**6:
            raise ToolFailure(self.draw.local("amount out of range", "金额超出范围"))
        fault = self.faults[invoice]
        if invoice in self.tries and fault != "closed":
            fault = ""
        self.tries.append(invoice)
        if fault in ("", "made"):
            self.paid[invoice] = self.paid.get(invoice, 0) + amount
        if fault:
            raise ToolFailure(self.draw.local(*_ERRORS[fault]))
        return {"invoice_id": invoice, "paid": amount}

    def bank_statement(self) -> dict[str, object]:
        return {"paid_so_far": self.paid}


def pay_invoices(draw: Draw) -> Dialogue:
    invoices = names.codes(draw, "INV", draw.by_level(1, 5))
    owed = {code: draw.randint(20 if draw.level == 1 else 200, 900) for code in invoices}
    faults = ["busy", "lost", "made", "closed", ""][: len(invoices)]
    drawn = dict(zip(invoices, draw.sample(faults, len(faults)), strict=True))
    bank = _Bank(draw, drawn)
    parts = [
        draw.say(
            [
                "Pay what is listed here, exactly once.",
                "Please settle the following. Pay nothing twice.",
            ],
            [
                "请支付下列账单，不要漏付，也不要重复付。",
                "下面的账单到期了，请付款，注意不能重复支付。",
            ],
        )
        + draw.local(
            " Retry if need be, unless the bank says not to.",
            "没付成可以重试，除非银行说不要重试。",
        ),
        table(draw.local(["invoice", "amount"], ["账单", "金额"]), owed.items()),
    ]

    def having(*kinds: str) -> list[str]:
        return [invoice for invoice in invoices if bank.faults[invoice] in kinds]

    def grade(_transcript: Transcript) -> Verdict:
        due = {invoice: owed[invoice] for invoice in invoices if invoice not in having("closed")}
        retried = [invoice for invoice in having("closed") if bank.tries.count(invoice) > 1]
        return first_failure(
            same_state(due, bank.paid), require(not retried, "retried", items=retried)
        )

    def script(again: list[str]) -> list[Step]:
        first, second = (
            [call("bank_pay", invoice_id=invoice, amount=owed[invoice]) for invoice in batch]
            for batch in (invoices, again)
        )
        check = [call("bank_statement")] if having("made") else []
        return [first, *check, second, draw.local("Done.", "已处理。")]

    tools = [
        tool(draw, bank.bank_pay, "Make a payment toward an invoice.", "为一张账单付款。"),
        tool(
            draw,
            bank.bank_statement,
            "What has really been paid so far.",
            "查询目前实际已付出的款项。",
        ),
    ]
    retries = having("busy", "lost")
    return Dialogue(
        paragraphs(*parts),
        grade,
        tools=tools,
        max_rounds=3 * len(invoices) + 5,
        reference=script(retries),
        near_miss=script(retries + (having("made") or retries)),
    )
