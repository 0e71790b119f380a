"""Runs `team check` and `team test`."""

import os
import shlex
import subprocess
from argparse import Namespace
from pathlib import Path

from skills_eval.cli.output import Output, tell
from skills_eval.cli.team_arguments import FORMATS
from skills_eval.common.secrets import redacted, remember_environment
from skills_eval.common.text import LANGUAGES, Text, render
from skills_eval.inputs.settings.agent import AgentSettings, Prices
from skills_eval.model.errors import ExitCode, InputError
from skills_eval.model.run import encode_json
from skills_eval.team.check import Checked, Review, check_team, unmet_thresholds
from skills_eval.team.config import Config, LiveSettings, load_config
from skills_eval.team.model import AGENT_KINDS, TeamReport
from skills_eval.team.roster import Roster, load_roster

_TITLES = ("team.title", "team.transcript")


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _test(
    args: Namespace, roster: Roster, config: Config, checked: Checked
) -> tuple[TeamReport, bool]:
    """Runs the live test. Returns the report, and whether the transcript could be written."""
    from skills_eval.cli.progress import ProgressListener
    from skills_eval.inputs.settings.model import Settings
    from skills_eval.inputs.settings.workspace import find_workspace
    from skills_eval.team.connection import resolve
    from skills_eval.team.domains import Lexicon
    from skills_eval.team.live import Session, ask_team
    from skills_eval.team.questions import load_questions
    from skills_eval.team.transcript import render_transcript

    if args.transcript and _path(args.transcript).is_dir():
        raise InputError(f"--transcript {args.transcript} is a folder. Name a file.")
    flags = LiveSettings(
        provider=args.provider,
        model=args.model,
        base_url=args.base_url,
        api_key_env=args.api_key_env,
        budget=args.probe_budget or args.budget,
        stochastic_runs=args.stochastic_runs,
    )
    # Skills and instructions have no boundary to keep.
    agents = [agent for agent in roster.agents if agent.kind in AGENT_KINDS]
    scopes = [scope for scope in checked.scopes if scope.kind in AGENT_KINDS]
    if not agents:
        raise InputError(f"{args.folder} has skills or instructions but no agent. Use team check.")
    names, lexicon = [agent.id for agent in agents], Lexicon(config.domains)
    own = load_questions(_path(args.questions), lexicon, names) if args.questions else []
    session = Session(
        resolve(flags, config, tell),
        args.concurrency or Settings().concurrency,
        args.timeout or Settings().timeout,
        args.lang,
        ProgressListener(args.verbose),
        resume=args.resume,
        workspace=find_workspace(args.workspace),
        max_cost=args.max_cost,
        prices=_prices(args),
    )
    report, exchanges = ask_team(agents, Checked(checked.report, scopes), config, own, session)
    if not args.transcript:
        return report, True
    path, text = _path(args.transcript), render_transcript(exchanges, names, args.lang or "en")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        tell(f"Cannot write {path} ({error.strerror}).")
        return report, False
    return report, True


def _prices(args: Namespace) -> Prices | None:
    if args.max_cost is not None and not args.prices:
        raise InputError(
            "--max-cost needs the model's prices, in dollars for a million tokens of input and of "
            "output. Add them, as in --prices 3 15."
        )
    return Prices(input=args.prices[0], output=args.prices[1]) if args.prices else None


def _judge(args: Namespace) -> Review | None:
    """Returns the review by the judge that the options name, if they ask for one."""
    if args.team_command != "check" or not args.llm_judge:
        return None
    from skills_eval.cli.progress import ProgressListener
    from skills_eval.inputs.settings.model import Settings
    from skills_eval.run.setup import check_judge_spec
    from skills_eval.team.judge import Judge

    check_judge_spec(args.judge or "")
    judge = AgentSettings(
        spec=args.judge,
        base_url=args.judge_base_url,
        api_key_env=args.judge_api_key_env,
        prices=_prices(args),
    )
    settings = Settings(
        agent=judge, budget=args.budget, max_cost=args.max_cost, lang=args.lang or "en"
    )
    return Judge(settings, ProgressListener()).review


def _paged(text: str) -> bool:
    """Returns whether a pager showed the text. As in git, `less` keeps colours."""
    try:
        command = shlex.split(os.environ.get("PAGER", "less")) or ["cat"]
        subprocess.run(command, input=text.encode(), env={"LESS": "FRX", **os.environ}, check=False)
    except (OSError, ValueError):
        return False
    return True


def _show(report: TeamReport, output: Output, args: Namespace) -> bool:
    if output.format == "json":
        return output.write(encode_json(report).decode())
    from skills_eval.team.report import render_report

    text = render_report(report, output.format, args.lang or "en", output.on_terminal)
    pages = output.shows_report and not (args.no_pager or args.ci)
    return (pages and _paged(text)) or output.write(text)


def _exit_code(report: TeamReport, gated: bool) -> ExitCode:
    if any(calls and calls.incomplete_reason for calls in (report.live, report.judge)):
        return ExitCode.INCOMPLETE
    if report.passed or not gated:
        return ExitCode.DONE
    if report.live and not unmet_thresholds(report, report.live.boundary_scores, "en"):
        return ExitCode.INCOMPLETE  # nothing fell short, but a boundary could not be measured
    return ExitCode.GATE_FAILED


def _refuse_to_replace_a_definition(file: Path, folder: Path) -> None:
    """Raises InputError for a file in the team's folder that is no report or transcript."""
    if file.is_file() and file.resolve().is_relative_to(folder.resolve()):
        with file.open(encoding="utf-8", errors="replace") as earlier:
            opening = earlier.read(60)
        titles = (render(Text(key), lang) for key in _TITLES for lang in LANGUAGES)
        if opening and not any(mark in opening for mark in ('"overall_score"', *titles)):
            raise InputError(f"{file} may be an agent's definition. Write to another file.")


def run(args: Namespace) -> ExitCode:
    remember_environment()
    named = args.format or ("json" if args.ci else None)
    output = Output(args.output, named, FORMATS)
    target = _path(args.folder)
    config = load_config(target, _path(args.config) if args.config else None)
    for written_to in filter(None, (args.output, getattr(args, "transcript", None))):
        _refuse_to_replace_a_definition(_path(written_to), target)
    files = (getattr(args, name, None) for name in ("output", "config", "questions", "transcript"))
    ours = frozenset(_path(file).resolve() for file in files if file)
    roster = load_roster(target, args.recursive, not args.no_dedup, ours)
    checked = check_team(roster, config, args.lang or "en", _judge(args))
    report, saved = checked.report, True
    if args.team_command == "test":
        report, saved = _test(args, roster, config, checked)
    written = _show(redacted(report), output, args)
    code = _exit_code(report, args.ci)
    if not output.shows_report:  # that report says it already
        of_files = [i.message for i in report.issues if i.code in ("unreadable", "front_matter")]
        for message in (*of_files, *(report.unmet if code else ())):
            tell(message)
    return code or (ExitCode.DONE if written and saved else ExitCode.INCOMPLETE)
