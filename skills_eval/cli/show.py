"""`show`: a stored run again."""

from argparse import Namespace

from skills_eval.cli.output import Output
from skills_eval.common.text import Lang
from skills_eval.inputs.settings.workspace import find_workspace
from skills_eval.model.errors import ExitCode
from skills_eval.model.run import Run
from skills_eval.reports.formats import render_run
from skills_eval.store.history import alike
from skills_eval.store.runs import Store


def show_run(shown: Run, output: Output, lang: Lang, store: Store) -> bool:
    lines = alike(store.history().lines, shown) if output.format not in ("json", "junit") else []
    history = [line for line in lines if line.timestamp <= shown.timestamp]
    return output.write(render_run(shown, output.format, lang, history, output.on_terminal))


def run(args: Namespace) -> ExitCode:
    output = Output(args.output, args.format)
    store = Store(find_workspace(args.workspace))
    shown = store.load(args.run)
    output.spare(store.files_of(shown, args.run))
    written = show_run(shown, output, args.lang or shown.lang, store)
    return ExitCode.DONE if written else ExitCode.INCOMPLETE
