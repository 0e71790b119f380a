"""The fields that we read of OpenClaw's transcript events. All others are skipped, not parsed."""

from typing import Any

from msgspec import Raw, Struct

from skills_eval.traces.decoding import Amount, Tally
from skills_eval.traces.period import Stamped

CLEAN_EXITS = (None, 0, "0")
NO_CONTENT = Raw(b"[]")
_Other = list[Raw] | str | float | bool | None  # a plugin's tool may put anything there


class Cost(Struct, gc=False):
    total: float | None = None


class _Usage(Struct, gc=False, rename="camel"):
    total_tokens: Tally | None = None
    input: Tally | None = None
    output: Tally | None = None
    cache_read: Tally | None = None
    cache_write: Tally | None = None
    cost: Cost | Amount | None = None


class _Result(Struct, gc=False):
    details: "Details | _Other" = None


class Details(Struct, gc=False, rename="camel"):
    status: Any = None
    exit_code: Any = None
    error: Any = None
    is_error: Any = None
    parent_tool_call_id: Any = None
    tool: Any = None
    result: _Result | _Other = None

    def failed(self) -> bool:
        """Returns whether the call failed. `isError` alone misses most failures."""
        if self.status == "error" or self.exit_code not in CLEAN_EXITS or self.is_error is True:
            return True
        inner = self.result.details if isinstance(self.result, _Result) else None
        return isinstance(inner, Details) and inner.failed()


class EventMessage(Struct, gc=False, rename="camel"):
    role: str
    content: Raw = NO_CONTENT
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
    details: Details | _Other = None


class FailedPrompt(Struct):
    model: Any = ""
    error: Any = ""


class Event(Stamped, gc=False, rename="camel"):
    type: str
    message: EventMessage | None = None
    custom_type: str | None = None
    data: Raw = Raw(b"{}")
    parent_session: Any = None
