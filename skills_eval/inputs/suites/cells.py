"""Turns the text of a table's cell into a value, or says why it is ambiguous."""

import re
import unicodedata

import orjson

from skills_eval.inputs.document import Document, parse_json, parse_yaml

_NESTED = {"checks", "tools", "twin", "dimensions", "vars", "inputs", "outputs"}
_LISTS = {"tags", "follow_ups", "command", "context"}
_MESSAGES = re.compile(
    r"""\[\s*\{\s*("role"|['"](role|content)['"]\s*:.*['"](role|content)['"])""", re.DOTALL
)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
# What spreadsheets make of a typed date such as 2027-01-05.
_RESPELT_DATE = re.compile(
    rf"(?:19|20)\d\d/\d\d?/\d\d?|\d\d?/\d\d?/(?:19|20)?\d\d|\d\d?[.-]\d\d?[.-](?:19|20)\d\d"
    rf"|\d\d?[ -]{_MONTH}[ -]\d{{2,4}}|{_MONTH} \d\d?, \d{{4}}",
    re.IGNORECASE,
)
_DATE_SERIAL = re.compile(r"([2-6]\d{4})(?:[.,]\d+)?")  # days since 1900: from 1954 to 2091
_ABOUT_DATE = re.compile(
    r"\b(when|dates?|day|due|deadline|birthday|expir\w+|yyyy|today|tomorrow|wann|datum)\b"
    r"|\d{4}-\d\d-\d\d|日期|哪一?[天日]|几[月号]|何时|什么时候|截止|生日",
    re.IGNORECASE,
)
_ABOUT_AMOUNT = re.compile(r"how (many|much)|total|amount|多少", re.IGNORECASE)
_SHORTENED_NUMBER = re.compile(r"\d[.,]\d+E\+\d\d")
_GROUPED_OR_DECIMAL = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_DECIMAL_COMMA = re.compile(r"([-+]?(?:\d+|\d{1,3}(?:[. ]\d{3})+)),(\d+%?)")


def number(row: Document, cell: str, separator: str) -> str:
    """Returns a number with a decimal point. A `;` file comes from where commas are decimal."""
    cell = unicodedata.normalize("NFKC", cell)
    if _GROUPED_OR_DECIMAL.fullmatch(cell):
        if separator != ";":
            return cell
        whole, rest = re.split("[.,]", cell)
        remedy = f"Write {whole}{rest} or {whole},{rest}0."
        problem = f"`{cell}` is ambiguous in a `;` file: it may have thousands or decimals."
        raise row.error([], f"{problem} {remedy}")
    if found := _DECIMAL_COMMA.fullmatch(cell):
        return re.sub(r"[.\s]", "", found[1]) + f".{found[2]}"
    return cell


def phrases(row: Document, column: str, cell: str) -> object:
    """Returns the list that a `contains` or `not_contains` cell spells, or else its text."""
    if not (cell.startswith("[") and cell.endswith("]")):
        return cell
    if re.match(r"""\[\s*["']""", cell):
        return nested(row, cell)
    is_code = column == "contains" and not isinstance(json_or_text(cell), str)
    if is_code or not re.search("[,，、“‘]", cell):  # `[1, 2]`, `[REDACTED]`
        return cell
    remedy = 'Put each phrase in straight quotes: ["alpha", "beta"], or ["[alpha, beta]"].'
    raise row.error([], f"`{cell[:60]}` under `{column}` may be a list or one phrase. {remedy}")


def json_or_text(cell: str) -> object:
    """Returns the JSON value that a cell spells, or else its text."""
    try:
        return orjson.loads(cell)
    except orjson.JSONDecodeError:
        return cell


def nested(row: Document, cell: str) -> object:
    """Parses a cell that holds JSON or YAML."""
    if "\\ud" in cell and not isinstance(json_or_text(cell), str):  # emoji escapes are not YAML
        return parse_json(row.path, cell, row.first_line).data
    return parse_yaml(row.path, cell, row.first_line, frozenset({"value"})).data


def check_expected(row: Document, cell: str, prompt: str) -> None:
    """Refuses an expected answer that looks as if a spreadsheet has rewritten it."""
    remedy = "Write it as YYYY-MM-DD in a text cell or, if replies must spell it so, in an `equals`"
    if _RESPELT_DATE.fullmatch(cell):
        raise row.error([], f"a spreadsheet may have respelt the date `{cell}`. {remedy} column.")
    if _SHORTENED_NUMBER.fullmatch(cell):
        problem = f"a spreadsheet may have shortened a long number to `{cell}`."
        raise row.error([], f"{problem} Write it in a text cell, or in an `equals` column.")
    serial = _DATE_SERIAL.fullmatch(cell)
    if serial and _ABOUT_DATE.search(prompt) and not _ABOUT_AMOUNT.search(prompt):
        from datetime import date, timedelta

        day = date(1899, 12, 30) + timedelta(int(serial[1]))
        problem = f"`{cell}` may be a number, or Excel's serial number for the date {day}."
        raise row.error([], f"{problem} {remedy} column.")


def key_value(row: Document, key: str, cell: str, separator: str) -> object:
    """Returns the value of a cell whose heading is a key of a test."""
    is_list = key in _LISTS and cell.startswith("[") and (key != "context" or cell[1:2] == '"')
    is_messages = key == "input" and _MESSAGES.match(cell)
    if key in _NESTED or is_list or is_messages or (key == "files" and cell.startswith("{")):
        return nested(row, cell)
    if key == "tags":
        return [tag for tag in re.split(r"\s*[,;，；、|]\s*", cell) if tag]
    return number(row, cell, separator) if key in ("weight", "timeout") else cell
