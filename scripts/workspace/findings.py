"""What the workspace commands share: which files count, and how a score is printed."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2]))  # for a run outside the sandbox

from skills_eval.common.paths import RESULTS_DIR, SKILL_ROOT
from skills_eval.common.text import Text as Text
from skills_eval.common.text import render

Problem = Text | str | None

_NOT_THE_USERS = {"node_modules", "__pycache__", "site-packages"}
_MAX_NAMED = 10


class NothingToExamine(Exception):
    """The file counts neither way."""


def is_this_skill(folder: Path) -> bool:
    """Returns whether a folder is a copy of this skill, whose files must earn no score."""
    return folder.resolve() == SKILL_ROOT or os.access(folder / "skills_eval/api.py", os.F_OK)


def files_in(*folders: str) -> Iterator[Path]:
    """Yields the user's own files below these folders of the workspace, the current folder."""
    if is_this_skill(Path()):
        return
    for top in folders:
        for parent, subfolders, names in os.walk(top):
            folder = Path(parent)
            if "pyvenv.cfg" in names or folder == RESULTS_DIR or is_this_skill(folder):
                subfolders.clear()
                continue
            subfolders[:] = sorted(
                name for name in subfolders if name[0] != "." and name not in _NOT_THE_USERS
            )
            yield from (folder / name for name in sorted(names) if name[0] != ".")


def manifests() -> Iterator[Path]:
    """Yields each skill's SKILL.md. One deeper inside a skill is a template or a sample."""
    skills: set[Path] = set()
    for path in files_in("skills"):
        if path.name.lower() == "skill.md" and skills.isdisjoint(path.parents):
            skills.add(path.parent)
            yield path


def read(path: Path) -> bytes:
    if not path.is_file():  # a named pipe would never end
        raise NothingToExamine
    return path.read_bytes()


def report(paths: Iterable[Path], examine: Callable[[Path], Problem]) -> None:
    """Prints the share of files with no problem, and names the others."""
    problems: dict[Path, Problem] = {}
    for path in paths:
        try:
            problems[path] = examine(path)
        except (NothingToExamine, OSError):
            continue  # a file that cannot be read from here is not known to be broken
    broken = [
        Text("environments.file_problem", file=path, problem=problem)
        for path, problem in problems.items()
        if problem
    ]
    total = len(problems)
    if broken:
        named = [*broken[:_MAX_NAMED], *["…"] * (len(broken) > _MAX_NAMED)]
        details = Text("environments.files_broken", broken=len(broken), total=total, named=named)
    else:
        details = Text(
            "environments.files_sound" if total else "environments.files_none", total=total
        )
    result = {
        "score": (total - len(broken)) / total if total else None,
        "details": render(details, "en"),
        "details_zh": render(details, "zh"),
    }
    print(json.dumps(result))
