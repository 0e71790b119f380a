"""A throwaway folder, as agents and checks see it."""

from pathlib import Path
from typing import Literal, Protocol

from msgspec import Struct


class FileChange(Struct, omit_defaults=True):
    """One file that the agent added, modified or deleted."""

    path: str  # relative to the folder, with forward slashes
    change: Literal["added", "modified", "deleted"]
    diff: str = ""


class Folder(Protocol):
    path: Path
