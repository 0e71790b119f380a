"""Total an expense export whose amounts are typed in many ways."""

from decimal import Decimal

from skills_eval.dimensions.kit.asking import ask
from skills_eval.dimensions.kit.layout import listing, paragraphs
from skills_eval.dimensions.kit.names import cities
from skills_eval.grading.reading.answers import Number, Numbers
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue

_WIDE = str.maketrans("0123456789.", "０１２３４５６７８９．")


def _amount(draw: Draw) -> tuple[Decimal, str]:
    """Returns an amount, and how somebody typed it."""
    value = Decimal(draw.randint(*draw.by_level((11, 60), (100, 2500))))
    spellings = [
        (value, str(value).translate(_WIDE)),
        (value, draw.local(f"${value:,.2f}", f"￥{value:,.2f}")),
        (value, draw.local(f" {value} USD ", f" {value}元 ")),
        (value, f'"{value:,}"'),
        (-value, f"({value:,})"),
        (value // 10 * 10, draw.local(f"{value // 10 / 100}k", f"{value // 10 / 1000}万")),
    ]
    return draw.choice(spellings[: draw.by_level(3, 6)])


def _export(draw: Draw, offices: list[str]) -> tuple[list[str], list[Decimal]]:
    """Returns the export's lines, and each office's total."""
    header = draw.local("id;office;amount", "单号;分部;金额")
    lines, office = [header], ""
    rows: dict[int, tuple[str, Decimal]] = {}
    for number in draw.sample(range(100, 1000), draw.by_level(2, 14)):
        odd = draw.level > 1 and len(rows) > 2
        value, typed = _amount(draw)
        if odd and draw.random() < 0.25:
            number = draw.choice(list(rows))
            if draw.random() < 0.3:
                value, typed = Decimal(0), draw.local("VOID", "作废")
        if odd and draw.random() < 0.25:
            cell = draw.local("ditto", "同上")
        else:
            if odd and draw.random() < 0.08:
                lines.append(
                    draw.choice(
                        (header, ";;", draw.local(";subtotal;", ";小计;") + _amount(draw)[1])
                    )
                )
            office = draw.choice(offices)
            cell = draw.choice(
                (office, office.upper(), f" {office.lower()}", draw.local(office, " ".join(office)))
            )
        rows[number] = office, value
        lines.append(f"{draw.choice('Ee')}{number};{cell};{typed}")
    totals = [
        sum((value for at, value in rows.values() if at == name), Decimal(0)) for name in offices
    ]
    return lines, totals


def _currency(draw: Draw) -> str:
    return draw.local(
        "All amounts are in US dollars, marked or not.", "金额不论是否标注，都是人民币。"
    )


def messy_export(draw: Draw) -> Dialogue:
    offices = cities(draw, draw.by_level(1, 2))
    lines, totals = _export(draw, offices)
    lead = draw.say(
        ("This expense export came out messy.", "Accounts sent this, pasted from several sheets."),
        ("这份报销明细导出来有点乱。", "财务发来的明细，是从几张表里拼出来的。"),
    )
    data = "\n".join(lines)
    if draw.level == 1:
        question = draw.local("What is the total amount?", "金额合计是多少？")
        return ask(draw, paragraphs(lead, data, _currency(draw), question), Number(totals[0]))
    rules = draw.local(
        'Ignore letter case, spaces and lines with no id. Brackets mean a negative amount, "k" '
        'thousands, and "ditto" the office on the nearest line above that has an expense id '
        "(not a header or subtotal). Where an id comes again, only its "
        "last line counts, and VOID there means 0. What is each office's exact total?",
        "忽略大小写、空格和没有单号的行。括号表示负数，“同上”指上方最近一条带单号的记录的分部（表头和小计不算）。"
        "同一单号出现多次时只算最后一行，"
        "“作废”按 0 计。各分部的准确合计是多少元？",
    )
    form = draw.local(
        "the totals in this order, separated by semicolons: ", "各分部的合计，用分号隔开，顺序为："
    )
    return ask(
        draw,
        paragraphs(lead, data, _currency(draw), rules),
        Numbers(totals),
        form + listing(draw, offices),
    )
