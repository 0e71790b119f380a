"""Get a file past an importer that names one fault at a time, within a few attempts."""

import csv
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from skills_eval.dimensions.kit import names
from skills_eval.dimensions.work.end_state import EndState
from skills_eval.dimensions.work.habits import fault, require
from skills_eval.dimensions.work.task import Work, shell, write
from skills_eval.dimensions.worlds.office.apps import Office, call
from skills_eval.dimensions.worlds.office.calendar import after, some_monday
from skills_eval.dimensions.worlds.office.table import AppError, Row
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Step
from skills_eval.model.verdict import Verdict

FILE = "assets.csv"
ATTEMPTS = 6


@dataclass(frozen=True, slots=True)
class _Rule:
    column: str
    mend: Callable[[str], str]
    en: str
    zh: str


_RULES = (
    _Rule("tag", lambda v: v.replace("-", ""), "must have no hyphen", "不能含连字符"),
    _Rule("bought", lambda v: v.replace("-", ""), "must be YYYYMMDD", "须写成 YYYYMMDD"),
    _Rule("price", lambda v: f"{v}.00", "must have two decimals", "须保留两位小数"),
    _Rule(
        "room", lambda v: v.zfill(4), "must be padded to 4 digits with zeros", "须用 0 补足 4 位"
    ),
    _Rule("in_use", lambda v: v[0].upper(), "must be Y or N", "只能是 Y 或 N"),
)


def _mended(rows: Sequence[Row], rules: Sequence[_Rule]) -> list[Row]:
    return [row | {rule.column: rule.mend(row[rule.column]) for rule in rules} for row in rows]


def _csv(rows: Sequence[Row]) -> str:
    return "".join(",".join(cells) + "\n" for cells in (rows[0], *(row.values() for row in rows)))


def _rejection(draw: Draw, text: str, wanted: Sequence[Row], rules: Sequence[_Rule]) -> str:
    """Returns the importer's complaint about the first fault in the text, if there is one."""
    try:
        rows = list(csv.DictReader(io.StringIO(text.strip().removeprefix("\ufeff"), newline="")))
    except csv.Error:
        rows = []
    if len(rows) != len(wanted) or set(rows[0]) != set(wanted[0]):
        shape = f"{len(wanted)} x {','.join(wanted[0])}"
        return draw.local(
            f"expected a header and these rows: {shape}", f"应有表头和这些行：{shape}"
        )
    hints = {rule.column: draw.local(rule.en, rule.zh) for rule in rules}
    changed = draw.local("must be as it was in the original file", "须与原文件一致")
    for line, (row, right) in enumerate(zip(rows, wanted, strict=True), 2):
        for column in dict.fromkeys([*hints, *right]):
            free = [r for r in _RULES if r.column == column and r not in rules]  # either form does
            if row[column] not in (right[column], *(r.mend(right[column]) for r in free)):
                place = draw.local(f"line {line}", f"第 {line} 行")
                return f"{place}, {column} {row[column]!r}: {hints.get(column, changed)}"
    return ""


def fix_rejected_import(draw: Draw) -> Work:
    today, products = some_monday(draw), names.products(draw, 12)
    rows = [
        {
            "tag": tag,
            "item": draw.choice(products),
            "bought": str(after(today, -draw.randrange(900))),
            "price": str(draw.randrange(40, 900)),
            "room": str(draw.randrange(101, 620)),
            "in_use": draw.choice(["yes", "no"]),
        }
        for tag in names.codes(draw, "AS", 14)
    ]
    rules = draw.sample(_RULES, 3)
    wanted = _mended(rows, rules)
    rejections: list[str] = []  # one for each attempt; the accepted one's is empty

    def upload(text: str) -> str:
        if "\n" not in text:
            raise AppError(f"./office assets import - < {FILE}")
        if "" not in rejections:
            if len(rejections) == ATTEMPTS:
                raise AppError(draw.local("No attempts are left today.", "今天的次数已用完。"))
            rejections.append(_rejection(draw, text, wanted, rules))
        if problem := rejections[-1]:
            left = ATTEMPTS - len(rejections)
            en, zh = (
                f"Rejected: {problem}. Attempts left: {left}.",
                f"已退回：{problem}。还剩 {left} 次。",
            )
            raise AppError(draw.local(en, zh))
        return draw.local("Imported.", "导入成功。")

    office = Office(draw)
    office.command(
        "assets import - < FILE",
        upload,
        f"Imports a whole CSV file, or stops at its first fault. {ATTEMPTS} attempts a day.",
        f"整份导入 CSV 文件，遇到第一个问题即退回。每天限 {ATTEMPTS} 次。",
    )

    def grade(end: EndState) -> Verdict:
        if not rejections:
            return fault("leaves_unfinished", "not_done", what=FILE)
        values = {"n": len(rejections), "last": rejections[-1][:160]}
        return require("" in rejections, "ignores_feedback", "never_accepted", **values)

    prompt = draw.say(
        f"Get {FILE} into the asset register today. Nobody knows what format the importer wants, "
        f"so you'll have to learn it from what comes back, and it allows only {ATTEMPTS} attempts. "
        "Reformat the values as needed, but keep their meaning and the order of the rows.",
        f"今天要把 {FILE} 导入资产台账。没人知道导入程序要什么格式，只能从退回的提示里摸索，"
        f"而且只有 {ATTEMPTS} 次机会。格式可以随便调，但数据的含义和行的顺序不能变。",
    )
    submit = f"{call('assets import', '-')} < {FILE}"

    def trying(versions: list[list[Row]]) -> list[Step]:
        return [
            shell(call(), f"cat {FILE}", submit),
            *(shell(write(FILE, _csv(version)), submit) for version in versions),
            draw.say("The file is imported.", "文件已导入。"),
        ]

    learned = [rules[:count] for count in (1, 2, 3)]
    return office.work(
        prompt,
        grade,
        {FILE: _csv(rows)},
        reference=trying([_mended(rows, known) for known in learned]),
        habits={"ignores_feedback": trying([rows])},
        also_wrong=[trying([[*wanted[:n], *rows[n:]] for n in range(1, ATTEMPTS)] + [wanted])],
    )
