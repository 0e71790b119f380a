"""Reads a suite that is a table: one test a row, under a row of headings."""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import chain, islice, repeat, zip_longest
from pathlib import Path
from typing import Any

from skills_eval.inputs.document import Document, read_source
from skills_eval.inputs.suites import cells
from skills_eval.inputs.suites.columns import (
    Column,
    check_columns,
    header_score,
    read_columns,
)
from skills_eval.inputs.suites.langsmith import is_argument
from skills_eval.model.errors import InputError

Row = tuple[int, list[str]]  # its line and its cells

_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 20  # rows; a title or notes may stand above it
NO_HEADER = "line 1: no header row. Begin with the headings id, input and expected."


def _check(row: Document, name: str, cell: str, separator: str) -> dict[str, object]:
    if name == "number":
        return {"type": name, "value": cells.number(row, cell, separator)}
    return {"type": name, "value": cells.phrases(row, name, cell) if "contains" in name else cell}


def _test(row: Document, texts: dict[Column, str], separator: str) -> dict[str, Any]:
    test: dict[str, Any] = {}
    checks, variables = [], {}
    named = {column.name: cell for column, cell in texts.items() if column.kind == "key"}
    is_case = not named.get("command")
    for column, cell in texts.items():
        name, kind = column.name, column.kind
        if kind == "variable":
            variables[column.heading] = cell
        elif not cell:
            continue
        elif kind in ("inputs", "outputs"):
            # A call's arguments compare as JSON values, and messages are exported as JSON.
            is_json = name == "messages" or is_argument(name)
            test.setdefault(kind, {})[name] = cells.json_or_text(cell) if is_json else cell
        elif kind == "check" and is_case:
            checks.append(_check(row, name, cell, separator))
        else:
            test[name] = cells.key_value(row, name, cell, separator)
    cells.check_expected(row, named.get("expected", ""), named.get("input", ""))
    if checks:
        written = test.get("checks", [])
        test["checks"] = checks + (written if isinstance(written, list) else [written])
    if variables and is_case and isinstance(written := test.get("vars", {}), dict):
        test["vars"] = variables | written
    return test


def find_header(rows: Iterable[Row]) -> tuple[int, int]:
    """Returns the score and the line of the early row with the most known headings."""
    scored = [(header_score(row), line) for line, row in islice(rows, _HEADER_WITHIN)]
    return max(scored, key=lambda found: found[0], default=(0, 0))


def read_rows(
    path: Path, rows: Iterable[Row], header_line: int, separator: str = ""
) -> Iterator[Document]:
    """Yields a test for each row below the header that is not empty or the header again."""
    rows = iter(rows)
    headings = next(row for line, row in rows if line == header_line)
    columns = read_columns(headings)
    check_columns(Document(path, None, first_line=header_line), columns)
    header = [heading.strip().lower() for heading in headings]
    for line, row in rows:
        texts = [cell.strip() for cell in row]
        if not any(texts) or [text.lower() for text in texts] == header:
            continue
        place = Document(path, None, first_line=line)
        if any(text and not name for name, text in zip_longest(header, texts)):
            quote = f", or put quotes around text that has a `{separator}` in it" * bool(separator)
            raise place.error([], f"a cell has no heading. Name its column{quote}.")
        padded = zip(columns, chain(texts, repeat("")), strict=False)
        filled = {column: text for column, text in padded if column.name}
        yield Document(path, _test(place, filled, separator), first_line=line)


def _csv_rows(path: Path, text: str, separator: str, strict: bool) -> Iterator[Row]:
    reader = csv.reader(
        io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict
    )
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        remedy = 'Close the quote, and write a " inside a cell as "".'
        raise InputError(f"{path}, line {line}: not valid CSV ({error}). {remedy}") from None


def load_rows(path: Path) -> Iterator[Document]:
    """Reads CSV or TSV. The separator is the one that gives the most known headings."""
    text = read_source(path)
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    headers = {one: find_header(_csv_rows(path, text, one, strict=False)) for one in _SEPARATORS}
    separator = max(headers, key=lambda one: (headers[one][0], -headers[one][1]))
    score, line = headers[separator]
    if not score:
        raise InputError(f"{path}, {NO_HEADER}")
    return read_rows(path, _csv_rows(path, text, separator, strict=True), line, separator)
