"""A throwaway folder, as agents and checks see it."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Protocol

from msgspec import Struct

from skills_eval.common.text import Text
from skills_eval.model.verdict import Verdict

if TYPE_CHECKING:
    from skills_eval.environments.sandbox.process import Outcome

Files = Mapping[str, str | bytes | Path]  # a path in the folder -> its content, or what to copy

_WILDCARDS = {"**/": "(?:[^/]*/)*", "**": ".*", "*": "[^/]*", "?": "[^/]"}


class FileChange(Struct, omit_defaults=True):
    """One file that the agent added, modified or deleted."""

    path: str  # relative to the folder, with forward slashes
    change: Literal["added", "modified", "deleted"]
    diff: str = ""


class Folder(Protocol):
    """One dialogue's copy of the workspace, with the case's files."""

    path: Path
    home: Path  # new for each dialogue, like `tmp`; neither is graded
    tmp: Path
    denials: list[Text]  # those noted so far

    def run(
        self,
        argv: Sequence[str | Path],
        *,
        timeout: float,
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
        readable: Iterable[Path] = (),
        writable: Iterable[Path] = (),
        ports: Iterable[int] = (),
    ) -> "Outcome":
        """Runs a program in the folder, confined, and then ends whatever it started.

        `env`, `readable` and `writable` add to what every program gets, and `ports` are those on
        127.0.0.1 that it may connect to. A program that is not found exits with 127. Raises
        TrialBlocked or TrialError if it cannot be confined, and RunStopped once the run has ended.
        """
        ...

    def changes(self) -> list[FileChange]:
        """Returns what differs from the folder's start, less bookkeeping files and caches."""
        ...

    def raise_for_limit(self, outcome: "Outcome", timeout: float) -> None:
        """Raises AgentTimedOut or AgentFailed if the program passed a limit."""
        ...

    def note_denials(self, output: "Outcome | str", argv: Sequence[str] = ()) -> list[Text]:
        """Returns what the sandbox denied a program, each with its grant, and adds it to `denials`.

        Give it a failed outcome, or the result of a tool call that the agent ran by itself.
        """
        ...

    def verify(self, argv: Sequence[str], script: Path, suite: Path, timeout: float) -> Verdict:
        """Runs a grader that may read the folder `suite`, and grades it as a command."""
        ...


def glob_matcher(globs: Iterable[str], *, anywhere: bool = True) -> Callable[[str], bool]:
    """Returns a test of whether a relative path, or a folder above it, matches one of the globs.

    `*` and `?` stay within a name, and `**` crosses folders. With `anywhere`, a glob that has no
    slash matches at any depth, as in .gitignore.
    """
    patterns = []
    for glob in globs:
        start = "**/" if anywhere and "/" not in glob.rstrip("/") else ""
        parts = re.split(r"(\*\*/|\*\*|\*|\?)", start + glob.removeprefix("./").strip("/"))
        patterns.append("".join(_WILDCARDS.get(part) or re.escape(part) for part in parts))
    pattern = re.compile(f"(?:{'|'.join(patterns) or '(?!)'})(?:/|\\Z)", re.DOTALL)
    return lambda path: bool(pattern.match(path))
