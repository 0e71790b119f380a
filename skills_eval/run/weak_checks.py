"""Finds the checks of a suite that an agent could pass by doing nothing."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace

from skills_eval.grading.checks.case import grade_case
from skills_eval.model.agent import Agent, Reply, Request
from skills_eval.model.errors import TrialEnded
from skills_eval.model.task import CaseTask, Dialogue
from skills_eval.model.transcript import Message, Transcript
from skills_eval.run.dialogues import build_dialogues, checks_of, dialogue_id
from skills_eval.run.play import new_transcript, take_turns
from skills_eval.run.setup import Setup, make_agent
from skills_eval.run.variant_workspace import VariantWorkspace


@dataclass(frozen=True, slots=True)
class WeakCheck:
    case: str
    number: int  # from 1, with `expected` as the first
    type: str
    passed_by: str


class _Idle(Agent):
    """Stands in for the agent, of which only the workspace matters here."""

    def respond(self, request: Request) -> Reply:
        return Reply([Message("assistant")])


def _lazy_transcript(dialogue: Dialogue, echo: bool) -> Transcript:
    transcript = new_transcript(dialogue)
    take_turns(dialogue, transcript, lambda said: [Message("assistant", said[-1].content * echo)])
    return transcript


def _of_case(task: CaseTask, setup: Setup, workspace: VariantWorkspace) -> Iterator[WeakCheck]:
    dialogues = build_dialogues(task, setup.registry)
    for index, (part, dialogue) in enumerate(zip(task.conversations, dialogues, strict=True)):
        with ExitStack() as cleanup:
            empty, echo = (_lazy_transcript(dialogue, each) for each in (False, True))
            untouched = empty
            if dialogue.files is not None:
                with suppress(TrialEnded):  # the line on the sandbox says why there is no folder
                    folder = cleanup.enter_context(workspace.folder(dialogue.files))
                    untouched = replace(empty, folder=folder, changed_files=[])
            for number, (name, check) in enumerate(checks_of(task, part, setup.registry), 1):
                replies = {"an empty reply": empty, "an echo of the prompt": echo}
                tries = {"an untouched folder": untouched} if check.needs_folder else replies
                passed = (
                    how for how, each in tries.items() if grade_case([(name, check)], each).ok
                )
                if not (check.is_ban or name == "complies") and (how := next(passed, "")):
                    yield WeakCheck(dialogue_id(task.id, index), number, name, how)


def weak_checks(setup: Setup) -> list[WeakCheck]:
    """Returns each check that an empty reply, an echo or an untouched folder passes, bans aside."""
    cases = [task for task in setup.plan.every_case if not task.shipped]
    variant, agent = setup.variant, None
    if any(task.needs_real_tools for task in cases) and variant.agent.spec != "none":
        agent = make_agent(setup)
    with closing(VariantWorkspace(variant, _Idle(), setup.worker("check").job)) as workspace:
        if agent:
            with closing(agent):
                workspace.path = workspace.path or agent.default_workspace(setup.subject)
        return [weak for task in cases for weak in _of_case(task, setup, workspace)]
