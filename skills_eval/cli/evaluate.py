"""The default command: evaluate."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import fields
from pathlib import Path

from skills_eval.cli.output import Output, tell
from skills_eval.cli.progress import ProgressListener
from skills_eval.cli.show import show_run
from skills_eval.common.text import Text, render
from skills_eval.inputs.settings.options import Options
from skills_eval.model.errors import ExitCode
from skills_eval.model.run import Run
from skills_eval.run.pipeline import Evaluation
from skills_eval.run.setup import prepare
from skills_eval.scoring.gates import exit_code
from skills_eval.store.runs import Store


def options_from(args: Namespace) -> Options:
    given = {field.name: getattr(args, field.name) for field in fields(Options)}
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


def run(args: Namespace) -> ExitCode:
    output = Output(args.output, args.format)
    with prints_to_stderr():
        setup = prepare(options_from(args))
        agent_file = Path(setup.settings.agent.spec.partition(":")[2])
        inputs = [agent_file, setup.workspace / agent_file, *setup.plan.files]
        output.spare([*inputs, *(each.path for each in setup.documents)])
        if not args.dry_run:
            result = Evaluation(setup, ProgressListener(args.verbose)).run()
    if args.dry_run:
        from skills_eval.cli.dry_run import forecast_of, show_forecast

        with prints_to_stderr():
            expected = forecast_of(setup)
        return show_forecast(expected, setup, output)
    return conclude(result, output, Store(setup.workspace))


def conclude(result: Run, output: Output, store: Store) -> ExitCode:
    """Writes the run's report, says which gates were not met, and returns the exit code."""
    written = show_run(result, output, result.lang, store)
    if output.format == "terminal" and sys.argv[0].endswith("eval.py"):
        tell(render(Text("cli.command_name", script=sys.argv[0]), result.lang))
    if not output.shows_report:  # that report says it already
        unmet = (gate.message for gate in result.gates if gate.outcome != "passed")
        for message in filter(None, [result.incomplete_reason, *unmet]):
            tell(message)
    return exit_code(result) or (ExitCode.DONE if written else ExitCode.INCOMPLETE)
