"""What every reader gives, whatever its source. None of it is the text of a conversation."""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import NamedTuple

from zstandard import ZstdError

from skills_eval.common.text import Text, clip
from skills_eval.model.errors import InputError

_MOST_EXACT_LATENCIES = 20_000


class ToolFailure(NamedTuple):
    tool: str
    kind: str
    fingerprint: int  # equal where the error text is, numbers apart


class ProviderError(NamedTuple):
    model: str
    kind: str


class TrackedError(NamedTuple):
    name: str
    times: int
    priority: str
    verified: bool
    since: float  # when it was first there in the window


class CronJob(NamedTuple):
    id: str
    name: str
    runs: int
    failures: int
    failing: bool  # its last run in the window failed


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
        """For a record whose place is no longer known."""
        self.skip(Text("telemetry.at_field", field=field))


@dataclass(slots=True)
class Records:
    """The window's records from one source, tallied as they stream by."""

    source: str = ""
    counts: Counter[str] = field(default_factory=Counter)  # a key is there only where known
    values: dict[str, float] = field(default_factory=dict)  # readings that cannot be added up
    cost_usd: float = 0.0
    latencies: Counter[float] = field(default_factory=Counter)  # milliseconds: how often
    tool_calls: Counter[str] = field(default_factory=Counter)
    tool_failures: Counter[ToolFailure] = field(default_factory=Counter)
    provider_errors: Counter[ProviderError] = field(default_factory=Counter)
    tracked_errors: list[TrackedError] = field(default_factory=list)
    cron_jobs: list[CronJob] = field(default_factory=list)
    alert_days: Counter[int] = field(default_factory=Counter)  # by days before the window's end
    reflections: list[float] = field(default_factory=list)  # the end of each report's day
    damage: list[Damage] = field(default_factory=list)

    def add_latencies(self, milliseconds: list[float]) -> None:
        exact = len(self.latencies) < _MOST_EXACT_LATENCIES  # past that, rounding bounds memory
        self.latencies.update(milliseconds if exact else map(float.__round__, milliseconds))

    def add(self, other: "Records") -> None:
        self.cost_usd += other.cost_usd
        for name in (each.name for each in fields(self)):
            mine = getattr(self, name)
            if isinstance(mine, list):
                mine.extend(getattr(other, name))
            elif isinstance(mine, dict):
                mine.update(getattr(other, name))  # a Counter adds up

    @contextmanager
    def reading(self, path: Path) -> Iterator[Damage]:
        """A file that fails ends its own block only, and keeps what it gave until then."""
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
            damage.problem = Text("telemetry.database_error", detail=label(error))
        except ZstdError:
            damage.problem = Text("telemetry.broken_archive")
        if damage.skipped or damage.problem:
            self.damage.append(damage)


def label(name: object) -> str:
    """A name from a log, fit to be shown."""
    text = clip(str(name), 60)
    return "".join(char if char.isprintable() else "?" for char in text)
