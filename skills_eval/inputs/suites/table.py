"""Suites saved from a spreadsheet: one test a row."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import orjson

from skills_eval.inputs.document import Document, parse_yaml, suggest
from skills_eval.inputs.files import read_text
from skills_eval.inputs.suites.format import Case, Command
from skills_eval.model.errors import InputError

_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 20  # rows; a title or notes may stand above it
_SYNONYMS = {
    "input": ("prompt", "question", "输入", "问题"),
    "expected": ("answer", "expected_output", "expected_answer", "期望", "预期", "答案"),
    "id": ("编号",),
    "dimension": ("维度",),
    "tags": ("标签",),
    "weight": ("权重",),
    "description": ("notes", "note", "comment", "comments", "remark", "remarks", "备注", "说明"),
}
_NAMES = {synonym: name for name, synonyms in _SYNONYMS.items() for synonym in synonyms}
_KEYS = {*Case.__struct_encode_fields__, *Command.__struct_encode_fields__}
_CHECK_COLUMNS = ("equals", "contains", "not_contains", "regex", "number")
_NESTED = {"checks", "tools", "twin", "dimensions"}  # written as JSON or YAML in the cell
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
# What spreadsheets make of a typed date such as 2027-01-05.
_RESPELT_DATE = re.compile(
    rf"(?:19|20)\d\d/\d\d?/\d\d?|\d\d?/\d\d?/(?:19|20)?\d\d|\d\d?[.-]\d\d?[.-](?:19|20)\d\d"
    rf"|\d\d?[ -]{_MONTH}[ -]\d{{2,4}}|{_MONTH} \d\d?, \d{{4}}",
    re.IGNORECASE,
)
_LANGSMITH = re.compile(r"(input|output)s?[._](.+)")


def _column(cell: str) -> str:
    name = re.sub(r"[\s-]+", "_", cell.strip().lower())
    return _NAMES.get(name, name)


def _is_header(columns: list[str]) -> bool:
    return any(
        name in ("input", "command") or re.fullmatch(r"inputs?[._]\w+", name) for name in columns
    )


def _rows(path: Path, text: str, separator: str, strict: bool) -> Iterator[tuple[int, list[str]]]:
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


def _find_header(path: Path, text: str) -> tuple[str, int, list[str]]:
    """The separator is the one that turns an early row into the most known columns."""
    headers = [
        (separator, line, columns)
        for separator in _SEPARATORS
        for line, row in islice(_rows(path, text, separator, strict=False), _HEADER_WITHIN)
        if _is_header(columns := [_column(cell) for cell in row])
    ]
    if not headers:
        raise InputError(f"{path}, line 1: no header row. Begin with: id,input,expected")
    return max(headers, key=lambda found: (sum(map(_is_known, found[2])), -found[1]))


def _is_known(column: str) -> bool:
    return column in _KEYS or column in _CHECK_COLUMNS or bool(_LANGSMITH.fullmatch(column))


def _check_header(header: Document, columns: list[str]) -> None:
    for column in filter(None, columns):
        if not _is_known(column):
            known = sorted({*_KEYS, *_CHECK_COLUMNS})
            raise header.error([], f"unknown column `{column}`. {suggest(column, known)}")
        if columns.count(column) > 1:
            raise header.error([], f"two columns mean `{column}`. Remove one.")


def _value(path: Path, line: int, column: str, cell: str) -> object:
    is_list = column in ("tags", "follow_ups", "command") and cell.startswith("[")
    is_messages = column == "input" and re.match(r'\[\s*\{\s*"role"', cell)
    if column in _NESTED or is_list or is_messages:
        return parse_yaml(path, cell, line, frozenset({"value"})).data
    if column == "expected" and _RESPELT_DATE.fullmatch(cell):
        raise InputError(
            f"{path}, line {line}: a spreadsheet may have respelt the date `{cell}`. Write it as "
            "YYYY-MM-DD in a text cell or, if replies must spell it so, in an `equals` column."
        )
    if column == "tags":
        return [tag for tag in re.split(r"\s*[,;，；、|]\s*", cell) if tag]
    if column in ("weight", "timeout"):
        return re.sub(r"^(\d+),(\d{1,2})$", r"\1.\2", cell)  # a decimal comma
    return cell


def _typed(cell: str) -> object:
    """A table has only text, but a call's arguments compare as JSON values."""
    try:
        return orjson.loads(cell)
    except orjson.JSONDecodeError:
        return cell


def _test(path: Path, line: int, cells: dict[str, str]) -> dict[str, Any]:
    test: dict[str, Any] = {}
    checks = []
    for column, cell in cells.items():
        if exported := _LANGSMITH.fullmatch(column):
            is_argument = exported[2].startswith("expected_")
            test.setdefault(f"{exported[1]}s", {})[exported[2]] = (
                _typed(cell) if is_argument else cell
            )
        elif column in _CHECK_COLUMNS and "command" not in cells:
            checks.append({"type": column, "value": cell})
        else:
            test[column] = _value(path, line, column, cell)
    if checks:
        written = test.get("checks", [])
        test["checks"] = checks + (written if isinstance(written, list) else [written])
    return test


def load_rows(path: Path) -> Iterator[Document]:
    text = read_text(path)
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    separator, header_line, columns = _find_header(path, text)
    _check_header(Document(path, None, first_line=header_line), columns)
    for line, row in _rows(path, text, separator, strict=True):
        filled = {index: cell.strip() for index, cell in enumerate(row) if cell.strip()}
        if line <= header_line or not filled or [_column(cell) for cell in row] == columns:
            continue
        if any(index >= len(columns) or not columns[index] for index in filled):
            remedy = f"Name its column, or put quotes around text that has a `{separator}` in it."
            raise InputError(f"{path}, line {line}: a cell has no heading. {remedy}")
        cells = {columns[index]: cell for index, cell in filled.items()}
        yield Document(path, _test(path, line, cells), first_line=line)
