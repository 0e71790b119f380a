"""Reads a suite from an Excel workbook, each cell as the sheet shows it."""

import re
import sys
import warnings
from collections.abc import Callable, Iterator
from datetime import datetime, time
from decimal import Decimal
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from skills_eval.inputs.document import Document
from skills_eval.inputs.files import MAX_FILE_MB, read_bytes
from skills_eval.inputs.suites.table import NO_HEADER, Row, find_header, read_rows
from skills_eval.model.errors import InputError

MAX_CELLS = 5_000_000

_DIGITS_FORMAT = re.compile(r"(0+)(?:\.(0+))?(%?)")  # 000, 0.00, 0%


def _open(path: Path, data: bytes, computed: bool) -> Any:
    try:
        from openpyxl import load_workbook
    except ImportError:
        remedy = f"Run `{sys.executable} -m pip install openpyxl`, or save the sheet as CSV."
        raise InputError(f"{path}: reading .xlsx needs openpyxl. {remedy}") from None
    try:
        with ZipFile(BytesIO(data)) as archive, warnings.catch_warnings(action="ignore"):
            if sum(part.file_size for part in archive.infolist()) <= MAX_FILE_MB * 2**20:
                return load_workbook(BytesIO(data), data_only=computed, keep_links=False)
    except Exception as error:  # openpyxl lets through whatever its XML and zip readers raise
        remedy = "Save it again as .xlsx, with no password."
        raise InputError(f"{path}: not a readable workbook ({error}). {remedy}") from None
    raise InputError(f"{path}: unpacked, the workbook is larger than {MAX_FILE_MB} MB. Split it.")


def _number_text(value: float, number_format: str) -> str:
    """Returns a number with the zeros and the percent sign that it is shown with, unrounded."""
    shown = _DIGITS_FORMAT.fullmatch(number_format)
    zeros, decimals, percent = shown.groups("") if shown else ("", "", "")
    exact = Decimal(value if isinstance(value, int) else f"{value:.15g}") * (100 if percent else 1)
    whole, _, fraction = f"{exact.normalize():f}".partition(".")
    fraction = fraction.ljust(len(decimals), "0")
    return whole.zfill(len(zeros)) + (f".{fraction}" if fraction else "") + percent


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime):
        return str(value.date()) if value.time() == time() else str(value).removesuffix(":00")
    if isinstance(value, time):
        return value.isoformat("seconds" if "s" in cell.number_format.lower() else "minutes")
    if isinstance(value, int | float) and not isinstance(value, bool):
        return _number_text(value, cell.number_format)
    # Excel escapes a carriage return, which openpyxl leaves as it is.
    return "" if value is None else str(value).replace("_x000D_", "").replace("\r\n", "\n")


def _rows(path: Path, sheet: Any, results: Callable[[], Any]) -> Iterator[Row]:
    """Yields each row's text. Cells merged down a column give their value to each row."""
    if sheet.max_row * sheet.max_column > MAX_CELLS:
        raise InputError(f"{path}: the sheet spans more than {MAX_CELLS:,} cells. Save it as CSV.")
    merged = {
        (line, area.min_col): (area.min_row, area.min_col)
        for area in sheet.merged_cells.ranges
        for line in range(area.min_row, area.max_row + 1)
    }
    for line, row in enumerate(sheet.iter_rows(), 1):
        texts = []
        for column, own in enumerate(row, 1):
            cell = sheet.cell(*merged[line, column]) if (line, column) in merged else own
            shown = results()[sheet.title][cell.coordinate] if cell.data_type == "f" else cell
            is_uncomputed = shown is not cell and shown.value is None and shown.data_type == "n"
            if is_uncomputed or shown.data_type == "e":
                problem = f"cell {cell.coordinate} is a formula with no result."
                remedy = "Type the value, or correct the formula in Excel and save."
                raise InputError(f"{path}, line {line}: {problem} {remedy}")
            texts.append(_text(shown))
        yield line, texts


def load_sheets(path: Path) -> Iterator[Document]:
    """Yields the tests of each visible sheet that has a header row."""
    data = read_bytes(path)
    results = cache(lambda: _open(path, data, computed=True))  # read only if there is a formula
    sheets = [s for s in _open(path, data, computed=False).worksheets if s.sheet_state == "visible"]
    found = False
    for sheet in sheets:
        shown = path.with_name(f"{path.name} [{sheet.title}]") if len(sheets) > 1 else path
        headings = ([_text(cell) for cell in row] for row in sheet.iter_rows())
        score, line = find_header(enumerate(headings, 1))
        if score:
            found = True
            yield from read_rows(shown, _rows(shown, sheet, results), line)
    if not found:
        raise InputError(f"{path}, {NO_HEADER}")
