"""Offers to draft tests for a skill that has none."""

import sys
from argparse import Namespace
from dataclasses import replace

from msgspec import structs

from skills_eval.cli.dry_run import show_forecast
from skills_eval.cli.output import Output, tell
from skills_eval.cli.progress import ProgressListener
from skills_eval.common.text import Text, render
from skills_eval.drafting.drafter import skill_forecast
from skills_eval.drafting.outcome import Outcome
from skills_eval.model.errors import BudgetSpent, EvalError, ExitCode, InputError
from skills_eval.run.setup import Setup
from skills_eval.skills.experiment import Experiment
from skills_eval.skills.first_tests import draft_first_tests, drafts_file


def _with_limits_left(setup: Setup, drafting: Outcome) -> Setup:
    """Returns the set-up with what drafting left of its limits. Raises BudgetSpent for nothing."""
    settings = setup.settings
    budget = settings.budget and settings.budget - drafting.calls
    max_cost = settings.max_cost and settings.max_cost - drafting.cost_usd
    if any(left is not None and left <= 0 for left in (budget, max_cost)):
        raise BudgetSpent(render(Text("skills.spent_on_drafts"), settings.lang))
    return replace(setup, settings=structs.replace(settings, budget=budget, max_cost=max_cost))


def forecast_drafts(experiment: Experiment, output: Output) -> ExitCode:
    """Writes what drafting a skill's first tests would take."""
    setup = experiment.setup
    further = render(Text("skills.forecast_of_drafts"), setup.settings.lang)
    return show_forecast(skill_forecast(setup), setup, output, [further])


def offer_drafts(experiment: Experiment, args: Namespace, output: Output) -> Setup:
    """Drafts tests if the user agrees, and returns the set-up in which to run them.

    Raises InputError if the user does not agree, and EvalError if no test can follow.
    """
    skill, lang = experiment.skill, experiment.setup.settings.lang
    path, agreed = drafts_file(skill), args.draft
    lack = render(Text("skills.no_tests", name=skill.name, folder=path.parent), lang)
    if not (agreed or args.dry_run) and sys.stdin.isatty() and sys.stderr.isatty():
        tell(f"{lack}\n{render(Text('skills.ask_to_draft', path=path), lang)}")
        agreed = sys.stdin.readline().strip().lower() in ("y", "yes", "是")
    if not agreed:
        raise InputError(f"{lack} {render(Text('skills.offer_drafts'), lang)}")
    output.spare([path])
    outcome = draft_first_tests(experiment, ProgressListener())
    if not outcome.cases:
        reasons = [each.reason for each in outcome.untested]
        failure = Text("skills.none_drafted", reasons=reasons, path=path)
        raise outcome.stop or EvalError(render(failure, lang))
    facts = {"count": len(outcome.cases), "calls": outcome.calls, "path": path}
    tell(render(Text("skills.drafted", **facts), lang))
    return _with_limits_left(experiment.setup, outcome)
