"""Calls a function or a framework's agent in this process, so that it shares the caller's state."""

import inspect
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import wait
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

from skills_eval.agents.command import as_prompt
from skills_eval.agents.consent import require_consent
from skills_eval.agents.outages import failure_of, is_refusal
from skills_eval.agents.python.frameworks import framework_caller, may_call_run_sync
from skills_eval.agents.python.results import reply_from
from skills_eval.agents.python.threads import Call, in_thread
from skills_eval.agents.sources import sources_of_object
from skills_eval.common.text import Text
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.model.agent import Agent, Reply, Request
from skills_eval.model.errors import AgentTimedOut, InputError, TrialEnded
from skills_eval.model.message_formats import to_openai
from skills_eval.model.task import AgentTask
from skills_eval.model.transcript import Message

_CONVERSATION_PARAMETERS = {"messages", "msgs", "conversation", "history"}


def _function_caller(function: Callable[..., object]) -> Callable[[Sequence[Message], Call], Any]:
    """Returns a caller that passes messages or a prompt, as the first parameter asks."""
    try:
        first = next(iter(inspect.signature(function).parameters.values()))
        listed = any(word in str(first.annotation).lower() for word in ("list", "sequence"))
        takes_messages = listed or first.name in _CONVERSATION_PARAMETERS
    except (StopIteration, ValueError):
        takes_messages = False
    if takes_messages:
        return lambda messages, _: function([to_openai(message) for message in messages])
    return lambda messages, _: function(as_prompt(messages))


class PythonAgent(Agent):
    def __init__(self, target: Any, settings: AgentSettings) -> None:
        self._target = target
        self._settings = settings
        caller = framework_caller(target)
        if not (caller or callable(target)):
            raise InputError(
                f"The agent is a {type(target).__name__}. Give a function, a compiled graph, or an "
                "agent of LangChain, pydantic-ai or the OpenAI Agents SDK."
            )
        self._caller = caller or _function_caller(target)
        self._real_exit: Callable[[int], NoReturn] | None = None

    def connect(self) -> None:
        """Turns `os._exit` in a thread into a crash. It would end the caller with any status."""
        real_exit, pid = self._real_exit or os._exit, os.getpid()

        def guarded_exit(status: int) -> NoReturn:
            if os.getpid() == pid and threading.current_thread() is not threading.main_thread():
                raise SystemExit(status)
            real_exit(status)

        self._real_exit, os._exit = real_exit, guarded_exit

    def admit(self, task: AgentTask) -> None:
        require_consent(task, self._settings)

    def respond(self, request: Request) -> Reply:
        call = Call()
        outcome = in_thread(self._reply, request.messages, call)
        if not wait([outcome], request.timeout).done:
            call.abandon()
            raise AgentTimedOut(Text("agents.timed_out", seconds=request.timeout))
        if (error := outcome.exception()) is None:
            return outcome.result()
        if is_refusal(error):
            return Reply([Message("assistant")], cut_short="filtered")
        raise error if isinstance(error, TrialEnded) else failure_of(error)

    def sources(self) -> Sequence[Path]:
        return sources_of_object(self._target)

    def close(self) -> None:
        if self._real_exit:
            os._exit, self._real_exit = self._real_exit, None  # type: ignore[assignment]

    def _reply(self, messages: Sequence[Message], call: Call) -> Reply:
        if may_call_run_sync():
            call.lend_loop()
        reply = reply_from(self._caller(messages, call), messages, call)
        return replace(reply, usage=self._settings.priced(reply.usage))
