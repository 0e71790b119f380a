"""Admits only commands of the form `python3 SCRIPT args`, with the script in a known folder."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from skills_eval.common.paths import SKILL_ROOT
from skills_eval.common.text import Text, clip
from skills_eval.model.errors import TrialBlocked, TrialError

FOLDERS = ("scripts", "skills", "state", "benchmarks")
MAX_LENGTH = 16_000
_OPERATORS = "();<>|&"


def _rule_violation(rule: str, found: str = "") -> TrialBlocked:
    folders = [f"{folder}/" for folder in FOLDERS]
    return TrialBlocked(
        Text(f"environments.rule_{rule}", found=clip(found), folders=folders, limit=MAX_LENGTH)
    )


def words_of(command: Sequence[str] | str) -> list[str]:
    """Returns a command's words. Raises TrialBlocked for a line that needs a shell."""
    if sum(map(len, command)) > MAX_LENGTH or any(_unusable(word) for word in command):
        raise _rule_violation("text")
    if not isinstance(command, str):
        return list(command)
    try:
        words = shlex.split(command)
    except ValueError:
        raise _rule_violation("quotes") from None
    if operator := _unquoted_operator(command):
        raise _rule_violation("shell", operator)
    return words


def _unusable(word: str) -> bool:
    return "\0" in word or word.encode(errors="replace").decode() != word


def _unquoted_operator(line: str) -> str:
    quote, escaped = "", False
    for character in line:
        if escaped:
            escaped = False
        elif character == "\\" and quote != "'":
            escaped = True
        elif quote:
            quote = "" if character == quote else quote
        elif character in "'\"":
            quote = character
        elif character in _OPERATORS:
            return character
    return ""


def admit(command: Sequence[str] | str, workspace: Path) -> tuple[Path, list[str]]:
    """Returns the script and its arguments.

    Raises TrialBlocked with the rule that the command broke, or TrialError if there is no script.
    """
    words = words_of(command)
    if len(words) < 2 or words[0] != "python3":
        raise _rule_violation("program", " ".join(words))
    name = words[1]
    if name.startswith("-"):
        raise _rule_violation("flag", name)
    path = Path(name)
    if path.is_absolute():
        raise _rule_violation("relative", name)
    if ".." in path.parts:
        raise _rule_violation("parent", name)
    if not _in_a_folder(path.parts):
        raise _rule_violation("folder", name)
    for base in (workspace, SKILL_ROOT):
        script = Path(os.path.realpath(base / path))
        if not script.is_relative_to(base) or not _in_a_folder(script.parts[len(base.parts) :]):
            raise _rule_violation("link", name)
        if os.path.isfile(script):  # noqa: PTH113 (Path.is_file raises for an overlong name)
            return script, words[2:]
    raise TrialError(Text("environments.no_script", script=clip(name)))


def _in_a_folder(parts: Sequence[str]) -> bool:
    return len(parts) > 1 and parts[0] in FOLDERS
