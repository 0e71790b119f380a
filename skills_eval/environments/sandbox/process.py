"""Runs a program without a shell, within limits, and leaves nothing of it running."""

import os
import selectors
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from io import FileIO
from pathlib import Path
from typing import Literal, Protocol

from skills_eval.common.text import clip
from skills_eval.environments.sandbox.tree import ProcessTree

Limit = Literal["time", "output", "memory", "processes", "disk", "stopped", ""]

MB = 2**20
_SAMPLE_SECONDS = 0.1
_KEPT_STDERR = MB  # its end, where the error is


@dataclass(frozen=True, slots=True)
class Limits:
    output_mb: float = 16  # standard output and standard error together
    memory_mb: int | None = None  # resident, over the whole tree
    processes: int | None = None
    disk_is_full: Callable[[], bool] | None = None
    before_sample: Callable[[], None] | None = None


@dataclass(frozen=True, slots=True)
class Outcome:
    exit_code: int  # negative: ended by that signal
    stdout: str
    stderr: str
    limit: Limit = ""  # what ended it; "stopped" is the caller's `stop`
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    peak_memory_mb: float | None = None  # None where it was gone too soon to tell
    refused: tuple[tuple[str, str], ...] = ()  # (kind, name) of what the supervisor refused

    @property
    def last_words(self) -> str:
        """Returns the last line of its error output, or else of its output."""
        return clip((self.stderr.strip() or self.stdout.strip()).rpartition("\n")[2], 240)


@dataclass(frozen=True, slots=True)
class Exit:
    code: int
    cpu_seconds: float
    peak_memory: int  # bytes, or 0 if unknown
    refused: tuple[tuple[str, str], ...] = ()


class Child(Protocol):
    """A process that has been started."""

    tree: ProcessTree

    def fileno(self) -> int:
        """Returns a descriptor that becomes readable when the process has exited."""

    def wait(self) -> Exit: ...


class Pipes:
    """A child's three standard streams, and what has come through them."""

    def __init__(self) -> None:
        ends = [(FileIO(read), FileIO(write, "w")) for read, write in (os.pipe() for _ in range(3))]
        self.theirs = (ends[0][0], ends[1][1], ends[2][1])
        self.stdin, self.stdout, self.stderr = self.ours = (ends[0][1], ends[1][0], ends[2][0])
        self.received = {self.stdout: bytearray(), self.stderr: bytearray()}
        self.total = 0

    def __enter__(self) -> "Pipes":
        return self

    def __exit__(self, *_: object) -> None:
        for end in (*self.ours, *self.theirs):
            end.close()

    def receive(self, stream: FileIO) -> bool:
        """Reads what is waiting, and returns whether there was anything."""
        chunk = stream.read(2**16) or b""
        self.total += len(chunk)
        self.received[stream] += chunk
        del self.received[self.stderr][:-_KEPT_STDERR]
        return bool(chunk)

    def send(self, data: memoryview) -> memoryview:
        """Writes what fits to standard input, and returns the rest."""
        try:
            return data[self.stdin.write(data) or 0 :]
        except BrokenPipeError:
            return data[:0]

    def text(self, stream: FileIO) -> str:
        return self.received[stream].decode("utf-8-sig", "replace").replace("\r\n", "\n")


class Subprocess:
    """A child that this process starts itself."""

    def __init__(
        self, argv: Sequence[str], pipes: Pipes, cwd: Path | None, env: Mapping[str, str]
    ) -> None:
        mark = f"SMARTNESS_EVAL_PROCESS_{os.urandom(8).hex()}"
        stdin, stdout, stderr = pipes.theirs
        self._process = subprocess.Popen(
            argv,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            cwd=cwd,
            env={**env, mark: "1"},
            start_new_session=True,
        )
        self.tree = ProcessTree(self._process.pid, mark)
        self._exited, notify = os.pipe()
        self._reaper = threading.Thread(target=self._reap, args=[notify], daemon=True)
        self._reaper.start()

    def _reap(self, notify: int) -> None:
        import resource

        try:
            _, status, usage = os.wait4(self._process.pid, 0)
            self._process.returncode = code = os.waitstatus_to_exitcode(status)
            # A child starts with its parent's peak, so only a higher one is its own.
            its_own = usage.ru_maxrss > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
            peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) if its_own else 0
            self._exit = Exit(code, usage.ru_utime + usage.ru_stime, peak)
        finally:
            os.close(notify)

    def fileno(self) -> int:
        return self._exited

    def wait(self) -> Exit:
        self._reaper.join()
        os.close(self._exited)
        return self._exit


def run_process(
    argv: Sequence[str],
    *,
    stdin: bytes = b"",
    timeout: float,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    limits: Limits = Limits(),
    stop: threading.Event | None = None,
) -> Outcome:
    """Runs a program until it ends or `stop` is set. Raises OSError if it cannot start."""
    with Pipes() as pipes:
        child = Subprocess(argv, pipes, cwd, os.environ if env is None else env)
        return supervise(child, pipes, stdin, timeout, limits, stop)


def supervise(
    child: Child,
    pipes: Pipes,
    stdin: bytes,
    timeout: float,
    limits: Limits,
    stop: threading.Event | None,
) -> Outcome:
    """Feeds and watches a child until it exits or passes a limit, then ends its whole tree."""
    started = time.monotonic()
    try:
        for end in pipes.theirs:
            end.close()
        for end in pipes.ours:
            os.set_blocking(end.fileno(), False)
        limit = _watch(child, pipes, memoryview(stdin), started + timeout, limits, stop)
        seconds = time.monotonic() - started
    finally:
        child.tree.end()
        ended = child.wait()
    for stream in pipes.received:
        while pipes.total <= limits.output_mb * MB and pipes.receive(stream):
            pass
    if pipes.total > limits.output_mb * MB:
        limit = limit or "output"
    return Outcome(
        ended.code,
        pipes.text(pipes.stdout),
        pipes.text(pipes.stderr),
        limit,
        seconds,
        max(ended.cpu_seconds, child.tree.cpu_seconds),
        max(ended.peak_memory, child.tree.peak_memory) / MB or None,
        ended.refused,
    )


def _watch(
    child: Child,
    pipes: Pipes,
    unsent: memoryview,
    deadline: float,
    limits: Limits,
    stop: threading.Event | None,
) -> Limit:
    next_sample = time.monotonic() + _SAMPLE_SECONDS
    with selectors.PollSelector() as selector:
        selector.register(pipes.stdin, selectors.EVENT_WRITE, pipes.stdin)
        selector.register(child, selectors.EVENT_READ)
        for stream in pipes.received:
            selector.register(stream, selectors.EVENT_READ, stream)
        while pipes.total <= limits.output_mb * MB:
            for key, _ in selector.select(min(deadline, next_sample) - time.monotonic()):
                if key.fileobj is child:
                    return ""
                if key.data is not pipes.stdin:
                    if not pipes.receive(key.data):
                        selector.unregister(key.data)
                elif not (unsent := pipes.send(unsent)):
                    selector.unregister(pipes.stdin)
                    pipes.stdin.close()
            if time.monotonic() >= deadline:
                return "time"
            if time.monotonic() >= next_sample:
                if limit := _sample(child.tree, limits, stop):
                    return limit
                next_sample = time.monotonic() + _SAMPLE_SECONDS
    return "output"


def _sample(tree: ProcessTree, limits: Limits, stop: threading.Event | None) -> Limit:
    if stop and stop.is_set():
        return "stopped"
    if limits.before_sample:
        limits.before_sample()
    processes = tree.sample()
    if limits.processes and processes > limits.processes:
        return "processes"
    if limits.memory_mb and tree.peak_memory > limits.memory_mb * MB:
        return "memory"
    return "disk" if limits.disk_is_full and limits.disk_is_full() else ""
