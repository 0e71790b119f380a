"""Says what each heading of a table means: a key, a check, a LangSmith field or a variable."""

import re
from dataclasses import dataclass
from typing import Literal

from skills_eval.inputs.document import Document
from skills_eval.inputs.suites.format import Case, Command

CHECK_COLUMNS = ("equals", "contains", "not_contains", "regex", "number")
_CASE_KEYS = {*Case.__struct_encode_fields__, "inputs", "outputs", "timeout"}
_KEYS = _CASE_KEYS | {*Command.__struct_encode_fields__}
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
_SPELLINGS = sorted({*_CASE_KEYS, *CHECK_COLUMNS, *_NAMES, "command"})
_EXPORTED = re.compile(r"(input|output)s?[._](.+)")
# A heading that asks for a check or a prompt would, as a variable, silently have no effect.
_MEANS_KEY = {
    "not_contains": re.compile(r"(not?|never|n't)_?(contain|include)|forbid|banned|不包含|不含|禁"),
    "contains": re.compile(r"(?<![a-z])i?contains?(?![a-z])|must_include|包含"),
    "expected": re.compile(r"expect|ground_truth|期望|预期|答案"),
    "regex": re.compile(r"regex|正则"),
    "system": re.compile(r"system_(prompt|message)|系统提示"),
    "follow_ups": re.compile(r"follow_?up"),
}


@dataclass(frozen=True, slots=True)
class Column:
    heading: str  # as typed, which is its name as a variable
    name: str
    kind: Literal["key", "check", "inputs", "outputs", "variable"]


def column_name(heading: str) -> str:
    """Returns the key that a heading spells, in any case and under any of its usual names."""
    name = re.sub(r"[\s-]+", "_", heading.strip().lower())
    return _NAMES.get(name, name)


def read_columns(headings: list[str]) -> list[Column]:
    """Returns what each heading means. `input_x` is LangSmith's unless there is an `input`."""
    names = [column_name(heading) for heading in headings]
    columns = []
    for heading, name in zip(map(str.strip, headings), names, strict=True):
        if name in CHECK_COLUMNS:
            columns.append(Column(heading, name, "check"))
        elif name in (_KEYS if "command" in names else _CASE_KEYS):
            columns.append(Column(heading, name, "key"))
        elif "input" not in names and (exported := _EXPORTED.fullmatch(name)):
            side: Literal["inputs", "outputs"] = "inputs" if exported[1] == "input" else "outputs"
            columns.append(Column(heading, exported[2], side))
        else:
            columns.append(Column(heading, name, "variable"))
    return columns


def header_score(headings: list[str]) -> int:
    """Returns how many of a row's cells are known headings, or 0 if none names the input."""
    columns = read_columns(headings)
    if not any(c.name in ("input", "inputs", "command") or c.kind == "inputs" for c in columns):
        return 0
    return sum(column.kind != "variable" for column in columns)


def _near_miss(name: str) -> str | None:
    from difflib import get_close_matches

    if close := get_close_matches(name, _SPELLINGS, n=1, cutoff=0.8):
        return _NAMES.get(close[0], close[0])
    return next((key for key, pattern in _MEANS_KEY.items() if pattern.search(name)), None)


def check_columns(header: Document, columns: list[Column]) -> None:
    """Refuses a repeated heading, and one that is probably a key misspelt."""
    seen = set()
    for column in columns:
        if column.name and (column.kind, column.name) in seen:
            raise header.error([], f"two columns mean `{column.name}`. Remove one.")
        seen.add((column.kind, column.name))
        if column.kind == "variable" and (key := _near_miss(column.name)):
            remedy = f"Did you mean `{key}`? To keep it as a variable, give it another name."
            raise header.error([], f"unknown column `{column.heading}`. {remedy}")
