"""Our end of the helper processes that start confined children on Linux."""

import marshal
import os
import socket
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from skills_eval.environments.sandbox.process import Exit

END_SECONDS = 1  # for a helper to end its child and itself, before it is killed
_ANSWER_SECONDS = 60  # for its start, on a machine under load


class Channel:
    """The socket to a helper, which gets `theirs`. Closing it tells the helper to end."""

    def __init__(self) -> None:
        self.socket, self.theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self.socket.settimeout(_ANSWER_SECONDS)

    def fileno(self) -> int:
        return self.socket.fileno()

    def send(self, request: dict[str, Any], descriptors: Sequence[int]) -> None:
        socket.send_fds(self.socket, [marshal.dumps(request)], descriptors)

    def receive(self) -> Any:
        data = self.socket.recv(2**16)
        message = marshal.loads(data) if data else "its fork server has ended"
        if isinstance(message, str):
            raise OSError(message)
        return message

    def wait(self) -> Exit:
        """Returns how the helper's child ended."""
        status, cpu_seconds, peak_kb, *refused = self.receive()
        return Exit(os.waitstatus_to_exitcode(status), cpu_seconds, peak_kb * 1024, tuple(refused))


class Helper(Channel):
    """A helper in an interpreter of its own."""

    def __init__(self, argv: Sequence[str | Path], env: dict[str, str]) -> None:
        super().__init__()
        with self.theirs:
            # It is not yet confined, so nothing of the workspace may be on its import path.
            # Python fits its streams to what they are at its start, so they are pipes here too.
            self._process = subprocess.Popen(
                [sys.executable, *argv, str(self.theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                pass_fds=[self.theirs.fileno()],
                cwd="/",
                env=env,
                start_new_session=True,
            )
        for pipe in filter(None, (self._process.stdin, self._process.stdout, self._process.stderr)):
            pipe.close()

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    def close(self) -> None:
        self.socket.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(timeout=END_SECONDS)
        self._process.kill()
        self._process.wait()
