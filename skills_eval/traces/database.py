"""Opens another program's SQLite database without writing to it or beside it."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

_WAL_FORMAT = b"\2"  # byte 18 of the header


@contextmanager
def read_only(path: Path) -> Iterator[sqlite3.Connection]:
    """Opens a database to read. `mode=ro` alone would create missing -wal and -shm files."""
    path = path.resolve()
    with path.open("rb") as file:
        wal_mode = file.read(19)[18:] == _WAL_FORMAT
    has_log, has_index = (Path(f"{path}-{suffix}").exists() for suffix in ("wal", "shm"))
    options = "mode=ro"  # not readonly_shm, which fails now and then beside a live writer
    copied = has_log and not has_index
    if copied:  # nobody has it open, so SQLite may keep the log's index in memory
        options += "&vfs=win32-none" if os.name == "nt" else "&vfs=unix-none"
    elif wal_mode and not has_log:  # closed cleanly: the one file has everything
        options += "&immutable=1"
    with closing(sqlite3.connect(f"{path.as_uri()}?{options}", uri=True)) as database:
        if copied:
            database.execute("PRAGMA locking_mode = EXCLUSIVE")
        database.text_factory = bytes  # one badly encoded row must not end a query
        yield database


def tables(database: sqlite3.Connection) -> set[str]:
    return {as_text(name) for (name,) in database.execute("SELECT name FROM sqlite_master")}


def as_text(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "" if value is None else str(value)
