"""Reads Claude Code's transcripts.

A model message takes one row for each of its blocks, with usage that grows, and a resumed
session repeats its earlier rows in a new file. So things are counted by their ids.
"""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

from msgspec import Raw

from skills_eval.model.transcript import ToolCall
from skills_eval.traces.claude_code_shapes import Block, Message, Row
from skills_eval.traces.content import text_of, value_of
from skills_eval.traces.damage import Damage
from skills_eval.traces.failures import TELLING_LENGTH
from skills_eval.traces.json_lines import read_lines
from skills_eval.traces.period import Period
from skills_eval.traces.reading import Reading, below, is_own_folder
from skills_eval.traces.session import Session, follow
from skills_eval.traces.times import Time, seconds
from skills_eval.traces.turn import LoggedTurn

_MADE_UP = "<synthetic>"  # the model of a message that Claude Code wrote itself
_NO_PROMPT = ("[Request interrupted", "<task-notification", "<local-command-", "<bash-")
_COMMAND = re.compile(r"<command-name>/?([^<]{1,100})</command-name>")


def read(place: Path, agents: Collection[str | None], reading: Reading) -> Iterator[LoggedTurn]:
    """Yields the turns in `~/.claude`, its `projects` folder, one project or one transcript."""

    def wanted(name: str) -> bool:
        return name.endswith(".jsonl") and name != "history.jsonl"  # that one lists prompts

    for path in reading.files(below(place, "projects"), wanted):
        with reading.file(path) as damage:
            file = _File(reading, damage)
            yield from follow(_rows(path, reading.period, damage), file.take, file.main, file.side)


def _rows(path: Path, period: Period, damage: Damage) -> Iterator[list[Row]]:
    started_in = None
    for batch in read_lines(path, Row, damage, period):
        started_in = started_in or next((row.cwd for row in batch if row.cwd), None)
        if is_own_folder(started_in):
            return
        yield batch
    yield [Row("end")]  # the last turn has no next prompt to end it


def _start_of(text: Raw) -> str:
    return bytes(memoryview(text)[:TELLING_LENGTH]).decode(errors="replace").lstrip('"')


class _File:
    def __init__(self, reading: Reading, damage: Damage) -> None:
        self._reading, self._damage = reading, damage
        self.main, self.side = Session(reading), Session(reading)  # the side is subagents'
        self._calls: dict[str | None, tuple[Block, int]] = {}  # by id: the call and its message
        self._prompt: Row | None = None  # a turn counts once the model takes it up
        self._answered: Time | None = None  # of the last message, if it calls no tool
        self._message = 0
        self._calling = False
        self._model = ""
        self._has_message_costs = False

    def take(self, batch: list[Row]) -> None:
        for row in self._reading.period.select(batch, self._unstamped):
            session = self.side if row.is_sidechain else self.main
            if isinstance(row.message, Message):
                if row.type == "assistant":
                    self._reply(row, row.message, session)
                elif row.type == "user":
                    self._user(row, row.message, session)
            elif row.subtype == "api_error":  # an attempt that was retried
                self._provider_error(row, _start_of(row.error), session)
            elif row.type == "cost-state":
                self._cost(row)
            elif row.type == "end":
                self._end_turn()

    def _unstamped(self, row: Row) -> bool:
        if row.type in ("user", "assistant"):
            self._damage.skip_for("timestamp")
        return row.type in ("cost-state", "end")

    def _cost(self, row: Row) -> None:
        """Adds the growth in a session's running cost, where all of it lies in the window."""
        start, duration, total = row.start_time, row.total_duration, row.total_cost_usd or 0
        if not (isinstance(start, int | float) and isinstance(duration, int | float)):
            self._damage.skip_for("startTime")
            return
        period, key = self._reading.period, hash((str(row.session_id), "cost"))
        known = self._reading.amounts.get(key, 0 if start in period else total)
        self._reading.amounts[key] = max(known, total)
        if seconds(start) + duration / 1000 in period and not self._has_message_costs:
            self.main.turn.cost_usd += max(0, total - known)

    def _end_turn(self) -> None:
        if self._answered:
            self.main.answered(self._answered)
        self.main.end_turn()
        self._answered = None

    def _take_up(self, new: bool) -> None:
        row, self._prompt = self._prompt, None
        if not (new and row and row.timestamp and isinstance(row.message, Message)):
            return
        text = row.message.content or "" if self.main.with_text else ""
        if isinstance(text, list):
            text = "\n".join(text_of(block.text) for block in text).strip()
        command = text and _COMMAND.search(text, 0, 500)
        if command and text.startswith("<command-"):  # back to what the user typed
            arguments = text.partition("<command-args>")[2].rpartition("</command-args>")[0]
            text = f"/{command[1]} {arguments}".strip()
        self.main.begin_turn(row.timestamp, (bytes(row.uuid), row.timestamp), text)
        if command:
            self.main.add_skill(command[1])

    def _provider_error(self, row: Row, error: str, session: Session) -> None:
        new = self._reading.first(bytes(row.uuid) or row.timestamp)
        if session is self.main:
            self._take_up(new)
        if new:
            session.request_failed(self._model, error)

    def _reply(self, row: Row, message: Message, session: Session) -> None:
        blocks = message.content if isinstance(message.content, list) else []
        if row.is_api_error_message:
            said = " ".join(_start_of(block.text) for block in blocks)
            self._provider_error(row, f"{_start_of(row.error)} {said}", session)
        if row.is_api_error_message or message.model == _MADE_UP:
            return
        key = hash(message.id or bytes(row.uuid) or row.timestamp)
        continued = key == self._message
        if session is self.main:
            self._follow_turn(key, row, blocks)
        self._count(key, row, message, session.turn)
        for block in blocks:
            if block.type == "tool_use":
                self._calls[block.id] = block, key
                if self._reading.first(key, block.id):  # some providers number calls from 0
                    session.turn.tools.append(block.name or "?")
        if session.turn.transcript:
            uses = (block for block in blocks if block.type == "tool_use")
            calls = [ToolCall(use.name or "?", value_of(use.input), use.id or "") for use in uses]
            text = "\n".join([text_of(block.text) for block in blocks if block.text])
            session.add_reply(
                text or ("" if blocks else str(message.content or "")), calls, continued
            )

    def _count(self, key: int, row: Row, message: Message, turn: LoggedTurn) -> None:
        """Counts a message once, with the largest usage that any of its rows gives."""
        tokens, output, counted = 0, 0, self._reading.amounts.get(key)
        if usage := message.usage:
            output = usage.output_tokens or 0
            tokens = output + (usage.input_tokens or 0) + (usage.cache_read_input_tokens or 0)
            tokens += usage.cache_creation_input_tokens or 0
        if counted is None:
            turn.messages += 1
            turn.error, self._model = "", message.model or ""
            if row.cost_usd:
                turn.cost_usd += row.cost_usd
                self._has_message_costs = True
        if counted is None or tokens > counted:
            growth = tokens - int(counted or 0)
            turn.tokens += growth
            turn.output_tokens += output if counted is None else growth
            self._reading.amounts[key] = tokens

    def _follow_turn(self, key: int, row: Row, blocks: list[Block]) -> None:
        """Finds the answer: the message that calls no tool, as `stop_reason` is often null."""
        if key != self._message:
            if self._answered:
                self._end_turn()
            if self._prompt:
                self._take_up(key not in self._reading.amounts)
            self._message, self._calling = key, False
        for block in blocks:
            if block.type == "tool_use":
                self._calling, self._answered = True, None
            elif block.type == "text" and not self._calling:
                self._answered = row.timestamp

    def _user(self, row: Row, message: Message, session: Session) -> None:
        blocks = message.content if isinstance(message.content, list) else []
        results = False
        for block in blocks:
            if block.type == "tool_result":
                results = True
                self._result(block, session)
        if results or row.is_meta or row.is_synthetic or row.is_compact_summary:
            return
        if session is self.side:
            session.end_turn()
            return
        text = _start_of(blocks[0].text) if blocks else str(message.content)
        if text.startswith(_NO_PROMPT[0]):
            self._answered = None
        self._end_turn()
        self._prompt = None if text.startswith(_NO_PROMPT) else row

    def _result(self, block: Block, session: Session) -> None:
        made = self._calls.pop(block.tool_use_id, None)
        if made is None:  # it was made before the window
            return
        (call, message), failed = made, False
        tool = call.name or "?"
        if not block.is_error:
            session.tool_succeeded(tool)
        elif self._reading.first(message, block.tool_use_id, "failed"):
            failed = session.tool_failed(tool, text_of(block.content), lambda: value_of(call.input))
        if session.turn.transcript:
            session.add_result(block.tool_use_id, text_of(block.content), failed)
