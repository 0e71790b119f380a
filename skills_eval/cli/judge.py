"""`judge`: how far the judge agrees with the user's own labels."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from skills_eval.cli.evaluate import options_from, prints_to_stderr
from skills_eval.cli.output import Output
from skills_eval.cli.progress import ProgressListener
from skills_eval.common.text import Text, clip
from skills_eval.model.errors import ExitCode
from skills_eval.model.run import encode_json
from skills_eval.reports.blocks import (
    Block,
    Callout,
    Facts,
    Item,
    Items,
    Paragraph,
    Report,
    Section,
    Words,
)
from skills_eval.reports.formats import FORMATS_WITHOUT_JUNIT, render_report
from skills_eval.run.judge_agreement import Agreement, Rate, judge_agreement
from skills_eval.run.setup import prepare
from skills_eval.scoring.naming import some


def _rate(rate: Rate | None) -> Words:
    if rate is None:
        return Text("cli.not_measured")
    low, high = rate.confidence_interval
    return Text("cli.rate", value=rate.value, low=low, high=high, n=rate.n)


def _report(found: Agreement) -> Report:
    rates = {"all": found.agreement, "passes": found.on_passes, "failures": found.on_failures}
    opening: list[Block] = [Facts([(Text(f"cli.agrees_{k}"), _rate(v)) for k, v in rates.items()])]
    if found.ungraded:
        opening.append(
            Callout(Text("cli.ungraded", ids=some(found.ungraded)), found.problem, "warn")
        )
    differing = [
        Item(
            Text(f"cli.you_said_{each.label}", id=each.id, reply=clip(each.reply)),
            each.reason,
            "bad",
        )
        for each in found.disagreements
    ]
    sections = [
        Section("", opening),
        Section(Text("cli.disagreements"), [Items(differing)] if differing else []),
    ]
    return Report(Text("cli.judge_title"), Paragraph([found.judge]), sections)


def run(args: Namespace) -> ExitCode:
    output, labels = Output(args.output, args.format, FORMATS_WITHOUT_JUNIT), Path(args.labels)
    output.spare([labels])
    with prints_to_stderr():
        setup = prepare(replace(options_from(args), llm_judge=True))
        found = judge_agreement(setup, labels, args.criterion, ProgressListener())
    if output.format == "json":
        text = encode_json(found).decode()
    else:
        text = render_report(_report(found), output.format, setup.settings.lang, output.on_terminal)
    return ExitCode.DONE if output.write(text) and not found.ungraded else ExitCode.INCOMPLETE
