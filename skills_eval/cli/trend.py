"""`trend`: scores over time."""

from argparse import Namespace

from skills_eval.cli.output import Output, tell
from skills_eval.common.text import render
from skills_eval.inputs.settings.workspace import find_workspace
from skills_eval.model.errors import ExitCode
from skills_eval.reports.formats import FORMATS_WITHOUT_JUNIT, render_trend
from skills_eval.scoring.trend import series
from skills_eval.store.runs import Store


def run(args: Namespace) -> ExitCode:
    output = Output(args.output, args.format, FORMATS_WITHOUT_JUNIT)
    history = Store(find_workspace(args.workspace)).history()
    lang = args.lang or (history.lines[-1].lang if history.lines else "en")
    if history.damage:
        tell(render(history.damage, lang))
    lines = [line for line in history.lines if args.name in (None, line.agent)]
    text = render_trend(series(lines), output.format, lang, output.on_terminal)
    return ExitCode.DONE if output.write(text) else ExitCode.INCOMPLETE
