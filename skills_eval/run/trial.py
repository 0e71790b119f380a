"""Carries out one trial, and records it."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from random import Random

from skills_eval.agents.text_tools import respond
from skills_eval.common.secrets import redacted
from skills_eval.common.text import Lang, Text, render
from skills_eval.model.agent import Agent, Allowance, Reply, Request
from skills_eval.model.errors import (
    AgentFailed,
    AgentTimedOut,
    EvalError,
    TrialBlocked,
    TrialEnded,
    TrialError,
    TrialSkipped,
    summary_of,
)
from skills_eval.model.run import CheckResult, TaskResult
from skills_eval.model.task import AgentTask, Dialogue, Task
from skills_eval.model.transcript import Message, Transcript, Usage, without_thinking
from skills_eval.model.verdict import CheckVerdict, Verdict, failed
from skills_eval.run.dialogue import opening, play

OnTimeout = Callable[[AgentTimedOut], None]

_SESSIONS = Random()  # our own, as an agent in this process may seed the shared one
_WORST_FIRST = ("failed", "error", "blocked", "skipped", "passed")


@dataclass(frozen=True, slots=True)
class Trial:
    task: Task
    number: int = 0

    @property
    def key(self) -> tuple[str, int]:
        return self.task.id, self.number


@dataclass(frozen=True, slots=True)
class Stage:
    """Who takes part in a run's conversations, and within what limits."""

    agent: Agent | None
    lang: Lang = "en"
    timeout: float = 600.0
    allowance: Allowance = field(default_factory=Allowance)
    judge: Agent | None = None
    judge_usages: list[Usage] = field(default_factory=list)

    def ask_judge(self, messages: list[Message]) -> str:
        assert self.judge
        self.allowance.spend()
        request = Request(messages, timeout=self.timeout, allowance=self.allowance)
        try:
            reply = self.judge.respond(request)
        except AgentFailed as failure:  # the judge's failure is never the agent's
            raise TrialError(failure.reason) from None
        self.judge_usages.extend(filter(None, [reply.usage]))
        return without_thinking(reply.messages[-1]).content


def dialogue_id(task: AgentTask, index: int) -> str:
    return task.id + ".twin" * index


def new_session() -> str:
    return f"{_SESSIONS.getrandbits(96):024x}"


def verdict_of(error: Exception) -> Verdict:
    if isinstance(error, AgentFailed):
        return failed(error.reason)
    if isinstance(error, TrialSkipped):
        return Verdict("skipped", None, error.reason)
    if isinstance(error, TrialBlocked):
        return Verdict("blocked", None, error.reason)
    if isinstance(error, TrialEnded):
        return Verdict("error", None, error.reason)
    return Verdict("error", None, Text("run.internal", problem=summary_of(error)))


def _ungraded(error: Exception, dialogues: Sequence[Dialogue]) -> Verdict:
    """A critical check that never ran must not look like one that passed."""
    verdict = verdict_of(error)
    unknown = Verdict("error", None, verdict.reason) if verdict.status == "failed" else verdict
    names = (name for dialogue in dialogues for name in dialogue.critical)
    return replace(verdict, checks=tuple(CheckVerdict(name, unknown, True) for name in names))


def record(
    trial: Trial, verdict: Verdict, lang: Lang, prompt: str = "", reply: str = ""
) -> TaskResult:
    task = trial.task
    shares = dict(task.dimensions)
    return TaskResult(
        id=task.id,
        kind=task.kind,
        dimension=next(iter(shares)),
        dimensions={} if list(shares.values()) == [1] else shares,
        trial=trial.number,
        status=verdict.status,
        score=verdict.score,
        prompt=prompt,
        reply=reply,
        reason=render(verdict.reason, lang).strip(),
        digest=task.digest,
        weight=task.weight,
        family=task.family if isinstance(task, AgentTask) else "",
        level=task.level if isinstance(task, AgentTask) else 0,
        checks=_check_results(verdict, lang),
    )


def _check_results(verdict: Verdict, lang: Lang) -> list[CheckResult]:
    return [
        CheckResult(
            check.type,
            check.verdict.status,
            check.verdict.score,
            render(check.verdict.reason, lang),
            check.critical,
            check.criterion,
        )
        for check in verdict.checks
    ]


class _Conversation:
    """One dialogue of a trial, with what it cost."""

    def __init__(self, stage: Stage, trial: Trial, dialogue: Dialogue, name: str) -> None:
        self.stage, self.trial, self.dialogue, self.name = stage, trial, dialogue, name
        self.transcript: Transcript = opening(dialogue)
        self.session = new_session()
        self.waits: list[float] = []
        self.usages: list[Usage] = []
        self.cut_short = ""
        self.verdict = Verdict("skipped", None)

    def hold(self, agent: Agent, on_timeout: OnTimeout) -> None:
        try:
            play(self.dialogue, self.transcript, lambda messages: self._respond(agent, messages))
            self.verdict = self._graded()
        except EvalError:
            raise
        except Exception as error:
            if isinstance(error, AgentTimedOut):
                on_timeout(error)
            self.verdict = _ungraded(error, [self.dialogue])

    def _respond(self, agent: Agent, messages: Sequence[Message]) -> Reply:
        request = Request(
            messages,
            self.dialogue.tools,
            self.stage.timeout,
            self.name,
            self.trial.number,
            self.transcript.given,
            1 + len(self.dialogue.follow_ups),
            self.session,
            self.stage.allowance,
        )
        if agent.live:
            self.stage.allowance.spend()
        started = time.perf_counter()
        reply = respond(agent, request, self.stage.lang)
        if agent.live:
            self.waits.append(reply.latency_ms or (time.perf_counter() - started) * 1000)
        self.usages += filter(None, [reply.usage])
        self.cut_short = self.transcript.cut_short = reply.cut_short or self.cut_short
        visible = agent.calls_visible if reply.calls_visible is None else reply.calls_visible
        self.transcript.calls_visible &= visible
        self.transcript.offered_tools = [tool.name for tool in self.dialogue.tools]
        return reply

    def _graded(self) -> Verdict:
        transcript = self.transcript
        transcript.latency_ms = sum(self.waits) if self.waits else None
        transcript.ask_judge = self.stage.ask_judge if self.stage.judge else None
        verdict = self.dialogue.grade(transcript)
        silent = not transcript.reply.strip() and not transcript.calls
        if not silent and not self.cut_short:
            return verdict
        reason = Text(f"run.{self.cut_short or 'empty'}", reason=verdict.reason)
        if silent and verdict.ok:  # saying nothing would pass every `not_contains`
            return Verdict("failed", 0.0, reason, verdict.checks)
        return Verdict(verdict.status, verdict.score, reason, verdict.checks)


def _badness(talk: _Conversation) -> tuple[int, float]:
    return _WORST_FIRST.index(talk.verdict.status), talk.verdict.score or 0.0


def _result(trial: Trial, talks: list[_Conversation], lang: Lang) -> TaskResult:
    worst = min(talks, key=_badness)
    result = record(trial, worst.verdict, lang, worst.dialogue.prompt, worst.transcript.reply)
    for talk in talks:
        if talk is not worst:
            result.checks = [*result.checks, *_check_results(talk.verdict, lang)]
    if waits := [wait for talk in talks for wait in talk.waits]:
        result.latency_ms = round(sum(waits) / len(waits), 1)
    if usages := [usage for talk in talks for usage in talk.usages]:
        result.usage = sum(usages[1:], usages[0])
    said = [message for talk in talks for message in talk.transcript.messages]
    if len(said) > 2 or any(message.tool_calls or message.reasoning for message in said):
        result.transcripts = [talk.transcript.messages for talk in talks]
    return result


def _abandon(timeout: AgentTimedOut) -> None:
    raise timeout


def converse(trial: Trial, stage: Stage, on_timeout: OnTimeout = _abandon) -> TaskResult:
    """Raises RunStopped. A time-out is raised too, unless `on_timeout` lets it count as failed."""
    task = trial.task
    assert isinstance(task, AgentTask)
    dialogues: Sequence[Dialogue] = ()
    try:
        dialogues = task.build()
        if stage.agent is None:
            unasked = Verdict("skipped", None, Text("run.no_agent"))
            return redacted(record(trial, unasked, stage.lang, dialogues[0].prompt))
        stage.agent.admit(task)
        talks = [
            _Conversation(stage, trial, dialogue, dialogue_id(task, index))
            for index, dialogue in enumerate(dialogues)
        ]
        for talk in talks:
            talk.hold(stage.agent, on_timeout)
        return redacted(_result(trial, talks, stage.lang))
    except (EvalError, AgentTimedOut):
        raise
    except Exception as error:
        prompt = dialogues[0].prompt if dialogues else ""
        return redacted(record(trial, _ungraded(error, dialogues), stage.lang, prompt))
