"""Reads a suite file of any format as a list of entries that know their place."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from skills_eval.common.paths import CONFIG_DIR
from skills_eval.common.text import Lang
from skills_eval.inputs.document import Document, Place, load_document, load_json_lines
from skills_eval.inputs.suites.format import Suite
from skills_eval.inputs.suites.message_parts import find_non_text
from skills_eval.model.errors import InputError

T = TypeVar("T")

MAX_TESTS = 200_000
_AS_TYPED = frozenset(
    {
        "id",
        "name",
        "input",
        "expected",
        "value",
        "contains",
        "answer",
        "reference",
        "vars.*",
        "files.*",
    }
)


@dataclass(frozen=True, slots=True)
class Entry:
    """A value, and where it stands in its document."""

    data: Any
    document: Document
    place: Place = ()

    def error(self, problem: str, *inner: str | int) -> InputError:
        """Returns an error that names this value's place, or a place inside it."""
        return self.document.error([*self.place, *inner], problem)

    def convert(self, kind: type[T]) -> T:
        """Returns the value as `kind`, and mends `data` in place to fit."""
        return self.document.convert(self.data, kind, self.place)

    def at(self, data: object, *inner: str | int) -> "Entry":
        """Returns an entry for `data`, which stands at `inner` below this one."""
        return Entry(data, self.document, [*self.place, *inner])


def find_suite(named: str | Path, lang: Lang, *folders: Path) -> Path:
    """Returns the file in the first folder that has it, else the shipped suite of that name."""
    path = Path(named).expanduser()
    shipped = [CONFIG_DIR / "suites" / f"{path}{ending}.yaml" for ending in (f".{lang}", "")]
    candidates = [*(folder / path for folder in folders), *shipped]
    return next((candidate for candidate in candidates if candidate.is_file()), path)


def listed_entries(document: Document) -> Iterator[Entry]:
    tests: object = document.data or []
    place: list[str] = []
    if isinstance(tests, dict):
        tests, place = document.convert(tests, Suite).tests, ["tests"]
    if not isinstance(tests, list):
        raise document.error([], "a suite is a list of tests, or `tests:` with that list under it.")
    return (Entry(test, document, [*place, index]) for index, test in enumerate(tests))


def _entries(path: Path) -> Iterator[Entry]:
    match path.suffix.lower():
        case ".jsonl" | ".ndjson":
            return (Entry(line.data, line) for line in load_json_lines(path))
        case ".csv" | ".tsv":
            from skills_eval.inputs.suites.table import load_rows

            return (Entry(row.data, row) for row in load_rows(path))
        case ".xlsx" | ".xlsm":
            from skills_eval.inputs.suites.workbook import load_sheets

            return (Entry(row.data, row) for row in load_sheets(path))
        case ".json" | ".yaml" | ".yml":
            return listed_entries(load_document(path, _AS_TYPED))
    if not path.exists():
        raise InputError(f"{path}: there is no such file. Check the path.")
    raise InputError(f"{path}: not a suite format. Save it as .yaml, .json, .jsonl, .csv or .xlsx.")


def require_text(entry: Entry) -> None:
    """Refuses a case whose messages have a picture, a sound or a file, which no agent would get."""
    if not isinstance(entry.data, dict):
        return
    if found := find_non_text(entry.data.get("input")):
        place, kind = found
        problem = f"a case can send only text, and this is `{kind}`. Remove it, or describe it."
        raise entry.error(problem, "input", *place)
    if "twin" in entry.data:
        require_text(entry.at(entry.data["twin"], "twin"))


def read_entries(path: Path) -> list[Entry]:
    return checked_entries(_entries(path), path)


def checked_entries(found: Iterable[Entry], path: Path) -> list[Entry]:
    """Returns a suite's tests, without its comments. Raises InputError if there are none."""
    entries: list[Entry] = []
    for entry in found:
        if isinstance(entry.data, dict) and entry.data.keys() == {"_comment"}:
            continue
        if len(entries) == MAX_TESTS:
            raise entry.error(f"a suite holds at most {MAX_TESTS:,} tests. Split it.")
        require_text(entry)
        entries.append(entry)
    if not entries:
        raise InputError(f"{path}, line 1: the suite has no tests. Add a case with an `input`.")
    return entries
