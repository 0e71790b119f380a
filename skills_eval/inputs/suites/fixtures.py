"""Reads a case's `files`: the text that it spells out, and the fixtures that it names."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from skills_eval.common.digest import digest, file_digest
from skills_eval.inputs.suites.files import Entry
from skills_eval.model.message_formats import as_text


@dataclass
class CaseFiles:
    """Each is keyed by its path in the trial's folder, where "." is the folder itself."""

    texts: dict[str, str] = field(default_factory=dict)
    fixtures: dict[str, str] = field(default_factory=dict)  # the files or folders to copy

    def content(self) -> object:
        """Returns what identifies the files, wherever the suite lies."""
        return self.texts, {place: _digest_of(Path(path)) for place, path in self.fixtures.items()}


def _digest_of(path: Path) -> str:
    if not path.is_dir():
        return file_digest(path)
    files = (
        Path(folder, name)
        for folder, _, names in os.walk(path)
        if "__pycache__" not in folder
        for name in names
    )
    return digest({f.relative_to(path).as_posix(): file_digest(f) for f in files if f.is_file()})


def suite_folder(entry: Entry) -> Path:
    return entry.document.path.absolute().parent


def _fixture(named: object, entry: Entry, *place: str) -> str:
    path = suite_folder(entry) / str(named)
    if "\0" in str(path) or not os.path.exists(path):  # noqa: PTH110 (an overlong name raises)
        problem = f"the fixture {path} does not exist. Give its path from the suite's folder."
        raise entry.error(problem, "files", *place)
    return str(path)


def read_files(files: str | dict[str, Any], entry: Entry) -> CaseFiles:
    """Returns the case's files. Raises InputError for a missing fixture or a path that leaves."""
    if isinstance(files, str):
        fixture = _fixture(files, entry)
        return CaseFiles(fixtures={"." if Path(fixture).is_dir() else Path(files).name: fixture})
    found = CaseFiles()
    for place, given in files.items():
        if place.startswith(("/", "~/")) or ".." in Path(place).parts:
            problem = f"`{place}` leaves the trial's folder. Write a relative path without `..`."
            raise entry.error(problem, "files", place)
        if isinstance(given, dict) and given.keys() == {"from"}:
            found.fixtures[place] = _fixture(given["from"], entry, place)
        elif isinstance(given, dict | list) and not place.endswith(".json"):
            raise entry.error("write the file's text, or {from: PATH}.", "files", place)
        else:
            found.texts[place] = "" if given is None else as_text(given)
    return found
