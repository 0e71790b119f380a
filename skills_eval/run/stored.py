"""Work on stored runs that calls no agent: grading one again, comparing two, accepting one."""

from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace

from msgspec import structs

from skills_eval import __version__
from skills_eval.common.text import Text, render
from skills_eval.inputs.settings.options import Options
from skills_eval.model.comparison import Comparison
from skills_eval.model.errors import InputError
from skills_eval.model.evidence import Finding, Measurement
from skills_eval.model.run import Run
from skills_eval.model.standard import Standard
from skills_eval.model.task import Task
from skills_eval.reports.markdown import render_markdown
from skills_eval.run import assemble
from skills_eval.run.coordinator import Coordinator
from skills_eval.run.generated import task_of
from skills_eval.run.listener import Listener
from skills_eval.run.measure import add_opinions
from skills_eval.run.plan import BUILTIN_SUITE
from skills_eval.run.regrade import regrade, regraded_run, with_judge_named
from skills_eval.run.setup import Setup, make_judge, prepare
from skills_eval.run.snapshot_history import add_stored_changes, note_passes
from skills_eval.run.start import Start
from skills_eval.scoring import risks
from skills_eval.scoring.compare import compare, is_overfitted
from skills_eval.scoring.gates import evaluate_gates
from skills_eval.scoring.naming import some
from skills_eval.scoring.standard import accepted
from skills_eval.scoring.summary import summarise
from skills_eval.store.history import has_agent
from skills_eval.store.runs import Store
from skills_eval.store.standards import DamagedStandard, StandardFile


def _setup_for(run: Run, options: Options, store: Store) -> Setup:
    """Loads today's settings and the whole suite that the run was made from."""
    name = run.suite_file or run.suite.partition(" [")[0]
    beside = store.workspace / name
    suite = None if name == BUILTIN_SUITE else beside if beside.is_file() else name
    whole = replace(options, suite=options.suite or suite, mode="deep", ids=(), lang=run.lang)
    return prepare(replace(whole, name=run.agent["name"]))


def _tasks_of(run: Run, setup: Setup) -> dict[str, Task]:
    written = {task.id: task for task in setup.plan.tasks}
    generated = {result.id: result for result in run.task_results if result.family}
    made = (task_of(result, run.seed, run.lang, setup.registry) for result in generated.values())
    return written | {task.id: task for task in made if task}


def _stored_metrics(run: Run) -> dict[str, Measurement]:
    return {
        name: Measurement(metric.score / 100, metric.n, metric.source)
        for dimension in run.dimensions.values()
        if dimension.breakdown.telemetry
        for name, metric in dimension.breakdown.telemetry.metrics.items()
    }


def _rescored(stored: Run, setup: Setup, coordinator: Coordinator, start: Start) -> Run:
    tasks, old = _tasks_of(stored, setup), with_judge_named(stored)
    results = regrade(old, tasks, coordinator, always_rejudge=True)
    stale = {finding.code for finding in risks.findings(stored)} | {"not_regraded"}
    run = structs.replace(
        stored,
        run_id=start.run_id,
        timestamp=start.timestamp,
        version=__version__,
        regraded_from=stored.regraded_from or stored.run_id,
        summary=summarise(results),
        risk_flags=[flag for flag in stored.risk_flags if flag.code not in stale],
        trend_vs_last=None,
        task_results=results,
        extra_trials=regrade(stored.extra_trials, tasks, coordinator, always_rejudge=True),
    )
    if judge := coordinator.worker.judge:
        run.agent = run.agent | {"judge": judge.describe().get("model")}
    if reason := assemble.incomplete_reason(results, coordinator.stop, run.lang):
        run.complete, run.incomplete_reason = False, reason
    alone = run.suite != BUILTIN_SUITE
    weights = {name: dimension.weight for name, dimension in stored.dimensions.items()}
    blends = {name: {"tasks": 1.0} for name in weights} if alone else setup.plan.blends
    latency = None if alone else setup.settings.latency
    assemble.score(run, weights, blends, _stored_metrics(stored), latency, bool(stored.pass_at_k))
    if judge and not (alone or coordinator.stop):
        add_opinions(run, setup.variant, coordinator)
    if stored.trend_vs_last:
        baselines = _baselines(stored.trend_vs_last, Store(setup.workspace))
        if again := [regraded_run(each, tasks, coordinator) for each in baselines]:
            run.trend_vs_last = compare(again, run)
            add_stored_changes(run.trend_vs_last, again, run, Store(setup.workspace).root)
    kept = [r.id for r in results if r.kind != "command" and r.score is not None and not r.regraded]
    if kept:
        message = Text("run.not_regraded", ids=some(kept))
        setup.findings.append(Finding("not_regraded", message, Text("run.run_again")))
    return run


def _baselines(change: Comparison, store: Store) -> Iterator[Run]:
    for run_id in change.baseline_run_ids:
        with suppress(InputError):  # old run files may be deleted
            yield store.load(run_id)


def regrade_stored(stored: Run, options: Options, store: Store, listener: Listener) -> Run:
    """Grades a run's transcripts with today's checks and judge, and stores that as a new run."""
    setup, start = _setup_for(stored, options, store), Start.now()
    with closing(Coordinator(setup.worker(start.run_id), listener)) as coordinator:
        coordinator.worker.add_judge(make_judge(setup))
        run = _rescored(stored, setup, coordinator, start)
    run.gates = evaluate_gates(run, options.fail_under, False)
    assemble.add_findings(run, [*setup.findings, *risks.findings(run)])
    assemble.add_costs(run, coordinator, start)
    run = assemble.masked(run)
    report = store.save(run, render_markdown(run, run.lang))
    listener.note(render(Text("run.stored", path=report, run_id=run.run_id), run.lang))
    return run


def compare_stored(baseline: Run, current: Run, options: Options, store: Store) -> Comparison:
    """Compares two runs, both graded by today's checks where their suite can still be read."""
    with suppress(InputError):
        setup = _setup_for(current, options, store)
        tasks = _tasks_of(current, setup)
        with closing(Coordinator(setup.worker(current.run_id), Listener())) as coordinator:
            baseline, current = (
                structs.replace(
                    run, task_results=regrade(run.task_results, tasks, coordinator, True)
                )
                for run in (baseline, current)
            )
    change = compare([baseline], current)
    add_stored_changes(change, [baseline], current, store.root)
    return change


def accept(run: Run, store: Store) -> Standard:
    """Makes the run the standard, and returns that."""
    if not run.complete:
        raise InputError(
            f"Run {run.run_id} is incomplete. Finish it with --resume, or name another."
        )
    if is_overfitted(run):
        raise InputError(f"Run {run.run_id} was flagged for overfitting. Name another run.")
    file = StandardFile(store.root, run.agent["name"], run.suite, run.lang, has_agent(run))
    with file.locked():
        try:
            old = file.read()
        except DamagedStandard:
            old = None
        standard = accepted(old, structs.replace(run, task_results=with_judge_named(run)))
        file.write(standard)
    note_passes(store.root, run)
    return standard
