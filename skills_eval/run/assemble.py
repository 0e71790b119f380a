"""Puts results, telemetry and scores together as a run."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from msgspec import structs

from skills_eval import __version__
from skills_eval.common.text import LANGUAGES, Lang, Text, render
from skills_eval.model.evidence import Finding, Telemetry
from skills_eval.model.run import FORMAT, RiskFlag, Run, Wording
from skills_eval.model.transcript import Usage
from skills_eval.run.conduct import Outcome
from skills_eval.run.setup import Setup
from skills_eval.run.trial import Stage
from skills_eval.scoring.blend import score_run
from skills_eval.scoring.summary import summarise
from skills_eval.scoring.trials import reliability

MAX_ERROR_SHARE = 0.2


@dataclass(frozen=True)
class Start:
    moment: datetime
    nonce: str  # tells apart runs that begin in the same millisecond
    seed: int

    @property
    def timestamp(self) -> str:
        return self.moment.isoformat(timespec="microseconds").replace("+00:00", "Z")

    @property
    def run_id(self) -> str:
        return f"{self.moment:%Y%m%dT%H%M%S}-{self.moment.microsecond // 1000:03d}{self.nonce}"


def _incomplete_reason(outcome: Outcome, lang: Lang) -> str:
    if outcome.stop:
        return str(outcome.stop)
    tried = [result for result in outcome.results if result.status not in ("skipped", "blocked")]
    errors = Counter(result.reason for result in tried if result.status == "error")
    if errors.total() <= MAX_ERROR_SHARE * len(tried):
        return ""
    counts = {"errors": errors.total(), "trials": len(tried)}
    return render(Text("run.too_many_errors", reason=errors.most_common(1)[0][0], **counts), lang)


def _agent_facts(setup: Setup, stage: Stage) -> dict[str, Any]:
    spec = setup.settings.agent.spec if stage.agent else "none"
    facts = {"name": setup.settings.name, "spec": spec, "example": setup.example}
    facts |= stage.agent.describe() if stage.agent else {}
    return facts | ({"judge": stage.judge.describe().get("model")} if stage.judge else {})


def assemble(
    setup: Setup, stage: Stage, start: Start, outcome: Outcome, telemetry: Telemetry, load: float
) -> Run:
    settings, plan, results = setup.settings, setup.plan, outcome.results
    scale = settings.latency
    scale = structs.replace(scale, fast_ms=scale.fast_ms / load, slow_ms=scale.slow_ms / load)
    latency = None if plan.alone else scale
    scores = score_run(results, plan.weights, plan.blends, telemetry.metrics, latency)
    # One recorded reply that is played several times says nothing of reliability.
    echoed = stage.agent and not stage.agent.live and not stage.agent.recorded_trials
    repeated = reliability([] if echoed else results)
    incomplete_reason = _incomplete_reason(outcome, stage.lang)
    # Telemetry must not stand in for an agent that an outage kept from answering at all.
    unanswered = incomplete_reason and all(r.score is None for r in results if r.kind == "agent")
    scored = not (unanswered and stage.agent)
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
        agent=_agent_facts(setup, stage),
        complete=not incomplete_reason,
        incomplete_reason=incomplete_reason,
        overall_score=scores.overall_score if scored else None,
        confidence_interval=scores.confidence_interval if scored else None,
        grade=None if incomplete_reason else scores.grade,
        dimensions=scores.dimensions,
        summary=summarise(results),
        overfitting=scores.overfitting,
        evidence=telemetry.evidence,
        telemetry_sources=telemetry.sources,
        pass_at_k=repeated.pass_at_k,
        pass_hat_k=repeated.pass_hat_k,
        flaky_tasks=repeated.flaky,
        load_factor=load,
        sandbox=[render(line, stage.lang) for line in outcome.sandbox],
        task_results=results,
    )


def add_costs(run: Run, stage: Stage, start: Start) -> None:
    usages = [*(result.usage for result in run.task_results if result.usage), *stage.judge_usages]
    run.usage = sum(usages, Usage()) if usages else None
    run.calls = stage.allowance.calls
    run.duration_seconds = round((datetime.now(UTC) - start.moment).total_seconds(), 2)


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
