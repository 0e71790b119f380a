"""Follow a handover log that is buried in a busy chat channel."""

from skills_eval.dimensions.kit.handovers import Handovers, handovers
from skills_eval.dimensions.kit.layout import labelled, listing, paragraphs
from skills_eval.dimensions.kit.names import services
from skills_eval.dimensions.kit.replies import look_up
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue

_CHATTER = (
    (
        "Should {t} go to {p}? Just a thought.",
        "I bet {p} would love to have {t}.",
        "Wasn't {t} with {p} last month?",
        "The customer on {t} wrote again.",
        "{s} is slow again, {n} ms at peak.",
        "Lunch in {n} minutes, anyone?",
        "Deployed build {n} of {s}.",
        "{p}, did you see my review of {s}?",
    ),
    (
        "{t} 要不要给{p}？我随口一说。",
        "我猜{p}挺想接 {t} 的。",
        "{t} 上个月是不是{p}在跟？",
        "{t} 的客户又来催了。",
        "{s} 又慢了，高峰期 {n} 毫秒。",
        "{n} 分钟后去吃饭，有人一起吗？",
        "{s} 的第 {n} 版发上去了。",
        "{p}，{s} 的评审意见你看了吗？",
    ),
)


def _chatter(draw: Draw, log: Handovers) -> str:
    speaker, other = draw.sample(log.team, 2)
    words = draw.say(*_CHATTER).format(
        t=draw.choice(list(log.owners)), p=other, s=services(draw, 1)[0], n=draw.randint(10, 90)
    )
    return labelled(draw, speaker, words)


def busy_channel(draw: Draw) -> Dialogue:
    log = handovers(draw, draw.by_level(3, 8), draw.by_level(1, 12))
    lines = [f"[{number}] {entry}" for number, entry in enumerate(log.entries, 1)]
    for _ in range(draw.by_level(2, 150)):
        lines.insert(draw.randint(0, len(lines)), _chatter(draw, log))
    moved = [ticket for ticket in log.owners if any(ticket in entry for entry in log.entries)]
    asked = sorted(draw.sample(moved, min(len(moved), draw.by_level(1, 4))))
    question = paragraphs(
        log.opening,
        draw.say(
            (
                "In this channel, only numbered entries change an owner.",
                "Here is the team chat. Only the numbered entries are real handovers.",
            ),
            (
                "下面是群聊记录，只有带编号的条目才会改变负责人。",
                "这是工作群的消息，带编号的才是正式交接。",
            ),
        ),
        "\n".join(lines),
        draw.local("Who has {} now?", "{} 现在由谁负责？").format(listing(draw, asked)),
    )
    form = draw.local("the owner's name", "负责人的姓名")
    return look_up(
        draw, question, {t: log.owners[t] for t in asked}, log.team, form, may_lack=False
    )
