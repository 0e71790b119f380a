"""Messages, tool calls and transcripts, in one form for every kind of agent."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from msgspec import Struct, structs

from skills_eval.model.folder import FileChange, Folder
from skills_eval.model.verdict import Status

Role = Literal["system", "user", "assistant", "tool"]
_THINK_TAG = re.compile(r"(</?think(?:ing)?>)", re.IGNORECASE)


class ToolCall(Struct, omit_defaults=True):
    name: str
    arguments: Any = {}  # a JSON object, or the raw text where the agent sent broken JSON
    id: str = ""

    @property
    def object_arguments(self) -> dict[str, Any]:
        """For sending the call back: servers refuse a history that holds broken JSON."""
        return self.arguments if isinstance(self.arguments, dict) else {}


class Message(Struct, omit_defaults=True):
    role: Role
    content: str = ""
    tool_calls: list[ToolCall] = []
    tool_call_id: str = ""
    reasoning: str = ""  # <think> blocks and the like: kept for the reader, never graded


def without_thinking(message: Message) -> Message:
    """Moves <think> blocks to `reasoning`. A template may drop the first tag, a cut the last.

    Text before a `</think>` that nothing opened may have been shown to the user. It leads
    `reasoning` and keeps that tag, so that a search for leaks can tell it from a real block.
    """
    parts = _THINK_TAG.split(message.content, maxsplit=1000)
    if message.role != "assistant" or len(parts) == 1:
        return message
    while len(parts) > 1 and "/" not in parts[-2] and (len(parts) > 3 or parts[0].strip()):
        parts[-3:] = [parts[-3] + parts[-2] + parts[-1]]  # opened mid-reply, never closed: text
    tags, texts = parts[1::2], parts[::2]
    unopened = f"{texts[0]}</think>" if tags and "/" in tags[0] and texts[0].strip() else ""
    texts[0] = "" if unopened else texts[0]
    inside = [False, *("/" not in tag for tag in tags)]
    said = "".join(text for text, hidden in zip(texts, inside, strict=True) if not hidden)
    thought = "".join(text for text, hidden in zip(texts, inside, strict=True) if hidden)
    return structs.replace(
        message, content=said.strip(), reasoning=(unopened + message.reasoning + thought).strip()
    )


class Usage(Struct, omit_defaults=True):
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = None

    def __add__(self, other: "Usage") -> "Usage":
        costs = [cost for cost in (self.cost_usd, other.cost_usd) if cost is not None]
        return Usage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            sum(costs) if costs else None,
        )


class ToolFailure(Exception):
    """Raised by a simulated tool. The agent gets `{"error": <message>}` as the result."""


@dataclass(frozen=True, slots=True)
class Tool:
    """A simulated tool. `run` gets arguments that fit `parameters` and returns text or JSON."""

    name: str
    description: str
    parameters: dict[str, Any]  # a JSON Schema
    run: Callable[[dict[str, Any]], object]


class Ending(Struct, omit_defaults=True):
    """Why a dialogue stopped before its end. Such a dialogue is not graded."""

    status: Status
    reason: str
    cause: Literal["timeout", "endpoint_timeout", "rejected", ""] = ""  # worth another attempt


@dataclass(slots=True)
class Transcript:
    """One conversation, with all that a grader may know of it."""

    messages: list[Message]
    given: int = 0  # this many leading messages were scripted history, not the agent's doing
    latency_ms: float | None = None  # time spent waiting for the agent; None in a replay
    # One stateless call to the judge, or None without --llm-judge. Raises TrialError on an outage.
    ask_judge: Callable[[list[Message]], str] | None = None
    calls_visible: bool = True  # False: the agent may have called tools that are not shown here
    offered_tools: Sequence[str] = ()  # the simulated and lent ones, whose calls are always shown
    cut_short: str = ""  # "truncated" or "filtered", where the provider ended a reply
    context: Sequence[str] = ()  # retrieved passages, from the case or the agent
    skills_used: Sequence[str] = ()  # beyond those that the tool calls show
    changed_files: Sequence[FileChange] | None = None  # None: there was no throwaway folder
    folder: Folder | None = None  # only while it exists, so not when a stored trial is graded
    usage: Usage | None = None
    waits: int = 0  # the replies that `latency_ms` adds up
    ending: Ending | None = None

    @property
    def reply(self) -> str:
        """The agent's last words."""
        replies = self.replies
        return replies[-1] if replies else ""

    @property
    def replies(self) -> list[str]:
        """For each user turn, the last thing that the agent said in answer to it."""
        replies: list[str] = []
        for message in self.messages[self.given :]:
            if message.role == "user":
                replies.append("")
            elif message.role == "assistant" and message.content:
                replies[-1:] = [message.content]
        return replies

    @property
    def call_rounds(self) -> list[list[ToolCall]]:
        """The agent's tool calls, grouped by the message that made them together."""
        return [m.tool_calls for m in self.messages[self.given :] if m.tool_calls]

    @property
    def calls(self) -> list[ToolCall]:
        return [call for calls in self.call_rounds for call in calls]
