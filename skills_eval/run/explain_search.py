"""Finds the fewest changes whose undoing mends each fallen case.

One case leads a search, which halves the changes. The other cases then try its result, and the
first that this does not mend leads the next search.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from skills_eval.model.comparison import Obstacle

TRIALS_A_CULPRIT = 40
_MOST_TOGETHER = 3
_MOST_FRUITLESS = 3  # searches, after which the remaining cases are left
_TRIES = 2  # before a case counts as not mended
# A culprit needs 4 passes in 6 tries, against 6 failures in 6 with nothing undone. A case that
# passes by chance alone does that less than once in 100 searches, whatever its rate.
_PASSES, _CONFIRMING_TRIES = 4, 6

Undone = frozenset[str]  # the names of changes
# Runs each of the cases once with these changes undone, and tells for each whether it passed.
Attempt = Callable[[Undone, Sequence[str]], list[bool]]

_NOTHING: Undone = frozenset()


@dataclass
class Search:
    """Fills `mended` and `unexplained`, which keep what was found if `attempt` raises."""

    attempt: Attempt
    changes: Sequence[str]
    proven: bool  # the cases are known to fail every time
    mended: dict[Undone, list[str]] = field(default_factory=dict)
    unexplained: dict[str, Obstacle] = field(default_factory=dict)
    trials: int = 0

    def run(self, cases: Sequence[str]) -> None:
        waiting, fruitless = list(cases), 0
        while waiting and fruitless < _MOST_FRUITLESS:
            began, case = self.trials, waiting.pop(0)
            found = self._culprits_of(case)
            if isinstance(found, str):
                self.unexplained[case] = found
                fruitless += 1
                continue
            self.mended.setdefault(found, []).append(case)
            room = max(TRIALS_A_CULPRIT - (self.trials - began), 0) // (1 if self.proven else 2)
            tried = _spread(waiting, room)
            failing = self._sweep(found, tried)
            # Where one culprit explains all of a sample, the other cases are not worth their cost.
            waiting = [*failing, *(c for c in waiting if c not in tried)] if failing else []
        explained = {case for each in self.mended.values() for case in each} | {*self.unexplained}
        self.unexplained |= {case: "not_tried" for case in cases if case not in explained}

    def _run(self, undone: Undone, cases: Sequence[str]) -> list[bool]:
        self.trials += len(cases)
        return self.attempt(undone, cases) if cases else []

    def _passes(self, undone: Undone, case: str, tries: int = _TRIES) -> bool:
        return any(self._run(undone, [case])[0] for _ in range(tries))

    def _sweep(self, undone: Undone, cases: Sequence[str]) -> list[str]:
        """Credits the changes with the cases that they mend. Returns the others."""
        passed = [c for c, ok in zip(cases, self._run(undone, cases), strict=True) if ok]
        for name in sorted(undone) if len(undone) > 1 else ():  # fewer may do for some
            fewer = self._run(undone - {name}, passed)
            passed = [c for c, ok in zip(passed, fewer, strict=True) if not ok]
        anyway = [False] * len(passed) if self.proven else self._run(_NOTHING, passed)
        for case, by_chance in zip(passed, anyway, strict=True):
            if by_chance:
                self.unexplained[case] = "noise"
            else:
                self.mended[undone].append(case)
        return [case for case in cases if case not in passed]

    def _culprits_of(self, case: str) -> Undone | Obstacle:
        if self._passes(_NOTHING, case):
            return "noise"
        if not self._passes(frozenset(self.changes), case, _TRIES + 1):
            return "not_mended"
        found = self._narrow(case)
        if found is None:
            return "too_many"
        for name in sorted(found) if len(found) > 1 else ():  # an unlucky failure may have added it
            if len(found) > 1 and self._passes(found - {name}, case, _TRIES + 1):
                found -= {name}
        passes = sum(self._run(found, [case] * _PASSES))
        spare = _CONFIRMING_TRIES - _PASSES
        if 0 < _PASSES - passes <= spare:
            passes += sum(self._run(found, [case] * spare))
        if passes < _PASSES or any(self._run(_NOTHING, [case] * (_CONFIRMING_TRIES - _TRIES))):
            return "noise"
        return found

    def _narrow(self, case: str) -> Undone | None:
        """Returns changes whose undoing is enough, given that undoing all of them is."""
        found, rest = _NOTHING, list(self.changes)
        while len(found) < _MOST_TOGETHER:
            # The shortest start of `rest` that mends the case ends in a change that is needed.
            fails, mends = 0, len(rest)
            while mends - fails > 1:
                half = (fails + mends) // 2
                if self._passes(found.union(rest[:half]), case):
                    mends = half
                else:
                    fails = half
            found, rest = found | {rest[fails]}, rest[:fails]
            if not rest or self._passes(found, case):
                return found
        return None


def _spread(cases: Sequence[str], count: int) -> list[str]:
    """Returns at most so many cases, evenly spaced, as neighbours tend to share a cause."""
    if len(cases) <= count:
        return list(cases)
    return [cases[(len(cases) - 1) * (n + 1) // count] for n in range(count)]
