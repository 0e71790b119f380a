"""Runs several variants on the same tasks, side by side, and compares each with the first."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field

from skills_eval.common.secrets import redact
from skills_eval.common.text import Text, render
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.model.agent import Agent, Allowance
from skills_eval.model.errors import InputError, RunStopped
from skills_eval.model.evidence import Telemetry
from skills_eval.model.experiment import Experiment, VariantSummary
from skills_eval.model.run import Run, TaskResult
from skills_eval.run import assemble
from skills_eval.run.coordinator import Coordinator
from skills_eval.run.gate import RegressionGate
from skills_eval.run.listener import Listener
from skills_eval.run.measure import check_folders, fixed_tasks, list_trials, run_side_by_side
from skills_eval.run.resume import open_journal, run_identity
from skills_eval.run.setup import Setup, make_agent, make_judge
from skills_eval.run.snapshot_history import AgentHistory
from skills_eval.run.start import Start
from skills_eval.run.trial import Trial
from skills_eval.scoring import risks
from skills_eval.scoring.compare import compare
from skills_eval.scoring.gates import evaluate_gates
from skills_eval.scoring.paired import among_variants
from skills_eval.store.runs import Store


class _Share(Allowance):
    """One variant's part of the budget. It can be stopped without stopping the others."""

    def __init__(self, whole: Allowance) -> None:
        super().__init__(None, whole.max_cost)
        self._whole = whole

    def spend(self) -> None:
        self.wait(0)
        self._whole.spend()
        super().spend()

    def charge(self, cost_usd: float | None) -> None:
        self._whole.charge(cost_usd)
        super().charge(cost_usd)


@dataclass
class _Arm:
    """One variant, from its settings to its run."""

    name: str
    setup: Setup
    start: Start
    coordinator: Coordinator
    agent: Agent | None = None
    judge: Agent | None = None
    history: AgentHistory | None = None
    trials: list[Trial] = field(default_factory=list)
    run: Run | None = None
    problem: str = ""


def _arm(
    name: str, own: AgentSettings, setup: Setup, whole: Allowance, seed: int, listener: Listener
) -> _Arm:
    setup, start = setup.with_agent(own), Start.now(seed)
    worker = setup.worker(start.run_id)
    worker.allowance = _Share(whole)
    return _Arm(name, setup, start, Coordinator(worker, listener))


def _prepare(arm: _Arm) -> None:
    """Makes the agent and lists its trials. Raises InputError, so that a mistake costs nothing."""
    arm.agent, arm.judge = make_agent(arm.setup), make_judge(arm.setup)
    if arm.agent is None:
        raise InputError(f"The variant `{arm.name}` has no agent to run here. Give it a `spec`.")
    arm.trials = list_trials(arm.setup, arm.agent, arm.start.seed)
    check_folders(arm.coordinator.worker, arm.setup.variant, arm.agent, arm.trials)


def _join_cluster(arms: Sequence[_Arm]) -> None:
    """Moves every variant's trials to the cluster, and connects to it."""
    from skills_eval.run.cluster.join import join_variants

    variants = [(arm.coordinator, arm.setup.variant, arm.agent) for arm in arms]
    trials = [trial for arm in arms for trial in arm.trials]
    agents, judge = join_variants(arms[0].setup, variants, arms[0].judge, trials)
    for arm, agent in zip(arms, agents, strict=True):
        arm.agent, arm.judge = agent, judge
    arms[0].coordinator.worker.connect(agents[0])  # a failure of this is no one variant's


def _connect(arm: _Arm, store: Store | None, listener: Listener) -> None:
    worker = arm.coordinator.worker
    worker.add_judge(arm.judge)
    try:
        worker.add_agent(arm.setup.variant, arm.agent)
    except RunStopped as stop:
        arm.problem = redact(str(stop))
        return
    arm.history = AgentHistory(arm.setup, arm.agent)  # now that its keys are known
    if store:
        snapshot = arm.history.capture.snapshot
        identity = run_identity(arm.setup, arm.agent, worker.judge, arm.trials, snapshot)
        resume, named = arm.setup.options.resume, identity | {"variant": arm.name}
        open_journal(arm.coordinator, store, arm.start, named, resume, listener)


def _assemble(arm: _Arm, results: list[TaskResult], experiment: str) -> None:
    worker, stop = arm.coordinator.worker, arm.coordinator.stop
    if isinstance(stop, InputError):
        raise stop
    if stop and all(result.score is None for result in results if result.kind != "command"):
        arm.problem = redact(str(stop))
        return
    arm.run = run = assemble.new_run(arm.setup, worker, arm.start, results, stop)
    run.experiment, run.agent["variant"] = experiment, arm.name
    run.snapshot = arm.history.key if arm.history else ""
    assemble.add_confinement(run, arm.setup, worker)
    # Telemetry is the live agent's, so it says nothing of a variant.
    assemble.add_scores(run, arm.setup, arm.agent, Telemetry(), load=1.0)


def _conclude(arm: _Arm, arms: Sequence[_Arm], listener: Listener) -> None:
    run, first, options = arm.run, arms[0].run, arm.setup.options
    if run is None:
        return
    against_first = options.fail_on_regression and arm is not arms[0]
    if first and against_first and arm.agent:
        tasks = fixed_tasks(arm.trials)
        gate = RegressionGate(arm.coordinator, arm.setup.variant, tasks, arm.agent.live, listener)
        run.trend_vs_last = gate.against_runs([first], run, among_variants(len(arms)))
    elif first and arm is not arms[0]:
        run.trend_vs_last = compare([first], run, among_variants(len(arms)))
    assemble.add_costs(run, arm.coordinator, arm.start)
    run.gates = evaluate_gates(run, options.fail_under, against_first)
    findings = [*arm.setup.findings, *risks.findings(run), *assemble.agent_warnings(run)]
    assemble.add_findings(run, findings)
    arm.run = assemble.masked(run)


def _store(arms: Sequence[_Arm], store: Store, listener: Listener) -> None:
    lang = arms[0].setup.settings.lang
    try:
        for arm in arms:
            if arm.run and arm.history:
                arm.history.save(arm.run)
                store.save(arm.run)
    except OSError as error:
        listener.note(render(Text("run.not_stored", path=store.root, problem=error.strerror), lang))
        return
    runs = [arm.run for arm in arms]
    if all(run and run.complete and not run.summary.counts.get("error") for run in runs):
        for journal in filter(None, (arm.coordinator.journal for arm in arms)):
            journal.discard()
    else:
        listener.note(render(Text("run.can_resume"), lang))


def run_experiment(
    setup: Setup, variants: dict[str, AgentSettings], listener: Listener, save: bool = True
) -> Experiment:
    """Returns each variant's run. One that cannot be reached leaves the others' results whole."""
    options, settings = setup.options, setup.settings
    if options.baselines or options.compare_last or options.explain:
        raise InputError(
            "Variants are compared with the first of them. Leave out --baseline, --compare-last "
            "and --explain."
        )
    if options.fail_on_regression and len(variants) < 2:
        raise InputError("--fail-on-regression holds a variant to the first. Name two or more.")
    start, whole = Start.now(options.seed), Allowance(settings.budget, settings.max_cost)
    store = Store(setup.workspace) if save else None
    arms = [_arm(name, own, setup, whole, start.seed, listener) for name, own in variants.items()]
    with ExitStack() as cleanup:
        for arm in arms:
            cleanup.enter_context(closing(arm.coordinator))
            arm.coordinator.worker.stock = arms[0].coordinator.worker.stock
            _prepare(arm)
        if options.cluster is not None:
            _join_cluster(arms)
        for arm in arms:
            _connect(arm, store, listener)
        ready = [arm for arm in arms if not arm.problem]
        results = run_side_by_side([(a.coordinator, a.agent, a.trials) for a in ready], listener)
        for arm, own in zip(ready, results, strict=True):
            _assemble(arm, own, start.run_id)
        for arm in arms:
            _conclude(arm, arms, listener)
        if store:
            _store(arms, store, listener)
    rows = [
        VariantSummary.of(arm.run)
        if arm.run
        else VariantSummary(name=arm.name, problem=arm.problem)
        for arm in arms
    ]
    return Experiment(experiment=start.run_id, variants=rows, runs=[a.run for a in arms if a.run])
