"""`skills` and `skills test`."""

from argparse import Namespace
from pathlib import Path

from msgspec import structs

from skills_eval.cli.evaluate import options_from, prints_to_stderr
from skills_eval.cli.output import Output, tell
from skills_eval.cli.progress import ProgressListener
from skills_eval.cli.skills_arguments import FORMATS
from skills_eval.common.secrets import redacted
from skills_eval.model.errors import ExitCode, InputError
from skills_eval.model.run import encode_json
from skills_eval.reports.formats import render_report
from skills_eval.run.setup import Setup, prepare


def _list(setup: Setup, folder: str | None, output: Output) -> ExitCode:
    from skills_eval.skills.survey import survey
    from skills_eval.skills.survey_report import survey_report

    found = survey(setup, Path(folder).expanduser().resolve() if folder else None)
    output.spare(Path(skill.folder, "SKILL.md") for skill in found.skills)
    if output.format == "json":
        text = encode_json(found).decode()
    else:
        report = survey_report(found, whole=output.format != "terminal")
        text = render_report(report, output.format, setup.settings.lang, output.on_terminal)
    return ExitCode.DONE if output.write(text) else ExitCode.INCOMPLETE


def _test(setup: Setup, args: Namespace, output: Output) -> ExitCode:
    from skills_eval.cli.dry_run import show_forecast
    from skills_eval.skills.assessment import assess
    from skills_eval.skills.assessment_report import assessment_report
    from skills_eval.skills.experiment import Experiment

    lang = setup.settings.lang
    with prints_to_stderr():
        experiment = Experiment(setup, args.skill)
    output.spare([experiment.skill.file.path, *experiment.cases.files])
    if not (experiment.cases.lift or experiment.cases.triggers):
        from skills_eval.cli.skills_draft import forecast_drafts, offer_drafts

        if args.dry_run and args.draft:
            return forecast_drafts(experiment, output)
        with prints_to_stderr():
            experiment = Experiment(offer_drafts(experiment, args, output), args.skill)
    with prints_to_stderr():
        if args.dry_run:
            expected = experiment.forecast()
        else:
            results = experiment.run(ProgressListener(args.verbose))
    if args.dry_run:
        return show_forecast(expected, experiment.setup, output)
    found = redacted(assess(experiment, results))
    if output.format == "json":
        text = encode_json(found).decode()
    else:
        arms = {"with": results.with_skill, "without": results.without_skill}
        trials = [
            structs.replace(result, id=f"{result.id} ({name})")
            for name, run in arms.items()
            for result in run.task_results
        ]
        report = assessment_report(found, whole=output.format != "terminal")
        text = render_report(report, output.format, lang, output.on_terminal, trials)
    written = output.write(text)
    if output.format != "terminal" or args.output:  # that report says it already
        for message in filter(None, [*found.notes, found.incomplete_reason, found.conclusion]):
            tell(message)
    gated = setup.options.fail_on_regression
    if gated and found.verdict == "hurts":
        return ExitCode.GATE_FAILED
    undecided = gated and (
        found.verdict == "not_measured" or not found.cases or experiment.cases.unjudged
    )
    return (
        ExitCode.INCOMPLETE
        if found.incomplete_reason or undecided or not written
        else ExitCode.DONE
    )


def run(args: Namespace) -> ExitCode:
    if (args.first == "test") != bool(args.skill):
        raise InputError("Write `skills`, `skills DIR` or `skills test SKILL`.")
    output = Output(args.output, args.format, FORMATS)
    with prints_to_stderr():
        setup = prepare(options_from(args), with_tasks=False)
    output.spare(document.path for document in setup.documents)
    return _test(setup, args, output) if args.skill else _list(setup, args.first, output)
