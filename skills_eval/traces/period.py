"""Tells the records of the window from the others, without reading all the others."""

from collections.abc import Callable, Sequence
from datetime import datetime
from itertools import pairwise
from typing import Any, TypeVar

from msgspec import Struct

from skills_eval.model.evidence import Window
from skills_eval.traces.times import Time, seconds


class Stamped(Struct, gc=False, kw_only=True):
    timestamp: Time | None = None


S = TypeVar("S", bound=Stamped)


class Period:
    """A window in epoch seconds. Both ends belong to it."""

    def __init__(self, window: Window) -> None:
        self._window = window
        self.start = window.start.timestamp()
        self.end = window.end.timestamp()

    def __contains__(self, time: datetime | float) -> bool:
        return self.start <= seconds(time) <= self.end

    def select(self, batch: list[S], unstamped: Callable[[S], bool]) -> list[S]:
        """Returns the records in the window. `unstamped` decides on those without a time."""
        sample = next((record.timestamp for record in batch if record.timestamp), None)
        low, high = self._bounds_like(sample)
        try:
            inside = [r for r in batch if not (time := r.timestamp) or low <= time <= high]
        except TypeError:  # times of several forms
            inside = [r for r in batch if not (time := r.timestamp) or time in self]
        return [record for record in inside if record.timestamp or unstamped(record)]

    def _bounds_like(self, sample: datetime | float | None) -> tuple[Any, Any]:
        """Returns the window's ends in the sample's zone, in which times compare far faster."""
        if not isinstance(sample, datetime):
            return None, None
        zone = sample.tzinfo
        start, end = self._window.start.astimezone(zone), self._window.end.astimezone(zone)
        return start.replace(tzinfo=zone), end.replace(tzinfo=zone)

    def span(self, probes: Sequence[tuple[int, float]]) -> tuple[int, int] | None:
        """Returns the stretch of a log that can touch the window, given some of its times."""
        touching = [
            (begin, end)
            for (begin, early), (end, late) in pairwise(probes)
            if not (early < self.start > late or early > self.end < late)
        ]
        return (touching[0][0], touching[-1][1]) if touching else None
