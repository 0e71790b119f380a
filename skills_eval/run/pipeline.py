"""The steps of an evaluation, in order."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import closing

from skills_eval.common.text import Text, render
from skills_eval.model.agent import Agent
from skills_eval.model.errors import BudgetSpent, InputError
from skills_eval.model.evidence import Finding, Telemetry
from skills_eval.model.run import Run
from skills_eval.model.standard import Standard
from skills_eval.model.task import Task
from skills_eval.reports.markdown import render_markdown
from skills_eval.run import assemble
from skills_eval.run.baselines import last_run, latest_full_run
from skills_eval.run.coordinator import Coordinator
from skills_eval.run.explain import baselines_to_explain, explain_regression
from skills_eval.run.gate import RegressionGate, failing_newcomers, first_standard, keep_standard
from skills_eval.run.listener import Listener
from skills_eval.run.measure import (
    add_opinions,
    check_folders,
    fixed_tasks,
    list_trials,
    load_factor,
    run_trials,
)
from skills_eval.run.missing_tools import skills_without_tools
from skills_eval.run.regrade import regraded_run
from skills_eval.run.resume import open_journal, run_identity
from skills_eval.run.setup import Setup, make_agent, make_judge, self_judging
from skills_eval.run.snapshot_history import AgentHistory, note_passes
from skills_eval.run.start import Start
from skills_eval.run.trial import Trial
from skills_eval.scoring import risks
from skills_eval.scoring.compare import compare
from skills_eval.scoring.gates import evaluate_gates
from skills_eval.scoring.summary import with_critical_check
from skills_eval.store.runs import Store
from skills_eval.store.standards import StandardFile


class Evaluation:
    """With `save` off, nothing is written, and there is no journal to resume from."""

    def __init__(
        self, setup: Setup, listener: Listener, save: bool = True, executor: Executor | None = None
    ) -> None:
        self._setup = setup
        self._listener = listener
        self._save = save
        self._store = Store(setup.workspace)
        self._start = Start.now(setup.options.seed)
        self._coordinator = Coordinator(setup.worker(self._start.run_id), listener, executor)
        self._worker = self._coordinator.worker
        self._gate: RegressionGate | None = None
        self._history: AgentHistory

    def run(self, agent: Agent | None = None) -> Run:
        """Returns the run. Raises InputError before any call, RunStopped if none is answered."""
        setup = self._setup
        baselines = [self._store.load(named) for named in setup.options.baselines]
        agent, judge = agent or make_agent(setup), make_judge(setup)
        file = StandardFile(
            self._store.root,
            setup.settings.name,
            setup.plan.suite,
            setup.settings.lang,
            bool(agent),
        )
        standard = file.read() if setup.options.fail_on_regression and not baselines else None
        telemetry = self._telemetry()
        with closing(self._coordinator):
            trials = list_trials(setup, agent, self._start.seed)
            if agent:
                check_folders(self._worker, setup.variant, agent, trials)
            if setup.options.cluster is not None:
                from skills_eval.run.cluster.join import join_cluster

                agent, judge = join_cluster(setup, self._coordinator, agent, judge, trials)
            self._connect(agent, judge)
            self._history = AgentHistory(setup, agent)  # now that its keys are known
            began = self._open_journal(agent, trials, standard)
            run = self._measure(agent, trials, telemetry)
            run.snapshot = self._history.key
            tasks = fixed_tasks(trials)
            self._compare(run, agent, tasks, baselines, standard, began)
            if agent and agent.live:
                explain_regression(run, setup, self._coordinator, tasks, self._history, self._note)
            run.gates = evaluate_gates(
                run, setup.options.fail_under, setup.options.fail_on_regression
            )
            assemble.add_findings(run, filter(None, self._findings(run, telemetry)))
            assemble.add_costs(run, self._coordinator, self._start)
            run = assemble.masked(run)
            if self._save:
                self._store_run(run, file, began)
        return run

    def _note(self, message: Text | str) -> None:
        self._listener.note(render(message, self._setup.settings.lang))

    def _telemetry(self) -> Telemetry:
        if self._setup.plan.alone:
            return Telemetry()
        from skills_eval.run.sources import read_telemetry

        return read_telemetry(self._setup)

    def _connect(self, agent: Agent | None, judge: Agent | None) -> None:
        self._worker.add_judge(judge)
        self._worker.add_agent(self._setup.variant, agent)
        if warning := self_judging(agent, judge):
            self._setup.findings.append(warning)
            self._note(warning.message)

    def _open_journal(
        self, agent: Agent | None, trials: Sequence[Trial], standard: Standard | None
    ) -> str:
        """Returns when the run began, which is at its first attempt if it is resumed."""
        for finding in self._setup.registry.findings:
            self._note(finding.message)
        if not self._save:
            return self._start.timestamp
        identity = run_identity(
            self._setup, agent, self._worker.judge, trials, self._history.capture.snapshot
        )
        # Replies from before the gate failed must not turn it green.
        outdated = standard.failed_at if standard else ""
        resume, listener = self._setup.options.resume, self._listener
        return open_journal(
            self._coordinator, self._store, self._start, identity, resume, listener, outdated
        ).started

    def _measure(self, agent: Agent | None, trials: Sequence[Trial], telemetry: Telemetry) -> Run:
        setup, coordinator = self._setup, self._coordinator
        results = run_trials(trials, agent, coordinator, self._listener)
        stop = coordinator.stop
        unscored = all(result.score is None for result in results)
        if isinstance(stop, InputError) or (
            stop and unscored and not isinstance(stop, BudgetSpent)
        ):
            if coordinator.journal:
                coordinator.journal.discard_if_empty()
            raise stop
        whole = not (setup.plan.alone or stop)
        load = load_factor(trials, results, coordinator) if whole else 1.0
        run = assemble.new_run(setup, self._worker, self._start, results, stop)
        assemble.add_confinement(run, setup, self._worker)
        assemble.add_scores(run, setup, agent, telemetry, load)
        if whole and self._worker.judge:
            add_opinions(run, setup.variant, coordinator)
        return run

    def _compare(
        self,
        run: Run,
        agent: Agent | None,
        tasks: Mapping[str, Task],
        baselines: list[Run],
        standard: Standard | None,
        began: str,
    ) -> None:
        options, coordinator = self._setup.options, self._coordinator
        if not options.fail_on_regression:
            if not baselines and (options.compare_last or options.explain or run.mode == "deep"):
                baselines = list(filter(None, [last_run(self._store, run, began, self._listener)]))
                if baselines and options.explain:
                    baselines = baselines_to_explain(baselines[0], run, self._store)
            if baselines:
                regraded = [regraded_run(each, tasks, coordinator) for each in baselines]
                run.trend_vs_last = compare(regraded, run)
                self._history.compare_with_runs(run.trend_vs_last, regraded)
            return
        live = agent is None or agent.live
        gate = RegressionGate(coordinator, self._setup.variant, tasks, live, self._listener)
        if baselines:
            run.trend_vs_last = gate.against_runs(baselines, run)
            self._history.compare_with_runs(run.trend_vs_last, baselines)
        elif standard := standard or first_standard(self._store, run, began):
            self._gate = gate
            run.trend_vs_last = gate.against_standard(standard, run, self._save and run.complete)
            self._history.compare_with_standard(run.trend_vs_last, standard, run)
            if warning := failing_newcomers(standard, run):
                self._setup.findings.append(warning)
                self._note(warning.message)
        else:
            self._note(Text("run.no_earlier_run"))
            if self._save and run.complete:
                gate.establish(run)
        every_trial = [*run.task_results, *run.extra_trials]
        run.summary.critical_failures = with_critical_check(every_trial, "failed")

    def _findings(self, run: Run, telemetry: Telemetry) -> Iterator[Finding | None]:
        yield from self._setup.findings
        if run.agent["spec"] == "none" and not self._setup.plan.alone:
            yield latest_full_run(self._store, run)
        yield skills_without_tools(self._setup, run)
        yield from self._history.findings()
        yield from risks.findings(run)
        yield from telemetry.findings
        yield from self._setup.registry.findings
        yield from assemble.agent_warnings(run)

    def _store_run(self, run: Run, file: StandardFile, began: str) -> None:
        journal = self._coordinator.journal
        assert journal
        try:
            first = not file.path.exists()
            self._history.save(run)
            report = self._store.save(run, render_markdown(run, run.lang))
            keep_standard(file, self._store, run, began, self._gate)
            met = self._gate and all(gate.outcome == "passed" for gate in run.gates)
            if run.complete and run.snapshot and (met or (first and not self._gate)):
                note_passes(self._store.root, run)
        except OSError as error:
            self._note(Text("run.not_stored", path=self._store.root, problem=error.strerror))
            return
        self._note(Text("run.stored", path=report, run_id=run.run_id))
        had_no_baseline = self._setup.options.fail_on_regression and not run.trend_vs_last
        if had_no_baseline and first and file.path.exists():
            self._note(Text("run.became_standard"))
        regressed = self._gate and run.trend_vs_last and run.trend_vs_last.verdict == "regressed"
        unfinished = self._coordinator.stop or not run.complete or run.summary.counts.get("error")
        if regressed or not unfinished:
            journal.discard()
        elif not journal.failure:
            self._note(Text("run.can_resume"))
