"""Finds what cases can be drafted for: the rules, remembered facts and skills of a workspace."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from skills_eval.common.digest import digest, file_digest
from skills_eval.drafting.passages import split_passages
from skills_eval.environments.throwaway.contents import FOLDER, workspace_contents
from skills_eval.environments.throwaway.prompt import INSTRUCTION_FILES
from skills_eval.inputs.files import read_text
from skills_eval.inputs.settings.model import Settings
from skills_eval.inputs.settings.workspace import holds_example
from skills_eval.workspace.skill_roots import Host
from skills_eval.workspace.skills import Skill, agent_skills, host_of

Kind = Literal["rule", "fact", "skill"]

# Of the names in one group, a program reads the first that exists.
_FILES: dict[Host, Sequence[str]] = {
    "openclaw": ("AGENTS.md", "SOUL.md", "IDENTITY.md", "TOOLS.md", "USER.md", "MEMORY.md"),
    "claude-code": ("CLAUDE.md .claude/CLAUDE.md AGENTS.md", "CLAUDE.local.md"),
    "codex": ("AGENTS.override.md AGENTS.md",),
    "model": INSTRUCTION_FILES,
}
_FACT_FILES = ("IDENTITY.md", "USER.md", "MEMORY.md")
_SCRIPT_ENDINGS = (".py", ".sh", ".js", ".mjs", ".ts", ".rb")
_NOT_THE_SKILLS_OWN = {"node_modules", "venv", ".venv"}


@dataclass(frozen=True, slots=True)
class Subject:
    """A rule, a fact or a skill."""

    kind: Kind
    id: str  # changes with its text or a skill's files, and not with its place in a file
    place: str  # its file or folder, from the workspace
    text: str  # of a skill: its name
    line: int = 0
    context: Sequence[str] = ()
    spans: list[range] = field(default_factory=list)  # of lines, for each time that it is said
    skill: Skill | None = None

    @property
    def source(self) -> str:
        return f"{self.place}:{self.line}" if self.line else self.place


class Subjects:
    """Reads only what a trial's copy of the workspace holds, so no key file and no suite."""

    def __init__(self, root: Path, settings: Settings, started_in: Path, hidden: Sequence[str]):
        self._root = root
        self._contents = workspace_contents(root, settings.sandbox, map(Path, hidden), [])
        self._places = sorted(self._contents)
        self._lines: dict[str, list[str]] = {}
        for group in _FILES[host_of(settings.agent.spec)]:
            if name := next(filter(self._is_file, group.split()), None):
                self._lines[name] = read_text(root / name).splitlines()
        self.skills = [
            skill
            for skill in agent_skills(settings.agent, started_in)
            if not holds_example(skill.folder)  # this program's own skill
        ]
        passages = (subject for name in self._lines for subject in self._passages(name))
        self.all = [*passages, *map(self._of_skill, self.skills)]

    def can_take_out(self, subject: Subject) -> bool:
        return subject.place in self._contents

    def without(self, subject: Subject) -> str | None:
        """Returns the new text of the file that held the subject, or None for a skill's folder."""
        if subject.skill:
            return None
        gone = {number for span in subject.spans for number in span}
        lines = enumerate(self._lines[subject.place])
        return "".join(f"{line}\n" for n, line in lines if n not in gone)

    def files_of(self, folder: str) -> list[Path]:
        """Returns the files of a skill's folder apart from SKILL.md, its scripts first."""
        start, end = (bisect_left(self._places, folder + mark) for mark in "/0")  # 0 follows /
        places = map(Path, self._places[start:end])
        own = [
            self._root / place
            for place in places
            if self._is_file(str(place))
            and place.name != "SKILL.md"
            and _NOT_THE_SKILLS_OWN.isdisjoint(place.parts)
        ]
        return sorted(own, key=lambda path: path.suffix not in _SCRIPT_ENDINGS)

    def _is_file(self, place: str) -> bool:
        return self._contents.get(place, FOLDER) is not FOLDER and (self._root / place).is_file()

    def _passages(self, name: str) -> Iterator[Subject]:
        kind: Kind = "fact" if name in _FACT_FILES else "rule"
        found: dict[str, Subject] = {}
        for passage in split_passages(self._lines[name]):
            text = passage.text(self._lines[name])
            key = f"{kind}-{digest(name, text.split())[:8]}"
            new = Subject(kind, key, name, text, passage.start + 1, passage.context)
            found.setdefault(key, new).spans.append(range(passage.start, passage.end))
        return iter(found.values())

    def _of_skill(self, skill: Skill) -> Subject:
        inside = skill.folder.is_relative_to(self._root)
        place = skill.folder.relative_to(self._root) if inside else skill.folder
        name = re.sub(r"[^\w-]+", "-", skill.name)
        files = [skill.file.path, *self.files_of(str(place))]
        version = digest(sorted((path.name, file_digest(path)) for path in files))[:8]
        return Subject("skill", f"skill-{name}-{version}", str(place), skill.name, skill=skill)
