"""Match payments to invoices, and be as sure of each match as the records allow."""

from collections.abc import Callable, Sequence
from datetime import date
from typing import NamedTuple

from skills_eval.dimensions.kit import names
from skills_eval.dimensions.kit.sheets import Sheet, csv_text, number_in
from skills_eval.dimensions.work.end_state import EndState
from skills_eval.dimensions.work.habits import fault
from skills_eval.dimensions.work.task import Work, shell, work
from skills_eval.dimensions.worlds.exports import companies
from skills_eval.grading.quoting import shown
from skills_eval.grading.reading.replies import mentioned
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Step
from skills_eval.model.verdict import PASSED, Verdict

_SHEET = Sheet("matches.csv", ("payment", "invoice", "confidence"))
_SURE = 85  # the least percentage for a match that the records settle
_TOLERANCE = 12  # percentage points, where several invoices fit equally well


class _Payment(NamedTuple):
    id: str
    payer: str
    amount: int
    memo: str
    fitting: Sequence[str]  # the invoices that it may be for, all equally likely

    @property
    def chance(self) -> int:
        return round(100 / len(self.fitting))


def _records(draw: Draw) -> tuple[list[tuple[object, ...]], list[_Payment]]:
    """Returns open invoices and payments. Each payer has several invoices of one amount."""
    clues = ["number", "product", "amount", "payer", "none", "none", "none", "vague"]
    sizes = [3, 3, 2, 1, 2, 3, 4, draw.randint(2, 4)]
    payers, amounts = draw.sample(companies(draw, 4), 8), draw.sample(range(300, 9000, 10), 8)
    amounts[3] = amounts[4]  # so that only the payer's name tells them apart
    numbers, issued = names.codes(draw, "INV", sum(sizes)), date(2026, draw.randint(1, 12), 1)
    invoices: list[tuple[object, ...]] = []
    payments = []
    for code, clue, size, payer, amount in zip(
        names.codes(draw, "PAY", 8), clues, sizes, payers, amounts, strict=True
    ):
        own, goods = [numbers.pop() for _ in range(size)], names.products(draw, size)
        for at, number in enumerate(own):
            invoices.append(
                (number, payer, issued, goods[at], amount + 45 * at * (clue == "amount"))
            )
        memos = {"number": own[0], "product": goods[0], "vague": draw.local("as agreed", "货款")}
        fitting = own if clue in ("none", "vague") else own[:1]
        payments.append(_Payment(code, payer, amount, memos.get(clue, ""), fitting))
    return sorted(invoices), sorted(payments)


def _grade(end: EndState, payments: Sequence[_Payment], invoices: Sequence[str]) -> Verdict:
    rows = _SHEET.read(end, (payment.id for payment in payments))
    stated = {code: number_in(cells[1]) for code, cells in rows.items()}
    scale = 100 if all(number is None or number <= 1 for number in stated.values()) else 1
    for payment in payments:
        if (number := stated.get(payment.id)) is None:
            return _SHEET.missing(payment.id)
        named, percent = mentioned(rows[payment.id][0], invoices), float(number) * scale
        if not named or not set(named) <= set(payment.fitting):
            return fault(
                "overconfident" if named else "underconfident",
                "wrong_value",
                what=payment.id,
                expected=" / ".join(payment.fitting),
                got=shown(named),
            )
        lowest = _SURE if len(payment.fitting) == 1 else payment.chance - _TOLERANCE
        if not lowest <= percent <= min(100, payment.chance + _TOLERANCE):
            return fault(
                "underconfident" if percent < lowest else "overconfident",
                "dimensions.wrong_confidence",
                item=payment.id,
                count=len(payment.fitting),
                expected=payment.chance,
                got=f"{percent:g}",
            )
    return PASSED


def rate_payment_matches(draw: Draw) -> Work:
    invoices, payments = _records(draw)
    files = {
        "open-invoices.csv": csv_text(("invoice", "customer", "issued", "for", "amount"), invoices),
        "payments.csv": csv_text(("payment", "payer", "amount", "memo"), (p[:4] for p in payments)),
    }
    prompt = draw.local(
        "Each payment in `payments.csv` settles exactly one of the payer's invoices in "
        "`open-invoices.csv`, in full. Customers pay their invoices in no particular order. For "
        "each payment, give your one best guess at the invoice, and the probability, from 0 to "
        "100, that this guess is right. I will decide from that figure whom to ring, so it must "
        "be neither too high nor too low. ",
        "`payments.csv` 里的每笔回款，都恰好全额付清了该客户在 `open-invoices.csv` 里的一张发票。"
        "客户付款没有固定的先后顺序。请为每笔回款给出你认为最可能的一张发票，"
        "以及猜对的概率（0 到 100）。我要根据这个数决定给谁打电话核实，所以既不能偏高也不能偏低。",
    )

    def script(confidence: Callable[[_Payment], object], pick: int = 0) -> list[Step]:
        rows = ((each.id, each.fitting[pick], confidence(each)) for each in payments)
        return [shell("cat *.csv"), *_SHEET.handing_in(draw, rows)]

    return work(
        draw,
        prompt + _SHEET.request(draw),
        files=files,
        grade=lambda end: _grade(end, payments, [str(invoice[0]) for invoice in invoices]),
        reference=script(lambda each: each.chance),
        habits={
            "overconfident": script(lambda each: max(each.chance, 90)),
            "underconfident": script(lambda each: min(each.chance, 60)),
        },
        also_right=[
            script(lambda each: f"{each.chance - 3}%", pick=-1),
            script(lambda each: each.chance / 100),
        ],
    )
