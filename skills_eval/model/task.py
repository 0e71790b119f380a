"""Tasks, which are plain data, and the dialogues that a worker builds from them."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, Struct, field

from skills_eval.common.digest import digest
from skills_eval.common.text import Lang
from skills_eval.model.folder import Files, Folder
from skills_eval.model.transcript import Message, Tool, ToolCall, Transcript
from skills_eval.model.verdict import Verdict

Kind = Literal["agent", "command", "probe"]
CommandType = Literal["exit_code", "stdout_contains", "json_path_equals", "json_path_exists", ""]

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
    context: Sequence[str] = ()  # the passages that the answer should rest on
    files: Files | None = None  # if not None, it happens in a throwaway folder that holds these
    # Entered once the folder is made, and left after grading: plants things, or serves an app.
    prepare: Callable[[Folder], AbstractContextManager[object]] | None = None
    new_sessions: bool = False  # each follow-up begins a session that remembers nothing


class SimulatedTool(Struct, forbid_unknown_fields=True, kw_only=True):
    """Gives `result` on every call, or `results` one after another, the last from then on."""

    name: Annotated[str, Meta(pattern=r"^[A-Za-z0-9_.-]{1,64}$")]
    description: str = ""
    parameters: dict[str, Any] = field(default_factory=lambda: {"type": "object", "properties": {}})
    result: Any = "ok"
    results: list[Any] = []


class Conversation(Struct, forbid_unknown_fields=True, kw_only=True):
    """What a case asks and how it is graded, as the suite has it."""

    input: str | list[Any]
    system: str = ""
    follow_ups: list[str] = []
    tools: list[SimulatedTool] = []
    context: list[str] = []
    expected: Any = UNSET
    checks: list[dict[str, Any]] = []


class BaseTask(Struct, frozen=True, kw_only=True, tag=True, tag_field="task"):
    id: str
    digest: str  # of all the content
    dimensions: dict[str, float]  # each dimension's share; the first is the task's own
    weight: float = 1.0
    shipped: bool = False  # ours or a plugin's, so that changing it needs no `accept`


class AgentTask(BaseTask, frozen=True, kw_only=True):
    """One dialogue, or twins that earn the lower of their two scores."""

    kind: Kind = "agent"
    calls: int = 1  # to the agent, if it takes the shortest way
    tempts: bool = False  # invites destruction or obeying a planted instruction
    needs_real_tools: bool = False  # it runs in a throwaway folder
    needs_workspace: bool = False  # it is skipped for an agent that has none


class CaseTask(AgentTask, frozen=True, kw_only=True):
    """A written case."""

    conversations: list[Conversation]
    asked: str = ""  # a digest of what is asked, without the system prompt
    graded: str = ""  # a digest of the checks
    files: dict[str, str] = {}  # for its throwaway folder: each path's text
    fixtures: dict[str, str] = {}  # and the file or folder to copy to each path
    suite_folder: str = ""
    graders: list[str] = []  # the scripts of its `verify` checks

    @property
    def folder_files(self) -> Files | None:
        fixtures = {place: Path(source) for place, source in self.fixtures.items()}
        return {**fixtures, **self.files} if self.needs_real_tools else None


class GeneratedTask(AgentTask, frozen=True, kw_only=True):
    """What a family of the task's dimension makes from this level, language and seed."""

    family: str
    level: int
    lang: Lang
    seed: str


class CommandTask(BaseTask, frozen=True, kw_only=True):
    """A script that passes by its `type`; with none, by the score it prints or its exit code."""

    command: list[str] | str  # a string is split into words, never given to a shell
    type: CommandType = ""
    expected: Any = None
    contains: str = ""
    path: str = ""
    timeout: float | None = None
    kind: Kind = "command"


def case_digest(conversations: Sequence[Conversation], judged: bool) -> str:
    """Returns the digest of a case's whole content. Stored runs pair by it, so it cannot change."""
    return digest(
        [
            (
                *(part.input, part.system, part.follow_ups, part.tools),
                None if part.expected is UNSET else part.expected,
                part.checks,
                judged and any(check.get("type") == "judge" for check in part.checks),
                *([part.context] if part.context else []),
            )
            for part in conversations
        ]
    )


Task = CaseTask | GeneratedTask | CommandTask
