"""Simulated agents for the statistics benchmarks. Only their answers are simulated: the layout
of tasks and probes, the weights and all scoring are the product's own."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from random import Random

from skills_eval.common.paths import CONFIG_DIR
from skills_eval.model.dimension import Dimension, Draw, Family
from skills_eval.model.run import FORMAT, Breakdown, DimensionScore, Mode, Run, Summary, TaskResult
from skills_eval.model.task import Dialogue, Kind
from skills_eval.model.verdict import PASSED
from skills_eval.run.generated import probes, slots
from skills_eval.scoring.blend import RESPONSIVENESS

CONFIG = json.loads((CONFIG_DIR / "config.json").read_text(encoding="utf-8"))
WEIGHTS: dict[str, float] = CONFIG["dimension_weights"]
BLENDS: dict[str, dict[str, float]] = CONFIG["blend"]
_SUITE = json.loads((CONFIG_DIR / "task-suite.json").read_text(encoding="utf-8"))["tests"]
GRADED = "calibration"
_FAMILIES = 4  # in each dimension
_CONCENTRATION = 1.5  # of Beta(1.2, 0.3): two trials of one task correlate at 1 / (1 + 1.5)


@dataclass(frozen=True, slots=True)
class Planned:
    id: str
    kind: Kind
    dimension: str
    family: str = ""
    level: int = 0
    weight: float = 1.0
    trials: int = 1


def _family(name: str) -> Family:
    def make(draw: Draw) -> Dialogue:
        return Dialogue(name, lambda transcript: PASSED)

    make.__name__ = name
    return Family(make)


def _allot(tasks: int) -> dict[str, int]:
    """Exactly this many tasks, shared among the dimensions by weight (Sainte-Laguë)."""
    counts = {name: 0 for name in WEIGHTS if name != RESPONSIVENESS}
    for _ in range(tasks):
        counts[max(counts, key=lambda name: WEIGHTS[name] / (counts[name] + 0.5))] += 1
    return counts


def _lay_out(counts: dict[str, int], fresh: int, trials: int) -> list[Planned]:
    fixed = []
    for offset, (name, count) in enumerate(counts.items()):
        families = [_family(f"{name}_{number}") for number in range(_FAMILIES)]
        fixed += slots(Dimension(name, families=families), count, offset)
    return [
        *(Planned(s.id, "agent", s.dimension, s.family.name, s.level, 1.0, trials) for s in fixed),
        *(
            Planned(probe.id, "probe", next(iter(probe.dimensions)), probe.family, probe.level)
            for probe in probes(fixed, fresh, 0, "en")
        ),
    ]


def plan(tasks: int, trials: int) -> list[Planned]:
    """Any number of fixed tasks, and no probes."""
    return _lay_out(_allot(tasks), 0, trials)


@cache
def mode_plan(mode: Mode) -> list[Planned]:
    """The fixed tasks and probes of the shipped suite."""
    counts = {test["dimension"]: test["generate"][mode] for test in _SUITE if "generate" in test}
    return _lay_out(counts, CONFIG["modes"][mode]["probes"], CONFIG["modes"][mode]["trials"])


def difficulty(rng: Random, ability: float) -> float:
    """One task's chance of being passed, for an agent that passes this share of all tasks."""
    if ability in (0, 1):
        return ability
    return rng.betavariate(_CONCENTRATION * ability, _CONCENTRATION * (1 - ability))


def at_level(ability: float, level: int) -> float:
    """The same mean ability, spread out: at 70%, the levels are passed 94, 70 and 46% of times."""
    return ability + (2 - level) * 0.8 * min(ability, 1 - ability) if level else ability


def answer(
    rng: Random,
    tasks: Sequence[Planned],
    chances: Iterable[float],
    *,
    graded: bool = True,
    latency: Callable[[], float | None] = lambda: None,
) -> list[TaskResult]:
    """Each trial's expected score is its task's chance. Calibration's scores are partial."""
    results = []
    for task, chance in zip(tasks, chances, strict=True):
        partial = graded and task.dimension == GRADED
        for trial in range(task.trials):
            score = difficulty(rng, chance) if partial else float(rng.random() < chance)
            results.append(
                TaskResult(
                    id=task.id,
                    kind=task.kind,
                    dimension=task.dimension,
                    trial=trial,
                    status="passed" if score >= 0.5 else "failed",
                    score=score,
                    prompt="",
                    reply="",
                    reason="",
                    digest="",
                    weight=task.weight,
                    family=task.family,
                    level=task.level,
                    latency_ms=latency(),
                )
            )
    return results


def unscored_run(run_id: str, results: list[TaskResult]) -> Run:
    """Enough for a comparison, which reads the trials and not the scores."""
    return Run(
        format=FORMAT,
        run_id=run_id,
        timestamp="",
        version="",
        mode="standard",
        window_days=7,
        seed=0,
        lang="en",
        suite="builtin",
        agent={},
        complete=True,
        overall_score=None,
        confidence_interval=None,
        grade=None,
        dimensions={name: DimensionScore(None, None, 0.0, Breakdown()) for name in WEIGHTS},
        summary=Summary(counts={}),
        task_results=results,
    )
