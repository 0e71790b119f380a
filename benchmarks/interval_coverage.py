"""How often the 95% interval of `score_run` holds the true score."""

import argparse
from collections.abc import Iterator
from itertools import cycle
from random import Random
from statistics import fmean

from benchmarks.measure import print_table
from benchmarks.simulation import (
    BLENDS,
    CONFIG,
    WEIGHTS,
    Planned,
    answer,
    difficulty,
    mode_plan,
)
from skills_eval.inputs.settings.scoring import LatencyScale
from skills_eval.model.evidence import Measurement
from skills_eval.model.run import MODES, Mode
from skills_eval.scoring.blend import Scores, score_run

TRUE_SCORES = (5, 10, 20, 30, 40, 50, 60, 70, 80, 90, 95)
_SCALE = LatencyScale(**CONFIG["latency"])
_COMMANDS = [Planned(f"command-{n}", "command", "tool_reliability", weight=0.5) for n in range(4)]
_METRICS = sorted({name for blend in BLENDS.values() for name in blend} - {"tasks", "probes"})
_RECORDS = dict(zip(_METRICS, cycle((1, 40, 3, 200, 12))))


def simulate(rng: Random, mode: Mode, truth: float, telemetry: bool) -> Scores:
    """A run of an agent whose true value is `truth` in every signal, on tasks drawn anew."""
    tasks = [*mode_plan(mode), *_COMMANDS]

    def latency() -> float:
        # Responsiveness is scaled down under a pass rate of a half, so this makes it `truth` too.
        slowness = 1 - difficulty(rng, max(truth, 0.5))
        return float(_SCALE.fast_ms * (_SCALE.slow_ms / _SCALE.fast_ms) ** slowness)

    results = answer(rng, tasks, [difficulty(rng, truth) for _ in tasks], latency=latency)
    metrics = {
        name: Measurement(sum(rng.random() < truth for _ in range(n)) / n, n)
        for name, n in (_RECORDS.items() if telemetry else ())
    }
    return score_run(results, WEIGHTS, BLENDS, metrics, _SCALE)


def _rows(runs: int, seed: int) -> Iterator[list[object]]:
    for mode in MODES:
        for telemetry in (False, True):
            rng = Random(seed)
            coverage, by_dimension, widths = {}, [], []
            for truth in TRUE_SCORES:
                scores = [simulate(rng, mode, truth / 100, telemetry) for _ in range(runs)]
                overall = [each.confidence_interval or (0.0, 0.0) for each in scores]
                coverage[truth] = fmean(low <= truth <= high for low, high in overall)
                widths += [high - low for low, high in overall]
                parts = [d.confidence_interval for s in scores for d in s.dimensions.values()]
                by_dimension += [low <= truth <= high for low, high in filter(None, parts)]
            worst = min(coverage, key=coverage.__getitem__)
            yield [
                mode,
                "yes" if telemetry else "no",
                fmean(coverage.values()),
                f"{coverage[worst]:.1%} (at {worst})",
                f"{fmean(widths):.1f}",
                f"{min(widths):.1f}",
                fmean(by_dimension),
            ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=300, help="for each true score")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    header = ["Mode", "Telemetry", "Mean coverage", "Lowest coverage", "Mean width", "Least width"]
    print_table([*header, "Dimensions' coverage"], _rows(args.runs, args.seed))


if __name__ == "__main__":
    main()
