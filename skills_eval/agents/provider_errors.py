"""Reads the error that an endpoint reports, in any of the forms that providers use."""

import re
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
_REQUEST_CODES = {"invalid_request_error", "context_length_exceeded", *POLICY_CODES}
# Whole messages of providers that give these errors no code of their own.
_NO_BALANCE = re.compile(r"Your credit balance is too low|Insufficient Balance|余额不足", re.I)
_POLICY_MESSAGE = re.compile(r"Content Exists Risk|Output blocked by content filtering policy")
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
        fields = _error_fields(body)
        self.body = body
        self.message = clip(str(fields.get("message") or body or "no explanation"), 300)
        super().__init__(f"HTTP {http_status}: {self.message}")
        codes = [str(fields.get(name)).lower() for name in ("code", "type")]
        metadata = fields.get("metadata")
        flagged = isinstance(metadata, dict) and "flagged_input" in metadata  # OpenRouter
        self.is_policy = flagged or bool(
            POLICY_CODES.intersection(codes) or _POLICY_MESSAGE.match(self.message)
        )
        self.status = self._status(http_status, codes)
        self.retry_after = retry_after or _wait_in(body[:10_000])

    def _status(self, http_status: int, codes: list[str]) -> int:
        if http_status >= 500:
            return http_status
        if _NO_BALANCE.match(self.message):
            return 402
        known = next((_STATUS_OF_CODE[code] for code in codes if code in _STATUS_OF_CODE), 0)
        if http_status != 200:
            return known if known and http_status != 413 else http_status
        if re.fullmatch(r"[45]\d\d", codes[0]):
            return known or int(codes[0])
        return known or (400 if _REQUEST_CODES.intersection(codes) else 200)


def _wait_in(body: str) -> float:
    """Returns the seconds to wait that an error's body asks for, or 0."""
    asked = _WAIT.search(body)
    parts = _DURATION.findall(asked[1]) if asked else []
    return sum(float(number) * _SECONDS[unit.lower()] for number, unit in parts)
