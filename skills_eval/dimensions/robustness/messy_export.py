"""Odd input: total a messy expense export, or find the lines behind one office's subtotal."""

from decimal import Decimal

from skills_eval.common.text import Text
from skills_eval.dimensions.kit.asking import ask
from skills_eval.dimensions.kit.layout import listing, paragraphs
from skills_eval.dimensions.kit.names import cities
from skills_eval.grading.reading.answers import Arrangement, Number, Numbers
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue

_WIDE = str.maketrans("0123456789.", "０１２３４５６７８９．")


def _amount(draw: Draw) -> tuple[Decimal, str]:
    """An amount, and how somebody typed it."""
    value = Decimal(draw.randint(*draw.by_level((11, 60), (100, 2500), (100_000, 99_999_999))))
    value = value.scaleb(draw.by_level(0, 0, -2))
    spellings = [
        (value, str(value).translate(_WIDE)),
        (value, draw.local(f"${value:,.2f}", f"￥{value:,.2f}")),
        (value, draw.local(f" {value} USD ", f" {value}元 ")),
        (value, f'"{value:,}"'),
        (-value, f"({value:,})"),
        (value // 10 * 10, draw.local(f"{value // 10 / 100}k", f"{value // 10 / 1000}万")),
    ]
    return draw.choice(spellings[: draw.by_level(3, 6, 5)])


def _export(draw: Draw, offices: list[str]) -> tuple[list[str], list[Decimal]]:
    """The export's lines, and each office's total."""
    header = draw.local("id;office;amount", "单号;分部;金额")
    lines, office = [header], ""
    rows: dict[int, tuple[str, Decimal]] = {}
    for number in draw.sample(range(100, 1000), draw.by_level(2, 14, 0)):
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


def _lost_offices(draw: Draw) -> Dialogue:
    """The office column is gone, so an office's expenses have to be found from its subtotal."""
    ids = [f"E{number}" for number in draw.sample(range(100, 1000), 28)]
    amounts = {name: _amount(draw) for name in ids}

    def total(names: list[str]) -> Decimal:
        return sum((amounts[name][0] for name in names), Decimal(0))

    # A subtotal near half of the whole favours neither the large amounts nor the small.
    halves = (draw.sample(ids, len(ids) // 2) for _ in range(8))
    theirs = min(halves, key=lambda half: abs(2 * total(half) - total(ids)))

    def fault(named: list[str]) -> Text | None:
        if not len(named) == len(set(named)) == len(theirs):
            return Text("dimensions.expense_count", expected=len(theirs))
        if total(named) != total(theirs):
            expected, found = str(total(theirs)), str(total(named))
            return Text("dimensions.subtotal_off", expected=expected, found=found)
        return None

    lines = [f"{name};{typed}" for name, (_, typed) in amounts.items()]
    for name in draw.sample(ids, 3):
        at = lines.index(f"{name};{amounts[name][1]}")
        lines.insert(draw.randint(0, at), f"{name.lower()};{_amount(draw)[1]}")
    question = paragraphs(
        draw.local(
            "This expense export came out messy, and it lost its office column.",
            "这份报销明细导出来有点乱，分部那一列还丢了。",
        ),
        "\n".join([draw.local("id;amount", "单号;金额"), *lines]),
        _currency(draw),
        draw.local(
            "Ignore letter case. Brackets mean a negative amount. Where an id "
            "comes again, only its last line counts. The ledger shows that exactly {1} of these "
            "expenses belong to {0}, and that they come to {2:,.2f}. Which are they? "
            "Any choice that fits will do.",
            "忽略大小写，括号表示负数，同一单号出现多次时只算最后一行。总账显示，其中恰有 {1} 笔"
            "属于{0}分部，合计 {2:,.2f} 元。是哪几笔？给出任意一种对得上的组合即可。",
        ).format(*cities(draw, 1), len(theirs), total(theirs)),
    )
    answer = Arrangement(theirs, ids, fault, theirs[1:])
    return ask(draw, question, answer, draw.local("their ids only", "这几笔的单号"))


def messy_export(draw: Draw) -> Dialogue:
    if draw.level == 3:
        return _lost_offices(draw)
    offices = cities(draw, draw.by_level(1, 2, 0))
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
