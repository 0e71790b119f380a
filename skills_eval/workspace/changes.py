"""Lists what differs between two snapshots, with short diffs."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice, takewhile
from operator import eq
from typing import Literal

from skills_eval.common.text import clip
from skills_eval.model.comparison import AgentChange
from skills_eval.store.snapshots import key_of
from skills_eval.workspace.snapshot import Part, Snapshot, storable

Read = Callable[[str], bytes | None]  # content by its key, where it was kept

_MOST_DIFFS = 50
_DIFF_LINES = 30
_LINES_COMPARED = 1000  # difflib's time grows with their square
_LINE_LENGTH = 240


@dataclass(frozen=True, slots=True)
class Change:
    name: str
    before: Part | None
    after: Part | None

    @property
    def part(self) -> Part:
        part = self.after or self.before
        assert part
        return part

    @property
    def path(self) -> str:
        """What the user knows it by."""
        return self.part.label or self.name

    @property
    def kind(self) -> Literal["added", "modified", "deleted"]:
        if self.before and self.after:
            return "modified"
        return "added" if self.after else "deleted"


def _differs(name: str, before: Snapshot, after: Snapshot) -> bool:
    old, new = before.parts.get(name), after.parts.get(name)
    if old and new:
        return (old.key, old.executable) != (new.key, new.executable)
    if (part := old or new) and part.kind == "mentioned":  # perhaps only the mention came or went
        return key_of(name.encode()) in (after if old else before).absent
    return True


def changes_between(before: Snapshot, after: Snapshot) -> list[Change]:
    names = sorted(before.parts.keys() | after.parts.keys())
    return [
        Change(name, before.parts.get(name), after.parts.get(name))
        for name in names
        if _differs(name, before, after)
    ]


def _lines(part: Part | None, read: Read) -> list[str] | None:
    content = read(part.key) if part else b""
    return None if content is None else storable(content).decode(errors="replace").splitlines()


def _is_growth(change: Change, read: Read) -> bool:
    """Tells whether this is memory that has gained lines and lost none."""
    if not change.name.lower().startswith(("memory/", "memory.md")) or not change.after:
        return False
    if not change.before:
        return change.name.startswith("memory/")
    old, new = _lines(change.before, read), _lines(change.after, read)
    rest = iter(new or ())
    return old is not None and len(new or ()) > len(old) and all(line in rest for line in old)


def _shared_start(old: list[str], new: list[str]) -> int:
    return sum(takewhile(bool, map(eq, old, new)))


def _diff(change: Change, read: Read) -> str:
    from difflib import unified_diff

    from skills_eval.review.masking import masked

    old, new = _lines(change.before, read), _lines(change.after, read)
    if old is None or new is None:
        return ""
    start = _shared_start(old, new)
    end = _shared_start(old[start:][::-1], new[start:][::-1])
    # Only the part that differs is compared, with a line on each side of it.
    old, new = (x[max(start - 1, 0) : len(x) - end + 1][:_LINES_COMPARED] for x in (old, new))
    lines = list(islice(unified_diff(old, new, n=1), 3, 4 + _DIFF_LINES))
    shown = [
        "…" if line.startswith("@@") else f"{line[0]} {clip(masked(line[1:]), _LINE_LENGTH)}"
        for line in lines[:_DIFF_LINES]
    ]
    return "\n".join([*shown, *(["…"] if len(lines) > _DIFF_LINES else [])])


def describe(changes: Iterable[Change], read: Read) -> tuple[list[AgentChange], dict[str, str]]:
    """Returns the changes as a report lists them, and their diffs. Grown memory comes last."""
    listed: dict[str, AgentChange] = {}
    grown, diffs = [], dict[str, str]()
    for change in changes:
        if _is_growth(change, read):
            grown.append(change.path)
        elif change.path not in listed:
            listed[change.path] = AgentChange(change.path, change.kind)
        if len(diffs) < _MOST_DIFFS and not (change.path in grown[-1:] and "/" in change.path):
            diffs[change.path] = _diff(change, read)
    notes = [path for path in grown if "/" in path]
    summary = [AgentChange(path, "grown") for path in grown if "/" not in path]
    summary += [AgentChange("memory/", "grown", len(notes))] if notes else []
    return [*listed.values(), *summary], {path: diff for path, diff in diffs.items() if diff}
