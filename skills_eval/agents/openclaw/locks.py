"""Makes the lock files of a private gateway, which OpenClaw keeps at a fixed place in /tmp."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from skills_eval.model.errors import AgentUnavailable

_KINDS = ("gateway-lifecycle", "state-lifecycle", "state-handles")


@contextmanager
def lock_files(state: Path, agent_id: str) -> Iterator[list[Path]]:
    """Yields the files for the state folder's databases, and removes them afterwards.

    The user's own gateway keeps its locks in the same folder, so a trial may write these alone.
    """
    folder = Path(f"/tmp/openclaw-state-locks-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    if folder.lstat().st_uid != os.getuid():
        raise AgentUnavailable(f"{folder}, which OpenClaw needs, is another user's. Remove it.")
    databases = ("state/openclaw.sqlite", f"agents/{agent_id}/agent/openclaw-agent.sqlite")
    digests = [hashlib.sha256(os.fsencode(state / name)).hexdigest()[:8] for name in databases]
    files = [folder / f"{kind}.{digest}.lock.sqlite" for kind in _KINDS for digest in digests]
    try:
        for file in files:
            file.touch(mode=0o600)
        yield files
    finally:
        for file in files:
            file.unlink(missing_ok=True)
