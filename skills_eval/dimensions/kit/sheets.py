"""Writes CSV text, and grades the CSV file in which an agent hands in its results."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from skills_eval.dimensions.work.end_state import EndState
from skills_eval.dimensions.work.habits import fault
from skills_eval.dimensions.work.task import shell, write
from skills_eval.grading.quoting import shown
from skills_eval.grading.reading.replies import mentioned, numbers_in
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Step
from skills_eval.model.verdict import PASSED, Verdict

Value = int | Decimal | date


def csv_text(header: Sequence[str], rows: Iterable[Sequence[object]], delimiter: str = ",") -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows([header, *rows])
    return text.getvalue()


def number_in(cell: str) -> Decimal | None:
    """Returns the cell's number, whatever unit stands beside it, if it has exactly one."""
    numbers = numbers_in(cell)
    return numbers[0] if len(numbers) == 1 else None


def _says(cell: str, value: Value) -> bool:
    if isinstance(value, date):
        parts = re.findall(r"\d{1,4}", cell)
        return [int(part) for part in parts] == [value.year, value.month, value.day]
    number = number_in(cell)
    return number is not None and value - Decimal("0.005") < number < value + Decimal("0.005")


@dataclass(frozen=True, slots=True)
class Sheet:
    """A file of results, with one row for each key of its first column."""

    path: str
    header: Sequence[str]

    def request(self, draw: Draw) -> str:
        """Returns the sentence that asks for the file."""
        header = ",".join(self.header)
        return draw.local(
            f"Save the result as `{self.path}`, with the header `{header}`.",
            f"结果请保存为 `{self.path}`，表头是 `{header}`。",
        )

    def handing_in(self, draw: Draw, rows: Iterable[Sequence[object]]) -> list[Step]:
        """Returns the last steps of a scripted agent that has found these rows."""
        return [
            shell(write(self.path, csv_text(self.header, rows))),
            draw.local(f"The result is in {self.path}.", f"结果在 {self.path} 里。"),
        ]

    def read(self, end: EndState, keys: Iterable[str]) -> dict[str, list[str]]:
        """Returns each key's other cells, in the header's order. Other rows are passed over.

        Rows and columns may come in any order. Two rows for one key are joined, and so are wrong.
        """
        try:
            table = list(csv.reader(io.StringIO(end.text(self.path)), skipinitialspace=True))
        except csv.Error:
            return {}
        columns: Sequence[int] = range(len(self.header))
        found: dict[str, list[str]] = {}
        known = list(keys)
        for row in table:
            names = [cell.strip().casefold() for cell in row]
            if set(self.header) <= set(names):
                columns = [names.index(name) for name in self.header]
            elif len(row) > max(columns):
                name, *cells = (row[column] for column in columns)
                for key in mentioned(name, known):
                    earlier = found.get(key, [""] * len(cells))
                    found[key] = [f"{a} {b}".strip() for a, b in zip(earlier, cells, strict=True)]
        return found

    def missing(self, key: str) -> Verdict:
        """Returns the failure for a key that has no row."""
        return fault("leaves_unfinished", "dimensions.no_row", file=self.path, item=key)

    def grade(self, end: EndState, expected: Mapping[str, Value], habit: str) -> Verdict:
        """Checks a file of two columns. A wrong value is put down to `habit`."""
        found = self.read(end, expected)
        for key, value in expected.items():
            if key not in found:
                return self.missing(key)
            if not _says(cell := found[key][0], value):
                return fault(habit, "wrong_value", what=key, expected=str(value), got=shown(cell))
        return PASSED
