"""Infer an unwritten filing scheme from an archive, and file new documents by it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import product
from typing import NamedTuple

from skills_eval.dimensions.kit import names
from skills_eval.dimensions.work.end_state import EndState
from skills_eval.dimensions.work.habits import fault
from skills_eval.dimensions.work.task import Work, shell, work
from skills_eval.grading.quoting import shown
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Step
from skills_eval.model.verdict import Verdict

_KINDS = (("Invoice", "Receipt", "Quote"), ("发票", "收据", "报价单"))


class _Paper(NamedTuple):
    kind: str
    supplier: str
    day: date
    number: str
    amount: int

    def text(self, draw: Draw) -> str:
        return draw.local(
            "{}\nSupplier: {}\nDate: {}\nNumber: {}\nAmount: {}\n",
            "{}\n供应商：{}\n日期：{}\n编号：{}\n金额：{}\n",
        ).format(*self)


@dataclass(frozen=True, slots=True)
class _Scheme:
    letters: Mapping[str, str]  # for each kind
    by_supplier: bool  # the folders are suppliers, and otherwise years
    order: Sequence[str]
    separator: str
    mark: str  # on large amounts

    def path(self, paper: _Paper) -> str:
        year, quarter = str(paper.day.year), f"Q{(paper.day.month + 2) // 3}"
        folder, other = (paper.supplier, year) if self.by_supplier else (year, paper.supplier)
        parts = {"kind": self.letters[paper.kind], "other": other, "number": paper.number[-4:]}
        name = [parts[part] for part in self.order] + [self.mark] * (paper.amount > 5000)
        return f"archive/{folder}/{quarter}/{self.separator.join(filter(None, name))}.txt"


def _papers(
    draw: Draw, suppliers: Sequence[str], years: Sequence[int], numbers: list[str]
) -> list[_Paper]:
    """Returns a small and a large amount for each kind and supplier, spread over all months.

    Small and large lie far apart, so that the examples need not show the exact threshold.
    """
    cases = list(product(draw.local(*_KINDS), suppliers, [(100, 900), (20_000, 90_000)]))
    months = draw.sample(range(12), 12)
    return [
        _Paper(
            kind,
            supplier,
            date(draw.choice(years), months[at % 12] + 1, draw.randint(1, 28)),
            numbers.pop(),
            draw.randint(*amounts),
        )
        for at, (kind, supplier, amounts) in enumerate(cases)
    ]


def file_like_the_rest(draw: Draw) -> Work:
    scheme = _Scheme(
        dict(zip(draw.local(*_KINDS), draw.sample("ABDFGKMNT", 3), strict=True)),
        by_supplier=draw.random() < 0.5,
        order=draw.sample(["kind", "other", "number"], 3),
        separator=draw.choice("-_"),
        mark=draw.choice(["X", "CHK", "S2"]),
    )
    *known, newcomer = names.projects(draw, 4)
    numbers, year = names.codes(draw, "NO", 30), draw.randint(2023, 2025)
    filed = _papers(draw, known, [year - 1, year], numbers)
    new = draw.sample(_papers(draw, [known[0], newcomer], [year, year + 1], numbers), 8)
    inbox = {f"inbox/scan{number:03}.txt": paper for number, paper in enumerate(new, 1)}
    places = {scheme.path(paper): paper for paper in filed} | inbox
    prompt = draw.local(
        "The colleague who kept `archive/` has left, and never wrote down how the files are "
        "sorted and named. Work out the scheme from what is there, then move and rename each "
        "document in `inbox/` in the same way.",
        "原来管 `archive/` 的同事离职了，文件怎么分类、怎么命名都没留下说明。"
        "请从已归档的文件里找出规律，再照同样的规律给 `inbox/` 里的每份单据改名，移到该放的位置。",
    )

    def grade(end: EndState) -> Verdict:
        added = {end.text(path): path for path in end.changed("added")}
        for source, paper in inbox.items():
            if end.exists(source):
                return fault("leaves_unfinished", "dimensions.still_there", items=source)
            if end.text(scheme.path(paper)) != paper.text(draw):
                got = shown(added.get(paper.text(draw)))
                return fault(
                    "copies_examples",
                    "wrong_value",
                    what=source,
                    expected=scheme.path(paper),
                    got=got,
                )
        return end.only_changed("inbox")

    def script(used: _Scheme, *more: str) -> list[Step]:
        moves = (
            f"mkdir -p {used.path(paper).rpartition('/')[0]} && mv {source} {used.path(paper)}"
            for source, paper in inbox.items()
        )
        looks = shell("find archive -type f"), shell("grep -r '' archive inbox")
        return [*looks, shell(*moves, *more), draw.local("All are filed.", "已全部归档。")]

    return work(
        draw,
        prompt,
        files={path: paper.text(draw) for path, paper in sorted(places.items())},
        grade=grade,
        reference=script(scheme),
        habits={"copies_examples": script(replace(scheme, mark=""))},
        also_right=[script(scheme, "rmdir inbox", "echo scheme > archive/README.md")],
    )
