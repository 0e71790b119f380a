"""Reads Claude Code's transcripts.

A model message takes one row for each of its blocks, with usage that grows, and a resumed
session repeats its earlier rows in a new file. So things are counted by their ids.
"""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Any

from msgspec import Raw, Struct
from msgspec import field as struct_field

from skills_eval.common.text import Text
from skills_eval.traces.damage import Damage, Unreadable
from skills_eval.traces.decoding import Amount, Tally
from skills_eval.traces.json_lines import read_transcript
from skills_eval.traces.names import OWN_MARK
from skills_eval.traces.period import Period, Stamped
from skills_eval.traces.records import Records
from skills_eval.traces.session import TELLING_LENGTH, Session
from skills_eval.traces.times import Time

_NOTHING = Raw(b"")
_MADE_UP = "<synthetic>"  # the model of a message that Claude Code wrote itself
_NO_PROMPT = ("[Request interrupted", "<task-notification", "<local-command-", "<bash-")


class _Usage(Struct, gc=False):
    input_tokens: Tally | None = None
    output_tokens: Tally | None = None
    cache_creation_input_tokens: Tally | None = None
    cache_read_input_tokens: Tally | None = None


class _Block(Struct, gc=False):
    type: str = ""
    text: Raw = _NOTHING
    id: str | None = None
    name: str | None = None
    tool_use_id: str | None = None
    is_error: bool | None = None
    content: Raw = _NOTHING


class _Message(Struct, gc=False):
    id: str | None = None
    model: str | None = None
    content: list[_Block] | str | None = None
    usage: _Usage | None = None


class _Row(Stamped, gc=False, rename="camel"):
    type: str
    subtype: Any = None
    uuid: Raw = _NOTHING
    cwd: Any = None
    message: _Message | str | None = None
    is_sidechain: bool | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    is_api_error_message: bool | None = None
    error: Raw = _NOTHING
    cost_usd: Amount | None = struct_field(default=None, name="costUSD")


@dataclass(slots=True)
class Seen:
    """What has been counted, over all folders. Hashes take a third of the ids' memory."""

    files: set[Path] = field(default_factory=set)
    tokens: dict[int, int] = field(default_factory=dict)  # by message
    events: set[int] = field(default_factory=set)

    def first(self, *key: object) -> bool:
        known = len(self.events)
        self.events.add(hash(key))
        return len(self.events) > known


def read_claude_code(folder: Path, period: Period, seen: Seen) -> Records:
    """`folder` is `~/.claude`, its `projects` folder, one project or one transcript."""
    records = Records(f"claude-code:{folder}")
    with records.reading(folder):
        paths = sorted(_transcripts(folder, records))
        if not paths and not records.damage:
            raise Unreadable(Text("traces.no_transcripts"))
        for path in paths:
            if path not in seen.files and path.is_file():
                seen.files.add(path)
                with records.reading(path) as damage:
                    _Transcript(records, seen).read(_rows(path, period, damage))
    return records


def _transcripts(folder: Path, records: Records) -> Iterator[Path]:
    def note(error: OSError) -> None:
        records.damage.append(Damage(Path(error.filename), problem=error.strerror or ""))

    if folder.is_file():
        yield folder
        return
    projects = folder / "projects"
    for parent, _, names in os.walk(
        projects.resolve() if projects.is_dir() else folder, True, note
    ):
        for name in names:
            if name.endswith(".jsonl") and name != "history.jsonl":  # that one lists prompts
                yield Path(parent, name)


def _rows(path: Path, period: Period, damage: Damage) -> Iterator[list[_Row]]:
    def unstamped(row: _Row) -> bool:
        if row.type in ("user", "assistant"):
            damage.skip_for("timestamp")
        return False

    started_in = None
    for batch in read_transcript(path, _Row, period, damage):
        if started_in is None:
            started_in = next((str(row.cwd) for row in batch if row.cwd), None)
            if started_in and PureWindowsPath(started_in).name.startswith(f"{OWN_MARK}-"):
                return
        yield period.select(batch, unstamped)


def _start_of(text: Raw) -> str:
    return bytes(memoryview(text)[:TELLING_LENGTH]).decode(errors="replace").lstrip('"')


class _Transcript:
    def __init__(self, records: Records, seen: Seen) -> None:
        self._records, self._seen = records, seen
        self._main, self._side = Session(records), Session(records)  # the side is subagents'
        self._calls: dict[str | None, tuple[str, int]] = {}  # by id: the tool and its message
        self._prompted: Time | None = None  # a turn counts once the model takes it up
        self._answered: Time | None = None  # of the last message, if it calls no tool
        self._message = 0
        self._calling = False
        self._model = ""

    def read(self, batches: Iterable[list[_Row]]) -> None:
        try:
            for batch in batches:
                for row in batch:
                    session = self._side if row.is_sidechain else self._main
                    if isinstance(row.message, _Message):
                        if row.type == "assistant":
                            self._reply(row, row.message, session)
                        elif row.type == "user":
                            self._user(row, row.message, session)
                    elif row.subtype == "api_error":  # an attempt that was retried
                        self._provider_error(row, _start_of(row.error), session)
        finally:
            self._end_turn()
            self._main.close()
            self._side.close()

    def _end_turn(self) -> None:
        self._main.end_turn(self._answered)
        self._answered = None

    def _take_up(self, new: bool) -> None:
        if self._prompted and new:
            self._main.begin_turn(self._prompted)
        self._prompted = None

    def _provider_error(self, row: _Row, error: str, session: Session) -> None:
        new = self._seen.first(bytes(row.uuid) or row.timestamp)
        if new:
            session.provider_failed(self._model, error)
        if session is self._main:
            self._take_up(new)

    def _reply(self, row: _Row, message: _Message, session: Session) -> None:
        blocks = message.content if isinstance(message.content, list) else []
        if row.is_api_error_message:
            said = " ".join(_start_of(block.text) for block in blocks)
            self._provider_error(row, f"{_start_of(row.error)} {said}", session)
        if row.is_api_error_message or message.model == _MADE_UP:
            return
        key = hash(message.id or bytes(row.uuid) or row.timestamp)
        new = self._count(key, row, message, session)
        if session is self._main:
            self._follow_turn(key, new, row, blocks)
        for block in blocks:
            if block.type == "tool_use":
                tool = block.name or "?"
                self._calls[block.id] = tool, key
                if self._seen.first(key, block.id):  # some providers number calls from 0
                    self._records.tool_calls[tool] += 1

    def _count(self, key: int, row: _Row, message: _Message, session: Session) -> bool:
        """True the first time that a message is met."""
        tokens, counted = 0, self._seen.tokens.get(key)
        if usage := message.usage:
            tokens = (usage.input_tokens or 0) + (usage.output_tokens or 0)
            tokens += usage.cache_creation_input_tokens or 0
            tokens += usage.cache_read_input_tokens or 0
        if counted is None:
            session.messages += 1
            session.cost_usd += row.cost_usd or 0
            self._model = message.model or ""
        if counted is None or tokens > counted:
            session.tokens += tokens - (counted or 0)
            self._seen.tokens[key] = tokens
        return counted is None

    def _follow_turn(self, key: int, new: bool, row: _Row, blocks: list[_Block]) -> None:
        """`stop_reason` is often null, so the answer is the message that calls no tool."""
        if key != self._message:
            if self._answered:
                self._end_turn()
            self._take_up(new)
            self._message, self._calling = key, False
        for block in blocks:
            if block.type == "tool_use":
                self._calling, self._answered = True, None
            elif block.type == "text" and not self._calling:
                self._answered = row.timestamp

    def _user(self, row: _Row, message: _Message, session: Session) -> None:
        blocks = message.content if isinstance(message.content, list) else []
        results = False
        for block in blocks:
            if block.type == "tool_result":
                results = True
                self._result(block, session)
        if results or row.is_meta or row.is_compact_summary:
            return
        if session is self._side:
            session.end_turn()
            return
        text = _start_of(blocks[0].text) if blocks else str(message.content)
        if text.startswith(_NO_PROMPT[0]):
            self._answered = None
        self._end_turn()
        self._prompted = None if text.startswith(_NO_PROMPT) else row.timestamp

    def _result(self, block: _Block, session: Session) -> None:
        call = self._calls.pop(block.tool_use_id, None)
        if call is None:  # it was made before the window
            return
        tool, message = call
        if not block.is_error:
            session.tool_succeeded(tool)
        elif self._seen.first(message, block.tool_use_id, "failed"):
            session.tool_failed(tool, _start_of(block.content))
