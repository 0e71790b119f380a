"""`cases from`: adds a logged turn to a suite."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from skills_eval.cli.evaluate import options_from, prints_to_stderr
from skills_eval.cli.output import Output, tell
from skills_eval.common.text import Text, render
from skills_eval.model.errors import EvalError, ExitCode
from skills_eval.model.run import encode_json
from skills_eval.review.cases import case_of
from skills_eval.review.lookup import find_turn
from skills_eval.review.masking import excerpt
from skills_eval.review.suite_file import add_case
from skills_eval.run.listener import Listener
from skills_eval.run.pipeline import Evaluation
from skills_eval.run.setup import Setup, prepare
from skills_eval.run.sources import log_sources

_WITH_OWN_TOOLS = ("openclaw", "claude-code", "codex")


def _outcome(setup: Setup, suite: Path, case_id: str) -> tuple[str, str]:
    """Returns how the present agent does on a case, and why. Nothing is stored."""
    options = replace(setup.options, suite=suite, ids=[case_id], telemetry=())
    try:
        with prints_to_stderr():
            run = Evaluation(prepare(options), Listener(), save=False).run()
    except EvalError as error:
        return "not_measured", str(error)
    for result in sorted(run.task_results, key=lambda result: result.status != "failed"):
        if result.status != "passed":
            return "failed" if result.status == "failed" else "not_measured", result.reason
    if run.task_results and not run.incomplete_reason:
        return "passed", ""
    return "not_measured", run.incomplete_reason or ""


def _from_turn(args: Namespace) -> ExitCode:
    output = Output(None, args.format, ("terminal", "json"))
    setup = prepare(options_from(args))
    turn, lang = find_turn(args.turn, log_sources(setup)), setup.settings.lang
    own_tools = setup.settings.agent.spec.partition(":")[0] in _WITH_OWN_TOOLS
    case = case_of(turn, lang, setup.workspace if own_tools else None)
    suite = Path(args.output).expanduser().absolute()
    add_case(suite, case)
    tell(render(Text("review.case_added", id=case["id"], path=suite), lang))
    status, reason = _outcome(setup, suite, case["id"])
    reason = excerpt(reason, 1000)
    if output.format == "json":
        result = {"id": case["id"], "file": str(suite), "status": status, "reason": reason}
        output.write(encode_json(result).decode())
    tell(render(Text(f"review.case_{status}", reason=reason), lang))
    return ExitCode.DONE


def run(args: Namespace) -> ExitCode:
    if args.cases_command == "draft":
        from skills_eval.cli import cases_draft

        return cases_draft.run(args)
    return _from_turn(args)
