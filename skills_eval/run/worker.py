"""Carries out trials of every kind, in this process or in another."""

import shlex
import threading
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import structs

from skills_eval.common.secrets import redact, redacted
from skills_eval.common.text import Text, render
from skills_eval.model.agent import Agent, Allowance, Request
from skills_eval.model.errors import (
    AgentFailed,
    AgentUnavailable,
    EvalError,
    TrialError,
    TrialSkipped,
)
from skills_eval.model.run import TaskResult
from skills_eval.model.task import CaseTask, CommandTask, GeneratedTask
from skills_eval.model.transcript import Message, Usage, without_thinking
from skills_eval.model.verdict import Verdict
from skills_eval.plugins.registry import Registry
from skills_eval.run import recorded
from skills_eval.run.dialogues import build_dialogues
from skills_eval.run.grade import grade, graded_result, ungraded
from skills_eval.run.play import ending_of
from skills_eval.run.player import Player
from skills_eval.run.prices import pay, require_price
from skills_eval.run.trial import Job, OpinionTask, Trial, Variant, result_of
from skills_eval.run.variant_workspace import SharedStock, VariantWorkspace

if TYPE_CHECKING:
    from skills_eval.environments.sandbox.box import Sandbox

MAX_STORED_OUTPUT = 20_000  # characters of a command's output


class Worker:
    """Holds what cannot travel: the agents, the judge and the sandbox. Threads may share one."""

    def __init__(self, job: Job, registry: Registry, allowance: Allowance) -> None:
        self.job = job
        self.registry = registry
        self.allowance = allowance
        self.judge: Agent | None = None
        self.sandbox: Sandbox | None = None
        self.enforced_elsewhere: dict[str, None] = {}  # by a cluster's sandboxes, in order
        self._lang = job.settings.lang
        self._agents: dict[str, Agent | None] = {}
        self._workspaces: dict[str, VariantWorkspace] = {}
        self.stock = SharedStock()  # an experiment gives its workers that of the first
        self._cleanup = ExitStack()
        self._cleanup.callback(self.stock.close)
        self._lock = threading.Lock()

    def connect(self, agent: Agent) -> Agent:
        """Connects an agent or a judge, and closes it together with this worker."""
        self._cleanup.callback(agent.close)
        agent.connect()
        return agent

    def add_agent(self, variant: Variant, agent: Agent | None) -> None:
        """Uses this agent for the variant, in place of one made from its settings."""
        if agent:
            workspace = self.workspace(variant, agent)
            if self.allowance.max_cost is not None:
                require_price(variant.agent, agent, "agent")
            if agent.always_in_folder and workspace.unconfined:
                raise AgentUnavailable(render(workspace.unconfined, self._lang))
        self._agents[variant.name] = agent and self.connect(agent)

    def add_judge(self, judge: Agent | None) -> None:
        if judge and self.job.judge and self.allowance.max_cost is not None:
            require_price(self.job.judge, judge, "judge")
        self.judge = judge and self.connect(judge)

    def workspace(self, variant: Variant, agent: Agent) -> VariantWorkspace:
        if variant.name not in self._workspaces:
            self._workspaces[variant.name] = VariantWorkspace(variant, agent, self.job, self.stock)
            self._cleanup.callback(self._workspaces[variant.name].close)
        return self._workspaces[variant.name]

    def agent(self, variant: Variant) -> Agent | None:
        if variant.name not in self._agents:
            with self._lock:
                if variant.name not in self._agents:
                    own, workspace = variant.agent, Path(self.job.workspace)
                    make = partial(self.registry.agent, own, self.job.settings, workspace)
                    self.add_agent(variant, None if own.spec == "none" else make())
        return self._agents[variant.name]

    def connected(self, variant: Variant) -> Agent | None:
        """Returns the variant's agent if it has been made, and makes none."""
        return self._agents.get(variant.name)

    def open_sandbox(self) -> "Sandbox":
        from skills_eval.environments.sandbox.box import Sandbox

        with self._lock:
            if self.sandbox is None:
                self.sandbox = Sandbox(Path(self.job.workspace), self.job.settings.sandbox)
                self._cleanup.callback(self.sandbox.close)
            return self.sandbox

    def close(self) -> None:
        self._cleanup.close()

    def run(self, trial: Trial) -> TaskResult:
        """Returns the trial's result, with secrets masked. Raises RunStopped."""
        task, usages = trial.task, list[Usage | None]()
        try:
            if isinstance(task, CommandTask):
                result = self._run_command(trial, task)
            elif isinstance(task, OpinionTask):
                result = self._ask_opinion(trial, task, usages)
            elif trial.recorded:
                result = self._regrade(trial, task, trial.recorded, usages)
            else:
                result = self._converse(trial, task, usages)
        except EvalError:
            raise
        except Exception as error:
            result = result_of(trial, ungraded(ending_of(error, self._lang)), self._lang)
        if usages and self.judge:
            result.judge = str(self.judge.describe().get("model", ""))
            result.judge_usage = sum(filter(None, usages), Usage()) if any(usages) else None
        return redacted(result)

    def _converse(
        self, trial: Trial, task: CaseTask | GeneratedTask, usages: list[Usage | None]
    ) -> TaskResult:
        dialogues = build_dialogues(task, self.registry)
        prompts = [dialogue.prompt for dialogue in dialogues]
        if (agent := self.agent(trial.variant)) is None:
            unasked = Verdict("skipped", None, Text("run.no_agent"))
            return result_of(trial, unasked, self._lang, prompts[0])
        judge = partial(self._ask_judge, usages) if self.judge else None
        player = Player(
            trial, agent, self.workspace(trial.variant, agent), self.job, self.allowance
        )
        held = [player.play_and_grade(index, each, judge) for index, each in enumerate(dialogues)]
        transcripts, verdicts = zip(*held, strict=True)
        return graded_result(trial, prompts, transcripts, verdicts, self._lang)

    def _regrade(
        self,
        trial: Trial,
        task: CaseTask | GeneratedTask,
        stored: TaskResult,
        usages: list[Usage | None],
    ) -> TaskResult:
        """Grades stored transcripts. The result has no transcripts if they do not allow that."""
        unedited = recorded.is_unedited(task, stored)
        fall_back = partial(recorded.with_stored_verdicts, stored, trial.rejudge)
        dialogues = build_dialogues(task, self.registry, fall_back if unedited else None)
        transcripts = recorded.stored_transcripts(stored, dialogues)
        verdicts: list[Verdict] = []
        for dialogue, transcript in zip(dialogues, transcripts, strict=True):
            if isinstance(task, GeneratedTask) and not transcript.ending:
                recorded.restore_state(dialogue, transcript)
            transcript.ask_judge = partial(self._ask_judge, usages) if self.judge else None
            verdicts.append(grade(dialogue, transcript, self._lang))
        prompts: Sequence[str] = [dialogue.prompt for dialogue in dialogues]
        result = graded_result(trial, prompts, transcripts, verdicts, self._lang)
        kept = ("trial", "purpose", "latency_ms", "usage", "judge")
        return structs.replace(result, regraded=True, **{n: getattr(stored, n) for n in kept})

    def _run_command(self, trial: Trial, task: CommandTask) -> TaskResult:
        from skills_eval.environments.sandbox.commands import run_command

        verdict, outcome = run_command(task, self.open_sandbox(), self.job.settings.timeout)
        line = task.command if isinstance(task.command, str) else shlex.join(task.command)
        result = result_of(trial, verdict, self._lang, line)
        if outcome:
            result.reply = redact(outcome.stdout)[:MAX_STORED_OUTPUT]
            result.cpu_seconds = round(outcome.cpu_seconds, 3)
            result.peak_memory_mb = outcome.peak_memory_mb
        return result

    def _ask_opinion(
        self, trial: Trial, task: OpinionTask, usages: list[Usage | None]
    ) -> TaskResult:
        from skills_eval.grading.checks.judge import rubric_opinion

        ask = partial(self._ask_judge, usages)
        opinion = rubric_opinion(ask, next(iter(task.dimensions)), task.results, self._lang)
        if opinion is None:
            raise TrialSkipped
        if opinion.grade is None:
            raise TrialError(opinion.reason)
        return result_of(trial, Verdict("passed", opinion.grade / 10, opinion.reason), self._lang)

    def _ask_judge(self, usages: list[Usage | None], messages: list[Message]) -> str:
        assert self.judge
        self.allowance.spend()
        request = Request(messages, timeout=self.job.settings.timeout, allowance=self.allowance)
        try:
            reply = self.judge.respond(request)
        except AgentFailed as failure:  # the judge's failure is never the agent's
            raise TrialError(failure.reason) from None
        usages.append(reply.usage)
        pay(self.allowance, reply, "judge")
        return without_thinking(reply.messages[-1]).content
