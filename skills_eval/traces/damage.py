"""Notes what could not be read of a log, so that one bad file does not end the reading."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from zstandard import ZstdError

from skills_eval.common.text import Text, clip
from skills_eval.model.errors import InputError


class Unreadable(Exception):
    """A file that does not hold what it should. The argument is a Text that says why."""


@dataclass(slots=True)
class Damage:
    """What could not be read of one file."""

    path: Path
    skipped: int = 0
    first: Text | None = None  # where the first skipped record is, or what it lacks
    problem: Text | str = ""  # why reading stopped

    def skip(self, place: Text) -> None:
        self.skipped += 1
        self.first = self.first or place

    def skip_for(self, field: str) -> None:
        """Skips a record whose place is no longer known, naming the field that it lacks."""
        self.skip(Text("traces.at_field", field=field))


@contextmanager
def noting_damage(path: Path, noted: list[Damage]) -> Iterator[Damage]:
    """Adds the damage of one file to `noted`. A failure ends this block only."""
    damage = Damage(path)
    try:
        yield damage
    except OSError as error:
        damage.problem = error.strerror or type(error).__name__
    except Unreadable as error:
        damage.problem = error.args[0]
    except InputError as error:
        damage.problem = str(error).removeprefix(f"{path}: ").rstrip(".")
    except sqlite3.Error as error:
        damage.problem = Text("traces.database_error", detail=label(error))
    except ZstdError:
        damage.problem = Text("traces.broken_archive")
    if damage.skipped or damage.problem:
        noted.append(damage)


def label(name: object) -> str:
    """Returns a name from a log as one short, printable line."""
    text = clip(str(name), 60)
    return "".join(char if char.isprintable() else "?" for char in text)
