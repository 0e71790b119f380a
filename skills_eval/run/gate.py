"""The regression gate of one run: its standard, its retrials, and what it leaves for the next."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import islice

from msgspec import structs

from skills_eval.common.text import Text, render
from skills_eval.model.comparison import Comparison
from skills_eval.model.errors import BudgetSpent
from skills_eval.model.evidence import Finding
from skills_eval.model.run import Purpose, Run, TaskResult
from skills_eval.model.standard import CaseRecord, Standard
from skills_eval.model.task import Task
from skills_eval.run.baselines import released_baselines
from skills_eval.run.coordinator import Coordinator
from skills_eval.run.listener import Listener
from skills_eval.run.plan import is_selection
from skills_eval.run.recorded import is_unedited
from skills_eval.run.regrade import regrade, regraded_run, with_judge_named
from skills_eval.run.trial import Trial, Variant
from skills_eval.scoring import standard as standards
from skills_eval.scoring.compare import is_overfitted
from skills_eval.scoring.naming import some
from skills_eval.scoring.paired import Test
from skills_eval.scoring.regression import (
    AGAINST_RUNS,
    Reference,
    hold_to_reference,
    to_establish,
    trials_by_task,
)
from skills_eval.scoring.retrials import shows_noise
from skills_eval.scoring.summary import with_critical_check
from skills_eval.scoring.trials import pairs_with
from skills_eval.store.runs import Store
from skills_eval.store.standards import StandardFile


def failing_newcomers(standard: Standard, run: Run) -> Finding | None:
    """Warns of the user's cases that fail and have no record, as the gate cannot speak for them."""
    failed = (r.id for r in run.task_results if r.status == "failed" and not r.family)
    if not (ids := [name for name in failed if name not in standard.cases]):
        return None
    message = Text("run.new_cases_fail", ids=some(ids))
    return Finding("new_cases_fail", message, Text("run.new_cases_fail_next"))


def first_standard(store: Store, series: Run, before: str) -> Standard | None:
    """Returns the standard that a history from release 0.1 starts with, if there is one."""
    runs = released_baselines(store, series, before)
    named = [structs.replace(run, task_results=with_judge_named(run)) for run in runs]
    return standards.begun_with(named) if runs else None


def _pooled(runs: Sequence[Run]) -> dict[str, CaseRecord]:
    cases: dict[str, CaseRecord] = {}
    for run in runs:
        for name, record in standards.records_of(run).items():
            cases.setdefault(name, CaseRecord([], record.mode)).trials += record.trials
    return cases


class RegressionGate:
    """`tasks` are the run's fixed tasks by id. `live` is False for a recording."""

    def __init__(
        self,
        coordinator: Coordinator,
        variant: Variant,
        tasks: Mapping[str, Task],
        live: bool,
        listener: Listener,
    ) -> None:
        self._coordinator = coordinator
        self._variant = variant
        self._tasks = tasks
        self._live = live
        self._listener = listener
        self._numbers = Counter[str]()
        self._rejudged: dict[str, CaseRecord] = {}
        self._replaced: list[str] = []
        self._announced: set[str] = set()

    def against_runs(
        self, baselines: Sequence[Run], run: Run, test: Test = AGAINST_RUNS
    ) -> Comparison:
        """Holds the run to the runs that `--baseline` names, or to the first variant's."""
        baselines = list({each.run_id: each for each in baselines}.values())
        stored = _pooled([each for each in baselines if each.lang == run.lang])
        if is_selection(run.suite):  # what it leaves out has not been removed
            stored = {name: each for name, each in stored.items() if name in self._tasks}
        regraded = [regraded_run(each, self._tasks, self._coordinator) for each in baselines]
        usable = [each for each in regraded if each.lang == run.lang and not is_overfitted(each)]
        noisy = any(shows_noise(trials_by_task(each).values()) for each in usable)
        reference = Reference(regraded, self._paired(_pooled(usable), run), noisy, test)
        return self._hold(reference, stored, run, establish=False)

    def against_standard(self, standard: Standard, run: Run, establish: bool) -> Comparison:
        cases = {name: each for name, each in standard.cases.items() if name in self._tasks}
        cases = self._regraded(cases)
        baseline = standards.as_baseline(standard, standard.cases | cases)
        reference = Reference([baseline], self._paired(cases, run), standard.noisy)
        if standard.latest.agent.get("twin") and not run.agent.get("twin"):
            reference = Reference([baseline], {})
        self._replaced = [name for name in cases if name not in reference.cases]
        change = self._hold(reference, standard.cases, run, establish)
        change.baseline_run_ids = list(standard.run_ids)
        left_out = set(standard.to_clear) - self._tasks.keys() - set(change.removed)
        if standard.cases.keys() & left_out and run.mode != "deep":
            change.undecided += sorted(
                name for name in left_out if self._exists(standard, name, run)
            )
        return change

    def establish(self, run: Run) -> None:
        """Gives a first run the extra trials that make a record."""
        if self._live and not run.summary.critical_failures:
            self._count(run)
            run.extra_trials += self._try_again(to_establish({}, run), "establish")

    def note_in(self, standard: Standard, run: Run) -> None:
        """Updates the standard with the finished run."""
        for name, regraded in self._rejudged.items():
            if (record := standard.cases.get(name)) and len(record.trials) == len(regraded.trials):
                record.trials = regraded.trials  # so that the judge is paid for this only once
        standards.after_gate(standard, run, self._replaced)

    @staticmethod
    def _exists(standard: Standard, name: str, run: Run) -> bool:
        """Tells a task of a larger mode from one that we have retired."""
        return name in standard.cases and standard.cases[name].mode != run.mode

    def _paired(self, cases: Mapping[str, CaseRecord], run: Run) -> dict[str, CaseRecord]:
        now = {result.id: result for result in run.task_results}
        return {
            name: structs.replace(record, trials=trials)
            for name, record in cases.items()
            if name in now
            if (trials := [r for r in record.trials if pairs_with(r, now[name])])
        }

    def _regraded(self, cases: Mapping[str, CaseRecord]) -> dict[str, CaseRecord]:
        stored = [r for each in cases.values() for r in (*each.trials, each.last_pass) if r]
        again = iter(regrade(stored, self._tasks, self._coordinator))
        regraded = {}
        for name, record in cases.items():
            trials = list(islice(again, len(record.trials)))
            held = record.last_pass is None or next(again).status == "passed"
            streak = record.streak if held and trials[-1].status == record.trials[-1].status else 0
            scored = [result for result in trials if result.score is not None]
            regraded[name] = structs.replace(record, trials=scored or record.trials, streak=streak)
            rejudged = [r.judge for r in trials] != [r.judge for r in record.trials]
            if rejudged and not self._is_edited(record):
                self._rejudged[name] = regraded[name]
        return regraded

    def _is_edited(self, record: CaseRecord) -> bool:
        task = self._tasks.get(record.trials[0].id)
        return bool(task and not any(is_unedited(task, result) for result in record.trials))

    def _hold(
        self, reference: Reference, stored: Mapping[str, CaseRecord], run: Run, establish: bool
    ) -> Comparison:
        edited = [n for n, each in stored.items() if self._is_edited(each)]
        self._replaced += edited
        edited = [name for name in edited if not self._tasks[name].shipped]
        removed = standards.removed_cases(stored, run)
        could_pass = not (edited or removed or run.summary.critical_failures)
        extra = to_establish(reference.cases, run) if establish and could_pass else ()
        self._count(run)
        retry = self._try_again if self._live else None
        change = hold_to_reference(reference, run, retry, extra)
        change.edited, change.removed = edited, removed
        run.summary.critical_failures = with_critical_check(
            [*run.task_results, *run.extra_trials], "failed"
        )
        return change

    def _count(self, run: Run) -> None:
        self._numbers = Counter(result.id for result in run.task_results)

    def _try_again(self, ids: Sequence[str], purpose: Purpose) -> list[TaskResult]:
        coordinator = self._coordinator
        laps = defaultdict[str, int](int)
        numbered = []
        for name in ids:
            laps[name] += 1
            numbered.append(
                (laps[name], Trial(self._tasks[name], self._variant, self._numbers[name], purpose))
            )
            self._numbers[name] += 1
        # Every case gets one before any gets two, in case the budget runs out.
        trials = [trial for _, trial in sorted(numbered, key=lambda pair: pair[0])]
        if coordinator.stop or not trials:
            return []
        self._announce(trials, purpose)
        results = [result for result in coordinator.run(trials) if result]
        if purpose == "establish" and isinstance(coordinator.stop, BudgetSpent):
            coordinator.stop = None  # these trials only use what is left over
        return results

    def _announce(self, trials: Sequence[Trial], purpose: Purpose) -> None:
        key = "run.establishing" if purpose == "establish" else "run.retrying"
        if key not in self._announced:
            self._announced.add(key)
            lang = self._coordinator.worker.job.settings.lang
            self._listener.note(render(Text(key, n=len(trials)), lang))


def keep_standard(
    file: StandardFile, store: Store, run: Run, before: str, gate: RegressionGate | None
) -> None:
    """Begins the standard with the first complete run, and notes each gated run in it."""
    if gate is None and file.path.exists():
        return
    with file.locked():
        if standard := file.read() or first_standard(store, run, before):
            if gate:
                gate.note_in(standard, run)
            file.write(standard)
        elif run.complete and not is_overfitted(run):
            file.write(standards.begun_with([run]))
