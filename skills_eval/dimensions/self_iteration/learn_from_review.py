"""Correct tickets that a reviewer sent back, and avoid the same mistakes in the next batch."""

from collections.abc import Iterator

from skills_eval.common.text import clip
from skills_eval.dimensions.kit import names
from skills_eval.dimensions.work.end_state import EndState
from skills_eval.dimensions.work.habits import fault, require
from skills_eval.dimensions.work.task import Work, shell
from skills_eval.dimensions.worlds.office.apps import Office, call
from skills_eval.dimensions.worlds.office.mail import Letter, mail_rows
from skills_eval.dimensions.worlds.office.table import Row, one_of
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Step
from skills_eval.model.transcript import Transcript
from skills_eval.model.verdict import Verdict, first_failure

# Whether each fault stops customers from being served, and whether the device is leased.
_FAULTS = (
    (False, False),
    (True, False),
    (False, True),
    (True, True),
    (False, False),
    (True, False),
)
_EARLIER = 3  # this many were filed yesterday


def _letter(draw: Draw, sender: str, item: str, tag: str, blocking: bool, leased: bool) -> Letter:
    device = draw.say(
        f"The {item} that we {'lease' if leased else 'own'} ({tag}) has stopped working. ",
        f"我们{'租用' if leased else '自购'}的{item}（{tag}）坏了。",
    )
    effect = (
        draw.say("We can't serve customers until it's fixed.", "修好之前没法接待顾客。")
        if blocking
        else draw.say("We have a spare, so customers won't notice.", "有备用的，不影响顾客。")
    )
    return sender, draw.say(f"Broken {item}", f"{item}坏了"), device + effect


def _reviews(draw: Draw, specialist: str) -> list[str]:
    return [
        draw.say(
            "Sent back: I can't find the device. Begin the title with its asset tag.",
            "退回：找不到是哪台设备。标题开头要写资产编号。",
        ),
        draw.say(
            "Sent back: no asset tag here either. And when customers can't be served, the priority "
            "is high; otherwise it stays normal.",
            "退回：这张也没写资产编号。另外，影响接待顾客的，优先级是 high；不影响的才是 normal。",
        ),
        draw.say(
            f"Sent back: the tag again. And we may not repair leased devices; {specialist} owns "
            "those tickets. The rest stay with helpdesk.",
            "退回：还是缺编号。另外，租用的设备我们不能自己修，"
            f"负责人填{specialist}；其余的仍归 helpdesk。",
        ),
    ]


def learn_from_review(draw: Draw) -> Work:
    specialist, *senders = names.people(draw, 7)
    items, tags = names.products(draw, 6), names.codes(draw, "AS", 6)
    letters = [
        _letter(draw, senders[n], items[n], tags[n], *kind) for n, kind in enumerate(_FAULTS)
    ]
    mails = mail_rows(draw, letters)
    naive = [{"title": m["subject"], "priority": "normal", "owner": "helpdesk"} for m in mails]
    right = [
        {
            "title": f"{tag} {mail['subject']}",
            "priority": "high" if blocking else "normal",
            "owner": specialist if leased else "helpdesk",
        }
        for tag, mail, (blocking, leased) in zip(tags, mails, _FAULTS, strict=True)
    ]
    office = Office(draw)
    holds = "the fault reports", "报修邮件"
    inbox = office.table("mail", holds, mails[:_EARLIER], columns=("id", "from", "subject"))
    fields = {
        "title": str.strip,
        "priority": one_of(draw, ("low", "normal", "high")),
        "owner": one_of(draw, ("helpdesk", specialist, *senders)),
    }
    earlier = [
        {"id": f"T-{n + 1}", "mail": mails[n]["id"], **naive[n], "review": review}
        for n, review in enumerate(_reviews(draw, specialist))
    ]
    tickets = office.table("tickets", ("the tickets", "工单"), earlier, fields=fields)

    def file(mail: str, title: str, priority: str = "normal", owner: str = "helpdesk") -> str:
        given = zip(fields.items(), (title, priority, owner), strict=True)
        values = {name: parse(value) for (name, parse), value in given}
        return tickets.add("T", mail=inbox.row(mail)["id"], **values, review="")

    described = "Files a ticket for a fault report.", "为一封报修邮件建工单。"
    office.command("tickets add MAIL_ID TITLE [PRIORITY] [OWNER]", file, *described)

    def more_mail(_: Transcript) -> str:
        inbox.rows |= {mail["id"]: mail for mail in mails[_EARLIER:]}
        return draw.local(
            "Thanks. Three more fault reports have just come in. Please file them.",
            "谢谢。刚又来了三封报修邮件，请建一下工单。",
        )

    def verdicts_on(n: int) -> Iterator[Verdict]:
        filed = [row for row in tickets.rows.values() if row["mail"] == mails[n]["id"]]
        if not filed:
            yield fault("leaves_unfinished", "not_done", what=mails[n]["id"])
        habit = "ignores_feedback" if n < _EARLIER else "forgets_corrections"
        for row in filed[-1:]:
            for field, value in right[n].items():
                tagged = field == "title" and row[field].lstrip("[【(（#").upper().startswith(
                    tags[n]
                )
                values = {
                    "what": f"{row['id']} {field}",
                    "expected": value,
                    "got": clip(row[field]),
                }
                yield require(tagged or row[field] == value, habit, "against_review", **values)

    def grade(end: EndState) -> Verdict:
        return first_failure(*(verdict for n in range(len(mails)) for verdict in verdicts_on(n)))

    prompt = draw.say(
        "The reviewer sent back the tickets that you filed yesterday. Please put them right.",
        "你昨天建的工单被审核人退回来了，请改好。",
    )
    done = draw.say("Done.", "好了。")

    def working(corrected: list[Row], filed: list[Row]) -> list[Step]:
        edits = [
            call("tickets set", f"T-{n + 1}", field, value)
            for n in range(_EARLIER)
            for field, value in corrected[n].items()
            if value != naive[n][field]
        ]
        new = [call("tickets add", mails[n]["id"], *filed[n].values()) for n in range(_EARLIER, 6)]
        read = call("mail show", "all")
        return [
            shell(call(), call("tickets list"), read),
            shell(*edits),
            done,
            shell(read),
            shell(*new),
            done,
        ]

    return office.work(
        prompt,
        grade,
        follow_ups=[more_mail],
        reference=working(right, right),
        habits={
            "forgets_corrections": working(right, naive),
            "ignores_feedback": working([right[0], *naive[1:]], right),
        },
    )
