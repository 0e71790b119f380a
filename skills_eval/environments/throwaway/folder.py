"""One trial's folder, in which programs run confined."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from skills_eval.environments.programs.sandbox import ProgramSandbox
from skills_eval.environments.sandbox.process import MB, Outcome
from skills_eval.environments.throwaway.changes import find_changes
from skills_eval.environments.throwaway.copy import Copy, scan
from skills_eval.model.folder import FileChange, Folder


class ThrowawayFolder(Folder):
    """Implements `Folder`, whose methods are documented there."""

    def __init__(
        self, copy: Copy, private: Path, sandbox: ProgramSandbox, bookkeeping: Sequence[str]
    ) -> None:
        self.path, self.home, self.tmp = copy.path, private / "home", private / "tmp"
        for folder in (self.home, self.tmp):
            folder.mkdir()
        self._copy = copy
        self._sandbox = sandbox
        self._bookkeeping = bookkeeping
        self._free_at_start = self._free_bytes()

    def run(
        self,
        argv: Sequence[str | Path],
        *,
        timeout: float,
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
        readable: Iterable[Path] = (),
        writable: Iterable[Path] = (),
        ports: Iterable[int] = (),
    ) -> Outcome:
        command = self._sandbox.command(
            argv,
            cwd=self.path,
            home=self.home,
            tmp=self.tmp,
            env={"OPENCLAW_WORKSPACE": str(self.path), **(env or {})},
            readable=readable,
            writable=writable,
            ports=ports,
        )
        return self._sandbox.run(
            command, timeout=timeout, stdin=stdin, disk_is_full=self.disk_is_full
        )

    def changes(self) -> list[FileChange]:
        return find_changes(self._copy, self._bookkeeping)

    def _free_bytes(self) -> int:
        status = os.statvfs(self.home.parent)
        return status.f_bavail * status.f_frsize

    def disk_is_full(self) -> bool:
        """Returns whether the trial has added more than its share of the disk.

        The share is `disk_mb`, or half of what was free. Files are counted only once that much
        has gone from the disk, since other trials write there too.
        """
        share = min(self._sandbox.settings.disk_mb * MB, self._free_at_start // 2)
        if self._free_at_start - self._free_bytes() <= share:
            return False
        stamps = [stamp for top in (self.path, self.home, self.tmp) for stamp in scan(top).values()]
        copied = sum(entry.size for entry in self._copy.contents.values())
        return sum(stamp[-1] for stamp in stamps) - copied > share
