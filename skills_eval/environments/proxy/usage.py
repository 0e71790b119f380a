"""Reads token counts and errors from Chat Completions, Responses and Anthropic Messages replies."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import orjson

from skills_eval.model.transcript import Usage


@dataclass(frozen=True, slots=True)
class Rates:
    """US dollars for a million tokens. Cached tokens with no rate of their own cost `input`."""

    input: float
    output: float
    cache_read: float | None = None
    cache_write: float | None = None


@dataclass(frozen=True, slots=True)
class Tokens:
    """One call's tokens. `input` includes those that were read from or written to the cache."""

    input: int
    output: int
    cache_read: int = 0
    cache_write: int = 0

    def cost(self, rates: Rates) -> float:
        cached = ((self.cache_read, rates.cache_read), (self.cache_write, rates.cache_write))
        own_rate = [(count, rate) for count, rate in cached if rate is not None]
        plain = max(0, self.input - sum(count for count, _ in own_rate))
        parts = [(plain, rates.input), (self.output, rates.output), *own_rate]
        return sum(count * rate for count, rate in parts) / 1e6


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _count(fields: dict[str, Any], *names: str) -> int:
    counts = (fields.get(name) for name in names)
    return next((count for count in counts if isinstance(count, int) and count > 0), 0)


class ReplyReader:
    """Collects what one reply says about itself, from a whole JSON body or from its events."""

    def __init__(self) -> None:
        self.model = ""
        self.error = b""  # the JSON of an error that the reply reports
        self._counts: dict[str, Any] = {}

    def read_events(self, lines: bytes) -> None:
        """Reads whole lines of a server-sent event stream."""
        for line in lines.splitlines():
            if line.startswith(b"data:"):
                self.read_json(line[5:])

    def read_json(self, content: bytes) -> None:
        with suppress(orjson.JSONDecodeError):
            event = _object(orjson.loads(content))
            # Responses wraps the reply in `response`, and Anthropic's first event in `message`.
            body = _object(event.get("response")) or _object(event.get("message")) or event
            self.model = str(body.get("model") or self.model)
            # Counts are running totals, and a later event may leave out what an earlier one gave.
            for name, count in _object(body.get("usage")).items():
                self._counts[name] = count or self._counts.get(name)
            if body.get("error") or event.get("type") == "error":
                self.error = orjson.dumps(body)

    def tokens(self) -> Tokens | None:
        """Returns None if the reply gave no counts."""
        counts = self._counts
        if not counts:
            return None
        details = _object(counts.get("prompt_tokens_details") or counts.get("input_tokens_details"))
        read = _count(counts, "cache_read_input_tokens")
        written = _count(counts, "cache_creation_input_tokens")
        # Anthropic counts cached tokens beside the input; OpenAI's two APIs count them inside it.
        beside = 0 if details else read + written
        return Tokens(
            _count(counts, "prompt_tokens") or _count(counts, "input_tokens") + beside,
            _count(counts, "completion_tokens", "output_tokens"),
            read or _count(details, "cached_tokens") or _count(counts, "prompt_cache_hit_tokens"),
            written or _count(details, "cache_write_tokens"),
        )

    def usage(self, rates: Rates | None) -> Usage | None:
        """Returns the tokens with their cost: at `rates`, or else as the provider billed them."""
        tokens = self.tokens()
        if tokens is None:
            return None
        billed = self._counts.get("cost")
        billed = billed if isinstance(billed, int | float) and billed > 0 else None
        return Usage(tokens.input, tokens.output, tokens.cost(rates) if rates else billed)
