"""Turns the trials of a skill's test into trigger rates, a lift, and what the skill costs."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from statistics import fmean

from msgspec import structs

from skills_eval.grading.checks.skills import used_skills
from skills_eval.model.comparison import Comparison
from skills_eval.model.run import Interval, Run, TaskResult
from skills_eval.model.transcript import Transcript
from skills_eval.scoring.compare import compare
from skills_eval.scoring.intervals import wilson
from skills_eval.scoring.paired import Test
from skills_eval.scoring.trials import ScoredTask, scored_tasks
from skills_eval.skills.model import CaseRow, Request, Triggers
from skills_eval.workspace.skills import Skill

# If the skill does nothing, any of a case's trials could as well have been one with it.
_BY_TRIAL = Test(by_trial=True)

Pair = tuple[ScoredTask, ScoredTask]  # one case with the skill, and without it


def with_partial_credit(result: TaskResult) -> TaskResult:
    """Scores a case of `evals.json` by the share of its expectations that were met."""
    statuses = [check.status for check in result.checks if check.type == "expectation"]
    if result.status != "failed" or len(statuses) < len(result.checks) or "failed" not in statuses:
        return result
    if "error" in statuses:  # the judge's outage would count as an unmet expectation
        return structs.replace(result, status="error", score=None)
    return structs.replace(result, score=statuses.count("passed") / len(statuses))


def _used(result: TaskResult) -> list[str]:
    if not result.transcript_facts:
        return []
    facts = result.transcript_facts[0]
    return used_skills(
        Transcript(result.transcripts[0], facts.given, skills_used=facts.skills_used)
    )


def _triggered(result: TaskResult, skill: Skill) -> bool | None:
    """Returns whether the trial used the skill, or None if it cannot tell, as in an outage."""
    facts = result.transcript_facts[0] if result.transcript_facts else None
    if facts is None or (facts.ending and facts.ending.status != "failed"):
        return None
    if any(fnmatchcase(alias, name) for name in _used(result) for alias in skill.aliases):
        return True
    return False if facts.calls_visible and not facts.ending else None


def _request(trials: Sequence[TaskResult], wanted: bool, skill: Skill) -> Request:
    seen = [_triggered(trial, skill) for trial in trials]
    missed = (trial for trial, used in zip(trials, seen, strict=True) if wanted and used is False)
    takers = Counter(name for trial in missed for name in _used(trial))
    return Request(
        id=trials[0].id,
        prompt=trials[0].prompt,
        should_trigger=wanted,
        trials=len(seen) - seen.count(None),
        triggered=seen.count(True),
        taken_by=[name for name, _ in takers.most_common()],
    )


def _rate(requests: Iterable[Request], wanted: bool) -> tuple[float | None, Interval | None]:
    """Returns the mean rate and its interval. A request counts once, as its trials are alike."""
    rates = [r.triggered / r.trials for r in requests if r.trials and r.should_trigger == wanted]
    if not rates:
        return None, None
    low, high = wilson(fmean(rates), len(rates))
    return round(fmean(rates), 4), (round(low, 4), round(high, 4))


def triggers_of(run: Run, should_trigger: Mapping[str, bool], skill: Skill) -> Triggers:
    by_id = defaultdict[str, list[TaskResult]](list)
    for result in run.task_results:
        by_id[result.id].append(result)
    requests = [
        _request(by_id[i], wanted, skill) for i, wanted in should_trigger.items() if by_id[i]
    ]
    recall, recall_interval = _rate(requests, wanted=True)
    false_rate, false_rate_interval = _rate(requests, wanted=False)
    return Triggers(
        recall=recall,
        recall_interval=recall_interval,
        false_rate=false_rate,
        false_rate_interval=false_rate_interval,
        taken_by=dict(Counter(name for r in requests for name in r.taken_by).most_common()),
        requests=requests,
    )


def lift_of(with_skill: Run, without_skill: Run) -> Comparison:
    """Compares the cases that both arms were given, which leaves out the trigger requests."""
    shared = {result.id for result in without_skill.task_results}
    cases = [result for result in with_skill.task_results if result.id in shared]
    lift = compare([without_skill], structs.replace(with_skill, task_results=cases), _BY_TRIAL)
    return structs.replace(lift, baseline_run_ids=[], untested_deltas={})  # no run is stored


def paired(with_skill: Run, without_skill: Run) -> list[Pair]:
    having, lacking = (scored_tasks(run.task_results) for run in (with_skill, without_skill))
    return [(task, lacking[key]) for key, task in having.items() if key in lacking]


def case_row(pair: Pair, skill: Skill) -> CaseRow:
    having, lacking = pair
    return CaseRow(
        id=having.first.id,
        prompt=having.first.prompt,
        with_skill=round(having.score, 4),
        without_skill=round(lacking.score, 4),
        trials=len(having.trials),
        used=sum(bool(_triggered(trial, skill)) for trial in having.trials),
        reason=next((trial.reason for trial in having.trials if trial.status == "failed"), ""),
    )


def passes_without(pairs: Collection[Pair]) -> list[str]:
    return [task.first.id for _, task in pairs if 2 * task.passes > len(task.trials)]


def tokens_of(result: TaskResult) -> float | None:
    return result.usage.input_tokens + result.usage.output_tokens if result.usage else None


def wait_of(result: TaskResult) -> float | None:
    return sum(facts.latency_ms or 0 for facts in result.transcript_facts) or None


def extra(pairs: Collection[Pair], measure: Callable[[TaskResult], float | None]) -> int | None:
    """Returns how much more a case takes with the skill, over the cases where both are known."""
    differences = []
    for pair in pairs:
        having, lacking = (list(filter(None, map(measure, task.trials))) for task in pair)
        if having and lacking:
            differences.append(fmean(having) - fmean(lacking))
    return round(fmean(differences)) if differences else None
