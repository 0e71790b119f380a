"""The counts that a source gives. None of them is the text of a conversation."""

from collections import Counter
from dataclasses import dataclass, field, fields
from typing import NamedTuple

from skills_eval.traces.damage import Damage
from skills_eval.traces.reading import CronJob
from skills_eval.traces.turn import FailedCall, FailedRequest

_MOST_EXACT_LATENCIES = 20_000


class TrackedError(NamedTuple):
    name: str
    times: int
    priority: str
    verified: bool
    since: float  # when it was first there in the window


@dataclass(slots=True)
class Records:
    """The window's records from one source, tallied as they stream by."""

    source: str = ""
    counts: Counter[str] = field(default_factory=Counter)  # a key is there only where known
    values: dict[str, float] = field(default_factory=dict)  # readings that cannot be added up
    cost_usd: float = 0.0
    latencies: Counter[float] = field(default_factory=Counter)  # milliseconds: how often
    tool_calls: Counter[str] = field(default_factory=Counter)
    tool_failures: Counter[FailedCall] = field(default_factory=Counter)
    provider_errors: Counter[FailedRequest] = field(default_factory=Counter)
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
