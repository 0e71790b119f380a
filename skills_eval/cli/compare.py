"""`compare`: one stored run against another."""

from argparse import Namespace

from msgspec import structs

from skills_eval.cli.evaluate import options_from, prints_to_stderr
from skills_eval.cli.output import Output
from skills_eval.inputs.settings.workspace import find_workspace
from skills_eval.model.errors import ExitCode
from skills_eval.reports.formats import FORMATS_WITHOUT_JUNIT, render_comparison
from skills_eval.run.stored import compare_stored
from skills_eval.store.runs import Store


def run(args: Namespace) -> ExitCode:
    output = Output(args.output, args.format, FORMATS_WITHOUT_JUNIT)
    store = Store(find_workspace(args.workspace))
    baseline, current = store.load(args.run_a), store.load(args.run_b)
    output.spare([*store.files_of(baseline, args.run_a), *store.files_of(current, args.run_b)])
    with prints_to_stderr():
        change = compare_stored(baseline, current, options_from(args), store)
    compared = structs.replace(current, trend_vs_last=change, gates=[])
    text = render_comparison(compared, output.format, args.lang or current.lang, output.on_terminal)
    return ExitCode.DONE if output.write(text) else ExitCode.INCOMPLETE
