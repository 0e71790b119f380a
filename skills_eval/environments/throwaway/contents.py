"""Chooses what a throwaway folder holds: a workspace less its secrets, and a case's files."""

import os
import stat
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath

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
_NEVER_COPIED = (".git", "__pycache__", "smartness-eval.y*ml", f"**/{RESULTS_DIR}", f"{PREFIX}*")

Files = Mapping[str, str | bytes | Path]  # a path in the folder -> its content, or what to copy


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
        if source in barred or never(place) or is_key_file(source) or is_key_file(place):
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
    return _list_folder(real(workspace), settings, left_out, list(map(real, linked)))


def _list_folder(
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
                if source.is_relative_to(root):
                    target = os.path.relpath(source, (root / place).parent)
                    contents[place] = Entry(stat.S_IFLNK, os.fsencode(target))
                    continue
                followed = any(map(source.is_relative_to, linked)) and source not in above
                if not followed or any(left_out(place, p) for p in (source, *source.parents)):
                    continue
            if entry := _entry(source):
                contents[place] = entry
                total += entry.size
                if stat.S_ISDIR(entry.mode):
                    folders.append((f"{place}/", source, (*above, source)))
        _check_size(root, contents, total, settings)
    return contents


def _entry(source: Path) -> Entry | None:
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


def case_contents(files: Files, settings: SandboxSettings, private: Iterable[Path]) -> Contents:
    """Lists a case's files. Raises InputError for a path or a fixture that cannot be used.

    No fixture may be, or hold, one of the `private` folders.
    """
    contents: Contents = {}
    for name, source in files.items():
        place = _place(name, is_folder=isinstance(source, Path) and source.is_dir())
        added = {str(parent): FOLDER for parent in reversed(place.parents)}
        if isinstance(source, Path):
            added[str(place)] = entry = _fixture(name, source, private)
            if entry is FOLDER:
                inner = _list_folder(real(source), settings, lambda *_: False, [])
                added |= {str(place / path): entry for path, entry in inner.items()}
        else:
            data = source.encode(errors="replace") if isinstance(source, str) else source
            mode = 0o755 if data.startswith(b"#!") else 0o644
            added[str(place)] = Entry(stat.S_IFREG | mode, data, len(data))
        for path, entry in added.items():
            if (contents.get(path, entry) is FOLDER) != (entry is FOLDER):
                raise InputError(
                    f"`files` has `{path}` both as a file and as a folder. Rename one."
                )
        contents |= added
    contents.pop(".", None)
    return contents


def _place(name: str, is_folder: bool) -> PurePosixPath:
    place = PurePosixPath(name)
    if place.is_absolute() or ".." in place.parts or name.startswith("~/"):
        raise InputError(
            f"The `files` path `{name}` leaves the trial's folder. "
            "Write a relative path without `..`."
        )
    too_long = any(len(part.encode(errors="replace")) > 255 for part in place.parts)
    if "\0" in name or too_long or not (place.parts or is_folder):
        raise InputError(f"The `files` path {name[:80]!r} is not a file name. Correct it.")
    return place


def _fixture(name: str, source: Path, private: Iterable[Path]) -> Entry:
    source = real(source)
    if not (entry := _entry(source)):
        raise InputError(
            f"The fixture {source} for `{name}` is missing or cannot be read. Correct its path."
        )
    hidden_parents = [parent for parent in source.parents if parent.name.startswith(".")]
    if any(map(is_key_file, (source, *hidden_parents))):
        raise InputError(
            f"The fixture {source} is named like a key file, so it is not copied. If it holds no "
            f"real key, rename it: the case can still call it `{name}`."
        )
    if any(folder.is_relative_to(source) for folder in private):
        raise InputError(
            f"The fixture {source} holds the workspace or the home folder, with their keys. "
            "Give the case a folder of its own."
        )
    return entry


def combine(base: Contents, added: Contents) -> Contents:
    """Returns `base` with `added` laid over it. A file takes the place of a whole folder."""
    replaced = tuple(
        f"{path}/" for path, entry in added.items() if base.get(path) is FOLDER is not entry
    )
    if replaced:
        base = {path: entry for path, entry in base.items() if not path.startswith(replaced)}
    return base | added
