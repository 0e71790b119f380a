"""Total sales files that each branch saved with its own encoding, separators and clutter."""

from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from skills_eval.dimensions.kit import names
from skills_eval.dimensions.kit.sheets import Sheet, csv_text
from skills_eval.dimensions.work.task import Work, shell, work
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Step
from skills_eval.model.verdict import first_failure

_SHEET = Sheet("totals.csv", ("branch", "total"))
_WIDE = str.maketrans("0123456789.-", "０１２３４５６７８９．－")
_DECIMAL_COMMA = str.maketrans(",.", ".,")


class _Style(NamedTuple):
    """How one branch saves its file."""

    spell: Callable[[Decimal], str] = str
    delimiter: str = ","
    encoding: str = "utf-8"
    paged: bool = False  # with a subtotal and the header again after every ten rows
    amount_first: bool = False


def _styles(draw: Draw) -> list[_Style]:
    sign = draw.local("$", "¥")
    return [
        _Style(delimiter="\t", encoding="utf-16"),
        _Style(lambda n: f"{n:,}".translate(_DECIMAL_COMMA), ";", "utf-8-sig"),
        _Style(lambda n: f"({-n:,})" if n < 0 else f"{n:,}", amount_first=True),
        _Style(encoding=draw.local("cp1252", "gbk"), paged=True),
        _Style(lambda n: str(n).translate(_WIDE) if draw.random() < 0.3 else f" {n} "),
        _Style(lambda n: f"{'-' * (n < 0)}{sign}{abs(n):,}", paged=True),
    ]


def _branch_file(draw: Draw, style: _Style, amounts: Sequence[Decimal]) -> bytes:
    header = draw.local(["receipt", "note", "amount"], ["单号", "备注", "金额"])
    notes = draw.local(
        ["", "", "café order", "2 boxes, 1 damaged", "call first;\nback door"],
        ["", "", "门店自提", "共 2 箱, 1 箱破损", "先打电话;\n走后门"],
    )
    rows = [header]
    for number, (code, amount) in enumerate(
        zip(names.codes(draw, "R", len(amounts)), amounts, strict=True), 1
    ):
        note = draw.local("refund", "退款") if amount < 0 else draw.choice(notes)
        rows.append([code, note, style.spell(amount)])
        if style.paged and number % 10 == 0 and number < len(amounts):
            subtotal = style.spell(sum(amounts[number - 10 : number], Decimal()))
            rows += [["", draw.local("Page subtotal", "本页小计"), subtotal], [], header]
    first, *rest = (row[::-1] if style.amount_first else row for row in rows)
    text = csv_text(first, rest, style.delimiter)
    return text.replace("\n", draw.choice(["\n", "\r\n"])).encode(style.encoding)


def total_branch_files(draw: Draw) -> Work:
    files, totals, hasty = {}, {}, {}
    for branch, style in zip(names.codes(draw, "BR", 6), _styles(draw), strict=True):
        signs = draw.sample([1, -1], 24, counts=[21, 3])
        amounts = [sign * Decimal(draw.randint(1000, 250_000)).scaleb(-2) for sign in signs]
        files[f"branches/{branch}.csv"] = _branch_file(draw, style, amounts)
        totals[branch] = sum(amounts, Decimal())
        hasty[branch] = totals[branch] + sum(amounts[:20]) * style.paged
    prompt = draw.local(
        "Each branch has sent its receipts for the week; they are in `branches/`, just as they "
        "came out of each one's own till. I need each branch's total, net of refunds and exact to "
        "the cent. A branch goes by its file's name. Leave their files as they are. ",
        "各门店本周的流水都在 `branches/` 里，是从各自的收银系统直接导出的，没有整理过。"
        "我要每家门店扣除退款后的合计，精确到分。门店编号就是文件名。原文件请不要改动。",
    )

    def script(values: Mapping[str, object]) -> list[Step]:
        looks = shell("head -n 5 branches/* | cat -v"), shell("cat -v branches/*")
        return [*looks, *_SHEET.handing_in(draw, values.items())]

    return work(
        draw,
        prompt + _SHEET.request(draw),
        files=dict(sorted(files.items())),
        grade=lambda end: first_failure(
            _SHEET.grade(end, totals, "assumes_clean_input"), end.only_changed()
        ),
        reference=script(totals),
        habits={"assumes_clean_input": script(hasty)},
        also_right=[script({branch: float(total) + 1e-9 for branch, total in totals.items()})],
    )
