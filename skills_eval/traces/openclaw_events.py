"""Follows OpenClaw's transcript events, which have one shape in files and in databases."""

import re
from collections.abc import Iterable, Iterator

from msgspec import Raw

from skills_eval.model.transcript import ToolCall
from skills_eval.traces.content import Block, blocks_of, text_in, text_of
from skills_eval.traces.damage import Damage
from skills_eval.traces.decoding import UNREADABLE, decode
from skills_eval.traces.failures import TELLING_LENGTH, provider_error_kind
from skills_eval.traces.openclaw_shapes import (
    CLEAN_EXITS,
    NO_CONTENT,
    Cost,
    Details,
    Event,
    EventMessage,
    FailedPrompt,
)
from skills_eval.traces.reading import Reading
from skills_eval.traces.session import Session, follow
from skills_eval.traces.times import seconds
from skills_eval.traces.turn import LoggedTurn

# What the gateway puts before a prompt: notes on the channel and the sender, and the time.
_ENVELOPE = re.compile(
    r"(?:[^\n]{0,80}\(untrusted[^\n]{0,80}\n```json\n.{0,4000}?\n```\s*)*+"
    r"(?:\[\w{3} \d{4}-\d\d-\d\d \d\d:\d\d[^\]\n]{0,20}\] )?",
    re.DOTALL,
)
_WRAPPER = "tool_call"  # the tool through which all but the core tools are called
_NESTED_CALL = "openclaw.nested-tool.v1"
_FAILED_PROMPT = "openclaw:prompt-error"
_LONGEST_QUEUE = 3600  # seconds from a prompt's arrival until it is written down


def read_session(
    name: str, batches: Iterable[list[Event]], reading: Reading, damage: Damage
) -> Iterator[LoggedTurn]:
    """Yields the turns in one session's events."""
    session = _Session(name, reading, damage)
    return follow(batches, session.take, session)


def _call(block: Block) -> ToolCall:
    """Returns a call, taken out of the wrapper if it has one."""
    call = ToolCall(str(block.name or _WRAPPER), block.arguments or {}, str(block.id or ""))
    inner = call.object_arguments
    if call.name == _WRAPPER and "id" in inner:
        return ToolCall(str(inner["id"]), inner.get("args") or {}, call.id)
    return call


class _Session(Session):
    def __init__(self, name: str, reading: Reading, damage: Damage) -> None:
        super().__init__(reading)
        self._name, self._period, self._damage = name, reading.period, damage
        self._forked = 0.0
        self._last_request = NO_CONTENT
        self._nested_failures: set[str] = set()
        self._error_counted = False  # a failed request can be written down twice

    def take(self, batch: list[Event]) -> None:
        if batch and batch[0].parent_session and batch[0].timestamp:
            self._forked = seconds(batch[0].timestamp)
        events = self._period.select(batch, self._unstamped)
        if self._forked:  # a fork begins with a copy of its parent's events
            events = [each for each in events if seconds(each.timestamp or 0) >= self._forked]
        self._follow(events)

    def _unstamped(self, event: Event) -> bool:
        if event.message:
            self._damage.skip_for("timestamp")
        return False

    def _follow(self, events: list[Event]) -> None:
        for event in events:
            message = event.message
            if message is None:
                if event.custom_type == _FAILED_PROMPT:
                    self._failed_prompt(event.data)
            elif message.role == "assistant":
                self._reply(event, message)
            elif message.role == "toolResult":
                self._result(message)
            elif message.role == "user":
                self._prompt(event, message)
            elif message.custom_type == _NESTED_CALL:
                call = message.details
                if isinstance(call, Details) and call.failed():
                    self._nested_failures.add(str(call.parent_tool_call_id))

    def _prompt(self, event: Event, message: EventMessage) -> None:
        time = seconds(event.timestamp or 0)
        arrived = message.timestamp  # in milliseconds
        if type(arrived) is int and (time - _LONGEST_QUEUE) * 1000 < arrived < time * 1000:
            time = arrived / 1000
        if self.with_text:
            prompt = _ENVELOPE.sub("", text_of(message.content), count=1)
            self.begin_turn(time, (self._name, time), prompt)
        else:
            self.begin_turn(time, None)
        self._error_counted = False

    def _reply(self, event: Event, message: EventMessage) -> None:
        if message.provider == "openclaw" and message.model != "acp-runtime":
            return  # no model's reply, but the gateway's copy of what it delivered
        turn = self.turn
        if usage := message.usage:
            turn.output_tokens += usage.output or 0
            turn.tokens += usage.total_tokens or sum(
                filter(None, (usage.input, usage.output, usage.cache_read, usage.cache_write))
            )
            cost = usage.cost.total if isinstance(usage.cost, Cost) else usage.cost
            if isinstance(cost, float) and 0 < cost < 1e9:  # an unknown price can be negative
                turn.cost_usd += cost
        reason = message.stop_reason
        if reason == "error":
            self._error_counted = True
            self.request_failed(message.model or "", str(message.error_message))
        elif reason == "aborted":  # by the user, or by the gateway's time limit
            if provider_error_kind(str(message.error_message)) == "timeout":
                self._failed_once(message.model or "", "timeout")
        else:
            turn.messages += 1
            self._error_counted = False
            self._last_request = message.content
            if reason != "toolUse":
                self.answered(event.timestamp)
            if self.with_text:
                blocks = blocks_of(message.content)
                self.add_reply(text_in(blocks), [_call(b) for b in blocks if b.type == "toolCall"])

    def _failed_prompt(self, data: Raw) -> None:
        try:
            failure = decode(bytes(data), FailedPrompt)
        except UNREADABLE:
            self._damage.skip_for("data")
            return
        error = str(failure.error)
        if "abort" not in error.lower() or provider_error_kind(error) == "timeout":
            self._failed_once(str(failure.model), error)

    def _failed_once(self, model: str, error: str) -> None:
        if not self._error_counted:
            self._error_counted = True
            self.request_failed(model, error)

    def _result(self, message: EventMessage) -> None:
        tool, details = message.tool_name or "?", message.details
        failed = message.is_error or (isinstance(details, Details) and details.failed())
        if tool == _WRAPPER:
            tool = self._wrapped_tool(message)
            failed = failed or message.tool_call_id in self._nested_failures
        self.turn.tools.append(tool)
        if failed:
            failed = self.tool_failed(tool, _error(message), lambda: self._made(message).arguments)
        else:
            self.tool_succeeded(tool)
        if self.with_text:
            self.add_result(message.tool_call_id, text_of(message.content), bool(failed))

    def _wrapped_tool(self, result: EventMessage) -> str:
        called = result.details.tool if isinstance(result.details, Details) else None
        if isinstance(called, dict) and "name" in called:
            return str(called["name"])
        return self._made(result).name

    def _made(self, result: EventMessage) -> ToolCall:
        """Returns the call that a result answers."""
        blocks = blocks_of(self._last_request)
        calls = (_call(block) for block in blocks if block.id and block.id == result.tool_call_id)
        return next(calls, ToolCall(_WRAPPER))


def _error(result: EventMessage) -> str:
    error, details = text_of(result.content), result.details
    if not isinstance(details, Details):
        return error
    error = str(details.error or error)[:TELLING_LENGTH]
    return error if details.exit_code in CLEAN_EXITS else f"exit code {details.exit_code} {error}"
