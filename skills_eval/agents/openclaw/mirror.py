"""Keeps the twin's workspace a copy of the real one, without answers and key files."""

import heapq
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import translate
from math import inf
from pathlib import Path

from filelock import FileLock

from skills_eval.common.paths import RESULTS_DIR
from skills_eval.inputs.files import read_text
from skills_eval.inputs.settings.workspace import holds_example
from skills_eval.model.errors import AgentUnavailable, InputError

MARKER = ".smartness-eval-copy"  # nothing is ever deleted from a folder that lacks it
MAX_FILE_BYTES = 2 * 2**20  # OpenClaw's own limit for instruction files
MAX_TOTAL_BYTES = 200 * 2**20
MAX_ENTRIES = 20_000

_FIRST = ("skills", ".agents", "memory")
_NEVER = (".*", "node_modules", "__pycache__", "venv", "smartness-eval.y*ml")
_KEY_FILES = (
    *("*.env", "*.pem", "*.key", "*.p12", "id_rsa*", "id_ed25519*", "id_ecdsa*"),
    *("credentials", "credentials.*", "secrets", "secrets.*", "openclaw.json*"),
)
_NOT_COPIED = re.compile("|".join(map(translate, _NEVER + _KEY_FILES)), re.IGNORECASE)
_DATA_SUFFIXES = (".yaml", ".yml", ".json", ".jsonl", ".ndjson", ".csv", ".tsv")
# A key or column that marks a suite, a stored run or a list of tasks with their answers.
_ANSWERS = re.compile(
    r"(?:^|[{,;|\t-]) {0,40}[\"']?"
    r"(?:expected[\w ]{0,30}|checks|reference|answer|outputs|task_results|期望|预期|答案)"
    r"[\"']? {0,3}(?:[.:,;|\t]|$)",
    re.IGNORECASE | re.MULTILINE,
)


def _holds_answers(path: Path) -> bool:
    if path.suffix.lower() not in _DATA_SUFFIXES:
        return False
    try:
        return bool(_ANSWERS.search(read_text(path)))
    except InputError:
        return True  # there is no telling


@dataclass(slots=True)
class Selection:
    """Chooses the files to copy: instructions, skills and memory first, then the shallowest."""

    roots: Sequence[Path]  # links are followed into these alone
    barred: Sequence[Path]
    files: dict[Path, Path] = field(default_factory=dict)  # place in the copy -> original
    complete: bool = True
    _entries: int = 0
    _bytes: float = 0

    def add(self, folder: Path, place: Path = Path()) -> None:
        waiting = [(False, 0, place, folder)]
        while waiting and self.complete:
            _, depth, place, folder = heapq.heappop(waiting)
            for name, source in self._children(folder):
                inner = place / name
                if not source.is_dir():
                    self._add_file(inner, source)
                elif not folder.is_relative_to(source):
                    later = inner.parts[0] not in _FIRST
                    heapq.heappush(waiting, (later, depth + 1, inner, source))

    def _children(self, folder: Path) -> Iterator[tuple[str, Path]]:
        try:
            children = sorted(folder.iterdir())
        except OSError:
            return  # the agent cannot read it either
        for child in children:
            self._entries += 1
            self.complete &= self._entries <= MAX_ENTRIES and self._bytes <= MAX_TOTAL_BYTES
            source = Path(os.path.realpath(child))
            if self.complete and self._allowed(child.name, source):
                yield child.name, source

    def _allowed(self, name: str, source: Path) -> bool:
        root = next((root for root in self.roots if source.is_relative_to(root)), None)
        if root is None:
            return False
        names = {name, *source.relative_to(root).parts} - {".agents"}
        return (
            not any(map(_NOT_COPIED.match, names))
            and not any(source.is_relative_to(folder) for folder in self.barred)
            and os.access(source, os.R_OK)
            and not _is_this_skills_inside(source)
        )

    def _add_file(self, place: Path, source: Path) -> None:
        size = source.stat().st_size if source.is_file() else inf
        if size <= MAX_FILE_BYTES:
            self._bytes += size
            if not _holds_answers(source):
                self.files[place] = source


def _is_this_skills_inside(path: Path) -> bool:
    """Its source computes the answers. Its manifest stays, so that the skill list is the same."""
    return path.name != "SKILL.md" and holds_example(path.parent)


def select(workspace: Path, state: Path, agent_folder: Path, linked: Sequence[Path]) -> Selection:
    """`linked` are the folders outside the workspace from which OpenClaw loads linked skills."""
    barred = [(workspace / RESULTS_DIR).resolve()]
    if state == workspace:
        raise AgentUnavailable(
            f"The agent's workspace is OpenClaw's state folder {state}, which holds its keys. "
            "Give the agent a workspace of its own."
        )
    if state.is_relative_to(workspace):
        barred.append(state)
    selection = Selection([workspace, *linked], barred)
    # Skills that the agent has learned live beside its database, and yield to all others.
    learned = (agent_folder / "workshop-skills").resolve()
    extra = Selection([learned], [])
    for skill in learned.glob("*/SKILL.md"):
        name = skill.parent.name
        if not any((top / "skills" / name).exists() for top in (state, workspace / ".agents")):
            extra.add(skill.parent, Path(".agents", "skills", name))
    selection.add(workspace)
    selection.files |= extra.files
    return selection


def _remove_strays(folder: Path, wanted: set[Path]) -> None:
    for path in folder.iterdir():
        if path.is_dir() and not path.is_symlink():
            _remove_strays(path, wanted)
            if not any(path.iterdir()):
                path.rmdir()
        elif path.is_symlink() or path not in wanted:
            path.unlink()


def _copy(source: Path, target: Path) -> None:
    """An unchanged file is left alone, as each write makes OpenClaw reload its skills."""
    try:
        content = source.read_bytes()
    except FileNotFoundError:
        return  # the agent is at work, and has just removed it
    if target.is_file() and target.read_bytes() == content:
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(content)


def synchronize(folder: Path, files: dict[Path, Path]) -> None:
    """Also undoes whatever OpenClaw has written there, such as memories of earlier runs."""
    marker = folder / MARKER
    try:
        if folder.is_symlink() or (not marker.exists() and any(folder.glob("*"))):
            raise AgentUnavailable(
                f"{folder} is where the twin works, but it is not a copy that smartness-eval "
                "made. Move it away."
            )
        folder.mkdir(mode=0o700, exist_ok=True)
        marker.touch()
        with FileLock(folder / f"{MARKER}.lock") as lock:
            kept = {marker, Path(lock.lock_file), *(folder / place for place in files)}
            _remove_strays(folder, kept)
            for place, source in files.items():
                _copy(source, folder / place)
            # Or OpenClaw would take the copy for a new workspace, and start its first-run ritual.
            (folder / "memory").mkdir(exist_ok=True)
    except OSError as error:
        raise AgentUnavailable(
            f"The workspace cannot be copied to {folder} ({error}). Check space and permissions."
        ) from None
