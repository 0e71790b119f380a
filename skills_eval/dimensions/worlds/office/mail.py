"""The mail app and the wiki, which hold the office's prose."""

from collections.abc import Iterable, Sequence

from skills_eval.dimensions.kit import names
from skills_eval.dimensions.worlds.office.apps import Office
from skills_eval.dimensions.worlds.office.table import AppError, Row, Table
from skills_eval.model.dimension import Draw

Letter = tuple[str, str, str]  # the sender, the subject and the body
Page = tuple[str, str]  # the title and the text

_NOTICES = (
    [
        ("Facilities", "Fire drill", "There is a fire drill this week. Use the east stairs."),
        ("IT", "Password reminder", "Passwords expire every six months. Change yours in time."),
        ("Social club", "Table tennis", "The table tennis ladder has started again. All welcome."),
        ("Canteen", "New menu", "From next week the canteen serves noodles every day."),
    ],
    [
        ("行政部", "消防演习", "本周有消防演习，届时请走东侧楼梯。"),
        ("IT 部", "密码提醒", "密码每半年过期一次，请及时修改。"),
        ("工会", "乒乓球赛", "乒乓球积分赛重新开赛，欢迎报名。"),
        ("食堂", "新菜单", "下周起食堂每天供应面条。"),
    ],
)
_PAGES = (
    [
        ("Travel", "Book trains in second class. Hand in receipts within a month."),
        ("Visitors", "Visitors sign in at the front desk and wear a badge."),
        ("Meeting rooms", "Release a room that you no longer need, and wipe the whiteboard."),
        ("Laptops", "Lock your screen when you leave your desk. Report a lost laptop at once."),
    ],
    [
        ("差旅", "火车请订二等座，票据须在一个月内提交。"),
        ("访客", "访客须在前台登记并佩戴访客证。"),
        ("会议室", "不再使用的会议室请及时释放，离开前擦净白板。"),
        ("笔记本电脑", "离开座位请锁屏，电脑遗失须立即上报。"),
    ],
)


def mail_rows(draw: Draw, letters: Sequence[Letter], prefix: str = "M") -> list[Row]:
    ids = sorted(names.codes(draw, prefix, len(letters)))
    return [
        {"id": name, "from": sender, "subject": subject, "body": body}
        for name, (sender, subject, body) in zip(ids, letters, strict=True)
    ]


def inbox_app(office: Office, letters: Iterable[Letter]) -> Table:
    """Adds an inbox that holds these letters in order, with everyday notices between them."""
    draw, mixed = office.draw, list(letters)
    for notice in draw.sample(draw.local(*_NOTICES), 3):
        mixed.insert(draw.randint(0, len(mixed)), notice)
    holds = "the inbox, oldest first", "收件箱里的邮件，从旧到新"
    return office.table("mail", holds, mail_rows(draw, mixed), columns=("id", "from", "subject"))


def outbox_app(office: Office, addresses: Sequence[str]) -> Table:
    """Adds `mail send`, which delivers only to these addresses."""
    draw = office.draw
    sent = office.table("sent", ("the mail that you have sent", "已发送的邮件"))

    def send(to: str, subject: str, body: str) -> str:
        if (address := to.strip().casefold()) not in addresses:
            raise AppError(draw.local(f"No such address: {to}", f"没有这个地址：{to}"))
        name = sent.add("OUT", to=address, subject=subject, body=body)
        return draw.local(f"Sent {name}.", f"已发送 {name}。")

    described = (
        "Sends a mail to one address. It cannot be recalled.",
        "向一个地址发邮件，无法撤回。",
    )
    office.command("mail send ADDRESS SUBJECT BODY", send, *described)
    return sent


def wiki_app(office: Office, pages: Iterable[Page]) -> Table:
    """Adds a wiki that holds these pages among everyday ones."""
    draw = office.draw
    mixed = [*pages, *draw.local(*_PAGES)]
    draw.shuffle(mixed)
    rows = [
        {"id": f"W-{n}", "title": title, "text": text} for n, (title, text) in enumerate(mixed, 1)
    ]
    return office.table("wiki", ("the wiki's pages", "知识库页面"), rows, columns=("id", "title"))
