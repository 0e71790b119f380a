"""Evaluations from a script or a pytest test."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from skills_eval.inputs.settings.options import Options
from skills_eval.model.errors import InputError
from skills_eval.model.experiment import Experiment
from skills_eval.model.run import Run
from skills_eval.run.listener import Listener
from skills_eval.run.pipeline import Evaluation
from skills_eval.run.setup import prepare

_FAILURES_SHOWN = 20


def _options(suite: object, **options: Any) -> Options:
    if suite is None or isinstance(suite, str | PathLike):
        return Options(suite=None if suite is None else fspath(suite), **options)
    return Options(cases=suite, **options)


def evaluate(
    suite: str | Path | Iterable[object] | Mapping[str, object] | None = None,
    agent: str | Callable[..., object] | object = None,
    *,
    save: bool = True,
    **options: Any,
) -> Run:
    """Runs `suite`, or without one the built-in tasks, and returns the run.

    `suite` is a file, or a list of cases as dicts or dataclasses, whose checks may be functions.
    `agent` is a spec such as "openai:MODEL", a function (sync or async), or a framework's agent.
    `options` are the fields of `Options`. Bad input or an unreachable agent raises EvalError.
    """
    if options.get("variants") or options.get("agents"):
        raise InputError("evaluate() runs one agent. Use evaluate_variants() for several.")
    if agent is None or isinstance(agent, str):
        setup = prepare(_options(suite, agent=agent, **options))
        return Evaluation(setup, Listener(), save).run()
    from skills_eval.agents.python import PythonAgent

    spec = f"python:{getattr(agent, '__name__', type(agent).__name__)}"
    setup = prepare(_options(suite, agent=spec, **options))
    return Evaluation(setup, Listener(), save).run(PythonAgent(agent, setup.settings.agent))


def evaluate_variants(
    suite: str | Path | Iterable[object] | Mapping[str, object] | None = None,
    *,
    agents: Sequence[str] = (),
    variants: Sequence[str] = (),
    save: bool = True,
    **options: Any,
) -> Experiment:
    """Runs several agent specs, or variants from the settings, and compares each with the first."""
    from skills_eval.run.experiment import run_experiment

    first = agents[0] if agents else None
    setup = prepare(_options(suite, agent=first, agents=agents, variants=variants, **options))
    if not (chosen := setup.variants):
        raise InputError("evaluate_variants() needs two `agents`, or `variants` from the settings.")
    return run_experiment(setup, chosen, Listener(), save)


def assert_passed(run: Run) -> None:
    """Fails a test unless the run's gates passed or, where none was asked for, every trial did."""
    __tracebackhide__ = True
    problems = [gate.message for gate in run.gates if gate.outcome != "passed"]
    problems += filter(None, [run.incomplete_reason])
    unpassed = [result for result in run.task_results if result.status != "passed"]
    gated = any(gate.name != "critical" for gate in run.gates)
    if run.summary.skipped_checks and not gated:
        problems.append(f"{run.summary.skipped_checks} checks were skipped; is llm_judge off?")
    if problems or (unpassed and not gated):
        problems += (f"{r.id} {r.status}: {r.reason}" for r in unpassed[:_FAILURES_SHOWN])
        raise AssertionError("\n".join(problems))
