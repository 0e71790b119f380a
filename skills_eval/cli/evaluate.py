"""The default command: evaluate."""

import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import fields
from functools import partial
from pathlib import Path

from skills_eval.cli.output import Output, tell
from skills_eval.cli.progress import ProgressListener
from skills_eval.cli.show import show_run
from skills_eval.common.text import Text, render
from skills_eval.inputs.settings.options import Options
from skills_eval.model.errors import ExitCode, InputError
from skills_eval.model.run import Run
from skills_eval.reports.blocks import Callout
from skills_eval.reports.content.causes import causes
from skills_eval.run.forecast import further_trials
from skills_eval.run.pipeline import Evaluation
from skills_eval.run.setup import prepare
from skills_eval.scoring.gates import exit_code
from skills_eval.store.runs import Store


def options_from(args: Namespace) -> Options:
    given = {field.name: getattr(args, field.name, None) for field in fields(Options)}
    return Options(**{name: value for name, value in given.items() if value is not None})


@contextmanager
def prints_to_stderr() -> Iterator[None]:
    """Sends what plugins, agents and their children print to standard error, not to the result."""
    ours = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        os.dup2(ours, 1)
        os.close(ours)


def _evaluate(args: Namespace, output: Output) -> Callable[[], ExitCode]:
    """Does the work, and returns the step that writes its result."""
    setup = prepare(options_from(args))
    agent_file = Path(setup.settings.agent.spec.partition(":")[2])
    inputs = [agent_file, setup.workspace / agent_file, *setup.plan.files]
    output.spare([*inputs, *(each.path for each in setup.documents)])
    further = [render(line, setup.settings.lang) for line in further_trials(setup)]
    listener, store = ProgressListener(args.verbose, further), Store(setup.workspace)
    if args.dry_run:
        from skills_eval.cli.dry_run import forecast_of, show_forecast

        return partial(show_forecast, forecast_of(setup), setup, output, further)
    if not (variants := setup.variants):
        return partial(conclude, Evaluation(setup, listener).run(), output, store)
    from skills_eval.cli.variants import conclude_experiment
    from skills_eval.run.experiment import run_experiment

    if len(variants) > 1 and output.format == "junit":
        raise InputError("Several variants have no junit form. Use json, markdown or html.")
    experiment = run_experiment(setup, variants, listener)
    if len(variants) == len(experiment.runs) == 1:
        return partial(conclude, experiment.runs[0], output, store)
    return partial(conclude_experiment, experiment, output, setup.settings.lang)


def run(args: Namespace) -> ExitCode:
    output = Output(args.output, args.format)
    with prints_to_stderr():
        write_result = _evaluate(args, output)
    return write_result()


def _search_result(result: Run) -> Iterator[str]:
    """Yields the report's lines on the culprits that `--explain` found or did not find."""
    change = result.trend_vs_last
    for block in causes(change) if change and change.explanation else ():
        if isinstance(block, Callout) and block.tone != "plain":
            yield render(Text("cli.titled", title=block.title, text=block.text), result.lang)


def conclude(result: Run, output: Output, store: Store) -> ExitCode:
    """Writes the run's report, says which gates were not met, and returns the exit code."""
    written = show_run(result, output, result.lang, store)
    if output.format == "terminal" and sys.argv[0].endswith("eval.py"):
        tell(render(Text("cli.command_name", script=sys.argv[0]), result.lang))
    if not output.shows_report:  # that report says it already
        unmet = (gate.message for gate in result.gates if gate.outcome != "passed")
        for message in filter(None, [result.incomplete_reason, *unmet, *_search_result(result)]):
            tell(message)
    return exit_code(result) or (ExitCode.DONE if written else ExitCode.INCOMPLETE)
