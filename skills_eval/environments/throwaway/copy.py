"""Keeps a folder equal to its listed contents, by rewriting only what a trial has touched."""

import mmap
import os
import shutil
import stat
import tempfile
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

from skills_eval.environments.throwaway.cleanup import remove
from skills_eval.environments.throwaway.contents import FOLDER, Contents, Entry

Stamp = tuple[int, ...]  # the mode comes first


def stamp(status: os.stat_result) -> Stamp:
    """Returns values of which one differs once a file has been written, replaced or changed.

    The kernel sets the change time, and no program can set it back. Some file systems, such as
    tmpfs, record a write through a memory map only as an access, so there a read counts too.
    """
    if stat.S_ISDIR(status.st_mode):
        return (status.st_mode, status.st_ino, 0)
    by_access = stat.S_ISREG(status.st_mode) and not _records_mapped_writes()
    accessed = status.st_atime_ns if by_access else 0
    return (status.st_mode, status.st_ino, status.st_ctime_ns, accessed, status.st_size)


@cache
def _records_mapped_writes() -> bool:
    """Returns whether a write through a memory map changes the times of a temporary file."""
    with tempfile.TemporaryFile(buffering=0) as file:
        file.write(b"a")
        os.utime(file.fileno(), (0, 0))
        with mmap.mmap(file.fileno(), 0) as memory:
            memory[0] += 1
        return bool(os.fstat(file.fileno()).st_mtime)


def scan(root: Path) -> dict[str, Stamp]:
    """Returns the stamp of everything below a folder, without following links."""
    found: dict[str, Stamp] = {}
    prefixes = [""]
    for prefix in prefixes:
        folder = f"{root}/{prefix}"
        with suppress(OSError):  # a path too long to open; its parent is listed all the same
            if not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
                Path(folder).chmod(0o700)
            for entry in os.scandir(folder):
                found[prefix + entry.name] = stamp(entry.stat(follow_symlinks=False))
                if entry.is_dir(follow_symlinks=False):
                    prefixes.append(f"{prefix}{entry.name}/")
    return found


def write(path: Path, entry: Entry) -> None:
    """Creates a folder, a link or a file. A file is always a copy, never a hard link."""
    if entry is FOLDER:
        path.mkdir()
    elif isinstance(entry.source, Path):
        shutil.copyfile(entry.source, path)
        os.utime(path, ns=(0, entry.source.stat().st_mtime_ns))
    elif stat.S_ISLNK(entry.mode):
        path.symlink_to(os.fsdecode(entry.source))
        return
    else:
        path.write_bytes(entry.source)
    path.chmod(stat.S_IMODE(entry.mode))


class Copy:
    """A folder that serves one trial after another."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.contents: Contents = {}
        self.stamps: dict[str, Stamp] = {}

    def restore(self, contents: Contents) -> None:
        """Makes the folder hold exactly `contents`. A running gateway keeps its access to it."""
        if self.path.is_symlink() or not self.path.is_dir():
            remove(self.path)
            self.path.mkdir(parents=True)
        self.path.chmod(0o700)
        before, stamps = self.contents, self.stamps
        self.contents, self.stamps = contents, {}
        for place, found in scan(self.path).items():
            parent = place.rpartition("/")[0]
            if parent and parent not in self.stamps:
                continue  # it has gone with its folder
            if stamps.get(place) == found and _same(before[place], contents.get(place)):
                self.stamps[place] = found
            else:
                remove(self.path / place)
        for place, entry in contents.items():
            if place not in self.stamps:
                write(self.path / place, entry)
                self.stamps[place] = stamp((self.path / place).lstat())
        self._wait_for_next_tick()

    def _wait_for_next_tick(self) -> None:
        """Waits until the file system's clock has moved, so any later write gets a new stamp."""
        os.utime(self.path)
        written = self.path.stat().st_ctime_ns
        os.utime(self.path)
        while self.path.stat().st_ctime_ns == written:
            time.sleep(0.001)
            os.utime(self.path)


def _same(old: Entry, new: Entry | None) -> bool:
    return old is new or old == new
