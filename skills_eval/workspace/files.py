"""Records the files that shape an agent: instructions, memory, skills, and what these name."""

import os
import re
import stat
from codecs import BOM_UTF8
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from msgspec import structs

from skills_eval.common.digest import file_digest
from skills_eval.common.text import printable
from skills_eval.environments.key_files import is_key_file
from skills_eval.environments.throwaway.contents import workspace_contents
from skills_eval.inputs.settings.sandbox import SandboxSettings
from skills_eval.inputs.settings.workspace import holds_example
from skills_eval.store.snapshots import key_of
from skills_eval.workspace.snapshot import Capture, Part, PartKind

_SHAPING = """
    AGENTS.md AGENTS.override.md SOUL.md IDENTITY.md USER.md TOOLS.md HEARTBEAT.md BOOTSTRAP.md
    CLAUDE.md CLAUDE.local.md MEMORY.md memory.md memory skills .agents/skills .codex/skills
    .claude/CLAUDE.md .claude/skills .claude/agents .claude/commands .claude/rules .claude/hooks
"""
_INSTALLED = ["node_modules", ".venv", "venv", ".DS_Store", ".clawhub", "memory/.dreams"]
_SETTINGS_SUFFIXES = (".json", ".jsonl", ".json5", ".toml", ".yaml", ".yml")  # may hold keys
_LARGEST_KEPT = 2**20
_HEADING = re.compile(rb"#(?<![^\r\n]#)#* [^\r\n]*")
_ASCII_MARKS = bytes(code for code in range(128) if not chr(code).isalnum())
_PATH = re.compile(r"(?<![\w/.-])(?:\./)?((?:[\w-][\w.-]{,80}/){,8}[\w-][\w.-]{,80}\.[a-z]{1,5})\b")


def count_words(content: bytes) -> int:
    """Returns the number of letters and digits outside headings."""
    body = _HEADING.sub(b"", content.removeprefix(BOM_UTF8))
    # Most of what does not count is ASCII, which goes far quicker as bytes.
    text = body.translate(None, _ASCII_MARKS).decode(errors="replace")
    return len(text if text.isascii() else re.sub(r"\W+", "", text))


def add_file(capture: Capture, name: str, kind: PartKind, path: Path) -> None:
    """Records a file. Of a large or binary one, or a program's settings, only the hash."""
    if printable(name) != name:  # not UTF-8, so it can be listed but not put back
        name, kind = printable(name), "source"
    with suppress(OSError):  # the live agent may have just removed it
        status = path.stat()
        if status.st_size > _LARGEST_KEPT:
            capture.snapshot.parts[name] = Part(kind, file_digest(path), words=status.st_size)
            return
        content = path.read_bytes()
        private = kind == "source" and path.suffix in _SETTINGS_SUFFIXES
        part = capture.add(name, kind, content, keep=not private and b"\0" not in content)
        part.executable = bool(status.st_mode & stat.S_IXUSR)
        if name.endswith(".md") and "skills/" not in name:
            part.words = count_words(content)


def add_sources(capture: Capture, sources: Iterable[Path], roots: Sequence[Path]) -> None:
    """Records the agent's own files, each named from the first of the roots that holds it."""
    for path in (source.absolute() for source in sources):
        root = next((root for root in roots if path.is_relative_to(root)), None)
        name = (
            str(path.relative_to(root)) if root else str(path).replace(f"{Path.home()}/", "~/", 1)
        )
        known = capture.snapshot.parts.get(name)
        if not is_key_file(path) and (not known or known.kind == "mentioned"):
            add_file(capture, name, "source", path)


class WorkspaceFiles:
    """Lists parts of a workspace as a trial's copy holds them: without keys, suites or graders."""

    def __init__(
        self, root: Path, limits: SandboxSettings, hidden: Sequence[Path], linked: Sequence[Path]
    ) -> None:
        self._root = root.resolve()
        self._hidden, self._linked = hidden, linked
        left_out = [*limits.leave_out, *_INSTALLED]
        self._limits = structs.replace(limits, leave_out=left_out, workspace_mb=2**20)

    def add_to(self, capture: Capture) -> None:
        files, link_targets = self._list(_SHAPING.split())
        files |= self._list(link_targets)[0]
        for name, path in files.items():
            add_file(capture, name, "file", path)
        named = set(self._named_paths(capture)) - files.keys()
        present = {name for name in named if os.path.isfile(self._root / name)}  # noqa: PTH113
        capture.snapshot.absent = sorted(key_of(name.encode()) for name in named - present)
        for name, path in self._list(present)[0].items():
            add_file(capture, name, "mentioned", path)

    def _named_paths(self, capture: Capture) -> Iterator[str]:
        """Yields what may be paths in the instructions and skills. Memory names too many."""
        for name, part in capture.snapshot.parts.items():
            if part.kind == "file" and not name.lower().startswith("memory"):
                text = capture.contents.get(part.key, b"").decode(errors="replace")
                # This skill's own manifest names the reports that runs write.
                is_skill = name.endswith("/SKILL.md") and not holds_example(
                    (self._root / name).parent
                )
                if "/" not in name or is_skill:
                    # Chinese text sets no space around a path.
                    readings = {text, re.sub(r"[^\x00-\x7f]", " ", text)}
                    found = {path for reading in readings for path in _PATH.findall(reading)}
                    yield from (path for path in found if not path.startswith("state/"))

    def _list(self, wanted: Collection[str]) -> tuple[dict[str, Path], set[str]]:
        """Returns the files at or below these places, and where their links lead."""
        if not wanted:
            return {}, set()
        places = {PurePosixPath(place) for place in wanted}
        ways = {parent for place in places for parent in place.parents}
        entered = {self._root / place for place in places | ways}
        others = [
            path
            for way in ways - places
            if (self._root / way).is_dir()
            for path in (self._root / way).iterdir()
            if path not in entered and not path.is_symlink()  # that would hide its target
        ]
        listed = workspace_contents(
            self._root, self._limits, [*self._hidden, *others], self._linked
        )
        files, targets, inside = {}, set(), set(map(str, places))
        for name, entry in listed.items():  # a folder comes before what it holds
            folder = name.rpartition("/")[0]
            if name not in inside and folder not in inside:
                continue
            inside.add(name)
            if isinstance(entry.source, Path):
                files[name] = entry.source
            elif stat.S_ISLNK(entry.mode):
                targets.add(os.path.normpath(Path(folder, os.fsdecode(entry.source))))
        return files, {target for target in targets if target != "." and target[0] != "/"}
