"""The default command with several variants: one table, and a verdict for each."""

from skills_eval.cli.output import Output, tell
from skills_eval.common.text import Lang
from skills_eval.model.errors import ExitCode
from skills_eval.model.experiment import Experiment
from skills_eval.model.run import encode_json
from skills_eval.scoring.gates import exit_code


def _rendered(experiment: Experiment, output: Output, lang: Lang) -> str:
    if output.format == "json":
        return encode_json(
            {"experiment": experiment.experiment, "variants": experiment.variants}
        ).decode()
    from skills_eval.reports.content.variants import variants_report
    from skills_eval.reports.formats import every_trial, render_report

    report = variants_report(experiment, on_page=output.format == "html")
    trials = {run.agent["variant"]: every_trial(run) for run in experiment.runs}
    return render_report(report, output.format, lang, output.on_terminal, trials)


def conclude_experiment(experiment: Experiment, output: Output, lang: Lang) -> ExitCode:
    """Writes the table and returns the exit code. A failed gate outranks a missing variant."""
    written = output.write(_rendered(experiment, output, lang))
    for row in () if output.shows_report else experiment.variants:
        unmet = (gate.message for gate in row.gates if gate.outcome != "passed")
        for message in filter(None, [row.problem, *unmet]):
            tell(f"{row.name}: {message}")
    codes = {exit_code(run) for run in experiment.runs}
    if ExitCode.GATE_FAILED in codes:
        return ExitCode.GATE_FAILED
    whole = written and len(experiment.runs) == len(experiment.variants) and not any(codes)
    return ExitCode.DONE if whole else ExitCode.INCOMPLETE
