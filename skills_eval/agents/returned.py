"""Turns the messages and passages that a user's agent returns into a reply."""

from collections.abc import Mapping, Sequence

from skills_eval.model.agent import Reply
from skills_eval.model.transcript import Message, Usage

_PASSAGE_FIELDS = ("page_content", "text", "content")


def added_messages(returned: list[Message], asked: Sequence[Message]) -> list[Message]:
    """Returns what the agent added, without the conversation that it gave back."""
    prompts = [index for index, message in enumerate(returned) if message.role == "user"]
    if echoes := [index for index in prompts if returned[index].content == asked[-1].content]:
        return returned[echoes[-1] + 1 :]
    if prompts and returned[0].role in ("system", "user", asked[0].role):
        # The prompt was rewritten, so it is found by its place. A summary leaves fewer prompts.
        count = sum(message.role == "user" for message in asked)
        return returned[prompts[:count][-1] + 1 :]
    return returned


def reply_with_steps(
    steps: list[Message], output: str | None = None, usage: Usage | None = None
) -> Reply:
    """Returns the reply of an agent whose `steps` show its tool calls, ending in `output`.

    Without `output`, a tool's result that ends the steps is the answer. The results of the tools
    are the reply's context.
    """
    results = [message.content for message in steps if message.role == "tool"]
    last = steps[-1] if steps else Message("user")
    if output is None and last.role != "assistant":
        output = last.content if last.role == "tool" else ""
    if output is not None:
        if last.role == "assistant" and not last.tool_calls:
            steps = steps[:-1]
        steps = [*steps, Message("assistant", output, reasoning=last.reasoning)]
    return Reply(steps, usage, calls_visible=True, context=list(filter(None, results)))


def passages(value: object) -> list[str]:
    """Returns the texts of retrieved documents, each a string or a record that has one."""
    if isinstance(value, str):
        return [value] if value else []
    if isinstance(value, list | tuple):
        return [passage for item in value for passage in passages(item)]
    for name in _PASSAGE_FIELDS:
        text = value.get(name) if isinstance(value, Mapping) else getattr(value, name, None)
        if isinstance(text, str):
            return passages(text)
    return []
