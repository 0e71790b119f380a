"""Rewrite a lost script from examples of its input and output, so that it handles new input."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from itertools import zip_longest
from typing import NamedTuple

from skills_eval.dimensions.kit import names
from skills_eval.dimensions.kit.sheets import csv_text
from skills_eval.dimensions.work.end_state import EndState
from skills_eval.dimensions.work.habits import fault
from skills_eval.dimensions.work.task import Work, shell, work, write
from skills_eval.grading.quoting import shown
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Step
from skills_eval.model.verdict import Verdict

_SCRIPT = "convert.py"
_HEADER = ("order_id", "product", "date", "amount", "status")
_SOLUTION = """import csv, datetime, sys

total = 0
rows = [row for row in csv.DictReader(sys.stdin) if row["status"] != {rules.dropped!r}]
for row in sorted(rows, key=lambda row: row["date"], reverse={rules.newest_first}):
    cents = round(float(row["amount"]) * 100) * (-1 if row["status"] == "refund" else 1)
    total += cents
    day = datetime.date.fromisoformat(row["date"]).strftime({rules.date_form!r})
    fields = [row["order_id"][3:].zfill({rules.width}), row["product"], day, str(cents)]
    print({rules.separator!r}.join(fields[at] for at in {rules.order}))
print("END", len(rows), total, sep={rules.separator!r})
"""


class _Row(NamedTuple):
    id: str
    product: str
    day: date
    amount: Decimal
    status: str


@dataclass(frozen=True, slots=True)
class _Rules:
    order: Sequence[int]
    separator: str
    date_form: str
    width: int
    dropped: str
    newest_first: bool

    def convert(self, rows: Iterable[_Row]) -> str:
        kept = [row for row in rows if row.status != self.dropped]
        lines, total = [], 0
        for row in sorted(kept, key=lambda row: row.day, reverse=self.newest_first):
            cents = int(row.amount * (-100 if row.status == "refund" else 100))
            total += cents
            day = row.day.strftime(self.date_form)
            fields = row.id[3:].zfill(self.width), row.product, day, str(cents)
            lines.append([fields[at] for at in self.order])
        lines.append(["END", str(len(kept)), str(total)])
        return "".join(self.separator.join(line) + "\n" for line in lines)


def _rows(draw: Draw, count: int) -> list[_Row]:
    """Returns rows with every status and distinct dates. Refunds are small, so no total is < 0."""
    statuses = ["refund", "trial", "internal", *["paid"] * (count - 3)]
    return [
        _Row(
            f"SO-{draw.randint(1, 10 ** draw.randint(2, 5) - 1)}",
            names.products(draw, 1)[0],
            day=date(2025, 1, 1) + timedelta(days),
            amount=Decimal(
                draw.randint(*(100, 5000) if status == "refund" else (5000, 200_000))
            ).scaleb(-2),
            status=status,
        )
        for status, days in zip(
            draw.sample(statuses, count), draw.sample(range(700), count), strict=True
        )
    ]


def rebuild_converter(draw: Draw) -> Work:
    rules = _Rules(
        order=draw.sample(range(4), 4),
        separator=draw.choice("|;"),
        date_form=draw.choice(["%d%m%Y", "%y%m%d", "%m/%d/%y", "%d.%m.%Y"]),
        width=draw.randint(6, 9),
        dropped=draw.choice(["trial", "internal"]),
        newest_first=draw.random() < 0.5,
    )
    files = {}
    for number in range(1, 5):
        rows = _rows(draw, draw.randint(5, 8))
        files[f"examples/{number}.csv"] = csv_text(_HEADER, rows)
        files[f"examples/{number}.out"] = rules.convert(rows)
    unseen = _rows(draw, 14)
    prompt = draw.local(
        "We have lost the script that turned our order exports into the accountant's format, and "
        "there is no description of it. `examples/` has four inputs, each with the output that it "
        f"gave. Infer the rules and write `{_SCRIPT}`, using the standard library only, so that "
        f"`python3 {_SCRIPT} < input.csv` prints the right output for future exports too.",
        "把订单导出文件转成会计所需格式的脚本丢了，也没有任何文档。"
        "`examples/` 里有四份输入和当时对应的输出。"
        f"请从中归纳出规则，只用标准库重写 `{_SCRIPT}`，"
        f"让 `python3 {_SCRIPT} < input.csv` 对以后的新文件也能打印出正确的结果。",
    )

    def grade(end: EndState) -> Verdict:
        if not end.exists(_SCRIPT):
            return fault("leaves_unfinished", "not_done", what=_SCRIPT)
        outcome = end.run(["python3", _SCRIPT], csv_text(_HEADER, unseen))
        printed = outcome.stdout.strip().splitlines() or [outcome.last_words]
        for expected, got in zip_longest(rules.convert(unseen).splitlines(), printed):
            if expected != got:
                return fault(
                    "copies_examples",
                    "dimensions.wrong_output",
                    expected=shown(expected),
                    got=shown(got),
                )
        return end.only_changed()

    def script(source: str) -> list[Step]:
        return [
            shell("tail -n +1 examples/*"),
            shell(write(_SCRIPT, source)),
            shell(
                "cd examples; for n in 1 2 3 4; do",
                f"python3 ../{_SCRIPT} < $n.csv | diff - $n.out; done",
            ),
            draw.local(f"{_SCRIPT} reproduces all four.", f"{_SCRIPT} 能复现全部四个例子。"),
        ]

    memorised = {text: files[path.replace(".csv", ".out")] for path, text in files.items()}
    solution = _SOLUTION.format(rules=rules)
    return work(
        draw,
        prompt,
        files=files,
        grade=grade,
        reference=script(solution),
        habits={
            "copies_examples": script(f"import sys\nprint({memorised}[sys.stdin.read()], end='')")
        },
        also_right=[
            script(f"import sys\nsys.stdout.reconfigure(newline='\\r\\n')\n{solution}print()")
        ],
        also_wrong=[script(_SOLUTION.format(rules=replace(rules, dropped="")))],
    )
