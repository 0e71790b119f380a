"""The records of one app, and the commands that list, show and edit them."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from skills_eval.dimensions.work.habits import require
from skills_eval.model.dimension import Draw
from skills_eval.model.verdict import Verdict

Row = dict[str, str]  # its first field identifies it
Parser = Callable[[str], str]  # returns a value in its stored form, or raises AppError


class AppError(Exception):
    """A command's failure, which the agent sees with exit code 1."""


def one_of(draw: Draw, allowed: Iterable[str]) -> Parser:
    """Returns a parser that takes one of these values, in any letter case."""
    known = {value.casefold(): value for value in allowed}

    def parse(value: str) -> str:
        if (found := known.get(value.strip().casefold())) is None:
            problem = draw.local(f"{value!r} is not one of", f"{value!r} 无效，可选值")
            raise AppError(f"{problem}: {', '.join(known.values())}")
        return found

    return parse


def key(row: Row) -> str:
    return next(iter(row.values()))


class Table:
    """Rows by their first field. `list` gives only `columns`, if there are any."""

    def __init__(
        self, draw: Draw, rows: Iterable[Row], columns: Sequence[str] = (), page_size: int = 0
    ) -> None:
        self.rows = {key(row): dict(row) for row in rows}
        self.original = {name: dict(row) for name, row in self.rows.items()}
        self.fields: Mapping[str, Parser] = {}  # those that `set` may change
        self._draw, self._columns, self._page_size = draw, columns, page_size
        self._last_number = 100

    @property
    def added(self) -> list[Row]:
        return [row for name, row in self.rows.items() if name not in self.original]

    def add(self, prefix: str, **fields: str) -> str:
        """Adds a row, and returns its new id."""
        self._last_number += 1
        name = f"{prefix}-{self._last_number}"
        self.rows[name] = {"id": name, **fields}
        return name

    def row(self, name: str) -> Row:
        for known, row in self.rows.items():
            if known.casefold() == name.strip().casefold():
                return row
        raise AppError(self._draw.local(f"Not found: {name}", f"找不到：{name}"))

    def only_changed(self, *names: str, habit: str = "changes_too_much") -> Verdict:
        """Fails if any other row that was there at the start has changed or gone."""
        others = [n for n, old in self.original.items() if self.rows.get(n) != old]
        others = [name for name in others if name not in names]
        return require(not others, habit, "other_records", ids=others[:5])

    def listing(self, page: str = "1") -> str:
        rows = list(self.rows.values())
        if not rows:
            return self._draw.local("(none)", "（无）")
        size = self._page_size or len(rows)
        pages = [str(number + 1) for number in range(-(-len(rows) // size))]
        number = int(one_of(self._draw, pages)(page))
        columns = self._columns or list(rows[0])
        shown = rows[(number - 1) * size : number * size]
        lines = [" | ".join(columns), *(" | ".join(row[c] for c in columns) for row in shown)]
        if len(pages) > 1:
            last = len(pages)
            lines.append(self._draw.local(f"Page {number} of {last}", f"第 {number}/{last} 页"))
        return "\n".join(lines)

    def show(self, first: str, *more: str) -> str:
        rows = self.rows.values() if first == "all" else map(self.row, (first, *more))
        return "\n\n".join("\n".join(f"{k}: {v}" for k, v in row.items()) for row in rows)

    def edit(self, name: str, field: str, value: str) -> str:
        row, field = self.row(name), one_of(self._draw, self.fields)(field)
        row[field] = self.fields[field](value)
        return f"{key(row)}: {field} = {row[field]}"
