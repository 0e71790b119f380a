"""Finds the files that may define agents, wherever their tools keep them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from os.path import realpath
from pathlib import Path

from skills_eval.common.paths import SETTINGS_FILE
from skills_eval.team.config import CONFIG_NAMES

DATA_ENDINGS = (".yaml", ".yml", ".json")
_ENDINGS = (*DATA_ENDINGS, ".md", ".mdc", ".markdown", ".txt")
_RULE_FILES = (".cursorrules", ".windsurfrules", ".clinerules")
_TOOL_PLACES = {
    ".claude": ("agents", "skills"),
    ".cursor": ("rules", "agents"),
    ".github": ("copilot-instructions.md", "instructions", "agents", "chatmodes", "skills"),
    ".agents": ("skills",),
    ".windsurf": ("rules",),
}
# The file that makes its folder one agent, in order of preference, and the files that add to it.
_HEADS = ("agent.md", "agent.txt", "system_prompt.md", "instructions.md", "prompt.md")
_HEADS_ALONE = ("skill.md", "rule.md")
_PARTS = ("rules.md", "rule.md", "skills.md", "skill.md")
_PAPERWORK = re.compile(
    r"(readme|licen[cs]e|copying|notice|changelog|contributing|code_of_conduct|authors|自述)"
    r"([._-][a-z]{2}([_-][a-z]{2,4})?)?\.\w+|(requirements[\w-]*|robots|cmakelists)\.txt"
    r"|(package(-lock)?|[tj]sconfig[\w.]*|composer|_meta)\.json|pnpm-lock\.yaml"
)
_NEVER_ENTERED = ("node_modules", "__pycache__", "venv", "site-packages")
_DOCUMENTATION = ("docs", "doc", "references")
MAX_DEPTH = 40

OnError = Callable[[Path, str], None]


@dataclass(frozen=True, slots=True)
class Candidate:
    path: Path
    name: str
    parts: tuple[Path, ...] = ()
    # Among documents or a skill's resources, prose has to have front matter to be an agent.
    needs_front_matter: bool = False


def _name(path: Path) -> str:
    if path.name.lower() in (*_HEADS, *_HEADS_ALONE):
        return path.absolute().parent.name
    return re.sub(r"\.(agent|instructions|chatmode)$", "", path.stem).lstrip(".")


def _may_define(path: Path) -> bool:
    name = path.name.lower()
    if name in _RULE_FILES:
        return True
    ours = name in (*CONFIG_NAMES, SETTINGS_FILE)
    return name.endswith(_ENDINGS) and not (name[0] == "." or ours or _PAPERWORK.fullmatch(name))


class _Walk:
    def __init__(self, on_error: OnError) -> None:
        self.on_error = on_error

    def folder(self, path: Path, depth: int, deep: bool, strict: bool) -> Iterator[Candidate]:
        try:
            entries = sorted(path.iterdir())
            folders = [entry for entry in entries if entry.is_dir()]
        except OSError as error:
            self.on_error(path, f"{error.strerror}. Check its permissions.")
            return
        files = [f for f in sorted({*entries} - {*folders}) if _may_define(f) and self._honest(f)]
        if whole := self._as_one(files):
            yield whole
            files = [file for file in files if file != whole.path and file not in whole.parts]
            strict = depth > 0 or whole.path.name.lower() in _HEADS_ALONE
        if depth == 0 or deep:
            yield from (Candidate(file, _name(file), (), strict) for file in files)
            for inner in folders:
                yield from self._inner(inner, depth + 1, deep, strict)

    def _inner(self, path: Path, depth: int, deep: bool, strict: bool) -> Iterator[Candidate]:
        if depth > MAX_DEPTH:
            self.on_error(path, f"nested deeper than {MAX_DEPTH} folders. Name it directly.")
        elif path.name in _TOOL_PLACES:
            for place in (path / name for name in _TOOL_PLACES[path.name]):
                if place.is_dir():
                    yield from self.folder(place, depth, not place.is_symlink(), False)
                elif place.exists() and self._honest(place):
                    yield Candidate(place, _name(place))
        elif path.name == "skills" and not deep:  # an OpenClaw workspace
            yield from self.folder(path, depth, not path.is_symlink(), True)
        elif not (path.name.startswith(".") or path.name in _NEVER_ENTERED):
            # A linked folder counts as one agent at most, so no link leads us round or far away.
            deeper = deep and not path.is_symlink()
            yield from self.folder(path, depth, deeper, strict or path.name in _DOCUMENTATION)

    def _honest(self, file: Path) -> bool:
        """A link named agent.md could otherwise pass off a key file as a prompt."""
        if file.is_symlink() and not _may_define(Path(realpath(file))):
            self.on_error(file, "a link to another kind of file. Replace it with the definition.")
            return False
        return True

    @staticmethod
    def _as_one(files: list[Path]) -> Candidate | None:
        by_name = {file.name.lower(): file for file in files}
        head = next((by_name[name] for name in (*_HEADS, *_HEADS_ALONE) if name in by_name), None)
        if head is None:
            return None
        parts = (by_name[name] for name in _PARTS if name in by_name and by_name[name] != head)
        return Candidate(head, _name(head), tuple(parts))


def find_candidates(target: Path, recursive: bool, on_error: OnError) -> list[Candidate]:
    if not target.is_dir():
        return [Candidate(target, _name(target))]
    return list(_Walk(on_error).folder(target, 0, recursive, False))
