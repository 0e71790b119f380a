"""Whether the agent does better on the fixed tasks than on fresh probes like them."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean

from skills_eval.model.run import Overfitting
from skills_eval.scoring.intervals import points
from skills_eval.scoring.significance import chance_of_lower, rounded
from skills_eval.scoring.trials import ScoredTask, is_generated

_ALPHA = 0.05
_POOLED_ALPHA = 0.01

_Sides = tuple[list[float], list[float]]  # fresh, fixed


def overfitting(tasks: Iterable[ScoredTask]) -> Overfitting | None:
    """None where no probe has a fixed task of its family and level to be held against.

    Two tests must agree. Within each family and level, an uneven agent cannot look like a cheat.
    Within each level, all the fixed tasks count, so a lucky few cannot raise the alarm.
    """
    cells: defaultdict[tuple[str, str, int], _Sides] = defaultdict(lambda: ([], []))
    levels: defaultdict[int, _Sides] = defaultdict(lambda: ([], []))
    for task in tasks:
        result = task.first
        if result.kind == "probe" or is_generated(result):
            side = 0 if result.kind == "probe" else 1
            # A probe has one trial, so one trial of a fixed task is its like.
            cells[result.dimension, result.family, result.level][side].append(task.scores[0])
            levels[result.level][side].append(task.scores[0])
    matched = [(fresh, fixed) for fresh, fixed in cells.values() if fresh and fixed]
    if not matched:
        return None
    p_value = chance_of_lower(matched)
    if p_value < _ALPHA:
        pooled = chance_of_lower(levels.values()) * _ALPHA / _POOLED_ALPHA
        p_value = min(1.0, max(p_value, pooled))
    probes = [len(fresh) for fresh, _ in matched]
    return Overfitting(
        fixed_score=points(fmean([fmean(fixed) for _, fixed in matched], probes)),
        fresh_score=points(fmean([fmean(fresh) for fresh, _ in matched], probes)),
        p_value=rounded(p_value),
        significant=p_value < _ALPHA,
    )
