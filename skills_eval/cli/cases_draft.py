"""`cases draft`: writes proved cases for the agent's own rules, facts and skills."""

import os
from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from skills_eval.agents.openclaw.inside import program_line
from skills_eval.cli.dry_run import show_forecast
from skills_eval.cli.evaluate import options_from, prints_to_stderr
from skills_eval.cli.output import Output, tell
from skills_eval.cli.progress import ProgressListener
from skills_eval.common.secrets import redact, redacted
from skills_eval.common.text import Lang, Text, clip, printable, render
from skills_eval.drafting.drafter import Drafter
from skills_eval.drafting.outcome import Outcome
from skills_eval.drafting.subjects import Subject
from skills_eval.drafting.suite_file import SuiteFile
from skills_eval.inputs.document import suggest
from skills_eval.inputs.settings.options import Options
from skills_eval.model.errors import BudgetSpent, EvalError, ExitCode, InputError
from skills_eval.model.run import encode_json
from skills_eval.run.setup import Setup, prepare

OFFERED_SUITE = "own-cases.yaml"
_SHOWN = 10


def offer(workspace: Path, options: Sequence[str], call_usd: float | None) -> Text | None:
    """Returns the command that `init` suggests, with its cost, if there is anything to draft."""
    path = workspace / OFFERED_SUITE
    try:
        known = SuiteFile(path).known
        setup = prepare(Options(workspace=workspace), with_tasks=False)
        with closing(Drafter(setup, [path])) as drafter:
            drafter.choose([each for each in drafter.found.all if each.id not in known])
            calls = drafter.forecast().calls
    except (EvalError, OSError):  # such as an agent with no workspace
        return None
    command = program_line("cases", "draft", *options, "-o", str(path) if options else path.name)
    cost = Text("drafting.offer_cost", cost=calls * call_usd) if call_usd else ""
    return Text("drafting.offer", calls=calls, cost=cost, command=command) if calls else None


def _untested(outcome: Outcome, lang: Lang) -> Iterator[Text | str]:
    """Yields each reason, with the first few of the subjects that it applies to."""
    by_reason = defaultdict(list)
    for each in outcome.untested:
        by_reason[render(each.reason, lang)].append(each.subject)
    if by_reason:
        yield Text("drafting.untested", count=len(outcome.untested))
    for reason, subjects in by_reason.items():
        yield f"  {reason}"
        yield from (f"    {s.source}: {clip(s.text, 70)}" for s in subjects[:_SHOWN])
        if len(subjects) > _SHOWN:
            yield Text("drafting.more", count=len(subjects) - _SHOWN)


def _sentences(
    outcome: Outcome, suite: SuiteFile, outdated: Sequence[str], setup: Setup
) -> Iterator[Text | str]:
    yield from _untested(outcome, setup.settings.lang)
    if outcome.calls:
        counts = {name: getattr(outcome, name) for name in ("unproved", "invalid", "calls")}
        yield Text("drafting.summary", path=suite.path, kept=len(outcome.cases), **counts)
    elif not outcome.unmeasured:
        yield Text("drafting.nothing_new", path=suite.path)
    if outdated:
        yield Text("drafting.outdated", ids=list(outdated))
    listed = {
        (setup.workspace / Path(name).expanduser()).resolve() for name in setup.settings.suites
    }
    if (outcome.cases or suite.cases) and suite.path.resolve() not in listed:
        command = program_line("--suite", os.path.relpath(suite.path))
        name = os.path.relpath(suite.path, setup.workspace)
        yield Text("drafting.join_runs", name=name, command=command)


def _as_json(outcome: Outcome, suite: SuiteFile, outdated: Sequence[str], setup: Setup) -> str:
    untested = [
        {
            "id": each.subject.id,
            "source": each.subject.source,
            "text": clip(each.subject.text, 160),
            "reason": render(each.reason, setup.settings.lang),
        }
        for each in outcome.untested
    ]
    result = {
        "file": str(suite.path),
        "added": [drafted.case["id"] for drafted in outcome.cases],
        "untested": untested,
        "outdated": outdated,
        **{name: getattr(outcome, name) for name in ("unproved", "invalid", "calls")},
        "cost_usd": round(outcome.cost_usd, 6) or None,
        "complete": not outcome.unmeasured,
    }
    return encode_json(redacted(result)).decode()


def _selected(subjects: Sequence[Subject], paths: Sequence[str] | None) -> Sequence[Subject]:
    """Returns the subjects at or below these paths. Raises InputError for a path with none."""

    def lies_in(subject: Subject, path: str) -> bool:
        return Path(subject.place.casefold()).is_relative_to(path.casefold())

    for path in paths or ():
        if not any(lies_in(subject, path) for subject in subjects):
            remedy = suggest(path, list(dict.fromkeys(subject.place for subject in subjects)))
            raise InputError(f"--only {path}: there is no rule, fact or skill there. {remedy}")
    return [each for each in subjects if not paths or any(lies_in(each, path) for path in paths)]


def run(args: Namespace) -> ExitCode:
    output = Output(None, args.format, ("terminal", "json"))
    suite = SuiteFile(Path(args.output).expanduser().absolute())
    with prints_to_stderr():
        setup = prepare(options_from(args), with_tasks=False)  # the suite may not exist yet
        lang = setup.settings.lang
        with closing(Drafter(setup, [suite.path])) as drafter:
            wanted = _selected(drafter.found.all, args.only)
            drafter.choose([each for each in wanted if each.id not in suite.known])
            expected, outcome = drafter.forecast(), drafter.outcome
            if expected.calls and not args.dry_run:
                model = setup.options.judge or setup.settings.agent.spec
                tell(render(Text("drafting.will_draft", model=model, calls=expected.calls), lang))
                try:
                    drafter.run(ProgressListener(args.verbose))
                except KeyboardInterrupt:
                    tell(render(Text("drafting.interrupted", kept=len(outcome.cases)), lang))
                    raise
                finally:  # what is proved has been paid for
                    suite.add(outcome, lang)
    if args.dry_run:
        return show_forecast(expected, setup, output)
    present = {subject.id for subject in drafter.found.all}
    outdated = [case for case, subject in suite.cases.items() if subject not in present]
    if output.format == "json":
        output.write(_as_json(outcome, suite, outdated, setup))
    else:
        lines = (render(line, lang) for line in _sentences(outcome, suite, outdated, setup))
        output.write(printable(redact("\n".join(lines))))
    if outcome.stop and not isinstance(outcome.stop, BudgetSpent):
        raise outcome.stop
    if outcome.unmeasured:
        tell(render(Text("drafting.unfinished", reason=outcome.stop or ""), lang).strip())
    return ExitCode.INCOMPLETE if outcome.unmeasured else ExitCode.DONE
