"""OpenClaw's transcript events, which have one shape in files and in databases."""

from collections.abc import Iterable
from typing import Any

from msgspec import Raw, Struct

from skills_eval.traces.damage import Damage
from skills_eval.traces.decoding import UNREADABLE, Amount, Tally, decode
from skills_eval.traces.period import Period, Stamped
from skills_eval.traces.records import Records
from skills_eval.traces.session import TELLING_LENGTH, Session, provider_error_kind
from skills_eval.traces.times import seconds

_WRAPPER = "tool_call"  # the tool through which all but the core tools are called
_NESTED_CALL = "openclaw.nested-tool.v1"
_FAILED_PROMPT = "openclaw:prompt-error"
_LONGEST_QUEUE = 3600  # seconds from a prompt's arrival until it is written down
_CLEAN_EXITS = (None, 0, "0")
_NO_CONTENT = Raw(b"[]")
_Other = list[Raw] | str | float | bool | None  # a plugin's tool may put anything there


class _Cost(Struct, gc=False):
    total: float | None = None


class _Usage(Struct, gc=False, rename="camel"):
    total_tokens: Tally | None = None
    input: Tally | None = None
    output: Tally | None = None
    cache_read: Tally | None = None
    cache_write: Tally | None = None
    cost: _Cost | Amount | None = None


class _Result(Struct, gc=False):
    details: "_Details | _Other" = None


class _Details(Struct, gc=False, rename="camel"):
    status: Any = None
    exit_code: Any = None
    error: Any = None
    is_error: Any = None
    parent_tool_call_id: Any = None
    tool: Any = None
    result: _Result | _Other = None

    def failed(self) -> bool:
        """`isError` alone misses a non-zero exit, and in older releases most failures."""
        if self.status == "error" or self.exit_code not in _CLEAN_EXITS or self.is_error is True:
            return True
        inner = self.result.details if isinstance(self.result, _Result) else None
        return isinstance(inner, _Details) and inner.failed()


class _Message(Struct, gc=False, rename="camel"):
    role: str
    content: Raw = _NO_CONTENT
    timestamp: Any = None
    provider: str | None = None
    model: str | None = None
    usage: _Usage | None = None
    stop_reason: str | None = None
    error_message: Any = None
    tool_call_id: str | None = None
    tool_name: str | None = None
    is_error: bool | None = None
    custom_type: str | None = None
    details: _Details | _Other = None


class _Block(Struct):
    text: str = ""
    id: Any = None
    arguments: Any = None


class _FailedPrompt(Struct):
    model: Any = ""
    error: Any = ""


class Event(Stamped, gc=False, rename="camel"):
    type: str
    message: _Message | None = None
    custom_type: str | None = None
    data: Raw = Raw(b"{}")
    parent_session: Any = None


def _blocks(content: Raw) -> list[_Block]:
    try:
        return decode(bytes(content), list[_Block])
    except UNREADABLE:
        return [_Block(bytes(content).decode(errors="replace"))]


class Transcript(Session):
    def __init__(self, records: Records, period: Period, damage: Damage) -> None:
        super().__init__(records)
        self._period, self._damage = period, damage
        self._last_request = _NO_CONTENT
        self._nested_failures: set[str] = set()
        self._error_counted = False  # a failed request can be written down twice

    def read(self, batches: Iterable[list[Event]]) -> None:
        forked = 0.0
        try:
            for batch in batches:
                if batch and batch[0].parent_session and batch[0].timestamp:
                    forked = seconds(batch[0].timestamp)
                events = self._period.select(batch, self._unstamped)
                if forked:  # a fork begins with a copy of its parent's events
                    events = [each for each in events if seconds(each.timestamp or 0) >= forked]
                self._follow(events)
        finally:
            self.close()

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
                if isinstance(call, _Details) and call.failed():
                    self._nested_failures.add(str(call.parent_tool_call_id))

    def _prompt(self, event: Event, message: _Message) -> None:
        time = seconds(event.timestamp or 0)
        arrived = message.timestamp  # in milliseconds
        if type(arrived) is int and (time - _LONGEST_QUEUE) * 1000 < arrived < time * 1000:
            time = arrived / 1000
        self.begin_turn(time)
        self._error_counted = False

    def _reply(self, event: Event, message: _Message) -> None:
        if message.provider == "openclaw" and message.model != "acp-runtime":
            return  # no model's reply, but the gateway's copy of what it delivered
        if usage := message.usage:
            self.tokens += usage.total_tokens or sum(
                filter(None, (usage.input, usage.output, usage.cache_read, usage.cache_write))
            )
            cost = usage.cost.total if isinstance(usage.cost, _Cost) else usage.cost
            if isinstance(cost, float) and 0 < cost < 1e9:  # an unknown price can be negative
                self.cost_usd += cost
        reason = message.stop_reason
        if reason == "error":
            self._error_counted = True
            self.provider_failed(message.model or "", str(message.error_message))
        elif reason == "aborted":  # by the user, or by the gateway's time limit
            if provider_error_kind(str(message.error_message)) == "timeout":
                self._failed_once(message.model or "", "timeout")
        else:
            self.messages += 1
            self._error_counted = False
            self._last_request = message.content
            if reason != "toolUse":
                self.end_turn(event.timestamp)

    def _failed_prompt(self, data: Raw) -> None:
        try:
            failure = decode(bytes(data), _FailedPrompt)
        except UNREADABLE:
            self._damage.skip_for("data")
            return
        error = str(failure.error)
        if "abort" not in error.lower() or provider_error_kind(error) == "timeout":
            self._failed_once(str(failure.model), error)

    def _failed_once(self, model: str, error: str) -> None:
        if not self._error_counted:
            self._error_counted = True
            self.provider_failed(model, error)

    def _result(self, message: _Message) -> None:
        tool, details = message.tool_name or "?", message.details
        failed = message.is_error or (isinstance(details, _Details) and details.failed())
        if tool == _WRAPPER:
            tool = self._wrapped_tool(message)
            failed = failed or message.tool_call_id in self._nested_failures
        self._records.tool_calls[tool] += 1
        if not failed:
            self.tool_succeeded(tool)
            return
        error = " ".join(block.text for block in _blocks(message.content))
        if isinstance(details, _Details):
            error = str(details.error or error)[:TELLING_LENGTH]
            error = f"exit code: {error}" if details.exit_code not in _CLEAN_EXITS else error
        self.tool_failed(tool, error)

    def _wrapped_tool(self, result: _Message) -> str:
        called = result.details.tool if isinstance(result.details, _Details) else None
        if isinstance(called, dict) and "name" in called:
            return str(called["name"])
        for block in _blocks(self._last_request):
            if block.id == result.tool_call_id and isinstance(block.arguments, dict):
                return str(block.arguments.get("id", _WRAPPER))
        return _WRAPPER
