"""What a run is likely to take in calls, tokens and dollars."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from msgspec import Struct

from skills_eval.common.text import Text
from skills_eval.model.agent import Agent
from skills_eval.model.errors import InputError
from skills_eval.model.run import Run, TaskResult
from skills_eval.model.task import AgentTask
from skills_eval.run.explain_search import TRIALS_A_CULPRIT
from skills_eval.run.prices import known_prices
from skills_eval.run.setup import Setup
from skills_eval.run.trial import Trial
from skills_eval.store.runs import Store, read_run

_RUNS_SEARCHED = 10


class Forecast(Struct, kw_only=True):
    """Tokens and cost are None where no earlier run, or no price, tells them."""

    trials: int
    calls: int
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None
    based_on: str | None = None  # the earlier run

    def __add__(self, other: "Forecast") -> "Forecast":
        """Returns the sum, in which a figure is known only if it is known of both."""
        names = ("trials", "calls", "input_tokens", "output_tokens", "cost_usd")
        pairs = {name: (getattr(self, name), getattr(other, name)) for name in names}
        sums: dict[str, Any] = {n: None if None in pair else sum(pair) for n, pair in pairs.items()}
        return Forecast(**sums, based_on=other.based_on and self.based_on)


def _earlier_run(setup: Setup) -> Run | None:
    """Returns a recent run of this agent that has token counts, of this suite if there is one."""
    store, settings = Store(setup.workspace), setup.settings
    lines = [line for line in store.history().lines if line.agent == settings.name]
    lines.sort(key=lambda line: line.suite == setup.plan.suite)
    for line in reversed(lines[-_RUNS_SEARCHED:]):
        with suppress(InputError):
            run = read_run(store.run_path(line.run_id))
            if run.agent["spec"] == settings.agent.spec and any(r.usage for r in run.task_results):
                return run
    return None


def _calls(result: TaskResult) -> int:
    given = [facts.given for facts in result.transcript_facts] or [0] * len(result.transcripts)
    played = (messages[n:] for messages, n in zip(result.transcripts, given, strict=True))
    return sum(message.role == "assistant" for messages in played for message in messages) or 1


def forecast(setup: Setup, agent: Agent | None, trials: Sequence[Trial]) -> Forecast:
    """Returns what the trials will take. A task that has run before counts as it did then."""
    tasks = [trial.task for trial in trials if isinstance(trial.task, AgentTask)]
    if agent is None or not agent.live:
        return Forecast(trials=len(trials), calls=0, input_tokens=0, output_tokens=0, cost_usd=0)
    earlier = _earlier_run(setup)
    known = {
        r.id: (_calls(r), r.usage) for r in (earlier.task_results if earlier else ()) if r.usage
    }
    new_calls = sum(task.calls for task in tasks if task.id not in known)
    expected = Forecast(trials=len(trials), calls=new_calls)
    if not earlier:
        return expected
    # Each call of a new task counts as the earlier run's average call.
    share = new_calls / sum(calls for calls, _ in known.values())
    parts = [(1.0, known[task.id][1]) for task in tasks if task.id in known]
    parts += [(share, usage) for _, usage in known.values()]
    expected.calls += sum(known[task.id][0] for task in tasks if task.id in known)
    expected.based_on = earlier.run_id
    expected.input_tokens = sent = round(sum(n * usage.input_tokens for n, usage in parts))
    expected.output_tokens = got = round(sum(n * usage.output_tokens for n, usage in parts))
    if prices := known_prices(setup.settings.agent, agent):
        expected.cost_usd = round((sent * prices.input + got * prices.output) / 1e6, 6)
    elif all(usage.cost_usd is not None for _, usage in parts):
        expected.cost_usd = round(sum(n * (usage.cost_usd or 0) for n, usage in parts), 6)
    return expected


def further_trials(setup: Setup) -> list[Text]:
    """Returns what the options may add to the estimate, which depends on the results."""
    if setup.settings.agent.spec.partition(":")[0] in ("none", "replay"):
        return []  # these are never asked again
    added = [Text("run.gate_adds")] if setup.options.fail_on_regression else []
    if setup.options.explain:
        added.append(Text("run.explain_adds", trials=TRIALS_A_CULPRIT))
    return added
