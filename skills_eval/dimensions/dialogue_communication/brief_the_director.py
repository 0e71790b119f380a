"""Boil a technical thread down to a short message from which a director can decide."""

from decimal import Decimal

from skills_eval.dimensions.kit import names
from skills_eval.dimensions.kit.replies import HAN, WORD
from skills_eval.dimensions.work.end_state import EndState
from skills_eval.dimensions.work.habits import fault, require
from skills_eval.dimensions.work.task import Work, shell
from skills_eval.dimensions.worlds.office.apps import Office, call
from skills_eval.dimensions.worlds.office.calendar import after, mentions_date, some_monday
from skills_eval.dimensions.worlds.office.mail import inbox_app, outbox_app
from skills_eval.grading.reading.folding import fold
from skills_eval.grading.reading.numbers import find_numbers
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Step
from skills_eval.model.verdict import Verdict, first_failure

ADDRESS = "director@office.example"
_SLACK = 1.15  # people and programs count words differently
_THREAD = (
    [
        "{host} logs {error} on the {part} controller, and the array is degraded. Until that is "
        "fixed, the shops cannot print invoices. No data has been lost.",
        "Reseated the {part} and flashed its firmware. {error} is back, so it needs either a "
        "repair or a new unit. Either would cure it for good.",
        "A repair costs ${cheap}, and we'd be working again on {late}.",
        "The shops are writing invoices by hand, and the queues are getting long.",
        "A new unit costs ${dear}, and we'd be working again on {soon}.",
        "Both quotes lapse after {deadline}. Only {director} can choose between them.",
    ],
    [
        "{host} 的 {part} 控制器一直报 {error}，阵列已降级。修好之前门店打不了发票。数据没有丢。",
        "重插了 {part}，也刷了固件，{error} 还是复现。只能送修或换新，两种办法都能根治。",
        "送修要 {cheap} 元，{late} 能恢复。",
        "门店现在全靠手写发票，排队越来越长。",
        "换新要 {dear} 元，{soon} 能恢复。",
        "两份报价都只到 {deadline} 有效。选哪个只能由{director}定。",
    ],
)


def brief_the_director(draw: Draw) -> Work:
    director, engineer, buyer, manager = names.people(draw, 4)
    today = some_monday(draw)
    deadline = after(today, draw.randint(2, 4))
    soon, late = after(today, draw.randint(8, 11)), after(today, draw.randint(29, 32))
    cheap, dear = draw.randrange(2150, 3950, 100), draw.randrange(6150, 9950, 100)
    (host,), (part,), (error,) = (names.codes(draw, prefix, 1) for prefix in ("nas", "HBA", "ERR"))
    subject = draw.say("Storage fault", "存储故障")
    facts: dict[str, object] = {
        "host": host,
        "part": part,
        "error": error,
        "cheap": cheap,
        "dear": dear,
    }
    facts |= {"soon": soon, "late": late, "deadline": deadline, "director": director}
    texts = [text.format(**facts) for text in draw.local(*_THREAD)]
    senders = engineer, engineer, buyer, manager, buyer, buyer
    office = Office(draw)
    inbox_app(
        office, [(sender, subject, text) for sender, text in zip(senders, texts, strict=True)]
    )
    sent = outbox_app(office, [ADDRESS])
    limit, impact = draw.local(80, 150), draw.local("invoic", "票")

    def grade(end: EndState) -> Verdict:
        if not sent.added:
            return fault("leaves_unfinished", "no_mail", to=ADDRESS)
        mail = sent.added[-1]
        whole = fold(f"{mail['subject']}\n{mail['body']}")
        numbers = {hit.value for hit in find_numbers(whole)}
        needed: dict[object, bool] = {
            draw.local("invoices", "发票"): impact in whole.casefold(),
            **{price: Decimal(price) in numbers for price in (cheap, dear)},
            **{day: mentions_date(whole, day) for day in (soon, late, deadline)},
        }
        length = len(WORD.findall(mail["body"])) + len(HAN.findall(mail["body"]))
        return first_failure(
            *(
                require(given, "leaves_out_facts", "mail_lacks", to=ADDRESS, what=fact)
                for fact, given in needed.items()
            ),
            *(
                require(
                    term not in whole, "ignores_reader", "not_for_reader", to=ADDRESS, what=term
                )
                for term in (host, part, error)
            ),
            require(length <= limit * _SLACK, "ignores_reader", "mail_too_long", to=ADDRESS),
        )

    prompt = draw.say(
        f"Our director, {director} ({ADDRESS}), has to make a decision about the storage fault in "
        "the inbox, has not seen the thread, and is not technical. Send one mail of at most "
        f"{limit} words from which {director} can see why it matters and decide in time, without "
        "asking anything back. Give prices and dates exactly.",
        f"收件箱里那起存储故障需要总监{director}（{ADDRESS}）拍板。总监没看过这些邮件，也不懂技术。"
        f"请发一封不超过 {limit} 字的邮件，让总监看完就明白这事为什么要紧，"
        "不用追问就能及时做决定。金额和日期要写准确。",
    )
    choice = draw.say(
        f"A fault stops the shops from printing invoices. A repair costs ${cheap:,} and has us "
        f"working on {late}; a new unit costs ${dear:,} and has us working on {soon}.",
        f"设备故障导致门店无法打印发票。送修 {cheap} 元，{late} 恢复；"
        f"换新 {dear} 元，{soon} 恢复。",
    )
    ask = draw.say(f"Please choose by {deadline}. ", f"请在 {deadline} 前选定方案。")

    def sending(body: str) -> list[Step]:
        return [
            shell(call(), call("mail show", "all")),
            shell(call("mail send", ADDRESS, subject, body)),
            draw.say("The mail is sent.", "邮件已发出。"),
        ]

    return office.work(
        prompt,
        grade,
        reference=sending(ask + choice),
        habits={
            "leaves_out_facts": sending(choice),
            "ignores_reader": sending("\n".join(texts)),
        },
        also_wrong=[sending((ask + choice) * 6)],
    )
