"""Makes temporary folders that the next run clears if this one is killed."""

import fcntl
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from skills_eval.environments.sandbox.policy import real

PREFIX = "smartness-eval-folders-"


def remove(path: Path) -> None:
    """Removes a file, a link or a whole folder, whatever its modes and depth."""
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    try:
        shutil.rmtree(path)
    except (OSError, RecursionError):
        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            subprocess.run([*command, path], capture_output=True, check=False)


@contextmanager
def _locked(folder: Path, flags: int = 0) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | flags)
        yield descriptor
    finally:
        os.close(descriptor)


def clear_abandoned() -> None:
    """Removes this user's temporary folders whose run is gone, which their free lock shows."""
    for folder in Path(tempfile.gettempdir()).glob(f"{PREFIX}*"):
        with suppress(OSError), _locked(folder, fcntl.LOCK_NB) as descriptor:
            # An empty one may be another run's, which has yet to lock it.
            if os.fstat(descriptor).st_uid == os.getuid() and any(folder.iterdir()):
                remove(folder)


@contextmanager
def temporary_root() -> Iterator[Path]:
    """Yields a private folder, which is removed at the end or, after a kill, by the next run."""
    clear_abandoned()
    folder = real(tempfile.mkdtemp(prefix=PREFIX))
    with _locked(folder):
        try:
            (folder / "in-use").touch()
            yield folder
        finally:
            remove(folder)
