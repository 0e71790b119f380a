"""Puts plain questions to a model, through the same scheduler as any other trial."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from skills_eval.common.digest import digest
from skills_eval.common.text import Text, render
from skills_eval.inputs.settings.model import Settings
from skills_eval.model.agent import Allowance
from skills_eval.model.errors import EvalError
from skills_eval.model.run import TaskResult
from skills_eval.plugins.registry import Registry
from skills_eval.run.coordinator import Coordinator
from skills_eval.run.listener import Listener
from skills_eval.run.resume import open_journal
from skills_eval.run.start import Start
from skills_eval.run.trial import Job, Trial, Variant, question
from skills_eval.run.worker import Worker
from skills_eval.store.runs import Store


class Question(NamedTuple):
    id: str  # no other question may have it
    system: str
    prompt: str


@dataclass(frozen=True, slots=True)
class Answers:
    results: list[TaskResult | None]  # in order; None if not asked. A failed call has no `reply`
    stop: EvalError | None  # why some were not asked
    calls: int
    cost_usd: float  # of the calls that had a price
    model: dict[str, Any]  # what the adapter says of itself


def ask(
    questions: Sequence[Question],
    settings: Settings,
    listener: Listener,
    journal_in: Path | None = None,
    resume: bool = False,
) -> Answers:
    """Asks the model that `settings.agent` names, within the settings' budget and concurrency.

    With `journal_in`, a workspace, answers are kept there until all are in, for `resume`.
    Raises EvalError if the model cannot be connected.
    """
    start = Start.now()
    allowance = Allowance(settings.budget, settings.max_cost)
    worker = Worker(Job(start.run_id, str(Path.cwd()), settings), Registry.load(), allowance)
    variant = Variant(settings.name, settings.agent)
    trials = [Trial(question(each.id, each.prompt, each.system), variant) for each in questions]
    with closing(Coordinator(worker, listener)) as coordinator:
        model = worker.agent(variant)
        assert model
        if journal_in:
            facts = model.describe()
            identity = {key: facts.get(key) for key in ("model", "base_url", "parameters")}
            identity |= {"command": "questions", "tasks": digest(questions)}
            open_journal(coordinator, Store(journal_in), start, identity, resume, listener)
        listener.begin(len(trials), sum(map(coordinator.is_done, trials)))
        try:
            results = coordinator.run(trials)
        finally:
            listener.end()
        if journal := coordinator.journal:
            if all(result and result.score is not None for result in results):
                journal.discard()
            elif not (journal.discard_if_empty() or journal.failure):
                listener.note(render(Text("run.can_resume"), settings.lang))
        calls, cost = allowance.calls, allowance.cost_usd
        return Answers(results, coordinator.stop, calls, cost, model.describe())
