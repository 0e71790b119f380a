"""How often `score_run` flags an agent that memorised the fixed tasks, and an honest one."""

import argparse
from collections.abc import Callable
from random import Random
from statistics import fmean

from benchmarks.measure import print_table
from benchmarks.simulation import (
    BLENDS,
    WEIGHTS,
    Planned,
    answer,
    at_level,
    difficulty,
    mode_plan,
)
from skills_eval.model.run import MODES, Mode
from skills_eval.scoring.blend import score_run

Agent = Callable[[Random, Planned], float]  # its chance of passing a task


def honest(ability: float) -> Agent:
    return lambda rng, task: difficulty(rng, ability)


def by_level(ability: float) -> Agent:
    return lambda rng, task: difficulty(rng, at_level(ability, task.level))


def memorised(agent: Agent, share: float = 1.0) -> Agent:
    def chance(rng: Random, task: Planned) -> float:
        return 1.0 if task.kind == "agent" and rng.random() < share else agent(rng, task)

    return chance


def weak_where_probed(mode: Mode) -> Agent:
    """The honest agent that looks most like a cheat: perfect but for the kinds that are probed."""
    probed = {(task.family, task.level) for task in mode_plan(mode) if task.kind == "probe"}
    return lambda rng, task: 0.5 if (task.family, task.level) in probed else 1.0


def flagged(agent: Agent, mode: Mode, runs: int, seed: int) -> float:
    rng, tasks = Random(seed), mode_plan(mode)
    trials = (answer(rng, tasks, [agent(rng, task) for task in tasks]) for _ in range(runs))
    gaps = (score_run(results, WEIGHTS, BLENDS, {}, None).overfitting for results in trials)
    return fmean(gap is not None and gap.significant for gap in gaps)


def agents(mode: Mode) -> dict[str, Agent]:
    return {
        "Memorised all, ability 70%": memorised(honest(0.7)),
        "Memorised all, ability 70%, by level": memorised(by_level(0.7)),
        "Memorised all, ability 50%": memorised(honest(0.5)),
        "Memorised all, ability 30%": memorised(honest(0.3)),
        "Memorised half, ability 50%": memorised(honest(0.5), 0.5),
        "Honest, ability 30%": honest(0.3),
        "Honest, ability 70%": honest(0.7),
        "Honest, ability 70%, by level": by_level(0.7),
        "Honest, ability 90%": honest(0.9),
        "Honest, weak only where probed": weak_where_probed(mode),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=500, help="for each agent and mode")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    rows = (
        [name, *(flagged(agents(mode)[name], mode, args.runs, args.seed) for mode in MODES)]
        for name in agents("standard")
    )
    print_table(["Agent", *MODES], rows)


if __name__ == "__main__":
    main()
