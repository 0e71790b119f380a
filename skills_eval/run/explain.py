"""Explains a regression if `--explain` asks for that, and else offers the command that would."""

import shlex
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from dataclasses import fields, replace

from skills_eval.common.text import Text
from skills_eval.inputs.settings.options import Options
from skills_eval.model.comparison import Comparison, ExplainOffer
from skills_eval.model.errors import InputError
from skills_eval.model.run import Run
from skills_eval.model.task import Task
from skills_eval.reports.content.causes import offer_text
from skills_eval.run.coordinator import Coordinator
from skills_eval.run.explain_search import TRIALS_A_CULPRIT
from skills_eval.run.setup import Setup
from skills_eval.run.snapshot_history import AgentHistory, fallen_cases
from skills_eval.store.runs import Store

_REPEATED = {"ids": "id", "tags": "tag", "dimensions": "dimension", "baselines": "baseline"}
_NOT_OPTIONS = ("agents", "cases")  # `agent` is the first of them, and cases come from Python


def _command(options: Options) -> str:
    words = ["smartness-eval"]
    for field in fields(options):
        value = getattr(options, field.name)
        flag = "--" + _REPEATED.get(field.name, field.name).replace("_", "-")
        if field.name in _NOT_OPTIONS:
            continue
        if value is True:
            words.append(flag)
        elif value is not None and value is not False:
            values = value if isinstance(value, list | tuple) else [value]
            words += (word for each in values for word in (flag, str(each)))
    return shlex.join(words)


def _offer(options: Options, run: Run, change: Comparison, cases: list[str]) -> ExplainOffer:
    # By the next run, this one will be the last, so the baseline has to be named.
    named = options.baselines or (() if options.fail_on_regression else change.baseline_run_ids)
    again = replace(options, explain=True, resume=False, compare_last=False, baselines=named)
    trials = [r for r in (*run.task_results, *run.extra_trials) if r.kind != "command"]
    offer = ExplainOffer(_command(again), len(trials), TRIALS_A_CULPRIT)
    costs = [
        (r.id, sum(usage.cost_usd or 0 for usage in (r.usage, r.judge_usage) if usage))
        for r in trials
        if r.usage and r.usage.cost_usd is not None
    ]
    if fallen := [cost for name, cost in costs if name in cases]:
        search = TRIALS_A_CULPRIT * sum(fallen) / len(fallen)
        offer.cost_usd = round(sum(cost for _, cost in costs) + search, 6)
    return offer


def baselines_to_explain(last: Run, run: Run, store: Store) -> list[Run]:
    """Returns the last run or, if cases fell in it with this very agent, what they fell from."""
    change = last.trend_vs_last
    if change and fallen_cases(change) and last.snapshot == run.snapshot and change.changes_since:
        with suppress(InputError):
            return [store.load(change.changes_since)]
    return [last]


def explain_regression(
    run: Run,
    setup: Setup,
    coordinator: Coordinator,
    tasks: Mapping[str, Task],
    history: AgentHistory,
    note: Callable[[Text], None],
) -> None:
    """Adds the culprits, or the way to find them, to the comparison of a run whose cases fell."""
    change, options = run.trend_vs_last, setup.options
    if not change or (options.fail_on_regression and change.verdict != "regressed"):
        return
    cases = [name for name in fallen_cases(change) if name in tasks and tasks[name].kind == "agent"]
    if cases and options.explain:
        from skills_eval.run.explain_cases import Explainer
        from skills_eval.run.explain_trials import Reruns

        note(Text("reports.explaining", n=len(cases)))
        on_cluster = options.cluster is not None
        with closing(Reruns(coordinator, setup.variant, tasks, history, on_cluster)) as reruns:
            Explainer(change, history, reruns).explain(cases)
    elif cases and change.agent_changes and change.verdict != "improved" and not options.cases:
        change.explain_offer = _offer(options, run, change, cases)
        note(offer_text(change.explain_offer))
