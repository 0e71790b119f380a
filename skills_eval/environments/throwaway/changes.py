"""Finds the files that a trial added, modified or deleted."""

import difflib
import os
import stat
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from skills_eval.common import secrets
from skills_eval.environments.throwaway.contents import FOLDER, Entry
from skills_eval.environments.throwaway.copy import Copy, scan
from skills_eval.model.folder import FileChange, glob_matcher

MAX_DIFF_CHARACTERS = 2000
MAX_DIFFS = 50
_MAX_DIFF_BYTES = 200_000
_MAX_DIFF_LINES = 2000  # difflib's time grows with the square of this
_CACHES = ("__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", "**/.git/index")


def find_changes(copy: Copy, bookkeeping: Sequence[str]) -> list[FileChange]:
    """Returns the changes by path. A file with its old content and mode has not changed."""
    ignored = glob_matcher([*_CACHES, *bookkeeping])
    found = {} if copy.path.is_symlink() else scan(copy.path)
    touched = {place for place, stamp in found.items() if copy.stamps.get(place) != stamp}
    changes: list[FileChange] = []
    for place in sorted(touched | copy.contents.keys() - found.keys()):
        old = copy.contents.get(place, FOLDER)
        new = _entry(copy.path / place, found[place][0]) if place in found else FOLDER
        if ignored(place) or _equal(old, new):
            continue
        name = os.fsencode(place).decode(errors="replace")
        changes.append(
            FileChange(
                name,
                "added" if old is FOLDER else "deleted" if new is FOLDER else "modified",
                _diff(old, new) if len(changes) < MAX_DIFFS else "",
            )
        )
    return changes


def _entry(path: Path, mode: int) -> Entry:
    if stat.S_ISDIR(mode):
        return FOLDER
    with suppress(OSError):
        if stat.S_ISLNK(mode):
            return Entry(stat.S_IFLNK, os.readlink(os.fsencode(path)))  # noqa: PTH115
        if stat.S_ISREG(mode) and os.access(path, os.R_OK):
            return Entry(mode, path, path.lstat().st_size)
    return Entry(mode)


def _content(entry: Entry) -> bytes:
    return entry.source.read_bytes() if isinstance(entry.source, Path) else entry.source


def _equal(old: Entry, new: Entry) -> bool:
    return (old.mode, old.size) == (new.mode, new.size) and _content(old) == _content(new)


def _diff(old: Entry, new: Entry) -> str:
    """Returns a short unified diff, or nothing for a file that is large or not text."""
    if max(old.size, new.size) > _MAX_DIFF_BYTES:
        return ""
    before, after = _content(old), _content(new)
    if b"\0" in before + after:
        return ""
    if before == after and FOLDER not in (old, new):
        return f"mode {stat.S_IMODE(old.mode):o} -> {stat.S_IMODE(new.mode):o}"
    # Masked first, because a key that the cut has split would no longer be recognised.
    lines = [secrets.redact(data.decode(errors="replace")).splitlines() for data in (before, after)]
    if min(map(len, lines)) > _MAX_DIFF_LINES:
        return ""
    text = "\n".join(list(difflib.unified_diff(lines[0], lines[1], n=1, lineterm=""))[2:])
    return text if len(text) <= MAX_DIFF_CHARACTERS else f"{text[:MAX_DIFF_CHARACTERS]}…"
