"""Keeps the content of snapshots, each piece once, and which snapshot belongs to what."""

import hashlib
import os
import re
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import msgspec

from skills_eval.store.disk import locked, make_private_folder, write_atomically

_KEY = re.compile(r"[0-9a-f]{16}")
_WRITERS = 8


class Mark(msgspec.Struct, frozen=True, order=True, array_like=True):
    """A run and its snapshot. Earlier runs sort first."""

    timestamp: str
    run_id: str
    snapshot: str


def key_of(content: bytes) -> str:
    """Returns the key of some content, which `file_digest` gives for a file that holds it."""
    return hashlib.sha256(content).hexdigest()[:16]


class SnapshotStore:
    """Finds everything by its name, so that the number of earlier runs costs nothing."""

    def __init__(self, root: Path) -> None:
        self._folder = root / "snapshots"

    def has(self, key: str) -> bool:
        return os.access(f"{self._folder}/content/{key}", os.F_OK)

    def read(self, key: str) -> bytes | None:
        """Returns None for content that was not kept."""
        with suppress(OSError):
            if _KEY.fullmatch(key):
                return (self._folder / "content" / key).read_bytes()
        return None

    def write(self, contents: Mapping[str, bytes]) -> None:
        """Stores content by its key, side by side, as each file waits for the disk."""
        if contents:
            paths = map(self._made("content").joinpath, contents)
            with ThreadPoolExecutor(_WRITERS) as pool:
                list(pool.map(write_atomically, paths, contents.values()))

    def marks(self, name: str) -> dict[str, Mark]:
        """Returns the marks that are kept under a name. A damaged file holds none."""
        with suppress(OSError, ValueError):
            content = (self._folder / "marks" / f"{name}.json").read_bytes()
            return msgspec.json.decode(content, type=dict[str, Mark])
        return {}

    def add_marks(self, name: str, marks: dict[str, Mark]) -> None:
        folder = self._made("marks")
        with locked(folder):
            write_atomically(folder / f"{name}.json", msgspec.json.encode(self.marks(name) | marks))

    def _made(self, name: str) -> Path:
        for folder in (self._folder.parent, self._folder, self._folder / name):
            make_private_folder(folder)
        return self._folder / name
