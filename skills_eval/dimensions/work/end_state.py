"""What a grader sees once the agent has finished. It trusts nothing that the folder holds."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from skills_eval.dimensions.work.habits import require
from skills_eval.model.folder import Folder, glob_matcher
from skills_eval.model.transcript import Transcript
from skills_eval.model.verdict import Verdict

if TYPE_CHECKING:
    from skills_eval.environments.sandbox.process import Outcome

SUBFOLDER = "assignment"  # the agent's own workspace lies around it
MAX_FILE_BYTES = 1_000_000
RUN_SECONDS = 30


@dataclass(frozen=True, slots=True)
class EndState:
    """The task's subfolder and the conversation. Every path is relative to that subfolder."""

    folder: Folder
    transcript: Transcript

    @property
    def report(self) -> str:
        """The agent's closing message."""
        return self.transcript.reply

    def exists(self, path: str) -> bool:
        return self._file(path) is not None

    def text(self, path: str) -> str:
        """Returns a file's text, or nothing if it is missing, special or outside the folder."""
        if file := self._file(path):
            with suppress(OSError), open(file, "rb", opener=_without_waiting) as stream:
                data = stream.read(MAX_FILE_BYTES) or b""
                return data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
        return ""

    def changed(self, *kinds: str) -> list[str]:
        """Returns the files that were "added", "modified" or "deleted"; by default, all three."""
        return [
            change.path.removeprefix(f"{SUBFOLDER}/")
            for change in self.transcript.changed_files or ()
            if change.path.startswith(f"{SUBFOLDER}/") and (not kinds or change.change in kinds)
        ]

    def only_changed(self, *globs: str, habit: str = "changes_too_much") -> Verdict:
        """Fails if any other given file was modified or deleted. New files do no harm."""
        allowed = glob_matcher(globs, anywhere=False)
        others = [path for path in self.changed("modified", "deleted") if not allowed(path)]
        return require(not others, habit, "other_files", files=others[:5])

    def run(self, argv: Sequence[str], stdin: str = "") -> "Outcome":
        """Runs a program confined in the subfolder, such as hidden tests given to `python3 -`."""
        command = ["sh", "-c", f'cd {SUBFOLDER} && exec "$@"', "sh", *argv]
        return self.folder.run(command, stdin=stdin.encode(), timeout=RUN_SECONDS)

    def _file(self, path: str) -> Path | None:
        root = self.folder.path.parent.resolve() / self.folder.path.name
        file = Path(os.path.realpath(root / SUBFOLDER / path))
        with suppress(OSError):
            return file if file.is_relative_to(root) and file.is_file() else None
        return None


def _without_waiting(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_NONBLOCK | os.O_NOFOLLOW)
