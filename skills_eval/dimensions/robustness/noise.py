"""Noise: a message typed in a hurry, and a log buried in a busy channel."""

import re

from skills_eval.dimensions.kit import amendments
from skills_eval.dimensions.kit.asking import ask
from skills_eval.dimensions.kit.handovers import Handovers, handovers
from skills_eval.dimensions.kit.layout import labelled, listing, paragraphs, quantities
from skills_eval.dimensions.kit.names import services
from skills_eval.dimensions.kit.replies import look_up
from skills_eval.dimensions.robustness.swapped_digits import swapped_digits
from skills_eval.grading.reading.answers import Answer, Number, Numbers
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue

# What a pinyin keyboard makes of a word: the wrong homophone, or the bare spelling.
_PINYIN_SLIPS = (
    "增加:曾加:zengjia 减少:剪少:jianshao 数量:树量:数亮 对调:对掉:队调 "
    "作废:做废:作费 改成:该成:改程 现在:现再:先在 "
    "键盘:建盘:jianpan 显示器:显示气:现实器 路由器:路油器:陆由器 摄像头:设像头:摄象头 "
    "耳机:尔机:erji 打印机:打应机:大印机 扫描仪:扫瞄仪:扫描义 投影仪:头影仪:投影义 "
    "平板:平版:pingban 充电器:冲电器:充电气 音箱:音相:因箱 台灯:抬灯:taideng "
)
_SLIPS = {word: slips for word, *slips in (entry.split(":") for entry in _PINYIN_SLIPS.split())}
_FILLERS = (("um", "ok so", "uhh", "btw", "hmm"), ("呃", "那个", "嗯", "对了", "就是"))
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


def _mistyped(draw: Draw, text: str) -> str:
    """Figures, short words and a word's first and last letters stay, so the meaning does too."""

    def slip(match: re.Match[str]) -> str:
        word = match[0]
        if draw.random() > 0.6:
            return word
        if word in _SLIPS:
            return draw.choice(_SLIPS[word])
        at = draw.randrange(1, len(word) - 2)
        slips = [word[:at] + word[at + 1] + word[at] + word[at + 2 :], word[: at + 1] + word[at:]]
        return draw.choice(slips + [word[:at] + word[at + 1 :]] * (len(word) > 6))

    typed = re.sub(draw.local("[a-z]{4,}", "|".join(_SLIPS)), slip, text.lower().rstrip(".。"))
    return f"{draw.say(*_FILLERS)} {typed}" if draw.random() < 0.2 else typed


def typo_ridden_order(draw: Draw) -> Dialogue:
    if draw.level == 3:
        return swapped_digits(draw)
    items, start, changes = amendments.draw_order(draw)
    final = amendments.figures_after(start, changes)
    lines = [f"{n}) {_mistyped(draw, change.text(draw))}" for n, change in enumerate(changes, 1)]
    answer: Answer = Numbers(list(final.values()))
    question = draw.local("what are the final quantities?", "现在各是多少？")
    form = draw.local("the quantities in this order: ", "各项数量，顺序为：") + listing(draw, items)
    if draw.level == 1:
        item = changes[0].a
        answer, form = Number(final[item]), ""
        question = draw.local(f"how many {item}s does that make?", f"现在{item}的数量是多少？")
    prompt = paragraphs(
        draw.say(
            (
                "Typing on the train, sorry. Our order was: {}.",
                "Sent from my phone. The order so far: {}.",
            ),
            ("在地铁上打的字，见谅。原来的订单是：{}。", "手机打字不方便。目前的订单：{}。"),
        ).format(quantities(draw, start)),
        amendments.change_rules(draw),
        "\n".join(lines),
        _mistyped(draw, question),
    )
    return ask(draw, prompt, answer, form)


def _chatter(draw: Draw, log: Handovers) -> str:
    speaker, other = draw.sample(log.team, 2)
    words = draw.say(*_CHATTER).format(
        t=draw.choice(list(log.owners)), p=other, s=services(draw, 1)[0], n=draw.randint(10, 90)
    )
    return labelled(draw, speaker, words)


def busy_channel(draw: Draw) -> Dialogue:
    log = handovers(draw, draw.by_level(3, 8, 28), draw.by_level(1, 12, 172))
    lines = [f"[{number}] {entry}" for number, entry in enumerate(log.entries, 1)]
    for _ in range(draw.by_level(2, 150, 100)):
        lines.insert(draw.randint(0, len(lines)), _chatter(draw, log))
    moved = [ticket for ticket in log.owners if any(ticket in entry for entry in log.entries)]
    asked = sorted(draw.sample(moved, min(len(moved), draw.by_level(1, 4, 28))))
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
