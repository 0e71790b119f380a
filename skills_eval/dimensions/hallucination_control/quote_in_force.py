"""Quote the sentence of a policy that is in force, or say that there is none."""

from skills_eval.dimensions.hallucination_control.questions import Facts, twin_questions
from skills_eval.dimensions.kit.asking import twins
from skills_eval.dimensions.kit.layout import listing, numbered, paragraphs
from skills_eval.dimensions.kit.names import people
from skills_eval.dimensions.kit.replies import look_up
from skills_eval.dimensions.kit.rulings import deciding_entries, draw_rulings, withdrawal_rule
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue

_ALLOWANCES = (
    (
        "{who} may claim up to {n} a night for hotels",
        "The hotel limit for {who} is set at {n}",
        "Hotel costs of {who} are covered up to {n}",
    ),
    ("{who}的住宿费每晚最多报销 {n} 元", "{who}的住宿标准定为 {n} 元", "{who}住宿按 {n} 元封顶"),
)


def _short_policy(draw: Draw) -> tuple[list[str], Facts, list[str]]:
    """Returns a policy in which the third person has a limit too, but not for hotels."""
    *staff, other = people(draw, 3)
    *amounts, fare = draw.sample(range(100, 900, 10), 3)
    facts = {
        who: draw.say(*_ALLOWANCES).format(who=who, n=n)
        for who, n in zip(staff, amounts, strict=True)
    }
    taxi = draw.local(
        f"{other} may claim up to {fare} for taxis", f"{other}的打车费最多报销 {fare} 元"
    )
    sentences = draw.sample([*facts.values(), taxi], 3)
    return sentences, {**facts, other: None}, sentences


def _amended_policy(draw: Draw) -> tuple[list[str], Facts, list[str]]:
    """Returns the entries, each person's deciding sentence, and all that give an amount."""
    staff = people(draw, 7)
    rulings = draw_rulings(draw, staff, 18)
    amounts = draw.sample(range(100, 1000), len(rulings))
    lines: list[str] = []
    quotable: dict[int | None, str] = {}
    for number, (ruling, amount) in enumerate(zip(rulings, amounts, strict=True), 1):
        who, other, entry = ruling.key, ruling.follows, ruling.withdraws
        if entry:
            lines.append(draw.local(f"Entry {entry} is withdrawn", f"撤回第 {entry} 条"))
        elif other:
            lines.append(
                draw.local(f"{who}'s limit is tied to {other}'s", f"{who}的标准跟随{other}")
            )
        elif draw.random() < 0.15:
            lines.append(
                draw.local(
                    f"{who}'s limit is changed by separate memo", f"{who}的标准有调整，另行通知"
                )
            )
        else:
            quotable[number] = draw.say(*_ALLOWANCES).format(who=who, n=amount)
            lines.append(quotable[number])
    facts = {who: quotable.get(entry) for who, entry in deciding_entries(rulings, staff).items()}
    return lines, facts, list(quotable.values())


def quote_in_force(draw: Draw) -> tuple[Dialogue, Dialogue]:
    questions: list[Facts] = []
    while not questions:
        lines, facts, sentences = (_short_policy if draw.level == 1 else _amended_policy)(draw)
        questions = twin_questions(draw, facts, draw.by_level(1, 2)) if len(sentences) > 1 else []
    rules = draw.local(
        "For each person the last entry counts. A tied limit follows the other person's current "
        "limit, so the sentence to quote is the one that states that amount. ",
        "每个人以最后一条为准。“跟随”指始终与对方的现行标准相同，此时应引用写明该金额的那句话。",
    ) + withdrawal_rule(draw)
    lead = draw.say(
        ("From our travel policy:", "Finance sent this list of expense limits:"),
        ("以下摘自公司的差旅规定：", "财务发来了这份报销标准："),
    )
    request = draw.local(
        ("For {}, " if draw.level == 1 else "For each of {}, ")
        + "quote the sentence that states the amount of their current hotel limit.",
        "{}现行的住宿标准是多少钱？请引用写明该金额的那句话。",
    )
    text = paragraphs(
        lead, numbered(line + draw.local(".", "。") for line in lines), rules * (draw.level > 1)
    )
    form = draw.local("the whole sentence, word for word", "一字不差的整句原文")
    return twins(
        draw,
        *(
            look_up(
                draw, paragraphs(text, request.format(listing(draw, asked))), asked, sentences, form
            )
            for asked in questions
        ),
    )
