"""The steps of an evaluation, in order."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from datetime import UTC, datetime
from random import SystemRandom

from skills_eval.common.secrets import redacted
from skills_eval.common.text import Text, render
from skills_eval.model.agent import Agent, Allowance
from skills_eval.model.errors import BudgetSpent, RunStopped
from skills_eval.model.evidence import Finding, Telemetry
from skills_eval.model.run import Run
from skills_eval.reports.markdown import render_markdown
from skills_eval.run.afterwards import add_opinions, load_factor
from skills_eval.run.assemble import Start, add_costs, add_findings, assemble
from skills_eval.run.baselines import last_run, latest_full_run
from skills_eval.run.conduct import conduct, journal_settings, list_trials
from skills_eval.run.listener import Listener
from skills_eval.run.setup import Setup, make_agent, make_judge, self_judging
from skills_eval.run.trial import Stage
from skills_eval.scoring import risks
from skills_eval.scoring.gates import evaluate_gates
from skills_eval.store.journal import Journal
from skills_eval.store.runs import Store


class Evaluation:
    """With `save` off, nothing is written, and there is no journal to resume from."""

    def __init__(self, setup: Setup, listener: Listener, save: bool = True) -> None:
        self._setup = setup
        self._listener = listener
        self._save = save
        self._store = Store(setup.workspace)
        seed = setup.options.seed
        seed = SystemRandom().getrandbits(52) if seed is None else seed  # exact in any JSON reader
        self._start = Start(datetime.now(UTC), os.urandom(2).hex(), seed)

    def run(self, agent: Agent | None = None) -> Run:
        """Raises InputError before any call, and RunStopped if the agent answered nothing."""
        setup, settings = self._setup, self._setup.settings
        baselines = [self._store.load(named) for named in setup.options.baselines]
        allowance = Allowance(settings.budget)
        agent, judge = agent or make_agent(setup), make_judge(setup)
        stage = Stage(agent, settings.lang, settings.timeout, allowance, judge)
        telemetry = self._telemetry()
        with ExitStack() as cleanup:
            for participant in filter(None, (agent, judge)):
                cleanup.callback(participant.close)
                participant.connect()
            if warning := self_judging(agent, judge):
                setup.findings.append(warning)
                self._note(warning.message)
            run, journal = self._measure(stage, telemetry, cleanup)
            self._compare(run, baselines, journal.started)
            add_findings(run, filter(None, self._findings(run, telemetry)))
            add_costs(run, stage, self._start)
            run = redacted(run)
            if self._save:
                self._store_run(run, journal)
        return run

    def _note(self, message: Text | str) -> None:
        self._listener.note(render(message, self._setup.settings.lang))

    def _telemetry(self) -> Telemetry:
        if self._setup.plan.alone:
            return Telemetry()
        from skills_eval.run.sources import read_telemetry

        return read_telemetry(self._setup)

    def _measure(
        self, stage: Stage, telemetry: Telemetry, cleanup: ExitStack
    ) -> tuple[Run, Journal]:
        setup, start = self._setup, self._start
        trials = list_trials(setup, stage, start.seed)
        for finding in setup.registry.findings:
            self._note(finding.message)
        identity = journal_settings(setup, stage, trials)
        journal = Journal(self._store.root, start.run_id, start.timestamp, identity)
        cleanup.callback(journal.close)
        outcome = conduct(setup, stage, trials, journal if self._save else None, self._listener)
        unscored = all(result.score is None for result in outcome.results)
        if outcome.stop and unscored and not isinstance(outcome.stop, BudgetSpent):
            journal.discard_if_empty()
            raise outcome.stop
        whole = not (setup.plan.alone or outcome.stop)
        load = load_factor(trials, outcome.results, stage, setup.settings) if whole else 1.0
        run = assemble(setup, stage, start, outcome, telemetry, load)
        if whole and stage.judge:
            try:
                add_opinions(run, stage)
            except RunStopped as stop:
                run.complete, run.incomplete_reason, run.grade = False, str(stop), None
        return run, journal

    def _compare(self, run: Run, baselines: list[Run], before: str) -> None:
        options = self._setup.options
        wanted = options.compare_last or options.fail_on_regression or run.mode == "deep"
        if wanted and not baselines:
            baselines = list(filter(None, [last_run(self._store, run, before, self._listener)]))
        if baselines:
            from skills_eval.scoring.compare import compare

            run.trend_vs_last = compare(baselines, run)
        run.gates = evaluate_gates(run, options.fail_under, options.fail_on_regression)

    def _findings(self, run: Run, telemetry: Telemetry) -> Iterator[Finding | None]:
        yield from self._setup.findings
        if run.agent["spec"] == "none" and not self._setup.plan.alone:
            yield latest_full_run(self._store, run)
        yield from risks.findings(run)
        yield from telemetry.findings
        yield from self._setup.registry.findings
        if dropped := run.agent.get("dropped_parameters"):
            message = Text("run.dropped", names=dropped)
            yield Finding("parameter_dropped", message, Text("run.remove_dropped", names=dropped))

    def _store_run(self, run: Run, journal: Journal) -> None:
        try:
            report = self._store.save(run, render_markdown(run, run.lang))
        except OSError as error:
            self._note(Text("run.not_stored", path=self._store.root, problem=error.strerror))
            return
        self._note(Text("run.stored", path=report, run_id=run.run_id))
        if run.complete and not run.summary.counts.get("error"):
            journal.discard()
        elif not journal.failure:
            self._note(Text("run.can_resume"))
