"""Holds the files and the copies that the variants of one run share."""

import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from skills_eval.environments.throwaway.cleanup import temporary_root
from skills_eval.environments.throwaway.contents import Contents, Entry
from skills_eval.environments.throwaway.copy import Copy, write
from skills_eval.model.errors import RunStopped


class Stock:
    """Variants differ in few files, so one's copy is soon made another's. Threads may share one."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._resources = ExitStack()
        self._root: Path | None = None
        self._closed = False
        self._kept: dict[Path, Entry] = {}
        self._idle: list[Copy] = []

    @property
    def root(self) -> Path:
        with self._lock:
            if self._closed:
                raise RunStopped("The run was stopped.")
            self._root = self._root or self._resources.enter_context(temporary_root())
            return self._root

    def new_folder(self) -> Path:
        with self._lock:
            return Path(tempfile.mkdtemp(prefix="", dir=self.root))

    def keep(self, listed: Contents) -> Contents:
        """Returns the listing with each file as it was when first kept, so no later edit counts."""
        contents = {}
        with self._lock:
            store = self.new_folder()
            for place, entry in listed.items():
                with suppress(FileNotFoundError):  # the live agent has just removed it
                    contents[place] = self._kept_entry(entry, store)
        return contents

    @contextmanager
    def copy(self) -> Iterator[Copy]:
        """Lends a folder, which still holds what its last trial left."""
        with self._lock:
            copy = self._idle.pop() if self._idle else Copy(self.new_folder() / "workspace")
        try:
            yield copy
        finally:
            self._idle.append(copy)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._resources.close()

    def _kept_entry(self, entry: Entry, store: Path) -> Entry:
        if not isinstance(entry.source, Path):
            return entry
        if entry.source not in self._kept:
            write(kept := store / str(len(self._kept)), entry)
            self._kept[entry.source] = replace(entry, source=kept, size=kept.stat().st_size)
        return self._kept[entry.source]
