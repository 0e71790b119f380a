"""Starts, calls and ends the child process of a `python:MODULE:NAME` agent."""

import itertools
import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from multiprocessing.connection import Pipe
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from skills_eval.environments.sandbox.tree import ProcessTree
from skills_eval.model.transcript import Message

_START = (
    "import sys; descriptor, *sys.path[:] = sys.argv[1:]; del sys.argv[1:]\n"
    "from skills_eval.agents.python.worker import serve; serve(int(descriptor))"
)
_EXIT_SECONDS = 2  # for the agent's own exit handlers


class ProcessEnded(Exception):
    """The process ended before it answered. With `alone`, no other call can be the cause."""

    def __init__(self, status: int, alone: bool) -> None:
        self.status, self.alone = status, alone


def _interpreter() -> list[str]:
    """Returns the command for a Python that treats text and bytecode as this one does."""
    command = [sys.executable, "-u", "-X", f"utf8={sys.flags.utf8_mode}"]
    command += ["-X", f"pycache_prefix={sys.pycache_prefix}"] if sys.pycache_prefix else []
    return command + ["-B"] * sys.dont_write_bytecode


class AgentProcess:
    def __init__(self, import_path: Sequence[str], setup: object, cwd: Path) -> None:
        self._connection, theirs = Pipe()
        mark = f"SMARTNESS_EVAL_PROCESS_{os.urandom(8).hex()}"
        with theirs:
            self._process = subprocess.Popen(
                [*_interpreter(), "-c", _START, str(theirs.fileno()), *import_path],
                cwd=cwd,
                stdin=subprocess.DEVNULL,
                stdout=2,  # our standard output is for the result
                env={**os.environ, mark: "1"},
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        self._tree = ProcessTree(self._process.pid, mark)
        self.loaded: Future[Any] = Future()
        self.ended = False
        self._unanswered = {0: self.loaded}
        self._numbers = itertools.count(1)
        self._lock = threading.Lock()
        # A stuck child reads nothing, so no caller may wait to write to it.
        self._outbox: SimpleQueue[object] = SimpleQueue()
        self._outbox.put(setup)
        for work in (self._send, self._receive):
            threading.Thread(target=work, daemon=True).start()

    def submit(self, messages: Sequence[Message]) -> Future[Any]:
        """Sends a call. Its future gets a reply, the agent's failure, or ProcessEnded."""
        outcome: Future[Any] = Future()
        with self._lock:
            if self.ended:
                raise ProcessEnded(self._process.returncode, alone=False)
            self._unanswered[number := next(self._numbers)] = outcome
        self._outbox.put((number, list(messages)))
        return outcome

    def end(self) -> None:
        """Ends the process and all that it started. An idle one may first exit by itself."""
        self._outbox.put(None)
        if not self._unanswered:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(_EXIT_SECONDS)
        if not self.ended:
            self._tree.end()

    def _send(self) -> None:
        with suppress(OSError):
            for message in iter(self._outbox.get, None):
                self._connection.send(message)
            self._connection.send(None)

    def _receive(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                number, answer = self._connection.recv()
                outcome = self._unanswered.pop(number)
                if isinstance(answer, BaseException):
                    outcome.set_exception(answer)
                else:
                    outcome.set_result(answer)
        self.end()
        status = self._process.wait()
        with self._lock:
            self.ended = True
        for outcome in self._unanswered.values():
            outcome.set_exception(ProcessEnded(status, alone=len(self._unanswered) == 1))
