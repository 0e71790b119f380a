"""From trials to tasks, which are the unit of every statistic; pass@k and pass^k."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import comb
from statistics import fmean

from msgspec import structs

from skills_eval.model.run import TaskResult

TaskKey = tuple[str, str]  # id and digest


@dataclass(slots=True)
class ScoredTask:
    """A task with its passed and failed trials. Other trials say nothing about the agent."""

    trials: list[TaskResult] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)

    @property
    def first(self) -> TaskResult:
        return self.trials[0]

    @property
    def score(self) -> float:
        return sum(self.scores) / len(self.scores)

    @property
    def passes(self) -> int:
        return sum(trial.status == "passed" for trial in self.trials)

    @property
    def shares(self) -> Mapping[str, float]:
        return self.first.shares


@dataclass(frozen=True, slots=True)
class Reliability:
    pass_at_k: dict[str, float]
    pass_hat_k: dict[str, float]
    flaky: list[str]


def is_scored(result: TaskResult) -> bool:
    return result.status in ("passed", "failed")


def could_hide_a_failure(result: TaskResult) -> bool:
    """Tells whether an unscored trial could have counted.

    A command that found nothing to examine and a generated task that does not apply to this
    agent are skipped by design, and hide nothing.
    """
    skipped_case = result.status == "skipped" and result.kind == "agent" and not result.family
    return skipped_case or result.status in ("error", "blocked")


def counting_unscored_as(results: Iterable[TaskResult], score: float) -> list[TaskResult]:
    """Returns the results as they would be had each trial that could hide a failure scored so."""
    status = "passed" if score else "failed"
    return [
        structs.replace(r, status=status, score=score) if could_hide_a_failure(r) else r
        for r in results
    ]


def is_generated(result: TaskResult) -> bool:
    """Tells whether a family made it as a fixed task: it is no probe, case or command."""
    return result.kind == "agent" and bool(result.family)


def pairs_with(earlier: TaskResult, later: TaskResult) -> bool:
    """Tells whether two results of one id are of the same task, system prompts aside."""
    if earlier.graded and later.graded:
        judged = (
            any(c.type == "judge" and c.score is not None for c in r.checks)
            for r in (earlier, later)
        )
        if (earlier.asked, earlier.graded) == (later.asked, later.graded) and len({*judged}) == 1:
            return True
    return earlier.digest == later.digest


def system_of(result: TaskResult) -> str:
    """Returns the system prompts that the trial was given."""
    return "\n".join(m.content for each in result.transcripts for m in each if m.role == "system")


def scored_tasks(results: Iterable[TaskResult]) -> dict[TaskKey, ScoredTask]:
    tasks: defaultdict[TaskKey, ScoredTask] = defaultdict(ScoredTask)
    for result in filter(is_scored, results):
        task = tasks[result.id, result.digest]
        task.trials.append(result)
        task.scores.append(result.status == "passed" if result.score is None else result.score)
    return dict(tasks)


def reliability(results: Sequence[TaskResult]) -> Reliability:
    """Returns the chance that any of k trials passes (Chen et al. 2021), and all (Yao et al. 2024).

    An errored trial is neither a pass nor a failure: a task counts for each k up to its number
    of scored trials.
    """
    fixed = [result for result in results if result.kind != "probe"]
    repeated = {result.id for result in fixed if result.trial > 0}
    tasks = scored_tasks(result for result in fixed if result.id in repeated).values()
    tallies = Counter((task.passes, len(task.trials)) for task in tasks)
    most = max((n for _, n in tallies), default=0)
    any_passes, all_pass = {}, {}
    for k in range(1, most + 1) if most > 1 else ():
        enough = {(c, n): count for (c, n), count in tallies.items() if n >= k}
        none = fmean([comb(n - c, k) / comb(n, k) for c, n in enough], enough.values())
        every = fmean([comb(c, k) / comb(n, k) for c, n in enough], enough.values())
        any_passes[str(k)], all_pass[str(k)] = round(1 - none, 4), round(every, 4)
    flaky = [task.first.id for task in tasks if 0 < task.passes < len(task.trials)]
    return Reliability(any_passes, all_pass, flaky)
