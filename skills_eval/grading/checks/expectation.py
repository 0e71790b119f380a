"""The judge's check of one claim about the agent's work, with the files that it produced."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from skills_eval.common.secrets import redact
from skills_eval.grading.checks.files import MAX_FILE_MB
from skills_eval.grading.checks.judge import MAX_CHARACTERS, Judge
from skills_eval.inputs.files import read_text
from skills_eval.model.errors import InputError
from skills_eval.model.folder import FileChange, Folder
from skills_eval.model.transcript import Message, Transcript
from skills_eval.model.verdict import Verdict

MAX_FILES = 40
_FILE_CHARACTERS = MAX_CHARACTERS * 3 // 4  # for all files together; the reply has the rest
_HEADING = "[The files that the agent added, modified or deleted, as they are now]"


def _content(change: FileChange, folder: Folder | None) -> str:
    """Returns a file's text. A stored trial has only its diff."""
    if folder is None or change.change == "deleted":
        return change.diff
    file = Path(os.path.realpath(folder.path / change.path))
    if not file.is_relative_to(folder.path) or not file.is_file():
        return "[not a file in the folder]"
    try:
        if "\0" not in (text := read_text(file, MAX_FILE_MB)):
            return redact(text)
    except InputError:
        pass
    return f"[{file.stat().st_size:,} bytes that are not text, or too many to show]"


def _shown_files(transcript: Transcript) -> Iterator[str]:
    """Yields each changed file. Small ones come first, and leave their room to the large ones."""
    changes = transcript.changed_files or ()
    files = [(_content(change, transcript.folder), change) for change in changes[:MAX_FILES]]
    room = _FILE_CHARACTERS
    for index, (text, change) in enumerate(sorted(files, key=lambda file: len(file[0]))):
        kept = text[: room // (len(files) - index)]
        room -= len(kept)
        cut = f"\n[{len(text) - len(kept):,} more characters]" if kept != text else ""
        yield f"--- {change.path} ({change.change})\n{kept}{cut}"
    if len(changes) > MAX_FILES:
        yield f"[and {len(changes) - MAX_FILES:,} more files]"


class Expectation(Judge):
    """Passes when the judge, who also sees the files produced, finds that `criterion` holds."""

    needs_folder: ClassVar[bool] = True

    def grade(self, transcript: Transcript) -> Verdict:
        work = [transcript.reply, _HEADING, *(list(_shown_files(transcript)) or ["None."])]
        messages = [*transcript.messages, Message("assistant", "\n\n".join(work))]
        return super().grade(replace(transcript, messages=messages))
