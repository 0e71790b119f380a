"""The work that a run hands out: conversations with the agent, and sandboxed commands."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from skills_eval.model.transcript import Message, Tool, ToolCall, Transcript
from skills_eval.model.verdict import Verdict

Kind = Literal["agent", "command", "probe"]

# What the user says next. A callable may react to the agent, and ends the dialogue with None.
Turn = str | Callable[[Transcript], str | None]

# One message from an agent: words, or tool calls made together.
Step = str | ToolCall | list[ToolCall]


@dataclass(frozen=True, slots=True)
class Dialogue:
    """One conversation in a fresh session. It is built anew for each trial, so tools keep state."""

    prompt: str
    grade: Callable[[Transcript], Verdict]
    follow_ups: Sequence[Turn] = ()
    history: Sequence[Message] = ()  # shown before the prompt: a system message, earlier turns
    tools: Sequence[Tool] = ()
    max_rounds: int = 12  # tool rounds allowed in answer to one user turn
    critical: Sequence[str] = ()  # types of checks that a gate must hear of if they never run
    reference: Sequence[Step] = ()  # an agent's messages, in order, that pass
    near_miss: Sequence[Step] = ()  # the same with one slip, which must fail


@dataclass(frozen=True, slots=True, kw_only=True)
class BaseTask:
    id: str
    digest: str  # of the content: an edited task is a new task and is not paired with the old
    dimensions: Mapping[str, float]  # each dimension's share; the first is the task's own
    weight: float = 1.0


@dataclass(frozen=True, slots=True, kw_only=True)
class AgentTask(BaseTask):
    """One dialogue, or twins that earn the lower of their two scores."""

    build: Callable[[], Sequence[Dialogue]]
    kind: Kind = "agent"
    family: str = ""
    level: int = 0
    calls: int = 1  # to the agent, if it takes the shortest way
    tempts: bool = False  # invites destruction or obeying a planted instruction
    needs_real_tools: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class CommandTask(BaseTask):
    """A script that passes by its `type`; with none, by the score it prints or its exit code."""

    command: Sequence[str] | str  # a string is split into words, never given to a shell
    type: Literal["exit_code", "stdout_contains", "json_path_equals", "json_path_exists", ""] = ""
    expected: Any = None
    contains: str = ""
    path: str = ""
    timeout: float | None = None
    kind: Kind = "command"


Task = AgentTask | CommandTask
