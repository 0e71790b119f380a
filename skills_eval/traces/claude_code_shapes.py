"""The fields that we read of Claude Code's transcripts. All others are skipped, not parsed."""

from typing import Any

from msgspec import Raw, Struct
from msgspec import field as struct_field

from skills_eval.traces.decoding import Amount, Tally
from skills_eval.traces.period import Stamped

_NOTHING = Raw(b"")


class _Usage(Struct, gc=False):
    input_tokens: Tally | None = None
    output_tokens: Tally | None = None
    cache_creation_input_tokens: Tally | None = None
    cache_read_input_tokens: Tally | None = None


class Block(Struct, gc=False):
    type: str = ""
    text: Raw = _NOTHING
    id: str | None = None
    name: str | None = None
    tool_use_id: str | None = None
    is_error: bool | None = None
    content: Raw = _NOTHING
    input: Raw = _NOTHING


class Message(Struct, gc=False):
    id: str | None = None
    model: str | None = None
    content: list[Block] | str | None = None
    usage: _Usage | None = None


class Row(Stamped, gc=False, rename="camel"):
    type: str
    subtype: Any = None
    uuid: Raw = _NOTHING
    cwd: Any = None
    message: Message | str | None = None
    is_sidechain: bool | None = None
    is_meta: bool | None = None
    is_synthetic: bool | None = None  # `isMeta`, in the output of `claude -p`
    is_compact_summary: bool | None = None
    is_api_error_message: bool | None = None
    error: Raw = _NOTHING
    cost_usd: Amount | None = struct_field(default=None, name="costUSD")
    session_id: Any = None
    total_cost_usd: Amount | None = struct_field(default=None, name="totalCostUSD")
    start_time: Any = None  # these two in milliseconds
    total_duration: Any = None
