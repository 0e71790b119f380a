"""Lists the files that a case adds to its folder, and refuses those that cannot be used."""

import stat
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from skills_eval.environments.key_files import is_key_file
from skills_eval.environments.sandbox.policy import real
from skills_eval.environments.throwaway.contents import (
    FOLDER,
    Contents,
    Entry,
    entry_of,
    list_folder,
)
from skills_eval.inputs.settings.sandbox import SandboxSettings
from skills_eval.model.errors import InputError
from skills_eval.model.folder import Files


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
                inner = list_folder(real(source), settings, lambda *_: False, [])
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
    if not (entry := entry_of(source)):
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
