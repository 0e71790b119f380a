"""`regrade`: grades a stored run with today's checks and judge."""

from argparse import Namespace

from skills_eval.cli.evaluate import conclude, options_from, prints_to_stderr
from skills_eval.cli.output import Output
from skills_eval.cli.progress import ProgressListener
from skills_eval.inputs.settings.workspace import find_workspace
from skills_eval.model.errors import ExitCode
from skills_eval.run.stored import regrade_stored
from skills_eval.store.runs import Store


def run(args: Namespace) -> ExitCode:
    output = Output(args.output, args.format)
    store = Store(find_workspace(args.workspace))
    stored = store.load(args.run, args.name)
    output.spare([*store.files_of(stored, args.run), store.workspace / stored.suite_file])
    with prints_to_stderr():
        regraded = regrade_stored(stored, options_from(args), store, ProgressListener())
    return conclude(regraded, output, store)
