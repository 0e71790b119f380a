"""Each finished trial, on disk at once, so that `--resume` repeats none of them."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import FileIO
from pathlib import Path
from typing import Any

import msgspec
from filelock import BaseFileLock, FileLock, Timeout

from skills_eval.common.digest import digest
from skills_eval.model.errors import InputError
from skills_eval.model.run import FORMAT, TaskResult
from skills_eval.store.disk import append_line, make_private_folder, open_lines, write_atomically

FOLDER = "journal"
FILE_KEY = "file:"  # begins the key of a setting that is the digest of one of the agent's files


class _Header(msgspec.Struct):
    format: int
    started: str
    settings: dict[str, Any]


def _lock(path: Path) -> BaseFileLock:
    """Returns the lock that a live run holds. The system frees it however that run ends."""
    return FileLock(path.with_suffix(".lock"), timeout=0, mode=0o600, thread_local=False)


def _header(path: Path) -> _Header | None:
    with suppress(ValueError, OSError), path.open("rb") as file:
        return msgspec.json.decode(file.readline(), type=_Header)
    return None


def _results(path: Path) -> Iterator[TaskResult]:
    decoder = msgspec.json.Decoder(TaskResult)
    with path.open("rb") as file:
        for line in file:
            with suppress(ValueError):  # the header, or a line torn by a kill
                yield decoder.decode(line)


def _difference(key: str, then: object, now: object) -> str:
    if key.startswith(FILE_KEY):
        return f"the agent's file {key.removeprefix(FILE_KEY)}, which has changed"
    return "the tasks" if key == "tasks" else f"{key} (then {then}, now {now})"


def _remove(path: Path, lock: BaseFileLock) -> None:
    path.unlink(missing_ok=True)
    lock.release()
    path.with_suffix(".lock").unlink(missing_ok=True)


class Journal:
    """One run's journal. A disk that cannot be written never stops the run: see `failure`."""

    def __init__(self, root: Path, run_id: str, started: str, settings: dict[str, Any]) -> None:
        self.started = started  # of the first attempt, once resumed
        self.failure: OSError | None = None
        self._folder = root / FOLDER
        self._settings: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(settings))
        self._suffix = f".{digest(self._settings)}.jsonl"
        self._path = self._folder / f"{run_id}{self._suffix}"
        self._lock = _lock(self._path)
        self._file: FileIO | None = None

    def resume(self, outdated: str = "") -> list[TaskResult] | None:
        """Takes over the latest unfinished run with these settings that began after `outdated`.

        Returns its results, or None if there is no such run.
        """
        others: list[_Header] = []
        for path, lock in self._abandoned("*.jsonl"):
            header = _header(path)
            header = header if header and header.started > outdated else None
            if header and header.settings == self._settings:
                self._path, self._lock, self.started = path, lock, header.started
                return list(_results(path))
            others += filter(None, [header])
            lock.release()
        if others:
            raise InputError(self._mismatch(others[0]))
        return None

    def open(self) -> None:
        with self._tolerating_disk():
            if not self._lock.is_locked:
                make_private_folder(self._folder.parent)
                make_private_folder(self._folder)
                self._lock.acquire()
                header = _Header(FORMAT, self.started, self._settings)
                write_atomically(self._path, msgspec.json.encode(header) + b"\n")
            self._file = open_lines(self._path)

    def add(self, result: TaskResult) -> None:
        try:
            if self._file:
                append_line(self._file, msgspec.json.encode(result))
        except OSError as error:
            self.failure = error

    def close(self) -> None:
        file, self._file = self._file, None
        if file:
            file.close()
        self._lock.release()

    def discard(self) -> None:
        """Removes the journal of a stored run, and older attempts, whose replies are outdated."""
        self.close()
        with self._tolerating_disk():
            _remove(self._path, self._lock)
            for path, lock in self._abandoned(f"*{self._suffix}"):
                if path.name < self._path.name:
                    _remove(path, lock)
                lock.release()

    def discard_if_empty(self) -> bool:
        with self._tolerating_disk():
            if self._file and next(_results(self._path), None) is None:
                self.close()
                _remove(self._path, self._lock)
                return True
        return False

    def _abandoned(self, pattern: str) -> Iterator[tuple[Path, BaseFileLock]]:
        for path in sorted(self._folder.glob(pattern), reverse=True):
            lock = _lock(path)
            try:
                lock.acquire()
            except Timeout:
                continue
            yield path, lock

    def _mismatch(self, other: _Header) -> str:
        differences = ", ".join(
            _difference(key, other.settings.get(key), self._settings.get(key))
            for key in self._settings | other.settings
            if other.settings.get(key) != self._settings.get(key)
        )
        return (
            f"The unfinished run in {self._folder} differs in: {differences}. "
            "Put that back as it was, or leave out --resume to start anew."
        )

    @contextmanager
    def _tolerating_disk(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.failure = error
