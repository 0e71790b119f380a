"""Offers to draft tests for a skill that has none."""

import sys

from skills_eval.cli.output import tell
from skills_eval.cli.progress import ProgressListener
from skills_eval.common.text import Text, render
from skills_eval.model.errors import ExitCode, InputError
from skills_eval.skills.experiment import Experiment
from skills_eval.skills.first_tests import draft_first_tests, drafts_file


def offer_drafts(experiment: Experiment, agreed: bool, may_call: bool) -> ExitCode:
    """Drafts tests if the user agrees, by `--draft` or on a terminal. Raises InputError if not."""
    skill, lang = experiment.skill, experiment.setup.settings.lang
    path = drafts_file(skill)
    lack = render(Text("skills.no_tests", name=skill.name, folder=path.parent), lang)
    if may_call and not agreed and sys.stdin.isatty() and sys.stderr.isatty():
        tell(f"{lack}\n{render(Text('skills.ask_to_draft', path=path), lang)}")
        agreed = sys.stdin.readline().strip().lower() in ("y", "yes", "是")
    if not (agreed and may_call):
        raise InputError(f"{lack} {render(Text('skills.offer_drafts'), lang)}")
    outcome = draft_first_tests(experiment, ProgressListener())
    if outcome.cases:
        tell(render(Text("skills.drafted", count=len(outcome.cases), path=path), lang))
        return ExitCode.DONE
    if outcome.stop:
        raise outcome.stop
    reasons = [each.reason for each in outcome.untested]
    tell(render(Text("skills.none_drafted", reasons=reasons), lang))
    return ExitCode.INCOMPLETE
