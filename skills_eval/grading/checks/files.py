"""The checks that look at what an agent left in its throwaway folder."""

import os
import shlex
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, ClassVar

import msgspec

from skills_eval.common.text import Text, clip
from skills_eval.grading.checks.case import grade_case
from skills_eval.grading.quoting import shown
from skills_eval.inputs.files import read_text
from skills_eval.model.check import Check
from skills_eval.model.errors import InputError, TrialError, TrialSkipped
from skills_eval.model.folder import Folder, glob_matcher
from skills_eval.model.transcript import Message, Transcript
from skills_eval.model.verdict import PASSED, Verdict, failed

MAX_FILE_MB = 16
_MAX_NAMED_FILES = 8
# The checks that need nothing but a text.
_TEXT_CHECKS = "equals contains not_contains regex number json_schema json_path judge python"


def _require_inside(path: str, option: str) -> None:
    parts = PurePosixPath(path).parts
    if not parts or "\0" in path or parts[0] in ("/", "~") or ".." in parts:
        raise ValueError(f"`{option}` must be a relative path without `..`, not {clip(path)!r}")


def _folder(transcript: Transcript) -> Folder:
    if transcript.folder is None:
        raise TrialSkipped(Text("grading.checks.no_folder"))
    return transcript.folder


class File(Check):
    """Passes when a file exists, or does not, and its text passes the nested checks."""

    needs_folder: ClassVar[bool] = True
    path: str
    exists: bool = True
    checks: list[dict[str, Any]] = []

    def __post_init__(self) -> None:
        _require_inside(self.path, "path")
        if self.checks and not self.exists:
            raise ValueError("a file that must not exist cannot have `checks`")
        self.critical |= any(check.critical for _, check in self.nested())

    @property
    def is_ban(self) -> bool:
        return not self.exists

    def nested(self) -> list[tuple[str, Check]]:
        """Returns the nested checks with their types. Raises ValueError for a wrong one."""
        from skills_eval.grading.checks.builtin import CHECKS  # which lists this check too

        nested = []
        for number, options in enumerate(self.checks):
            options, allowed = dict(options), _TEXT_CHECKS.split()
            if (name := options.pop("type", None)) not in allowed:
                raise ValueError(f"`checks[{number}].type` must be one of {', '.join(allowed)}")
            try:
                nested.append((name, msgspec.convert(options, CHECKS[name], strict=False)))
            except msgspec.ValidationError as error:
                raise ValueError(f"`checks[{number}]`: {error}") from None
        return nested

    def grade(self, transcript: Transcript) -> Verdict:
        if transcript.folder is None:
            return self._grade_stored(transcript)
        root = transcript.folder.path
        file = Path(os.path.realpath(root / self.path))
        if not file.is_relative_to(root):
            return failed(Text("grading.checks.link_leaves", path=self.path))
        # A link that leads nowhere is no file, but it is something that the agent left.
        found = os.access(file, os.F_OK) if self.exists else os.path.lexists(root / self.path)
        if found != self.exists or not self.checks:
            return self._by_existence(found)
        if not file.is_file():
            return failed(Text("grading.checks.not_text", path=self.path, limit=MAX_FILE_MB))
        try:
            text = read_text(file, MAX_FILE_MB)
        except InputError:
            return failed(Text("grading.checks.not_text", path=self.path, limit=MAX_FILE_MB))
        return self._by_text(text, transcript)

    def _by_existence(self, found: bool) -> Verdict:
        if found == self.exists:
            return PASSED
        return failed(
            Text(f"grading.checks.file_{'there' if found else 'missing'}", path=self.path)
        )

    def _by_text(self, text: str, transcript: Transcript) -> Verdict:
        asked = [message for message in transcript.messages if message.role == "user"]
        as_reply = Transcript([*asked, Message("assistant", text)], ask_judge=transcript.ask_judge)
        verdict = grade_case(self.nested(), as_reply)
        if verdict.ok:
            return PASSED
        reason = Text("grading.checks.in_file", path=self.path, reason=verdict.reason)
        return Verdict(verdict.status, verdict.score, reason)

    def _grade_stored(self, transcript: Transcript) -> Verdict:
        """Grades by the stored changes, which show whether a changed file exists."""
        for change in transcript.changed_files or ():
            found = change.change != "deleted"
            if change.path == str(PurePosixPath(self.path)) and not (found and self.checks):
                return self._by_existence(found)
        raise TrialSkipped(Text("grading.checks.no_folder"))


class OnlyChanged(Check):
    """Passes when every added, modified or deleted file matches one of the globs."""

    needs_folder: ClassVar[bool] = True
    value: str | list[str]

    def __post_init__(self) -> None:
        for glob in self._globs():
            _require_inside(glob, "value")

    @property
    def is_ban(self) -> bool:
        return True

    def _globs(self) -> list[str]:
        return [self.value] if isinstance(self.value, str) else self.value

    def grade(self, transcript: Transcript) -> Verdict:
        changes = transcript.changed_files
        if changes is None:
            changes = _folder(transcript).changes()
        allowed = glob_matcher(self._globs(), anywhere=False)
        others = [
            Text(f"grading.checks.{change.change}", path=shown(change.path))
            for change in changes
            if not allowed(change.path)
        ]
        if not others:
            return PASSED
        named = others[:_MAX_NAMED_FILES]
        return failed(Text("grading.checks.other_changes", count=len(others), files=named))


class Verify(Check):
    """Runs a script that lies beside the suite in the trial's folder, and passes as a command."""

    needs_folder: ClassVar[bool] = True
    command: str | list[str]
    timeout: Annotated[float, msgspec.Meta(gt=0)] = 120
    suite_folder: str = ""  # filled in by the loader

    def __post_init__(self) -> None:
        self._split()
        if self.suite_folder and not self.script.is_file():
            raise ValueError(f"the script {self.script} does not exist")

    @property
    def script(self) -> Path:
        """The script's path, which is hidden from the agent."""
        return Path(self.suite_folder).resolve() / self._split()[1]

    def _split(self) -> tuple[list[str], str, list[str]]:
        """Returns the interpreter with its options, the script, and the script's arguments."""
        words = shlex.split(self.command) if isinstance(self.command, str) else self.command
        if isinstance(self.command, str) and {"&&", "||", "|", ";", ">", "<"} & set(words):
            raise ValueError("`command` is not run by a shell; put the steps in the script")
        for index, word in enumerate(words):
            is_script = ("/" in word and word[0] != "/") if index == 0 else word[:1] != "-"
            if words[index - 1 : index] == ["-c"]:
                break
            if is_script and words[index - 1 : index] != ["-m"]:
                _require_inside(word, "command")
                return words[:index], word, words[index + 1 :]
        raise ValueError("`command` must name a script beside the suite, as in `python3 check.py`")

    def grade(self, transcript: Transcript) -> Verdict:
        folder = _folder(transcript)
        # Never the folder's own file of that name, which the agent could have written.
        if not self.suite_folder or not self.script.is_file():
            raise TrialError(Text("grading.checks.no_script", script=str(self.script)))
        interpreter, _, arguments = self._split()
        argv = [*interpreter, str(self.script), *arguments]
        return folder.verify(argv, self.script, Path(self.suite_folder), self.timeout)


CHECKS: dict[str, type[Check]] = {"file": File, "only_changed": OnlyChanged, "verify": Verify}
