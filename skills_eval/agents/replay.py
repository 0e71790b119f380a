"""`replay:FILE`: recorded replies, graded without a call."""

from collections.abc import Sequence
from itertools import dropwhile, takewhile
from pathlib import Path
from typing import Annotated, Any

from msgspec import UNSET, Meta, Struct, UnsetType

from skills_eval.common.text import Text
from skills_eval.inputs.document import Document, load_json_lines
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.inputs.settings.model import Settings
from skills_eval.model.agent import Agent, Reply, Request
from skills_eval.model.errors import InputError, TrialError
from skills_eval.model.message_formats import as_text, read_messages
from skills_eval.model.transcript import Message


class _Row(Struct):
    id: str
    trial: Annotated[int, Meta(ge=0, lt=1000)] | None = None
    output: Any = UNSET
    messages: list[Any] | None = None


Recording = str | list[Message]


def _recording(row: _Row, document: Document) -> Recording:
    if row.messages is not None:
        try:
            messages = read_messages(row.messages)
        except ValueError as error:
            raise document.error(["messages"], f"{error}.") from None
        while messages and messages[-1].role == "user":  # a goodbye is no question left unanswered
            messages.pop()
        return messages
    if isinstance(row.output, UnsetType):
        raise document.error([], "a recorded reply needs `output` or `messages`. Add one.")
    return "" if row.output is None else as_text(row.output)


def _after_prompt(recorded: list[Message], prompt: str) -> list[Message]:
    """Returns a recording from its first reply on. It may begin with the case's own history."""
    prompts = (i for i, m in enumerate(recorded) if m.role == "user" and m.content == prompt)
    return _from_next_reply(recorded[next(prompts, 0) :])


def _from_next_reply(messages: Sequence[Message]) -> list[Message]:
    return list(dropwhile(lambda message: message.role != "assistant", messages))


def _next_part(recorded: list[Message], request: Request) -> list[Message]:
    played = request.messages[request.given :]
    rest = _after_prompt(recorded, played[0].content)
    outruns_dialogue = sum(message.role == "user" for message in rest) >= request.turns
    for message in played:
        if message.role == "assistant":
            rest = _from_next_reply(rest[1:])
    if outruns_dialogue and sum(message.role == "user" for message in played) >= request.turns:
        return rest
    if request.tools:
        return rest[:1]  # step by step, so that the simulated tools see the calls
    return list(takewhile(lambda message: message.role != "user", rest))


class ReplayAgent(Agent):
    native_tools = True
    live = False

    def __init__(self, path: Path) -> None:
        self._path = path
        self._trials: dict[str, dict[int, Recording]] = {}
        self._numbered: set[str] = set()
        for document in load_json_lines(path):
            row = document.convert(document.data, _Row)
            trials = self._trials.setdefault(row.id, {})
            trial = len(trials) if row.trial is None else row.trial
            if trial in trials:
                raise document.error([], f"trial {trial} of `{row.id}` is there twice. Remove one.")
            trials[trial] = _recording(row, document)
            if row.trial is not None or trial:
                self._numbered.add(row.id)
                self.recorded_trials = max(self.recorded_trials, trial + 1)

    def respond(self, request: Request) -> Reply:
        trial = request.trial if request.dialogue_id in self._numbered else 0
        recorded = self._trials.get(request.dialogue_id, {}).get(trial)
        if recorded is None:
            missing = {"id": request.dialogue_id, "trial": request.trial}
            raise TrialError(Text("agents.not_recorded", file=self._path.name, **missing))
        if isinstance(recorded, str):
            return Reply([Message("assistant", recorded)])
        return Reply(_next_part(recorded, request) or [Message("assistant")], calls_visible=True)

    def sources(self) -> Sequence[Path]:
        return [self._path]


def create(target: str, own: AgentSettings, settings: Settings, workspace: Path) -> Agent:
    if not target:
        raise InputError("Name the recording, as in replay:replies.jsonl.")
    path = Path(target).expanduser()
    return ReplayAgent(path if path.exists() else workspace / path)
