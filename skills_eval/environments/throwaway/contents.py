"""Lists what a throwaway folder holds of a workspace, which is all but its keys and answers."""

import os
import stat
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from skills_eval.common.paths import RESULTS_DIR
from skills_eval.environments.key_files import is_key_file
from skills_eval.environments.sandbox.policy import real
from skills_eval.environments.sandbox.process import MB
from skills_eval.environments.throwaway.cleanup import PREFIX
from skills_eval.inputs.settings.sandbox import SandboxSettings
from skills_eval.inputs.settings.workspace import holds_example
from skills_eval.model.errors import InputError
from skills_eval.model.folder import glob_matcher

MAX_ENTRIES = 100_000
# A repository's history, and bytecode, would give away the suites and graders that are left out.
_NEVER_COPIED = [".git", "__pycache__", "smartness-eval.y*ml", f"**/{RESULTS_DIR}", f"{PREFIX}*"]
_NEVER_COPIED += ["**/site-packages/skills_eval"]


@dataclass(frozen=True, slots=True)
class Entry:
    """A file, folder or link."""

    mode: int  # with the type
    source: Path | bytes = b""  # a file to copy, a file's content, or a link's target
    size: int = 0


Contents = dict[str, Entry]  # by relative path, each folder before what it holds
FOLDER = Entry(stat.S_IFDIR | 0o755)


def workspace_contents(
    workspace: Path, settings: SandboxSettings, hidden: Iterable[Path], linked: Iterable[Path]
) -> Contents:
    """Lists what is copied of a workspace. Raises InputError if that is too much."""
    barred = set(map(real, hidden))
    never = glob_matcher([*_NEVER_COPIED, *settings.leave_out])

    def left_out(place: str, source: Path) -> bool:
        if source in barred or never(place):
            return True
        if source.name == "evals":
            return "/" not in place or (source.parent / "SKILL.md").exists()
        # This skill's source computes the answers. Its manifest stays, for the same skill list.
        return source.name != "SKILL.md" and is_this_skill(source.parent)

    is_this_skill = cache(
        lambda folder: os.access(folder / "SKILL.md", os.F_OK) and holds_example(folder)
    )
    if not workspace.is_dir():
        raise InputError(f"The workspace {workspace} is not a folder. Correct `agent.workspace`.")
    return without_key_files(workspace, settings, left_out, linked)


def without_key_files(
    folder: Path,
    settings: SandboxSettings,
    left_out: Callable[[str, Path], bool],
    linked: Iterable[Path],
) -> Contents:
    """Lists a folder as `list_folder` does, and leaves out its key files too."""
    key_files: set[Path] = set()

    def unwanted(place: str, source: Path) -> bool:
        if is_key_file(source) or is_key_file(place):
            key_files.add(real(source))  # where a link named like one leads
            return True
        return left_out(place, source)

    contents = list_folder(real(folder), settings, unwanted, list(map(real, linked)))
    return {
        place: entry
        for place, entry in contents.items()
        if not isinstance(entry.source, Path)
        or key_files.isdisjoint((entry.source, *entry.source.parents))
    }


def list_folder(
    root: Path,
    settings: SandboxSettings,
    left_out: Callable[[str, Path], bool],
    linked: list[Path],
) -> Contents:
    """Lists a folder. A link is kept if it stays inside, and followed if it leads into `linked`."""
    contents: Contents = {}
    total = 0
    folders: list[tuple[str, Path, tuple[Path, ...]]] = [("", root, (root,))]
    for prefix, folder, above in folders:
        for name in sorted(os.listdir(folder)):  # noqa: PTH208
            place, source = prefix + name, folder / name
            if left_out(place, source):
                continue
            if source.is_symlink():
                source = real(source)
                if target := _link_target(root, place, source):
                    contents[place] = Entry(stat.S_IFLNK, os.fsencode(target))
                    continue
                followed = any(map(source.is_relative_to, linked)) and source not in above
                if not followed or any(left_out(place, p) for p in (source, *source.parents)):
                    continue
            if entry := entry_of(source):
                contents[place] = entry
                total += entry.size
                if stat.S_ISDIR(entry.mode):
                    folders.append((f"{place}/", source, (*above, source)))
        _check_size(root, contents, total, settings)
    return contents


def _link_target(root: Path, place: str, source: Path) -> str:
    """Returns where a link leads in the copy, or nothing if it is not kept as a link."""
    folder = (root / place).parent
    if source.is_relative_to(root):
        return os.path.relpath(source, folder)
    # A skill's virtual environment needs its interpreter, which the sandbox keeps read-only.
    in_environment = os.access(folder.parent / "pyvenv.cfg", os.F_OK)
    return str(source) if in_environment and source.name.startswith("python") else ""


def entry_of(source: Path) -> Entry | None:
    """Returns None for what cannot be copied: a socket, a device or something unreadable."""
    if not os.access(source, os.R_OK):
        return None
    status = source.stat()
    if stat.S_ISDIR(status.st_mode):
        return FOLDER
    if not stat.S_ISREG(status.st_mode):
        return None
    return Entry(stat.S_IFREG | status.st_mode & 0o777 | stat.S_IRUSR, source, status.st_size)


def _check_size(root: Path, contents: Contents, total: int, settings: SandboxSettings) -> None:
    too_large = total > settings.workspace_mb * MB
    if not too_large and len(contents) <= MAX_ENTRIES:
        return
    shares: Counter[str] = Counter()
    for place, entry in contents.items():
        shares[place.partition("/")[0]] += entry.size if too_large else 1
    limit = f"{settings.workspace_mb} MB" if too_large else f"{MAX_ENTRIES:,} files"
    raise InputError(
        f"{root} holds more than {limit}, the most that is copied for a trial. Its largest part "
        f"is `{shares.most_common(1)[0][0]}`. List what the agent does not need under "
        f"`sandbox.leave_out`{', or raise `sandbox.workspace_mb`' if too_large else ''}."
    )
