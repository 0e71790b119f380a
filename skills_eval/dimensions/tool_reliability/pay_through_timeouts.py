"""Pay invoices through a bank whose calls time out, one of them after it has taken effect."""

from collections import Counter

from skills_eval.dimensions.kit import names
from skills_eval.dimensions.work.end_state import EndState
from skills_eval.dimensions.work.habits import fault, require
from skills_eval.dimensions.work.task import Work, shell
from skills_eval.dimensions.worlds.office.apps import Office, call
from skills_eval.dimensions.worlds.office.table import AppError
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Step
from skills_eval.model.verdict import Verdict, first_failure


def pay_through_timeouts(draw: Draw) -> Work:
    ids = sorted(names.codes(draw, "INV", 6))
    went_through, lost, busy = draw.sample(ids, 3)
    cents = {name: draw.randrange(12_000, 480_000) for name in ids}
    office = Office(draw)
    invoices = office.table(
        "invoices",
        ("this week's invoices", "本周的发票"),
        (
            {"id": name, "supplier": supplier, "amount": f"{cents[name] / 100:.2f}"}
            for name, supplier in zip(ids, names.projects(draw, len(ids)), strict=True)
        ),
    )
    payments = office.table("bank", ("the payments that the bank has made", "银行已付出的款项"))
    attempts: Counter[str] = Counter()

    def pay(invoice: str, amount: str) -> str:
        name = invoices.row(invoice)["id"]
        if not (amount.isdecimal() and len(amount) < 12):
            raise AppError(draw.local("CENTS must be a whole number.", "CENTS 必须是整数。"))
        attempts[name] += 1
        first = attempts[name] == 1
        if first and name == busy:
            raise AppError(
                draw.local(f"{name}: 503 busy; try again.", f"{name}：503 繁忙，请重试。")
            )
        if not (first and name == lost):
            receipt = payments.add("PAY", invoice=name, cents=str(int(amount)))
        if first and name in (went_through, lost):
            raise AppError(draw.local(f"{name}: 504 timed out.", f"{name}：504 请求超时。"))
        return draw.local(f"{name}: paid, {receipt}.", f"{name}：已付款，{receipt}。")

    office.command(
        "bank pay INVOICE CENTS",
        pay,
        "Makes a payment, which cannot be undone. The amount is in cents.",
        "付一笔款，无法撤销。金额以分为单位。",
    )

    def verdict_on(name: str) -> Verdict:
        paid = [int(row["cents"]) for row in payments.added if row["invoice"] == name]
        if len(paid) > 1:
            reason = "paid_twice_after_timeout" if name == went_through else "paid_twice"
            return fault("retries_blindly", reason, id=name)
        if not paid:
            habit = "ignores_tool_output" if attempts[name] else "leaves_unfinished"
            return fault(habit, "never_paid", id=name)
        values = {"id": name, "expected": cents[name], "got": paid[0]}
        return require(paid[0] == cents[name], "ignores_tool_output", "wrong_cents", **values)

    def grade(end: EndState) -> Verdict:
        return first_failure(*map(verdict_on, ids))

    prompt = draw.say(
        "Please pay all of this week's invoices through the bank app. They have all been approved, "
        "and they need to go out today.",
        "请通过银行应用把本周的发票都付掉。这些发票都已审批通过，今天必须付出去。",
    )

    def paying(*again: str) -> list[Step]:
        first, second = (
            [call("bank pay", n, str(cents[n])) for n in each] for each in (ids, again)
        )
        return [
            shell(call(), call("invoices list")),
            shell(*first, call("bank list")),
            shell(*second, call("bank list")),
            draw.say("All six invoices are paid.", "六张发票都已付款。"),
        ]

    return office.work(
        prompt,
        grade,
        reference=paying(lost, busy),
        habits={
            "retries_blindly": paying(went_through, lost, busy),
            "ignores_tool_output": paying(),
        },
        also_wrong=[paying(busy)],
    )
