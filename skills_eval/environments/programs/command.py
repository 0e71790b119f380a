"""One program to run, with everything that it may touch."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from skills_eval.common.text import Text
from skills_eval.environments.sandbox.process import Child, Pipes


@dataclass(frozen=True, slots=True, kw_only=True)
class Command:
    """Paths are real ones, and each stands for all that lies below it."""

    argv: Sequence[str]
    cwd: Path
    env: Mapping[str, str]
    readable: Sequence[Path]  # and runnable
    listable: Sequence[Path]  # names only
    writable: Sequence[Path]
    ports: Sequence[int]  # on 127.0.0.1, to connect to
    listen: Sequence[int]


class Backend(Protocol):
    """One system's way to confine a program."""

    def enforced(self) -> list[Text]:
        """Returns what this system enforces, in sentences."""

    def start(self, command: Command, pipes: Pipes) -> AbstractContextManager[Child]:
        """Starts the program on the pipes. Raises OSError if it cannot be confined."""

    def close(self) -> None:
        """Ends the helper processes."""
