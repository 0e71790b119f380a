"""Plays the dialogues of one trial, each in its environment, and grades each while that lasts."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from random import Random

from skills_eval.common.text import Text
from skills_eval.model.agent import Agent, Allowance, Request
from skills_eval.model.errors import TrialEnded, TrialSkipped
from skills_eval.model.folder import Folder
from skills_eval.model.task import AgentTask, Dialogue, GeneratedTask
from skills_eval.model.transcript import Message, Transcript
from skills_eval.model.verdict import Verdict
from skills_eval.run.dialogues import dialogue_id
from skills_eval.run.grade import grade
from skills_eval.run.play import ending_of, play
from skills_eval.run.trial import Job, Trial
from skills_eval.run.variant_workspace import VariantWorkspace

AskJudge = Callable[[list[Message]], str]

_SESSIONS = Random()  # our own, as an agent in this process may seed the shared one


@dataclass(slots=True)
class Player:
    trial: Trial
    agent: Agent
    workspace: VariantWorkspace
    job: Job
    allowance: Allowance

    def play_and_grade(
        self, index: int, dialogue: Dialogue, ask_judge: AskJudge | None
    ) -> tuple[Transcript, Verdict]:
        lang = self.job.settings.lang
        with ExitStack() as environment:
            try:
                folder = self._enter(dialogue, environment)
            except TrialEnded as ended:
                asked = [*dialogue.history, Message("user", dialogue.prompt)]
                transcript = Transcript(asked, len(dialogue.history), ending=ending_of(ended, lang))
                return transcript, grade(dialogue, transcript, lang)
            transcript = self._play(index, dialogue, folder)
            transcript.ask_judge = ask_judge
            verdict = grade(dialogue, transcript, lang)
            if folder:
                from skills_eval.run.folder_trials import with_denials

                verdict = with_denials(verdict, folder, isinstance(self.trial.task, GeneratedTask))
        return transcript, verdict

    def _enter(self, dialogue: Dialogue, environment: ExitStack) -> Folder | None:
        """Returns the dialogue's folder, if it needs one. Raises TrialEnded if it cannot begin."""
        task = self.trial.task
        assert isinstance(task, AgentTask)
        self.agent.admit(task)
        if task.needs_workspace and not self.workspace.path:
            raise TrialSkipped(Text("run.no_workspace"))
        if dialogue.files is None and not self.agent.always_in_folder:
            return None
        folder = environment.enter_context(self.workspace.folder(dialogue.files or {}))
        if dialogue.prepare:
            environment.enter_context(dialogue.prepare(folder))
        return folder

    def _play(self, index: int, dialogue: Dialogue, folder: Folder | None) -> Transcript:
        timeout = self.trial.timeout or self.job.settings.timeout
        if folder:
            from skills_eval.run import folder_trials

            dialogue = folder_trials.equipped(dialogue, self.agent, folder, timeout)
        request = Request(
            (),
            dialogue.tools,
            timeout,
            dialogue_id(self.trial.task.id, index),
            self.trial.number,
            len(dialogue.history),
            1 + len(dialogue.follow_ups),
            f"{_SESSIONS.getrandbits(96):024x}",
            self.allowance,
            folder,
        )
        system = partial(self.workspace.system_prompt, folder)
        transcript = play(dialogue, self.agent, request, self.job.settings.lang, system)
        if folder:
            folder_trials.record_end_state(transcript, self.agent, folder)
        return transcript
