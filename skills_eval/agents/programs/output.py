"""What one turn of a program said and did."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal

import orjson

from skills_eval.model.transcript import Message


@dataclass(slots=True)
class TurnOutput:
    messages: list[Message] = field(default_factory=list)  # each call is followed by its result
    failed_calls: set[str] = field(default_factory=set)  # by id
    finished: bool = False  # if so, the last message is the reply
    problem: str = ""  # the program's own account of why it did not finish
    session_id: str = ""
    version: str = ""
    model: str = ""
    skills_used: list[str] = field(default_factory=list)
    cost_usd: float | None = None  # by the program's own price list
    cut_short: Literal["truncated", "filtered", ""] = ""
    calls_visible: bool = True

    def finish(self) -> None:
        """Marks the turn as finished, with an empty reply if it ended on a tool's result."""
        self.finished = True
        if not self.messages or self.messages[-1].role != "assistant":
            self.messages.append(Message("assistant"))


def events_in(text: str) -> Iterator[dict[str, Any]]:
    """Yields the JSON objects among the lines. A launcher or a warning may print other lines."""
    for line in text.split("\n"):
        with suppress(orjson.JSONDecodeError):
            if isinstance(event := orjson.loads(line), dict):
                yield event
