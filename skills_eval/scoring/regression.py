"""Holds a run to its record: retrials of the cases that fell, and a test of the average."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from msgspec import structs

from skills_eval.model.comparison import Comparison
from skills_eval.model.run import Purpose, Run, TaskResult
from skills_eval.model.standard import CaseRecord
from skills_eval.scoring.compare import compare
from skills_eval.scoring.paired import Test
from skills_eval.scoring.retrials import failures_needed, shows_noise, tally
from skills_eval.scoring.trials import counting_unscored_as, is_scored

# The average, the dimensions and the single cases share 5% of false alarms.
AGAINST_STANDARD = Test(alpha=0.022, dimension_alpha=0.01, by_trial=True)
# Runs that `--baseline` names get no extra trials, so their average needs more of that share.
AGAINST_RUNS = Test(alpha=0.034, dimension_alpha=0.005, by_trial=True)
ESTABLISHED = 3  # trials a case
_BEYOND_DOUBT = 0.001

# Runs one more trial of each of these tasks; an id may repeat. It returns those that it could run.
TryAgain = Callable[[Sequence[str], Purpose], list[TaskResult]]


@dataclass(frozen=True)
class Reference:
    """What a run is held to: the standard, or runs that were named in its place."""

    baselines: Sequence[Run]
    cases: Mapping[str, CaseRecord]  # of the tasks that pair with this run's
    noisy: bool = False
    test: Test = AGAINST_STANDARD


def trials_by_task(run: Run) -> dict[str, list[TaskResult]]:
    """Returns each fixed task's trials in this run, with those that a gate asked for."""
    trials = defaultdict(list)
    for result in (*run.task_results, *run.extra_trials):
        if result.kind != "probe":
            trials[result.id].append(result)
    return dict(trials)


def unbiased(run: Run) -> list[TaskResult]:
    """Returns the trials that were run whatever the others' outcome, so not the retrials."""
    return [*run.task_results, *(r for r in run.extra_trials if r.purpose == "establish")]


def to_establish(cases: Mapping[str, CaseRecord], run: Run) -> list[str]:
    """Returns an id for each extra trial that would give a case a record of three."""
    wanted = []
    for name, trials in trials_by_task(run).items():
        record, now = cases.get(name), [r for r in trials if r.purpose == "score" and is_scored(r)]
        if now and now[0].kind == "agent" and not (record and record.established):
            earlier = len(record.trials) if record else 0
            wanted += [name] * (ESTABLISHED - len(now) if earlier < ESTABLISHED else 0)
    return wanted


def _test_average(reference: Reference, run: Run, unscored: float | None = None) -> Comparison:
    results = unbiased(run) if unscored is None else counting_unscored_as(unbiased(run), unscored)
    return compare(reference.baselines, structs.replace(run, task_results=results), reference.test)


def _retry(
    reference: Reference, run: Run, regressed: bool, try_again: TryAgain | None
) -> tuple[list[str], list[str]]:
    """Retries each suspect until it passes or is broken. Returns the broken and the undecided."""
    stuck: set[str] = set()
    while True:
        now = trials_by_task(run)
        needed = failures_needed(reference.cases, now, reference.noisy, regressed)
        failures = {name: tally(now[name])[1] for name in needed}
        if try_again is None and not (reference.noisy or shows_noise(now.values())):
            needed = dict.fromkeys(needed, 1)  # a recording would say the same again
        open_cases = [name for name in needed if failures[name] < needed[name]]
        wanted = [name for name in open_cases if failures[name] and name not in stuck]
        if not (wanted and try_again):
            break
        results = try_again(wanted, "retrial")
        run.extra_trials += results
        stuck |= set(wanted) - {result.id for result in results if is_scored(result)}
    # Once broken, a case stays so until it passes, however few retrials there was room for.
    known = {name for name in open_cases if failures[name] and reference.cases[name].broken}
    undecided = [n for n in open_cases if n not in known and (try_again or not failures[n])]
    return [name for name in needed if name in known or name not in open_cases], undecided


def hold_to_reference(
    reference: Reference, run: Run, try_again: TryAgain | None, establish: Sequence[str] = ()
) -> Comparison:
    """Returns the gate's comparison, and adds the trials that it asks for to `run.extra_trials`.

    `try_again` is None for a recording. `establish` lists the extra trials to run unless the
    agent has plainly regressed.
    """
    change = _test_average(reference, run)
    regressed = change.verdict == "regressed"
    broken, undecided = _retry(reference, run, regressed, try_again)
    settled = broken or undecided or (regressed and (change.p_value or 0) < _BEYOND_DOUBT)
    if establish and try_again and not settled:
        run.extra_trials += try_again(establish, "establish")
        change = _test_average(reference, run)
        broken, undecided = _retry(reference, run, change.verdict == "regressed", try_again)
    errors = [r.id for r in run.task_results if r.status == "error" and r.id in reference.cases]
    if errors and _test_average(reference, run, unscored=0.0).verdict == "regressed":
        undecided += errors
    change.broken, change.undecided = broken, list(dict.fromkeys(undecided))
    if broken:
        change.verdict, change.degradation_alert = "regressed", True
    return change
