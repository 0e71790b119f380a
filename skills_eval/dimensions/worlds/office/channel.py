"""Answers the requests that the office's program leaves in a trial's folder.

Plain files need no port or socket, so they work under every sandbox, and a search of the folder
cannot hang on them as it can on a FIFO. The agent may replace any of them, so each is opened
relative to the folder, without following a link or waiting, and read only up to a limit.
"""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from itertools import islice
from pathlib import Path

from skills_eval.dimensions.worlds.office import client

Answer = Callable[[list[str]], tuple[int, str]]  # arguments -> an exit code and the output

MAX_REQUEST_BYTES = 64_000
_MAX_ENTRIES = 1000  # looked at in one pass
_POLL_SECONDS = 0.01
_READ = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
_CREATE = os.O_WRONLY | os.O_CREAT | os.O_EXCL


@cache
def program() -> str:
    """Returns the text of the program that an agent runs."""
    return "#!/usr/bin/env python3\n" + Path(client.__file__).read_text(encoding="utf-8")


@contextmanager
def serving(folder: Path, answer: Answer) -> Iterator[None]:
    """Answers requests, one at a time, until the context is left."""
    stop = threading.Event()

    def poll(root: int) -> None:
        while not stop.wait(_POLL_SECONDS):
            with suppress(OSError), _opened(client.SPOOL, _READ | os.O_DIRECTORY, root) as spool:
                for name in _requests(spool):
                    with suppress(OSError):
                        _answer_request(spool, name, answer)

    with _opened(folder, _READ | os.O_DIRECTORY) as root:
        thread = threading.Thread(target=poll, args=[root], name="office", daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()


@contextmanager
def _opened(name: str | Path, flags: int, parent: int | None = None) -> Iterator[int]:
    descriptor = os.open(name, flags, 0o600, dir_fd=parent)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _requests(spool: int) -> list[str]:
    with os.scandir(spool) as entries:
        return [e.name for e in islice(entries, _MAX_ENTRIES) if e.name.endswith(".request")]


def _answer_request(spool: int, name: str, answer: Answer) -> None:
    with _opened(name, _READ, spool) as request:
        os.unlink(name, dir_fd=spool)  # first, so that no request is carried out twice
        data = os.read(request, MAX_REQUEST_BYTES + 1)
    if len(data) > MAX_REQUEST_BYTES:
        status, output = 2, f"The command is over {MAX_REQUEST_BYTES} bytes."
    else:
        status, output = answer(data.decode(errors="replace").split("\0")[:-1])
    stem = name.removesuffix(".request")
    with _opened(f"{stem}.part", _CREATE, spool) as reply:
        os.write(reply, f"{status}{output}".encode())
    os.rename(f"{stem}.part", f"{stem}.reply", src_dir_fd=spool, dst_dir_fd=spool)
