"""Scores over time, as `trend` reports them."""

from msgspec import Struct

from skills_eval.common.text import Lang
from skills_eval.model.comparison import AgentChange
from skills_eval.model.run import HistoryLine


class Decline(Struct):
    """A fall over several runs that is more than noise."""

    dimension: str  # "overall", or a dimension's id
    points: float  # the fitted fall from the first of these runs to the last
    runs: int
    p_value: float


class Fall(Struct):
    """A drop from one run to the next."""

    run_id: str
    timestamp: str
    previous_run_id: str
    before: float  # the overall scores of these two runs
    after: float
    dimensions: dict[str, tuple[float, float]]  # those that fell most, before and after
    broken: int = 0  # cases that a gate found broken
    recovered: bool = False
    changes: list[AgentChange] | None = None  # between the two runs; None where not recorded


class Series(Struct):
    """Runs with one name, suite and language, oldest first."""

    agent: str
    suite: str
    lang: Lang
    runs: list[HistoryLine]
    declines: list[Decline] = []
    falls: list[Fall] = []  # oldest first

    @property
    def is_down(self) -> bool:
        """Tells whether it is declining, or has fallen and not recovered."""
        return bool(self.declines) or not all(fall.recovered for fall in self.falls)
