"""Writes that a kill or a full disk cannot leave half done, readable by the user alone."""

import os
from io import FileIO
from pathlib import Path

from filelock import BaseFileLock, FileLock

LOCK_SECONDS = 60


def locked(folder: Path) -> BaseFileLock:
    """Returns the lock that a writer of the folder's shared files holds."""
    return FileLock(folder / ".lock", timeout=LOCK_SECONDS, mode=0o600)


def make_private_folder(path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.mkdir(mode=0o700, exist_ok=True)


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def write_atomically(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        with open(draft, "xb", opener=_private) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def open_lines(path: Path) -> FileIO:
    """Opens a file for the holder of its lock to append to, and ends a torn last line."""
    file = FileIO(path, "a+", opener=_private)
    try:
        if file.seek(0, os.SEEK_END):
            file.seek(-1, os.SEEK_END)
            if file.read(1) != b"\n":
                file.write(b"\n")
    except OSError:
        file.close()
        raise
    return file


def append_line(file: FileIO, line: bytes) -> None:
    """Appends the line whole, or not at all."""
    rest = line + b"\n"
    try:
        while rest:
            rest = rest[file.write(rest) :]
    except OSError:
        file.truncate(file.tell() - (len(line) + 1 - len(rest)))
        raise
