"""Plays one dialogue into a transcript: user turns, the agent's replies, and tools in between."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from skills_eval.agents.text_tools import respond
from skills_eval.common.text import Lang, Text, render
from skills_eval.environments.simulated_tools import answer_call
from skills_eval.model import errors
from skills_eval.model.agent import Agent, Reply, Request
from skills_eval.model.task import Dialogue, Step
from skills_eval.model.transcript import Ending, Message, Transcript, without_thinking
from skills_eval.model.verdict import Status, Verdict
from skills_eval.run.prices import pay

STUCK_AFTER = 8  # rounds in a row with the same calls and the same results

# Takes the conversation so far, and returns the messages that the agent adds.
Respond = Callable[[Sequence[Message]], Sequence[Message]]

_STATUSES: dict[type[Exception], Status] = {
    errors.AgentFailed: "failed",
    errors.TrialSkipped: "skipped",
    errors.TrialBlocked: "blocked",
}


def ending_of(error: Exception, lang: Lang) -> Ending:
    """Returns what an exception means for a trial. Its class says whose fault it is."""
    if not isinstance(error, errors.TrialEnded):
        return Ending("error", render(Text("run.internal", problem=errors.summary_of(error)), lang))
    statuses = [status for kind, status in _STATUSES.items() if isinstance(error, kind)]
    ending = Ending(statuses[0] if statuses else "error", render(error.reason, lang))
    if isinstance(error, errors.AgentTimedOut):
        remote = isinstance(error, errors.EndpointTimedOut)
        ending.cause = "endpoint_timeout" if remote else "timeout"
    elif isinstance(error, errors.RequestRejected):
        ending.cause = "rejected"
    return ending


def _answer_turn(dialogue: Dialogue, messages: list[Message], ask: Respond) -> None:
    rounds: list[object] = []
    for _ in range(dialogue.max_rounds + 1):
        messages.extend(map(without_thinking, ask(messages)))
        calls = messages[-1].tool_calls
        if not calls or not dialogue.tools:
            return
        for number, call in enumerate(calls):
            call.id = call.id or f"call_{len(messages)}_{number}"
        results = [answer_call(call, dialogue.tools) for call in calls]
        messages.extend(results)
        rounds.append(
            [(c.name, c.arguments, r.content) for c, r in zip(calls, results, strict=True)]
        )
        if rounds[-STUCK_AFTER:] == rounds[-1:] * STUCK_AFTER:  # each further round is paid for
            raise errors.AgentFailed(Text("run.stuck", rounds=STUCK_AFTER))
    raise errors.AgentFailed(Text("run.endless_tools", rounds=dialogue.max_rounds))


def new_transcript(dialogue: Dialogue) -> Transcript:
    return Transcript(
        list(dialogue.history),
        given=len(dialogue.history),
        offered_tools=[tool.name for tool in dialogue.tools],
        context=dialogue.context,
    )


def take_turns(dialogue: Dialogue, transcript: Transcript, ask: Respond) -> None:
    """Adds the dialogue's turns to the transcript, which keeps them if an exception comes."""
    for turn in (dialogue.prompt, *dialogue.follow_ups):
        words = turn if isinstance(turn, str) else turn(transcript)
        if words is None:
            return
        transcript.messages.append(Message("user", words))
        _answer_turn(dialogue, transcript.messages, ask)


def _note(transcript: Transcript, reply: Reply, agent: Agent, waited_ms: float) -> None:
    if agent.live:
        transcript.latency_ms = (transcript.latency_ms or 0) + (reply.latency_ms or waited_ms)
        transcript.waits += 1
    if reply.usage:
        transcript.usage = transcript.usage + reply.usage if transcript.usage else reply.usage
    visible = agent.calls_visible if reply.calls_visible is None else reply.calls_visible
    transcript.calls_visible &= visible
    transcript.cut_short = reply.cut_short or transcript.cut_short
    if reply.context or reply.skills_used:
        transcript.context = [*transcript.context, *reply.context]
        transcript.skills_used = [*transcript.skills_used, *reply.skills_used]


def _with_system(system: str, messages: Sequence[Message]) -> Sequence[Message]:
    """Returns the messages with the agent's own system prompt before that of the case."""
    if not system:
        return messages
    if messages[0].role != "system":
        return [Message("system", system), *messages]
    return [Message("system", f"{system}\n\n{messages[0].content}"), *messages[1:]]


def _in_new_session(request: Request) -> Request:
    """Returns the request with only the latest user turn, as if nothing had come before."""
    messages, given = request.messages, request.given
    latest = max(index for index, message in enumerate(messages) if message.role == "user")
    session = f"{request.session}{latest:04x}"
    return replace(request, messages=[*messages[:given], *messages[latest:]], session=session)


def play(
    dialogue: Dialogue,
    agent: Agent,
    request: Request,
    lang: Lang,
    system: Callable[[], str] = str,
) -> Transcript:
    """Has the agent hold the dialogue. `request` has the fields that each call shares.

    `system` gives the agent's own system prompt, which is no part of the transcript.
    A failure ends up in the transcript's `ending`. Only RunStopped and InputError are raised.
    """
    transcript = new_transcript(dialogue)
    paid_here = agent.live and not agent.pays_own_calls
    prompt = system()

    def ask(messages: Sequence[Message]) -> Sequence[Message]:
        nonlocal prompt
        call = replace(request, messages=messages)
        if dialogue.new_sessions:
            call = _in_new_session(call)
            prompt = system() if messages[-1].role == "user" else prompt
        if paid_here:
            request.allowance.spend()
        started = time.perf_counter()
        if prompt:
            call = replace(call, messages=_with_system(prompt, call.messages))
        reply = respond(agent, call, lang)
        _note(transcript, reply, agent, (time.perf_counter() - started) * 1000)
        if paid_here:
            pay(request.allowance, reply, "agent")
        return reply.messages

    try:
        take_turns(dialogue, transcript, ask)
    except errors.EvalError:
        raise
    except Exception as error:
        transcript.ending = ending_of(error, lang)
    return transcript


def rehearse(dialogue: Dialogue, steps: Sequence[Step]) -> Verdict:
    """Grades an agent that sends exactly these messages, such as a task's reference."""
    remaining = iter(steps)

    def ask(_messages: Sequence[Message]) -> Sequence[Message]:
        step = next(remaining, "")
        if isinstance(step, str):
            return [Message("assistant", step)]
        return [Message("assistant", tool_calls=step if isinstance(step, list) else [step])]

    transcript = new_transcript(dialogue)
    take_turns(dialogue, transcript, ask)
    return dialogue.grade(transcript)
