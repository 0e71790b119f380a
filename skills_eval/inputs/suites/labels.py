"""Reads replies that a user has labelled as pass or fail, in any format that a suite can have."""

from pathlib import Path
from typing import Any

from msgspec import Struct

from skills_eval.inputs.suites.files import Entry, read_entries

_SYNONYMS = {"output": "reply", "response": "reply", "回复": "reply", "expected": "reference"}
_SYNONYMS |= {"verdict": "label", "passed": "label", "pass": "label", "标注": "label"}
_LABELS = dict.fromkeys(("pass", "passed", "true", "yes", "good", "1", "通过", "是"), True)
_LABELS |= dict.fromkeys(
    ("fail", "failed", "false", "no", "bad", "0", "不通过", "失败", "否"), False
)


class Labelled(Struct, kw_only=True):
    """Other keys, such as a note, are passed over."""

    id: str = ""
    input: str | list[Any]
    system: str = ""
    reply: str
    label: bool
    criterion: str = ""
    reference: Any = None
    context: list[str] = []
    min: float | None = None


def _labelled(entry: Entry, number: int) -> Labelled:
    if not isinstance(entry.data, dict):
        raise entry.error("a row is a mapping with `input`, `reply` and `label`.")
    columns = entry.data.get("vars") or {}  # where a table puts what is no key of a case
    row = {_SYNONYMS.get(key, key): value for key, value in (entry.data | columns).items()}
    if (label := _LABELS.get(str(row.get("label")).strip().lower())) is None:
        raise entry.error("`label` must be pass or fail. Correct it.")
    known = {key: row[key] for key in Labelled.__struct_fields__ if key in row}
    return entry.at({"id": f"row-{number}", **known, "label": label}).convert(Labelled)


def read_labels(path: Path) -> list[tuple[Labelled, Entry]]:
    return [(_labelled(entry, n), entry) for n, entry in enumerate(read_entries(path), 1)]
