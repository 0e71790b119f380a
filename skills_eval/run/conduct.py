"""Carries out a run's trials, journalling each one."""

from dataclasses import dataclass, field

from skills_eval.common.digest import digest
from skills_eval.common.secrets import redact
from skills_eval.common.text import Text, render
from skills_eval.model.errors import RunStopped
from skills_eval.model.run import TaskResult
from skills_eval.model.task import AgentTask
from skills_eval.model.verdict import Verdict
from skills_eval.run.generated import fixed_task, probes
from skills_eval.run.listener import Listener
from skills_eval.run.runner import Runner
from skills_eval.run.setup import Setup
from skills_eval.run.trial import Stage, Trial, record
from skills_eval.store.journal import Journal


@dataclass
class Outcome:
    results: list[TaskResult] = field(default_factory=list)
    stop: RunStopped | None = None
    sandbox: list[Text] = field(default_factory=list)


def list_trials(setup: Setup, stage: Stage, seed: int) -> list[Trial]:
    plan, agent, repeats = setup.plan, stage.agent, setup.settings.repeats
    each = repeats or (agent and agent.recorded_trials) or setup.mode.trials
    tasks = [*(fixed_task(slot, stage.lang) for slot in plan.slots if agent), *plan.tasks]
    trials = [
        Trial(task, number)
        for task in tasks
        for number in range((repeats or 1) if task.kind == "command" else each)
    ]
    if agent and agent.live and not plan.alone:
        # Last and once each: by the time that a probe is in the journal, it is of no more use.
        trials += map(Trial, probes(plan.slots, setup.mode.probes, seed, stage.lang))
    return trials


def journal_settings(setup: Setup, stage: Stage, trials: list[Trial]) -> dict[str, str]:
    """What must be the same for trials from two sittings to make one run."""
    settings = setup.settings
    facts = stage.agent.describe() if stage.agent else {}
    fixed = [(trial.key, trial.task.digest) for trial in trials if trial.task.kind != "probe"]
    identity = {
        "name": settings.name,
        "agent": settings.agent.spec,
        **{key: facts.get(key) for key in ("model", "base_url")},
        "parameters": settings.agent.parameters,
        "judge": stage.judge and stage.judge.describe().get("model"),
        "mode": settings.mode,
        "lang": settings.lang,
        "suite": setup.plan.suite,
        "tasks": digest(fixed),
    }
    return {key: redact(str(value)) for key, value in identity.items()}


def _announce(conversations: list[Trial], stage: Stage, listener: Listener) -> None:
    if conversations and stage.agent and stage.agent.live:
        calls = sum(t.task.calls for t in conversations if isinstance(t.task, AgentTask))
        key = "run.will_call_and_judge" if stage.judge else "run.will_call"
        listener.note(render(Text(key, calls=calls, trials=len(conversations)), stage.lang))


def _resumed(journal: Journal, stage: Stage, listener: Listener) -> list[TaskResult]:
    earlier = journal.resume()
    kept = [result for result in earlier or () if result.status in ("passed", "failed")]
    key = "run.nothing_to_resume" if earlier is None else "run.resuming"
    listener.note(render(Text(key, trials=len(kept)), stage.lang))
    return kept


def conduct(
    setup: Setup, stage: Stage, trials: list[Trial], journal: Journal | None, listener: Listener
) -> Outcome:
    earlier = _resumed(journal, stage, listener) if journal and setup.options.resume else []
    done = {(result.id, result.trial): result for result in earlier}
    missing = [trial for trial in trials if trial.key not in done]
    conversations = [trial for trial in missing if trial.task.kind != "command"]
    commands = [trial for trial in missing if trial.task.kind == "command"]

    def finished(result: TaskResult) -> None:
        if journal:
            journal.add(result)
        done[result.id, result.trial] = result
        listener.finished(result)

    outcome = Outcome()
    _announce(conversations, stage, listener)
    if journal:
        journal.open()
    listener.begin(len(trials), len(trials) - len(missing))
    try:
        Runner(stage, setup.settings.concurrency, finished).run(conversations)
        if commands or setup.settings.agent.spec.startswith("script:"):
            from skills_eval.run.commands import run_commands

            sandbox = setup.settings.sandbox
            outcome.sandbox = run_commands(commands, setup.subject, sandbox, stage, finished)
    except RunStopped as stop:
        outcome.stop = stop
    finally:
        listener.end()
    not_run = Verdict("skipped", None, Text("run.not_run"))
    outcome.results = [
        done.get(trial.key) or record(trial, not_run, stage.lang) for trial in trials
    ]
    return outcome
