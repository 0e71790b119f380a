"""Finds, measures and ends everything that one program has started."""

import os
import signal
import time
from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from psutil import Process

_SWEEPS = 20


class ProcessTree:
    """A process group and, given a `mark`, the descendants that have left it.

    Those are known by having been seen below the leader, or by the variable named `mark`, which
    they inherit. A confined script needs no mark, because it cannot leave its group.
    """

    def __init__(self, leader: int, mark: str = "") -> None:
        self.leader = leader
        self.cpu_seconds = 0.0
        self.peak_memory = 0
        self._mark = mark
        self._seen: set[Process] = set()
        self._started = time.time()

    def sample(self) -> int:
        """Updates CPU time and peak memory, and returns the number of live processes."""
        import psutil

        count, memory, cpu_seconds = 0, 0, 0.0
        for process in self.members():
            with suppress(psutil.Error), process.oneshot():
                count += process.status() != psutil.STATUS_ZOMBIE
                memory += process.memory_info().rss
                cpu_seconds += sum(process.cpu_times()[:4])
        self.peak_memory = max(self.peak_memory, memory)
        self.cpu_seconds = max(self.cpu_seconds, cpu_seconds)
        return count

    def end(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.leader, signal.SIGKILL)
        if self._mark:
            self._end_escaped()

    def members(self) -> set["Process"]:
        import psutil

        members = set()
        for pid in psutil.pids():
            with suppress(OSError, psutil.Error):
                if os.getpgid(pid) == self.leader:
                    members.add(psutil.Process(pid))
        if self._mark:
            with suppress(psutil.Error):
                members.update(psutil.Process(self.leader).children(recursive=True))
            self._seen = members = members | {seen for seen in self._seen if seen.is_running()}
        return members

    def _end_escaped(self) -> None:
        import psutil

        ended: set[Process] = set()
        for _ in range(_SWEEPS):  # an escaped process may start another while we look
            escaped = (self._seen | self._marked()) - ended
            if not escaped:
                return
            for process in escaped:
                with suppress(psutil.Error):
                    process.kill()
            ended |= escaped

    def _marked(self) -> set["Process"]:
        import psutil

        marked = set()
        for pid in psutil.pids():
            with suppress(psutil.Error, OSError):
                process = psutil.Process(pid)
                # Creation times count from the boot time, which is known only to the second.
                if process.create_time() > self._started - 2 and self._mark in process.environ():
                    marked.add(process)
        return marked
