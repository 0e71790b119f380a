"""Gives a trial the user's own instructions, memory, skills and settings."""

import os
import re
import stat
from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Protocol

from skills_eval.agents.programs.portable import refuse_key_in_file
from skills_eval.environments.key_files import is_key_file
from skills_eval.environments.throwaway.contents import FOLDER, Contents, Entry, workspace_contents
from skills_eval.environments.throwaway.copy import write
from skills_eval.inputs.settings.sandbox import SandboxSettings

_LARGEST_HELD = 2**20


class Places(Protocol):
    """Where a confined program has its workspace and its home."""

    @property
    def path(self) -> Path: ...

    @property
    def home(self) -> Path: ...


class HomeFiles:
    """Files by their place in a private home. Key files and a skill's `evals/` are left out.

    All but large files are read once, so that an edit during a run reaches none of its trials.
    """

    def __init__(
        self, workspace: Path, settings: SandboxSettings, without_skills: Iterable[str]
    ) -> None:
        self.workspace, self.home = workspace, Path.home()  # the user's own
        self._settings = settings
        self._absent = [f"skills/{name}" for name in without_skills]
        self._links: dict[str, Path] = {}
        self._contents: Contents = {}
        self._origins: dict[str, Path] = {}

    @property
    def sources(self) -> list[Path]:
        return list(self._origins.values())

    def add(self, place: str, source: Path, without: Iterable[str] = ()) -> None:
        """Adds a file or a folder, if it exists. `source` itself may be a link."""
        if not source.exists() or is_key_file(source) or is_key_file(source.resolve()):
            return
        if place.partition("/")[2] in self._absent:
            return
        self._contents |= {str(parent): FOLDER for parent in PurePosixPath(place).parents[-2::-1]}
        if source.resolve().is_relative_to(self.workspace):
            # A skill that is being written there. The trial's copy of it has no suites.
            self._links[place] = source.resolve().relative_to(self.workspace)
            return
        if source.is_dir():
            hidden = map(source.joinpath, [*without, *self._absent])  # a plugin holds skills too
            inner = workspace_contents(source, self._settings, hidden, ())
            added = {place: FOLDER} | {f"{place}/{name}": entry for name, entry in inner.items()}
        else:
            added = {place: Entry(stat.S_IFREG | 0o644, source, source.stat().st_size)}
        for name, entry in added.items():
            self._contents[name] = entry
            if isinstance(entry.source, Path):
                self._origins[name] = entry.source
                if entry.size <= _LARGEST_HELD:
                    self._contents[name] = replace(entry, source=entry.source.read_bytes())

    def add_matches(self, place: str, folder: Path, globs: Iterable[str]) -> None:
        """Adds what matches in `folder`, apart from hidden names, which the programs manage."""
        for source in sorted(path for glob in globs for path in folder.glob(glob)):
            if not source.name.startswith("."):
                self.add(f"{place}/{source.relative_to(folder).as_posix()}", source)

    def write(self, folder: Places) -> None:
        for place, entry in self._contents.items():
            if not os.path.lexists(folder.home / place):
                write(folder.home / place, FOLDER if entry == FOLDER else entry)  # once pickled
        for place, target in self._links.items():
            if not os.path.lexists(folder.home / place):
                (folder.home / place).symlink_to(folder.path / target)

    def write_settings(self, path: Path, text: str, folder: Places) -> None:
        """Writes settings in which paths into the workspace and home lead to the trial's own."""
        moved = {str(self.workspace): str(folder.path), str(self.home): str(folder.home)}
        moved[str(folder.path)] = str(folder.path)  # temporary folders may lie in the home
        old = "|".join(map(re.escape, sorted(moved, key=len, reverse=True)))
        text = re.sub(rf"(?<![\w.-])(?:{old})(?![\w.-])", lambda found: moved[found[0]], text)
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode())

    def portable(
        self, without_keys: Callable[[str, Path], bytes | None] = lambda *_: None
    ) -> "HomeFiles":
        """Returns a copy that holds every file's content. Raises InputError if one has a key."""
        sent = copy(self)
        sent._origins, sent._contents = {}, dict(self._contents)
        for place, source in self._origins.items():
            entry = self._contents[place]
            content = without_keys(place, source)
            if content is None:
                content = source.read_bytes() if isinstance(entry.source, Path) else entry.source
            refuse_key_in_file(source, content)
            sent._contents[place] = replace(entry, source=content)
        return sent
