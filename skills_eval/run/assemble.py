"""Puts results, telemetry and scores together as a run."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from msgspec import structs

from skills_eval import __version__
from skills_eval.common.digest import digest
from skills_eval.common.secrets import redacted
from skills_eval.common.text import LANGUAGES, Lang, Text, render
from skills_eval.inputs.settings.scoring import LatencyScale
from skills_eval.model.agent import Agent
from skills_eval.model.errors import EvalError
from skills_eval.model.evidence import Finding, Measurement, Telemetry
from skills_eval.model.run import FORMAT, RiskFlag, Run, TaskResult, Wording
from skills_eval.run.coordinator import Coordinator
from skills_eval.run.setup import Setup
from skills_eval.run.snapshot import keeps_contents
from skills_eval.run.start import Start
from skills_eval.run.worker import Worker
from skills_eval.scoring.blend import score_run
from skills_eval.scoring.summary import summarise
from skills_eval.scoring.trials import reliability

MAX_ERROR_SHARE = 0.2


def incomplete_reason(results: Sequence[TaskResult], stop: EvalError | None, lang: Lang) -> str:
    if stop:
        return str(stop)
    tried = [result for result in results if result.status not in ("skipped", "blocked")]
    errors = Counter(result.reason for result in tried if result.status == "error")
    if errors.total() <= MAX_ERROR_SHARE * len(tried):
        return ""
    counts = {"errors": errors.total(), "trials": len(tried)}
    return render(Text("run.too_many_errors", reason=errors.most_common(1)[0][0], **counts), lang)


def _agent_facts(setup: Setup, worker: Worker) -> dict[str, Any]:
    agent, judge = worker.agent(setup.variant), worker.judge
    spec = setup.settings.agent.spec if agent else "none"
    facts = {"name": setup.settings.name, "spec": spec, "example": setup.example}
    facts |= agent.describe() if agent else {}
    if agent and (system := worker.workspace(setup.variant, agent).own_prompt):
        facts["system"] = system if keeps_contents(setup.settings) else digest(system)
    return facts | ({"judge": judge.describe().get("model")} if judge else {})


def new_run(
    setup: Setup, worker: Worker, start: Start, results: list[TaskResult], stop: EvalError | None
) -> Run:
    """Returns the run without its scores."""
    settings, plan = setup.settings, setup.plan
    reason = incomplete_reason(results, stop, settings.lang)
    return Run(
        format=FORMAT,
        run_id=start.run_id,
        timestamp=start.timestamp,
        version=__version__,
        mode=settings.mode,
        window_days=setup.mode.window_days,
        seed=start.seed,
        lang=settings.lang,
        suite=plan.suite,
        suite_file=plan.suite_file,
        other_cases=plan.other_cases,
        agent=_agent_facts(setup, worker),
        complete=not reason,
        incomplete_reason=reason,
        overall_score=None,
        confidence_interval=None,
        grade=None,
        dimensions={},
        summary=summarise(results),
        task_results=results,
    )


def add_confinement(run: Run, setup: Setup, worker: Worker) -> None:
    """Notes what the sandbox enforced, or that it could not and the score is partial."""
    enforced = []
    if worker.sandbox or (run.complete and run.agent["spec"].startswith("script:")):
        enforced += worker.open_sandbox().enforced()
    agent = worker.agent(setup.variant)
    if agent and (workspace := worker.workspace(setup.variant, agent)).used_folders:
        if reason := workspace.unconfined:
            run.partial = True
            message = Text("run.partial", reason=reason)
            setup.findings.append(Finding("partial_score", message, Text("run.partial_next")))
        else:
            enforced += workspace.factory.sandbox.enforced()
    run.sandbox = [render(line, run.lang) for line in enforced] + [*worker.enforced_elsewhere]


def score(
    run: Run,
    weights: Mapping[str, float],
    blends: Mapping[str, Mapping[str, float]],
    metrics: Mapping[str, Measurement],
    latency: LatencyScale | None,
    repeated: bool,
) -> None:
    """Fills in the run's scores. `repeated` is False where trials say nothing of reliability."""
    results, load = run.task_results, run.load_factor
    if latency:
        latency = LatencyScale(fast_ms=latency.fast_ms / load, slow_ms=latency.slow_ms / load)
    scores = score_run(results, weights, blends, metrics, latency)
    run.dimensions, run.overfitting = scores.dimensions, scores.overfitting
    # Telemetry must not stand in for an agent that an outage kept from answering at all.
    unanswered = not run.complete and all(r.score is None for r in results if r.kind == "agent")
    if not unanswered or run.agent["spec"] == "none":
        run.overall_score, run.score_range = scores.overall_score, scores.score_range
        run.confidence_interval = scores.confidence_interval
    run.grade = scores.grade if run.complete else None
    found = reliability(results if repeated else [])
    run.pass_at_k, run.pass_hat_k, run.flaky_tasks = found.pass_at_k, found.pass_hat_k, found.flaky


def add_scores(
    run: Run, setup: Setup, agent: Agent | None, telemetry: Telemetry, load: float
) -> None:
    plan = setup.plan
    run.evidence, run.telemetry_sources, run.load_factor = (
        telemetry.evidence,
        telemetry.sources,
        load,
    )
    # One recorded reply that is played several times is not several trials.
    repeated = agent is None or agent.live or bool(agent.recorded_trials)
    latency = None if plan.alone else setup.settings.latency
    score(run, plan.weights, plan.blends, telemetry.metrics, latency, repeated)


def add_costs(run: Run, coordinator: Coordinator, start: Start) -> None:
    run.usage, run.partial_cost_usd = coordinator.agent_usage.total()
    run.judge_usage = coordinator.judge_usage.total()[0]
    run.calls = coordinator.worker.allowance.calls
    run.duration_seconds = round((datetime.now(UTC) - start.moment).total_seconds(), 2)


def agent_warnings(run: Run) -> Iterator[Finding]:
    """Yields what the adapter has to say about its own calls."""
    if dropped := run.agent.get("dropped_parameters"):
        remedy = Text("run.remove_dropped", names=dropped)
        yield Finding("parameter_dropped", Text("run.dropped", names=dropped), remedy)
    yield from (Finding(**warning) for warning in run.agent.pop("warnings", ()))


def add_findings(run: Run, findings: Iterable[Finding]) -> None:
    for finding in findings:
        words = {
            lang: Wording(render(finding.message, lang), render(finding.next_step, lang))
            for lang in LANGUAGES
        }
        own = words.pop(run.lang)
        run.risk_flags.append(RiskFlag(finding.code, own.message, own.next_step, words))
    steps = (flag.next_step for flag in run.risk_flags if flag.next_step)
    run.upgrade_recommendations = list(dict.fromkeys(steps))


def masked(run: Run) -> Run:
    """Returns the run with secrets masked. The worker has masked its trials already."""
    rest = redacted(structs.replace(run, task_results=[], extra_trials=[]))
    rest.agent["name"] = run.agent["name"]  # its history is found by this
    return structs.replace(rest, task_results=run.task_results, extra_trials=run.extra_trials)
