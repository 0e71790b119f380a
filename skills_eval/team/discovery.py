"""Finds the files that may define agents, wherever their tools keep them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from os.path import realpath
from pathlib import Path

from skills_eval.common.paths import SETTINGS_FILE
from skills_eval.team.config import CONFIG_NAMES

DATA_ENDINGS = (".yaml", ".yml", ".json")
RULE_FILES = (".cursorrules", ".windsurfrules", ".clinerules")
SKILL_FILE = "skill.md"
_ENDINGS = (*DATA_ENDINGS, ".md", ".mdc", ".markdown", ".txt", ".toml")
_TOOL_PLACES = {
    ".agents": ("skills",),
    ".claude": ("agents", "skills"),
    ".codex": ("agents", "skills"),
    ".cursor": ("rules", "agents", "skills"),
    ".gemini": ("agents", "skills"),
    ".github": ("copilot-instructions.md", "instructions", "agents", "chatmodes", "skills"),
    ".opencode": ("agent", "agents", "skill", "skills"),
    ".windsurf": ("rules",),
}
# The file that makes its folder one definition, in order of preference, and those that add to it.
_MAIN_FILES = (
    *("agent.md", "agent.txt", "system_prompt.md"),
    *(SKILL_FILE, "instructions.md", "prompt.md", "rule.md"),
)
_PARTS = ("rules.md", "rule.md", "skills.md", SKILL_FILE)
_PROJECT_FILE = re.compile(
    r"(readme|licen[cs]e|copying|notice|changelog|contributing|code_of_conduct|authors|自述)"
    r"([._-][a-z]{2}([_-][a-z]{2,4})?)?\.\w+|(requirements[\w-]*|robots|cmakelists)\.txt"
    r"|(package(-lock)?|[tj]sconfig[\w.]*|composer|_meta)\.json|pnpm-lock\.yaml"
)
# Letter case matters here: SECURITY.md is a policy, and security.md an agent.
_LIKELY_PROJECT_FILE = re.compile(
    r"LICEN[CS]E|NOTICE|COPY(ING|RIGHT)|README|CHANGE(S|LOG)|CONTRIBUT|TEMPLATE|\bOFL\b"
    r"|^(SECURITY|SUPPORT|GOVERNANCE|MAINTAINERS|CREDITS|PATENTS|PRIVACY|ROADMAP|RELEASE)\b"
    r"|(?i:(licen[cs]es?|notices?|release.notes|code.of.conduct|许可证|许可协议)\.\w+$)"
)
_NEVER_ENTERED = ("node_modules", "__pycache__", "venv", "site-packages")
_DOCUMENTATION = ("docs", "doc", "references", "licenses")
MAX_DEPTH = 40

OnError = Callable[[Path, str], None]


class _Accept(IntEnum):
    """Which files of a folder may be definitions, from the most to the fewest."""

    ANY = 0
    WITH_FRONT_MATTER = 1
    SKILLS = 2  # inside a skill, every file but another SKILL.md is its resource


@dataclass(frozen=True, slots=True)
class Candidate:
    path: Path
    name: str
    parts: tuple[Path, ...] = ()
    needs_front_matter: bool = False  # without it, the file is taken for a document


def _name(path: Path) -> str:
    if path.name.lower() in _MAIN_FILES:
        return path.absolute().parent.name
    return re.sub(r"\.(agent|instructions|chatmode)$", "", path.stem).lstrip(".")


def _may_define(path: Path) -> bool:
    name = path.name.lower()
    if name in RULE_FILES:
        return True
    ours = name in (*CONFIG_NAMES, SETTINGS_FILE)
    return name.endswith(_ENDINGS) and not (name[0] == "." or ours or _PROJECT_FILE.fullmatch(name))


def _single_file(path: Path, accept: _Accept) -> Candidate:
    doubtful = accept > _Accept.ANY or bool(_LIKELY_PROJECT_FILE.search(path.name))
    return Candidate(path, _name(path), (), doubtful)


def _whole_folder(files: list[Path]) -> Candidate | None:
    """Returns the one definition that a folder's files make up, if they do."""
    by_name = {file.name.lower(): file for file in files}
    main = next((by_name[name] for name in _MAIN_FILES if name in by_name), None)
    if main is None:
        return None
    parts = (by_name[name] for name in _PARTS if name in by_name and by_name[name] != main)
    return Candidate(main, _name(main), tuple(parts))


class _Walk:
    def __init__(self, on_error: OnError) -> None:
        self.on_error = on_error

    def folder(self, path: Path, depth: int, deep: bool, accept: _Accept) -> Iterator[Candidate]:
        try:
            entries = sorted(path.iterdir())
            folders = [entry for entry in entries if entry.is_dir()]
        except OSError as error:
            self.on_error(path, f"{error.strerror}. Check its permissions.")
            return
        files = sorted({*entries} - {*folders})
        if accept == _Accept.SKILLS:
            files = [file for file in files if file.name.lower() == SKILL_FILE]
        files = [file for file in files if _may_define(file) and self._safe_to_read(file)]
        if whole := _whole_folder(files):
            yield whole
            files = [file for file in files if file != whole.path and file not in whole.parts]
            if whole.path.name.lower() == SKILL_FILE:
                files, accept = [], _Accept.SKILLS
            elif depth > 0 or whole.path.name.lower() == "rule.md":
                accept = _Accept.WITH_FRONT_MATTER
        if depth == 0 or deep:
            yield from (_single_file(file, accept) for file in files)
            for inner in folders:
                yield from self._subfolder(inner, depth + 1, deep, accept)

    def _subfolder(
        self, path: Path, depth: int, deep: bool, accept: _Accept
    ) -> Iterator[Candidate]:
        stricter = max(accept, _Accept.WITH_FRONT_MATTER)
        if depth > MAX_DEPTH:
            self.on_error(path, f"nested deeper than {MAX_DEPTH} folders. Name it directly.")
        elif path.name in _TOOL_PLACES:
            for place in (path / name for name in _TOOL_PLACES[path.name]):
                if place.is_dir():
                    yield from self.folder(place, depth, not place.is_symlink(), _Accept.ANY)
                elif place.exists() and self._safe_to_read(place):
                    yield Candidate(place, _name(place))
        elif path.name == "skills" and not deep:  # an OpenClaw workspace
            yield from self.folder(path, depth, not path.is_symlink(), stricter)
        elif not (path.name.startswith(".") or path.name in _NEVER_ENTERED):
            # A linked folder counts as one agent at most, so no link leads us round or far away.
            deeper = deep and not path.is_symlink()
            documents = path.name.lower() in _DOCUMENTATION
            yield from self.folder(path, depth, deeper, stricter if documents else accept)

    def _safe_to_read(self, file: Path) -> bool:
        """Reports a link to another kind of file, which could pass off a key as a prompt."""
        if file.is_symlink() and not _may_link_to(file, Path(realpath(file))):
            self.on_error(file, "a link to another kind of file. Replace it with the definition.")
            return False
        return True


def _may_link_to(link: Path, target: Path) -> bool:
    # Credentials are often TOML, which read as Markdown would all become the prompt.
    return _may_define(target) and (target.suffix.lower() != ".toml" or link.suffix == ".toml")


def find_candidates(target: Path, recursive: bool, on_error: OnError) -> list[Candidate]:
    """Returns the files under `target` that may hold definitions."""
    if not target.is_dir():
        return [Candidate(target, _name(target))]
    return list(_Walk(on_error).folder(target, 0, recursive, _Accept.ANY))
