"""`python:MODULE:NAME`: a function, sync or async, or a LangGraph graph, in this process."""

import asyncio
import importlib
import inspect
import sys
import threading
import uuid
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from pathlib import Path
from typing import Any

from skills_eval.agents.command import as_prompt
from skills_eval.agents.consent import require_consent
from skills_eval.agents.outages import raise_if_outage
from skills_eval.common.text import Text
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.inputs.settings.model import Settings
from skills_eval.model.agent import Agent, Reply, Request
from skills_eval.model.errors import AgentFailed, AgentTimedOut, InputError, summary_of
from skills_eval.model.message_formats import as_text, read_messages, to_openai
from skills_eval.model.task import AgentTask
from skills_eval.model.transcript import Message, Usage

_CONVERSATION_PARAMETERS = {"messages", "msgs", "conversation", "history"}
_REPLY_KEYS = ("output", "reply", "answer", "content")


def _takes_messages(function: Callable[..., object]) -> bool:
    try:
        first = next(iter(inspect.signature(function).parameters.values()))
    except (StopIteration, ValueError):
        return False
    listed = any(word in str(first.annotation).lower() for word in ("list", "sequence"))
    return listed or first.name in _CONVERSATION_PARAMETERS


def _usage(raw_messages: list[Any]) -> Usage | None:
    counts = [c for raw in raw_messages if (c := getattr(raw, "usage_metadata", None))]
    usages = [Usage(count["input_tokens"], count["output_tokens"]) for count in counts]
    return sum(usages, Usage()) if usages else None


def _reply(result: Any, request: Request) -> Reply:
    if isinstance(result, Mapping) and "role" not in result:
        result = next((result[key] for key in ("messages", *_REPLY_KEYS) if key in result), result)
    raw = result if isinstance(result, list) else [result]
    try:
        messages = read_messages(raw)
    except ValueError:
        return Reply([Message("assistant", "" if result is None else as_text(result))])
    asked = request.messages[-1].content
    echoes = [i for i, m in enumerate(messages) if m.role == "user" and m.content == asked]
    added = messages[echoes[-1] + 1 :] if echoes else messages
    return Reply(added or [Message("assistant")], _usage(raw))


class PythonAgent(Agent):
    def __init__(self, target: Any, settings: AgentSettings) -> None:
        self._target = target
        self._settings = settings
        self._is_graph = hasattr(target, "ainvoke")
        self._takes_messages = not self._is_graph and _takes_messages(target)

    def connect(self) -> None:
        # One loop for the whole run, as async clients are bound to the loop that first used them.
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._serve_loop, daemon=True).start()

    def admit(self, task: AgentTask) -> None:
        require_consent(task, self._settings)

    def respond(self, request: Request) -> Reply:
        # A thread cannot be killed, so one that overruns is left behind, and must not block exit.
        outcome: Future[object] = Future()
        threading.Thread(target=self._call, args=(request, outcome), daemon=True).start()
        if not wait([outcome], request.timeout).done:
            raise AgentTimedOut(Text("agents.timed_out", seconds=request.timeout))
        if error := outcome.exception():
            raise_if_outage(summary_of(error))
            raise AgentFailed(Text("agents.crashed", problem=summary_of(error)))
        reply = _reply(outcome.result(), request)
        for message in reply.messages:  # a Python string can hold what no JSON file can
            message.content = message.content.encode(errors="replace").decode()
        return reply

    def close(self) -> None:
        if hasattr(self, "_loop") and not self._loop.is_closed():
            self._loop.call_soon_threadsafe(self._loop.stop)

    def _serve_loop(self) -> None:
        self._loop.run_forever()
        self._loop.close()

    def _call(self, request: Request, outcome: Future[object]) -> None:
        messages = [to_openai(message) for message in request.messages]
        try:
            if self._is_graph:
                # The whole conversation is sent each time, so a checkpointer must not add to it.
                config = {"configurable": {"thread_id": f"smartness-eval-{uuid.uuid4()}"}}
                result = self._target.ainvoke({"messages": messages}, config)
            else:
                given = messages if self._takes_messages else as_prompt(request.messages)
                result = self._target(given)
            if inspect.iscoroutine(result):
                result = asyncio.run_coroutine_threadsafe(result, self._loop).result()
            outcome.set_result(result)
        except BaseException as error:  # sys.exit() in the agent is a crash like any other
            outcome.set_exception(error)


def create(target: str, own: AgentSettings, settings: Settings, workspace: Path) -> Agent:
    module_name, _, name = target.partition(":")
    if not module_name or not name:
        raise InputError("Name the module and the function, as in python:my_agent:respond.")
    sys.path[:0] = [
        str(folder) for folder in (Path.cwd(), workspace) if str(folder) not in sys.path
    ]
    try:
        found = getattr(importlib.import_module(module_name.removesuffix(".py")), name)
    except (Exception, SystemExit) as error:
        raise InputError(
            f"Cannot load {name} from {module_name} ({type(error).__name__}: {error}). Check that "
            f"`from {module_name} import {name}` works in the workspace."
        ) from None
    if not (callable(found) or hasattr(found, "ainvoke")):
        raise InputError(f"{target} is neither a function nor a graph. If a graph, compile it.")
    return PythonAgent(found, own)
