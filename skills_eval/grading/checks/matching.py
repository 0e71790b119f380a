"""Pairs expected tool calls with the calls made, one to one."""

from collections import deque
from collections.abc import Iterable, Sequence

Fits = Sequence[Sequence[int]]  # for each expected call, the indexes of the calls that satisfy it


class Matching:
    """A maximum bipartite matching, grown along augmenting paths (Kuhn, 1955)."""

    def __init__(self) -> None:
        self.owner: dict[int, int] = {}  # call made -> expected call
        self.partner: dict[int, int] = {}  # expected call -> call made
        self._fits: dict[int, Sequence[int]] = {}

    def add(self, expected: int, fits: Sequence[int]) -> bool:
        """Finds the expected call a partner, moving earlier pairs if that frees one."""
        self._fits[expected] = fits
        reached_from: dict[int, int] = {}
        queue = deque([expected])
        while queue:
            asking = queue.popleft()
            for call in self._fits[asking]:
                if call in reached_from:
                    continue
                reached_from[call] = asking
                if call not in self.owner:
                    self._shift(call, reached_from)
                    return True
                queue.append(self.owner[call])
        return False

    def _shift(self, call: int | None, reached_from: dict[int, int]) -> None:
        while call is not None:
            expected = self.owner[call] = reached_from[call]
            self.partner[expected], call = call, self.partner.get(expected)


def best_matching(fits: Fits) -> Matching:
    """Returns a pairing that matches as many expected calls as any can."""
    matching = Matching()
    for expected, calls in enumerate(fits):
        matching.add(expected, calls)
    return matching


def ordered_prefix(fits: Fits, round_sizes: Iterable[int]) -> int:
    """Returns how many of the expected calls, from the first on, were made in order.

    Calls of one round have no order. Each round takes as many of the next expected calls as it
    can match, which is optimal: what is left is then a suffix of what any other choice leaves.
    """
    allowed = [set(calls) for calls in fits]
    done = start = 0
    for size in round_sizes:
        matching, made = Matching(), range(start, start + size)
        while done < len(fits) and matching.add(done, [c for c in made if c in allowed[done]]):
            done += 1
        start += size
    return done
