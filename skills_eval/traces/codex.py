"""Reads Codex's rollout files.

Codex writes most things twice. Prompts are taken from its events, since the messages that it sends
as the user's also hold instructions and skills. Tool calls and replies are taken from the response
items, and tokens from the usage records or, in releases without them, from the running totals.
"""

import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from msgspec import Raw, Struct

from skills_eval.model.transcript import ToolCall
from skills_eval.traces.content import text_of, value_of
from skills_eval.traces.damage import Damage
from skills_eval.traces.decoding import UNREADABLE, Amount, Tally, decode
from skills_eval.traces.json_lines import read_lines
from skills_eval.traces.period import Stamped
from skills_eval.traces.reading import Reading, below, is_own_folder
from skills_eval.traces.session import Session, follow
from skills_eval.traces.times import Time
from skills_eval.traces.turn import LoggedTurn

_NOTHING = Raw(b"")
_KNOWN = {"session_meta", "turn_context", "world_state", "compacted", "event_msg", "response_item"}
_CALLS = {"function_call", "custom_tool_call", "local_shell_call"}
_EXIT_CODE = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d+)$", re.MULTILINE)
_REFUSAL = re.compile(
    r"(?:\w+ ){0,3}(?:failed|rejected)\b|unsupported call|execution error|failed to parse"
)
_SKILL = re.compile(r"<skill>\s*<name>([^<]{1,100})</name>")


class _Usage(Struct, gc=False):
    input_tokens: Tally = 0  # with the cache
    output_tokens: Tally = 0


class _Totals(Struct, gc=False):
    total_token_usage: _Usage | None = None
    last_token_usage: _Usage | None = None


class _Item(Struct, gc=False):
    type: str = ""
    content: Raw = _NOTHING


class _Payload(Struct, gc=False):
    type: str = ""
    cwd: Any = None
    source: Any = None
    model: Any = None
    role: Any = None
    content: Raw = _NOTHING
    message: Raw = _NOTHING
    item: _Item | None = None
    name: str | None = None
    call_id: str | None = None
    arguments: Raw = _NOTHING
    input: Raw = _NOTHING
    action: Raw = _NOTHING
    output: Raw = _NOTHING
    turn_id: Any = None
    usage: _Usage | None = None
    info: _Totals | None = None
    duration_ms: Amount | None = None
    error: Any = None


class _Row(Stamped, gc=False):
    type: str = ""
    payload: _Payload | None = None


class _ShellOutput(Struct):
    output: str
    metadata: dict[str, Any]


def read(place: Path, agents: Collection[str | None], reading: Reading) -> Iterator[LoggedTurn]:
    """Yields the turns in `~/.codex`, a folder of its rollouts, or one rollout."""
    for path in reading.files(below(place, "sessions"), re.compile(r"rollout-.*\.jsonl").match):
        with reading.file(path) as damage:
            first = next(read_lines(path, _Row, Damage(path)), [])
            about = next((row.payload for row in first if row.type == "session_meta"), None)
            if about and is_own_folder(about.cwd):
                continue
            subagent = bool(about and isinstance(about.source, dict) and "subagent" in about.source)
            rollout = _Rollout(reading, path.name, subagent)
            rows = read_lines(path, _Row, damage, reading.period)
            yield from follow(rows, rollout.take, rollout)


def _arguments(call: _Payload) -> Any:
    given = value_of(call.arguments or call.action or call.input)
    if not isinstance(given, str):
        return given
    return value_of(given) if call.arguments else {"input": given}


def _error(output: str) -> str | None:
    """Returns the error that a tool's output reports, which Codex gives in text only."""
    if output.startswith('{"output"'):
        try:
            shell = decode(output, _ShellOutput)
        except UNREADABLE:
            return None
        code = shell.metadata.get("exit_code")
        return f"exit code {code} {shell.output}" if code else None
    head, _, body = output.partition("Output:\n")
    if found := _EXIT_CODE.search(head[:300]) or _EXIT_CODE.match(body):
        return f"exit code {found[1]} {body}" if found[1] != "0" else None
    return output if _REFUSAL.match(output) else None


class _Rollout(Session):
    def __init__(self, reading: Reading, name: str, subagent: bool) -> None:
        super().__init__(reading)
        self._reading, self._name, self._subagent = reading, name, subagent
        self._calls: dict[str | None, _Payload] = {}
        self._model = ""
        self._turn_id: object = None
        self._repeated = False  # a fork begins with a copy of its parent's turns
        self._prompt = ""  # the kind of event that this release writes prompts in
        self._has_usage_records = False
        self._total: _Usage | None = None

    def take(self, rows: list[_Row]) -> None:
        for row in self._reading.period.select(rows, lambda _: False):
            payload = row.payload or _Payload()
            if payload.type == "task_started":
                self._turn_id = payload.turn_id
                self._repeated = bool(payload.turn_id) and not self._reading.first(
                    str(payload.turn_id)
                )
            if self._repeated or not row.timestamp:
                continue
            if row.type == "response_item":
                self._item(payload)
            elif row.type == "event_msg":
                self._event(row.timestamp, payload)
            elif row.type == "token_usage_record":
                self._has_usage_records = True
                self._count(payload.usage)
            elif row.type == "turn_context":
                self._model = str(payload.model or "")
            elif row.type not in _KNOWN:
                self._reading.unknown += 1

    def _count(self, usage: _Usage | None) -> None:
        self.turn.messages += 1
        if usage:
            self.turn.tokens += usage.input_tokens + usage.output_tokens
            self.turn.output_tokens += usage.output_tokens

    def _event(self, time: Time, event: _Payload) -> None:
        item = event.item if event.type == "item_completed" else None
        if event.type == "user_message" or (item and item.type == "UserMessage"):
            self._prompt = self._prompt or event.type
            if self._prompt == event.type and not self._subagent:
                text = text_of(item.content if item else event.message) if self.with_text else ""
                self.begin_turn(time, (self._turn_id or self._name, time), text)
        elif event.type == "token_count" and event.info and not self._has_usage_records:
            if event.info.total_token_usage != self._total:  # it is repeated with rate limits
                self._total = event.info.total_token_usage
                self._count(event.info.last_token_usage)
        elif event.type == "error":
            self.request_failed(self._model, text_of(event.message))
        elif event.type == "task_complete":
            self._complete(time, event)

    def _complete(self, time: Time, event: _Payload) -> None:
        if event.error and not self.turn.error:
            self.request_failed(self._model, str(event.error))
        elif not self.turn.error and self.turn.time:
            self.turn.latency_ms = event.duration_ms
            self.answered(time)

    def _item(self, item: _Payload) -> None:
        if item.type in _CALLS:
            self._calls[item.call_id] = item
            self.turn.tools.append(name := item.name or "shell")
            if self.with_text:
                self.add_reply("", [ToolCall(name, _arguments(item), item.call_id or "")], True)
        elif item.type.endswith("_call_output") and (call := self._calls.pop(item.call_id, None)):
            name, output = call.name or "shell", text_of(item.output)
            if (error := _error(output)) is None:
                self.tool_succeeded(name)
            failed = error is not None and self.tool_failed(name, error, lambda: _arguments(call))
            self.add_result(item.call_id, output, failed)
        elif item.type == "message" and self.with_text:
            text = text_of(item.content)
            if item.role == "assistant":
                self.add_reply(text)
            elif skill := _SKILL.match(text):
                self.add_skill(skill[1])
