"""Work out an order from a message that was typed in a hurry."""

import re

from skills_eval.dimensions.kit import amendments
from skills_eval.dimensions.kit.asking import ask
from skills_eval.dimensions.kit.layout import listing, paragraphs, quantities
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


def _mistyped(draw: Draw, text: str) -> str:
    """Adds typos. Figures, short words and each word's ends stay, so the meaning does too."""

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
