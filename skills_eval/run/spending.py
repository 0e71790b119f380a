"""Adds up the tokens and cost of a run's calls."""

from skills_eval.model.transcript import Usage


class Spending:
    def __init__(self) -> None:
        self._usages: list[Usage] = []
        self._unpriced = False

    def add(self, usage: Usage | None, called: bool) -> None:
        """Counts one trial. One that was `called` and has no cost makes the total cost unknown."""
        self._usages += [usage] if usage else []
        self._unpriced |= (called or bool(usage)) and (not usage or usage.cost_usd is None)

    def total(self) -> tuple[Usage | None, float | None]:
        """Returns the sum and, where that can have no cost, the cost of the calls that had one."""
        if not self._usages:
            return None, None
        total = sum(self._usages, Usage())
        if self._unpriced:
            return Usage(total.input_tokens, total.output_tokens), total.cost_usd
        return total, None
