"""Reads the error that an endpoint reports, in any of the forms that providers use."""

import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any

import orjson

from skills_eval.common.text import clip

POLICY_CODES = {
    *("content_filter", "content_policy_violation", "invalid_prompt", "bio_policy"),
    *("cyber_policy", "moderation_blocked", "data_inspection_failed", "1301"),
}
# The status that each code stands for, where it comes under a 400 or inside a 200.
_STATUS_OF_CODE = {
    **dict.fromkeys(("invalid_api_key", "api_key_invalid", "authentication_error"), 401),
    **dict.fromkeys(("insufficient_quota", "insufficient_user_quota", "billing_error"), 402),
    **dict.fromkeys(("billing_hard_limit_reached", "credit_balance_exhausted"), 402),
    **dict.fromkeys(("exceeded_current_quota_error", "arrearage", "1113"), 402),
    **dict.fromkeys(("model_not_found", "model_decommissioned"), 404),
    **dict.fromkeys(("rate_limit_exceeded", "rate_limit_error"), 429),
}
_SERVER_CODES = {"server_error", "api_error", "overloaded_error"}
_REQUEST_CODES = {"invalid_request_error", "context_length_exceeded", *POLICY_CODES}
# Whole messages of providers that give these errors no code of their own.
_NO_BALANCE = re.compile(r"Your credit balance is too low|Insufficient Balance|余额不足", re.I)
_POLICY_MESSAGE = re.compile(r"Content Exists Risk|Output blocked by content filtering policy")
# Providers have no code for these, so the message of a rejection is read.
_NO_TOOLS = re.compile(
    r"(not|n't|found that) support\w* (tool|function)"
    r"|(tool|function)[^.]{0,40}(not supported|requires --)"
    r"|(unsupported|unknown|unrecognized)[^.]{0,40}\btools\b",
    re.I,
)
_STREAM_ONLY = re.compile(
    r"only supports? stream|non-stream|enable the stream|stream\w*\W{1,3}(must be|is required)",
    re.I,
)
_NO_MODEL = re.compile(r"model[^.]{0,80}not (exist|found)|(invalid|unknown) model\b", re.I)
_WAIT = re.compile(r'(?:try again in|retry (?:in|after)|"retryDelay": ?") ?(\d[\d. a-z]*)', re.I)
_DURATION = re.compile(r"(\d{1,9}(?:\.\d+)?) ?(ms|milli|[hms])", re.I)
_SECONDS = {"h": 3600, "m": 60, "s": 1, "ms": 0.001, "milli": 0.001}


def _error_fields(body: str) -> dict[str, Any]:
    with suppress(orjson.JSONDecodeError):
        parsed = orjson.loads(body)
        parsed = parsed[0] if parsed and isinstance(parsed, list) else parsed  # Gemini
        if isinstance(parsed, dict):
            error = parsed.get("error") or parsed
            return error if isinstance(error, dict) else {"message": error}
    return {}


class ProviderError(Exception):
    """An error from an endpoint. `status` is what it amounts to, and 200 if that is unknown."""

    def __init__(self, http_status: int, body: str, retry_after: float = 0.0) -> None:
        self.answer = http_status, body
        fields = _error_fields(body)
        self.message = clip(str(fields.get("message") or body or "no explanation"), 300)
        super().__init__(f"HTTP {http_status}: {self.message}")
        self._parameter = str(fields.get("param"))
        codes = [str(fields.get(name)).lower() for name in ("code", "type")]
        metadata = fields.get("metadata")
        flagged = isinstance(metadata, dict) and "flagged_input" in metadata  # OpenRouter
        self.is_policy = flagged or bool(
            POLICY_CODES.intersection(codes) or _POLICY_MESSAGE.match(self.message)
        )
        self.status = self._status(http_status, codes)
        self.retry_after = retry_after or _wait_in(body[:10_000])

    @property
    def rejects_tools(self) -> bool:
        return bool(_NO_TOOLS.search(self.message))

    @property
    def rejects_model(self) -> bool:
        return bool(_NO_MODEL.search(self.message))

    @property
    def needs_stream(self) -> bool:
        return bool(_STREAM_ONLY.search(self.message))

    def first_named(self, parameters: Collection[str]) -> str | None:
        """Returns the parameter that the error is about, if it is one of `parameters`."""
        words = [self._parameter, *re.findall(r"\w+", self.message)]
        return next((word for word in words if word in parameters), None)

    def rejects_parameter_with_tools(self, parameters: Collection[str]) -> bool:
        """Says whether one of `parameters`, other than a token limit, cannot go with tools."""
        named = self.first_named(parameters)
        return bool(named and "tokens" not in named and re.search(r"\btools?\b", self.message))

    def _status(self, http_status: int, codes: list[str]) -> int:
        if http_status >= 500:
            return http_status
        if _NO_BALANCE.match(self.message):
            return 402
        known = next((_STATUS_OF_CODE[code] for code in codes if code in _STATUS_OF_CODE), 0)
        if http_status != 200:
            return known if known and http_status != 413 else http_status  # no wait mends a 413
        if re.fullmatch(r"[45]\d\d", codes[0]):
            return known or int(codes[0])
        if _SERVER_CODES.intersection(codes):
            return known or 500
        return known or (400 if _REQUEST_CODES.intersection(codes) else 200)


def _wait_in(body: str) -> float:
    """Returns the seconds to wait that an error's body asks for, or 0."""
    asked = _WAIT.search(body)
    parts = _DURATION.findall(asked[1]) if asked else []
    return sum(float(number) * _SECONDS[unit.lower()] for number, unit in parts)
