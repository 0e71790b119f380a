"""Turns the events of one conversation into records, the same way for every kind of agent."""

import re
from datetime import datetime

from skills_eval.traces.records import ProviderError, Records, ToolFailure
from skills_eval.traces.times import seconds

# An error's text can quote a conversation, so only its kind is kept. The first match decides.
_TOOL_KINDS = {
    "unknown_tool": ("no such tool", "unknown tool"),
    "bad_arguments": ("validationerror", "validation failed", "invalid arg", "missing required"),
    "edit_mismatch": ("could not find the exact text", "string to replace", "has not been read"),
    "denied": ("permission", "denied", "not allowed", "rejected", "doesn't want to proceed"),
    "timeout": ("timed out", "timeout"),
    "not_found": ("not found", "no such file", "enoent", "does not exist"),
    "exit_code": ("exit code", "exited with code"),
}
_PROVIDER_KINDS = {
    "rate_limit": r"\b429\b|rate.?limit|limit reached|usage limit|quota|credit balance|billing",
    "refused_key": r"\b40[13]\b|authenticat|unauthorized|api.?key",
    "timeout": r"\b(?:408|504)\b|timed ?out|timeout",
    "outage": r"\b5\d\d\b|overloaded|server.error|connection|econn|socket",
    "bad_request": r"\b4\d\d\b|too long|context.length|invalid.request",
}
TELLING_LENGTH = 300  # characters of an error that are looked at


def tool_error_kind(text: str) -> str:
    if text.startswith("tool ") and text.endswith(" not found"):
        return "unknown_tool"
    for kind, phrases in _TOOL_KINDS.items():
        for phrase in phrases:
            if phrase in text:
                return kind
    return "other"


def provider_error_kind(text: str) -> str:
    text = text[:TELLING_LENGTH].lower()
    return next(
        (kind for kind, words in _PROVIDER_KINDS.items() if re.search(words, text)), "other"
    )


class Session:
    """Call `close` at the end. Times are as a transcript has them."""

    def __init__(self, records: Records) -> None:
        self._records = records
        self.messages = 0
        self.tokens = 0
        self.cost_usd = 0.0
        self._turns = 0
        self._asked: datetime | float | None = None
        self._latencies: list[float] = []
        self._failed: dict[str, int] = {}  # tool: `messages` when it failed in this turn
        self._retried: set[str] = set()

    def begin_turn(self, time: datetime | float) -> None:
        self.end_turn()
        self._turns += 1
        self._asked = time

    def end_turn(self, answered: datetime | float | None = None) -> None:
        """Only a turn with an answer has a latency: failing fast earns nothing."""
        if answered and self._asked:
            wait = seconds(answered) - seconds(self._asked)
            if wait >= 0:
                self._latencies.append(round(wait * 1000, 0))
        self._asked = None
        if self._failed:
            self._failed.clear()
            self._retried.clear()

    def tool_succeeded(self, tool: str) -> None:
        if tool in self._failed and self._is_retry(tool):
            self._records.counts["tool_recoveries"] += 1
            del self._failed[tool]
            self._retried.remove(tool)

    def tool_failed(self, tool: str, error: str) -> None:
        error = error[:TELLING_LENGTH].lower()
        fingerprint = hash(error.encode(errors="replace").translate(None, b"0123456789"))
        self._records.tool_failures[ToolFailure(tool, tool_error_kind(error), fingerprint)] += 1
        self._failed.setdefault(tool, self.messages)
        self._is_retry(tool)

    def _is_retry(self, tool: str) -> bool:
        """Counts the first. A call made in parallel with the failed one is no answer to it."""
        retry = self.messages > self._failed[tool]
        if retry and tool not in self._retried:
            self._retried.add(tool)
            self._records.counts.update(tool_retries=1, tool_recoveries=0)
        return retry

    def provider_failed(self, model: str, error: str) -> None:
        self._records.provider_errors[ProviderError(model, provider_error_kind(error))] += 1

    def close(self) -> None:
        if self._turns or self.messages or self.tokens:
            counts = self._records.counts
            counts.update(turns=self._turns, model_messages=self.messages)
            if self.tokens:  # some providers report no usage
                counts["total_tokens"] += self.tokens
            self._records.cost_usd += self.cost_usd
            self._records.add_latencies(self._latencies)
