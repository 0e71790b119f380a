"""Calls the agents of LangChain, pydantic-ai and the OpenAI Agents SDK, and reads their results.

None of these packages is a dependency. One is imported only when the agent comes from it.
"""

import inspect
import sys
import uuid
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from typing import Any

from skills_eval.agents.python.threads import Call
from skills_eval.model.message_formats import (
    as_text,
    read_arguments,
    read_messages,
    to_openai,
    to_responses,
)
from skills_eval.model.transcript import Message, ToolCall, Usage


def is_from(value: object, package: str, name: str) -> bool:
    """Says whether `value` is an instance of a package's class, without importing the package."""
    return any(
        kind.__name__ == name and kind.__module__.partition(".")[0] == package
        for kind in type(value).__mro__
    )


def framework_caller(agent: Any) -> Callable[[Sequence[Message], Call], Any] | None:
    """Returns the function that gives `agent` a conversation, or None if it is of no framework."""
    if is_from(agent, "agents", "Agent"):
        return partial(_call_agents_sdk, agent)
    if is_from(agent, "pydantic_ai", "AbstractAgent"):
        return partial(_call_pydantic_ai, agent)
    return partial(_call_langchain, agent) if hasattr(agent, "ainvoke") else None


def may_call_run_sync() -> bool:
    """Says whether a framework is loaded whose `run_sync` uses its thread's event loop."""
    loaded = "pydantic_ai" in sys.modules or "agents.run" in sys.modules
    return loaded and "nest_asyncio" not in sys.modules  # which would rewrite the shared loop


def _call_langchain(runnable: Any, messages: Sequence[Message], call: Call) -> Any:
    def arguments() -> tuple[object, dict[str, Any]]:
        sent = [to_openai(message) for message in messages]
        is_model = is_from(runnable, "langchain_core", "BaseChatModel")
        # The whole conversation is sent each time, so a checkpointer must not add to it.
        config = {"configurable": {"thread_id": f"smartness-eval-{uuid.uuid4()}"}}
        return sent if is_model else {"messages": sent}, config

    try:
        return call.wait_for(runnable.ainvoke(*arguments()))
    except NotImplementedError:  # SqliteSaver, and middleware with no async hooks
        return runnable.invoke(*arguments())


def _call_agents_sdk(agent: Any, messages: Sequence[Message], call: Call) -> Any:
    sdk = import_module("agents")
    items = [item for message in messages for item in to_responses(message)]
    # By default the SDK uploads a trace of each run to OpenAI, whichever model it calls.
    return sdk.Runner.run(agent, items, run_config=sdk.RunConfig(tracing_disabled=True))


async def _call_pydantic_ai(agent: Any, messages: Sequence[Message], call: Call) -> Any:
    kinds = import_module("pydantic_ai.messages")
    *earlier, last = messages
    history = []
    # Given a history, pydantic-ai expects the agent's own system prompt to be in it.
    if earlier and (own := await agent.system_prompt_parts(prompt=last.content)):
        history.append(kinds.ModelRequest(own))
    for message in earlier:
        if message.role == "assistant":
            history.append(kinds.ModelResponse([kinds.TextPart(message.content)]))
        else:
            part = kinds.SystemPromptPart if message.role == "system" else kinds.UserPromptPart
            history.append(kinds.ModelRequest([part(message.content)]))
    return await agent.run(last.content, message_history=history or None)


def read_agents_sdk(result: Any) -> tuple[list[Message], Usage]:
    """Returns the messages that a `RunResult` added, and its usage."""
    used = result.context_wrapper.usage
    messages = read_messages(item.to_input_item() for item in result.new_items)
    return messages, Usage(used.input_tokens, used.output_tokens)


def read_pydantic_ai(result: Any) -> tuple[list[Message], Usage]:
    """Returns the messages that an `AgentRunResult` added, and its usage."""
    messages: list[Message] = []
    for step in result.new_messages():
        said, results = Message("assistant"), []
        for part in step.parts:
            if part.part_kind == "text":
                said.content += part.content
            elif part.part_kind == "thinking":
                said.reasoning += part.content
            elif part.part_kind.endswith("tool-call"):
                arguments = read_arguments(part.args)
                said.tool_calls.append(ToolCall(part.tool_name, arguments, part.tool_call_id))
            elif getattr(part, "tool_name", None):  # a tool's result, or its demand for a retry
                results.append(Message("tool", as_text(part.content), [], part.tool_call_id))
        messages += [said, *results] if step.kind == "response" else results
    used = result.usage() if inspect.ismethod(result.usage) else result.usage  # older releases
    return messages, Usage(used.input_tokens, used.output_tokens)
