"""Finds the files that a `command:` agent's line names, so that a worker can use its own copies."""

import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from skills_eval.environments.sandbox.policy import real

COMMAND = "command:"


def _with_real_path(word: str, workspace: Path) -> str:
    """Returns the full path of a word that names a file. A link keeps its own name."""
    if os.sep in word or Path(word).suffix:
        for path in (Path(os.path.expanduser(word)), workspace / word):  # noqa: PTH111
            if os.path.isfile(path):  # noqa: PTH113 (neither raises for a word that is no path)
                return str(real(path.parent) / path.name)
    return word


def command_words(spec: str, workspace: Path) -> list[str]:
    return [_with_real_path(word, workspace) for word in shlex.split(spec.removeprefix(COMMAND))]


def named_paths(spec: str, workspace: Path) -> Iterator[Path]:
    """Yields what must be sent for a line. A program outside the workspace is installed there."""
    for number, word in enumerate(command_words(spec, workspace)):
        is_file = word.startswith(os.sep) and os.path.isfile(word)  # noqa: PTH113
        if is_file and (number or real(word).is_relative_to(workspace)):
            yield Path(word)
        elif str(workspace) in word:
            yield workspace


def moved_command(spec: str, workspace: str, copy: str) -> str:
    """Returns the spec with each path into the workspace leading into its copy."""
    old = re.compile(rf"{re.escape(workspace)}(?![\w.-])")
    words = shlex.split(spec.removeprefix(COMMAND))
    return COMMAND + shlex.join(old.sub(lambda _: copy, word) for word in words)
