"""Lists the processes below one that adopts its orphans, without reading all the others again."""

import os
import threading
from contextlib import suppress

import psutil


class Descendants:
    """No process can enter or leave such a tree, so each of the machine's is looked at once."""

    def __init__(self, root: int) -> None:
        self.root = root
        self._lock = threading.Lock()
        # By pid and the inode of its folder in /proc, which a later holder of the pid lacks.
        self._known: dict[tuple[int, int], psutil.Process | None] = {}

    def find(self) -> set[psutil.Process]:
        with self._lock, os.scandir("/proc") as entries:
            keys = [(int(entry.name), entry.inode()) for entry in entries if entry.name.isdigit()]
            self._known = {key: self._known[key] for key in keys if key in self._known}
            self._place([key for key in keys if key not in self._known])
            return set(filter(None, self._known.values()))

    def _place(self, keys: list[tuple[int, int]]) -> None:
        """Notes which are below the root. One whose parent has just ended waits for next time."""
        new: dict[int, list[tuple[tuple[int, int], psutil.Process]]] = {}
        for key in keys:
            with suppress(psutil.Error):
                process = psutil.Process(key[0])
                new.setdefault(process.ppid(), []).append((key, process))
        parents = [(self.root, True), (0, False)]
        parents += ((pid, bool(ours)) for (pid, _), ours in self._known.items())
        for parent, is_ours in parents:
            for key, process in new.pop(parent, ()):
                self._known[key] = process if is_ours else None
                parents.append((process.pid, is_ours))
