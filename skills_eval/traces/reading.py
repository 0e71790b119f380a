"""What the readers share during one pass over the logs."""

import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from skills_eval.common.text import Text
from skills_eval.traces.damage import Damage, noting_damage
from skills_eval.traces.names import OWN_MARK
from skills_eval.traces.period import Period


class CronJob(NamedTuple):
    id: str
    name: str
    runs: int
    failures: int
    failing: bool  # its last run in the window failed


@dataclass(slots=True)
class Reading:
    """One pass over the logs: what is asked for, and what it finds besides turns."""

    period: Period
    with_text: bool = False  # without it, turns hold counts and names only
    source: str = ""  # the one being read
    damage: list[Damage] = field(default_factory=list)
    cron_jobs: list[CronJob] = field(default_factory=list)
    unknown: int = 0  # records and spans of a kind that no reader knows
    # What has been counted, over all sources. Hashes take a third of the ids' memory.
    amounts: dict[int, float] = field(default_factory=dict)  # of tokens or dollars, so far
    _seen: set[int] = field(default_factory=set)

    def first(self, *key: object) -> bool:
        """Returns whether this is the first time that the key is met."""
        known = len(self._seen)
        self._seen.add(hash(key))
        return len(self._seen) > known

    def file(self, path: Path) -> AbstractContextManager[Damage]:
        """Guards the reading of one file, whose failure is noted and ends only that block."""
        return noting_damage(path, self.damage)

    def files(self, place: Path, wanted: Callable[[str], object]) -> Iterator[Path]:
        """Yields a file, or the wanted files below a folder, unless another source had them."""
        noted = len(self.damage)
        paths = [place] if os.path.isfile(place) else sorted(self._walk(place, wanted))  # noqa: PTH113
        if not paths and len(self.damage) == noted:
            self.damage.append(Damage(place, problem=Text("traces.no_transcripts")))
        return (path for path in paths if self.first(path) and os.path.isfile(path))  # noqa: PTH113

    def _walk(self, folder: Path, wanted: Callable[[str], object]) -> Iterator[Path]:
        def note(error: OSError) -> None:
            self.damage.append(Damage(Path(error.filename), problem=error.strerror or ""))

        for parent, _, names in os.walk(folder, onerror=note):
            yield from (Path(parent, name) for name in names if wanted(name))


def below(folder: Path, name: str) -> Path:
    """Returns the subfolder that holds a program's logs, or the folder itself if it has none."""
    return (folder / name).resolve() if os.path.isdir(folder / name) else folder  # noqa: PTH112


def is_own_folder(folder: object) -> bool:
    """Returns whether a session was started in a scratch folder of an evaluation."""
    return PureWindowsPath(str(folder)).name.startswith(f"{OWN_MARK}-")
