"""Tells one trial's processes from the others below a gateway, and holds them to the limits."""

import os
import signal
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from skills_eval.environments.programs.disk import DiskShare
from skills_eval.environments.sandbox.process import MB, Limit
from skills_eval.inputs.settings.sandbox import SandboxSettings

if TYPE_CHECKING:
    from psutil import Process


class TrialProcesses:
    """The processes that began after the trial did, and have been seen working in its folder."""

    def __init__(self, folder: Path, earlier: set["Process"], settings: SandboxSettings) -> None:
        self.limit: Limit = ""  # the first one that they passed
        self._folder = folder
        self._earlier = earlier
        self._settings = settings
        self._disk = DiskShare([folder], settings.disk_mb)
        self._seen: set[Process] = set()

    def enforce_limits(self, members: set["Process"]) -> None:
        """Kills them if they have passed a limit. `members` are all of the gateway's processes."""
        import psutil

        own, memory = self._among(members), 0
        for process in own:
            with suppress(psutil.Error):
                memory += process.memory_info().rss
        if len(own) > self._settings.processes:
            self.limit = self.limit or "processes"
        elif memory > self._settings.memory_mb * MB:
            self.limit = self.limit or "memory"
        elif own and self._disk.is_exceeded():
            self.limit = self.limit or "disk"
        if self.limit:
            self.end(members)

    def end(self, members: set["Process"]) -> None:
        """Kills them, with the process groups that they lead, which no fork can outrun."""
        import psutil

        for process in self._among(members):
            with suppress(psutil.Error, OSError):
                if os.getpgid(process.pid) == process.pid:
                    os.killpg(process.pid, signal.SIGKILL)
                process.kill()

    def _among(self, members: set["Process"]) -> set["Process"]:
        import psutil

        parents = {process.pid for process in self._seen & members}
        found = set()
        for process in members - self._earlier - self._seen:
            with suppress(psutil.Error):
                if process.ppid() in parents or Path(process.cwd()).is_relative_to(self._folder):
                    found.add(process)
        self._seen = self._seen & members | found
        return self._seen
