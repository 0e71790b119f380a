"""Settings of scoring, other than weights."""

from math import log

from skills_eval.inputs.settings.section import Positive, Section


class LatencyScale(Section):
    """A reply within `fast_ms` earns full marks, one after `slow_ms` none."""

    fast_ms: Positive = 3000
    slow_ms: Positive = 60000

    def __post_init__(self) -> None:
        if self.slow_ms <= self.fast_ms:
            raise ValueError("slow_ms must be greater than fast_ms")

    def score(self, latency_ms: float) -> float:
        """Logarithmic, because waiting is felt in ratios."""
        if latency_ms <= self.fast_ms:
            return 1.0
        return max(0.0, 1 - log(latency_ms / self.fast_ms) / log(self.slow_ms / self.fast_ms))
