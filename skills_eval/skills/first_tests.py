"""Drafts the first tests of a skill that has none."""

import tempfile
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from skills_eval.drafting.drafter import draft_for_skill
from skills_eval.drafting.outcome import Outcome
from skills_eval.drafting.suite_file import SuiteFile
from skills_eval.run.listener import Listener
from skills_eval.skills.arms import copy_without_tests, place_of
from skills_eval.skills.cases import EVALS
from skills_eval.skills.experiment import Experiment
from skills_eval.workspace.skills import Skill, host_of


def drafts_file(skill: Skill) -> Path:
    return skill.folder / EVALS / "cases.yaml"


def draft_first_tests(experiment: Experiment, listener: Listener) -> Outcome:
    """Writes the proved drafts into the skill's folder, if there are any."""
    skill, setup = experiment.skill, experiment.setup
    suite, settings = SuiteFile(drafts_file(skill)), setup.settings
    with tempfile.TemporaryDirectory(prefix="smartness-eval-skill-") as scratch:
        if skill not in experiment.installed:  # drafting needs it in a workspace
            place = Path(scratch, place_of(skill, host_of(settings.agent.spec)))
            copy_without_tests(skill, place, settings.sandbox)
            agent = structs.replace(settings.agent, workspace=scratch)
            setup = replace(setup, settings=structs.replace(settings, agent=agent))
        outcome = draft_for_skill(setup, skill.name, listener)
    if outcome.cases:
        suite.add(outcome, settings.lang)
    return outcome
