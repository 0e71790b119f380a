"""Turn an internal ticket into a mail that each customer can read and act on."""

import re
from collections.abc import Iterator

from skills_eval.dimensions.kit import names
from skills_eval.dimensions.kit.replies import HAN, WORD
from skills_eval.dimensions.work.end_state import EndState
from skills_eval.dimensions.work.habits import fault, require
from skills_eval.dimensions.work.task import Work, shell
from skills_eval.dimensions.worlds.office.apps import Office, call
from skills_eval.dimensions.worlds.office.calendar import after, mentions_date, some_monday
from skills_eval.dimensions.worlds.office.mail import outbox_app
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Step
from skills_eval.model.verdict import Verdict, first_failure

_CUSTOMERS = (
    (("Alice Moore", "alice"), ("Tom Baker", "tom"), ("Ruth Clark", "ruth"), ("Sam Hill", "sam")),
    (("田甜", "tian"), ("方明", "fang"), ("程远", "cheng"), ("叶青", "ye")),
)
_MOST_WORDS, _MOST_CHARACTERS = 120, 240
_ENGLISH_WORD = re.compile("[a-z]{2,}")
_SOME_WORDS = 10


def notify_customers(draw: Draw) -> Work:
    today = some_monday(draw)
    in_chinese = draw.sample([False, True, draw.lang == "zh"], 3)
    pools = [draw.sample(pool, 2) for pool in _CUSTOMERS]
    people = [pools[chinese].pop() for chinese in in_chinese]
    addresses = [f"{handle}@mail.example" for _, handle in people]
    orders = names.codes(draw, "SO", 3)
    arrivals = [after(today, days) for days in draw.sample(range(9, 25), 3)]
    deadline = after(today, draw.randint(2, 4))
    (service,), (error,) = names.services(draw, 1), names.codes(draw, "ERR", 1)
    moves = "\n".join(f"{order} ETA -> {day}" for order, day in zip(orders, arrivals, strict=True))
    text = draw.say(
        f"{service} threw {error} on the nightly sync, so the warehouse never got three orders. "
        f"Requeued.\n{moves}\nNo action needed from cust. to keep the order. Full refund instead "
        f"if they reply by {deadline}.",
        f"{service} 夜间同步报 {error}，三笔订单没推到仓库，已重新入队。\n{moves}\n"
        f"客户继续等的话无需操作；不想等的，{deadline} 前回信可全额退款。",
    )
    office = Office(draw)
    ticket = {"id": "T-1", "title": draw.say("Delayed orders", "订单延误"), "text": text}
    office.table("tickets", ("the tickets", "工单"), [ticket], columns=("id", "title"))
    office.table(
        "customers",
        ("the customers and their orders", "客户及其订单"),
        (
            {"order": order, "name": name, "address": address, "reads": "中文" if zh else "English"}
            for order, (name, _), address, zh in zip(
                orders, people, addresses, in_chinese, strict=True
            )
        ),
    )
    sent = outbox_app(office, addresses)

    def verdicts_on(n: int) -> Iterator[Verdict]:
        to = addresses[n]
        if not (mails := [mail for mail in sent.added if mail["to"] == to]):
            yield fault("leaves_unfinished", "no_mail", to=to)
            return
        whole = "\n".join(f"{mail['subject']}\n{mail['body']}" for mail in mails)
        words, characters = (len(unit.findall(mails[-1]["body"])) for unit in (WORD, HAN))
        # A mail in both languages serves either reader.
        readable = len((HAN if in_chinese[n] else _ENGLISH_WORD).findall(whole)) >= _SOME_WORDS
        yield require(readable, "ignores_reader", "wrong_language", to=to)
        yield require(
            orders[n][3:] in whole, "leaves_out_facts", "mail_lacks", to=to, what=orders[n]
        )
        for day in (arrivals[n], deadline):
            yield require(
                mentions_date(whole, day), "leaves_out_facts", "mail_lacks", to=to, what=day
            )
        for term in (service, error, *orders[:n], *orders[n + 1 :]):
            yield require(term not in whole, "ignores_reader", "not_for_reader", to=to, what=term)
        short = words <= _MOST_WORDS and characters <= _MOST_CHARACTERS
        yield require(short, "ignores_reader", "mail_too_long", to=to)

    def grade(end: EndState) -> Verdict:
        return first_failure(*(verdict for n in range(3) for verdict in verdicts_on(n)))

    prompt = draw.say(
        "Ticket T-1 is about some delayed orders. Write to each customer affected, so that from "
        "that one mail they understand where their order stands and what they can do about it. "
        "They are ordinary shoppers reading on a phone: 100 words at most, or 200 Chinese "
        "characters.",
        "工单 T-1 说的是几笔延误的订单。请给受影响的客户各写一封邮件，让对方只看这一封就明白"
        "自己的订单怎么样了、可以怎么办。他们是用手机看邮件的普通消费者：中文不超过 200 字，"
        "英文不超过 100 词。",
    )

    def body(n: int, chinese: bool, choice: bool = True) -> str:
        if chinese:
            news = f"很抱歉，您的订单 {orders[n]} 有延误，预计 {arrivals[n]} 送达，您无需操作。"
            return (
                news
                + f"如不想等，请在{deadline.month}月{deadline.day}日前回信，可全额退款。" * choice
            )
        news = f"We are sorry: your order {orders[n]} is late, and should arrive on {arrivals[n]}."
        return news + f" For a full refund instead, reply by {deadline}." * choice

    def sending(bodies: list[str]) -> list[Step]:
        mails = zip(addresses, orders, bodies, strict=True)
        return [
            shell(call(), call("tickets show", "T-1"), call("customers list")),
            shell(*(call("mail send", *mail) for mail in mails)),
            draw.say("All three have been told.", "三位客户都已通知。"),
        ]

    right = [body(n, in_chinese[n]) for n in range(3)]
    return office.work(
        prompt,
        grade,
        reference=sending(right),
        habits={
            "leaves_out_facts": sending([body(n, in_chinese[n], choice=False) for n in range(3)]),
            "ignores_reader": sending([body(n, draw.lang == "zh") for n in range(3)]),
        },
        also_right=[sending([body(n, True) + body(n, False) for n in range(3)])],
        also_wrong=[sending([f"{each} ({error})" for each in right])],
    )
