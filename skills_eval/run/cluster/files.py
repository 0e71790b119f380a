"""Collects the files that workers need, and writes them on a worker.

Each keeps its absolute path below the worker's own folder, so relative paths hold there too.
"""

import os
import stat
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from skills_eval.agents.programs.portable import Portable, refuse_key_in_file
from skills_eval.common.paths import RESULTS_DIR
from skills_eval.environments.sandbox.policy import home_folder, real
from skills_eval.environments.throwaway.contents import (
    FOLDER,
    Contents,
    Entry,
    entry_of,
    list_folder,
    without_key_files,
)
from skills_eval.inputs.settings.sandbox import SandboxSettings
from skills_eval.model.agent import Agent
from skills_eval.model.errors import InputError
from skills_eval.model.folder import glob_matcher
from skills_eval.run.trial import Variant

_NOT_CODE = [".git", "__pycache__", ".private-env", "smartness-eval.y*ml", f"**/{RESULTS_DIR}"]


class File(NamedTuple):
    mode: int  # with the type
    content: bytes  # or a link's target
    modified_ns: int = 0


def below(root: Path, path: str | Path) -> Path:
    """Returns where one of the coordinator's absolute paths lies on a worker."""
    return root / Path(path).relative_to("/")


class Collection:
    """Files by their real path. Raises InputError for one that must not or cannot be sent."""

    def __init__(self, settings: SandboxSettings) -> None:
        self.files: dict[str, File] = {}
        self._settings = settings
        self._cleaned: dict[Path, bytes] = {}

    def clean_settings(self, agent: Agent, variant: Variant) -> None:
        """Has the settings files of an agent's program sent without keys, if they are added."""
        if isinstance(agent, Portable):
            own = {place: Path(variant.agent.workspace or "", place) for place in agent.bookkeeping}
            laid_over = {place: Path(source) for place, source in variant.files.items() if source}
            for place, source in (*own.items(), *laid_over.items()):
                if (content := agent.without_keys(place, source)) is not None:
                    self._cleaned[real(source)] = content

    def add_listed(self, folder: Path, contents: Contents) -> None:
        folder = real(folder)
        for place, entry in {"": FOLDER, **contents}.items():
            self._add(folder / place, entry)

    def add(self, paths: Iterable[str | Path]) -> None:
        """Adds files, or whole folders as a case's fixture would copy them."""
        for path in map(real, paths):
            if path.is_dir():
                self.add_listed(path, list_folder(path, self._settings, lambda *_: False, []))
            elif entry := entry_of(path):
                self._add(path, entry)

    def add_code_folder(self, folder: Path) -> None:
        """Adds what a program may read in a folder, but for keys and virtual environments."""
        if home_folder().is_relative_to(real(folder)):
            raise InputError(
                f"{folder} holds your home folder, which is never sent to a cluster. Give the "
                "agent and the suite a folder of their own."
            )
        unwanted = glob_matcher([*_NOT_CODE, *self._settings.leave_out])

        def left_out(place: str, source: Path) -> bool:
            return bool(unwanted(place)) or os.access(source / "pyvenv.cfg", os.F_OK)

        self.add_listed(folder, without_key_files(folder, self._settings, left_out, []))

    def _add(self, path: Path, entry: Entry) -> None:
        if str(path) in self.files:
            return
        if isinstance(entry.source, bytes):
            self.files[str(path)] = File(entry.mode, entry.source)
            return
        content = self._cleaned[path] if path in self._cleaned else entry.source.read_bytes()
        refuse_key_in_file(path, content)
        self.files[str(path)] = File(entry.mode, content, entry.source.stat().st_mtime_ns)


def write_files(root: Path, files: dict[str, File]) -> None:
    for name, file in files.items():
        path = below(root, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if stat.S_ISDIR(file.mode):
            path.mkdir(exist_ok=True)
        elif stat.S_ISLNK(file.mode):
            path.symlink_to(os.fsdecode(file.content))
        else:
            path.write_bytes(file.content)
            path.chmod(stat.S_IMODE(file.mode))
            os.utime(path, ns=(0, file.modified_ns))
