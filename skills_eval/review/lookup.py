"""Finds the logged turn that a user names, by its id or by words of its prompt."""

import heapq
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from skills_eval.model.errors import InputError
from skills_eval.model.evidence import Source, Window
from skills_eval.review.masking import excerpt
from skills_eval.traces.period import Period
from skills_eval.traces.readers import read_sources
from skills_eval.traces.reading import Reading
from skills_eval.traces.turn import LoggedTurn

_ID = re.compile(r"(\d{8})-\w+", re.ASCII)
_HISTORY = timedelta(days=30)
_ALL_TIME = Window(datetime(2000, 1, 1, tzinfo=UTC), datetime(2200, 1, 1, tzinfo=UTC))
_MOST_LISTED = 10


def find_turn(name: str, sources: Sequence[Source]) -> LoggedTurn:
    """Returns the turn with this id or trace id, or the only one whose prompt has these words.

    Raises InputError, which lists the latest turns where several fit.
    """
    words, fitting = _plain(name), 0
    latest: list[tuple[float, int, LoggedTurn]] = []  # a heap
    for turn in _turns(sources, _window_for(name)) if words else ():
        if words in (turn.id.lower(), turn.id.partition("-")[2].lower()):
            return turn
        if words in _plain(turn.prompt):
            fitting += 1
            keep = heapq.heappush if len(latest) < _MOST_LISTED else heapq.heappushpop
            keep(latest, (turn.time or 0, fitting, turn))
    if not latest:
        raise InputError(
            f"The logs have no turn with the id or the words `{name}`. "
            "Give the --telemetry that `review` had."
        )
    if fitting > 1:
        turns = (turn for *_, turn in sorted(latest, reverse=True))
        lines = (f"\n  {turn.id}  {' '.join(excerpt(turn.prompt, 70).split())}" for turn in turns)
        raise InputError(
            f"{fitting} turns have the words `{name}`. Name one by its id. The latest are:"
            + "".join(lines)
        )
    return latest[0][2]


def _plain(text: str) -> str:
    return " ".join(text.lower().split())


def _window_for(name: str) -> Window:
    """Returns the time to search. An id begins with its date."""
    if dated := _ID.fullmatch(name):
        with suppress(ValueError, OverflowError):
            day = datetime.strptime(dated[1], "%Y%m%d").replace(tzinfo=UTC)
            if _ALL_TIME.start <= day <= _ALL_TIME.end:
                return Window(day - _HISTORY, day + timedelta(days=3))
    return _ALL_TIME


def _turns(sources: Sequence[Source], window: Window) -> Iterator[LoggedTurn]:
    for _, turns in read_sources(sources, Reading(Period(window), with_text=True)):
        yield from (turn for turn in turns if turn.transcript)
