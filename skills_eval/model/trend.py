"""Scores over time, as `trend` reports them."""

from msgspec import Struct

from skills_eval.common.text import Lang
from skills_eval.model.run import HistoryLine


class Decline(Struct):
    """A fall over several runs that is more than noise."""

    dimension: str  # "overall", or a dimension's id
    points: float  # the fitted fall from the first of these runs to the last
    runs: int
    p_value: float


class Series(Struct):
    """Runs with one name, suite and language, oldest first."""

    agent: str
    suite: str
    lang: Lang
    runs: list[HistoryLine]
    declines: list[Decline] = []
