"""Tells when one trial has taken more than its share of the disk."""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from skills_eval.environments.sandbox.process import MB


class DiskShare:
    """The share is `limit_mb`, or half of what is free, on top of the `copied` bytes."""

    def __init__(self, folders: Sequence[Path], limit_mb: int, copied: int = 0) -> None:
        self._folders = folders
        self._free_at_start = self._free()
        self._share = min(limit_mb * MB, self._free_at_start // 2)
        self._copied = copied

    def is_exceeded(self) -> bool:
        """Returns whether the folders have outgrown the share.

        Their files are counted only once that much has gone from the disk, which is quick to see.
        """
        if self._free_at_start - self._free() <= self._share:
            return False
        total = 0
        folders = list(map(str, self._folders))
        for folder in folders:
            with suppress(OSError):  # it has just been removed
                for entry in os.scandir(folder):
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
                    else:
                        total += entry.stat(follow_symlinks=False).st_size
        return total - self._copied > self._share

    def _free(self) -> int:
        return shutil.disk_usage(self._folders[-1].parent).free
