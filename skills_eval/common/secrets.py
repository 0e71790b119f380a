"""Keeps keys and tokens out of everything that is stored or printed."""

import os
import re
from typing import Any, TypeVar

import msgspec

T = TypeVar("T")

MASK = "[redacted]"
# Local servers are given placeholders such as "ollama" or "EMPTY": masking those would garble text.
_SHORTEST_SECRET = 8
_SECRET_NAME = re.compile(r"(?:^|_)(?:API_?KEY|KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)
_known: tuple[str, ...] = ()


def remember(secret: str) -> None:
    """Whoever reads a key or token calls this before using it."""
    global _known
    if len(secret) >= _SHORTEST_SECRET and secret.isprintable():
        # It can come back inside JSON, or in the lower case in which graders quote a reply.
        forms = {secret, secret.lower(), msgspec.json.encode(secret).decode()[1:-1]}
        _known = tuple(sorted({*_known, *forms}, key=len, reverse=True))


def remember_environment() -> None:
    """An unconfined agent can echo any of the user's keys, not just the ones that we read."""
    for name, value in os.environ.items():
        # A plain word or number, such as "postgres", would be masked wherever a task uses it.
        if _SECRET_NAME.search(name) and not (len(value) < 16 and re.fullmatch(r"\D+|\d+", value)):
            remember(value.strip())


def redact(text: str) -> str:
    for secret in _known:
        text = text.replace(secret, MASK)
    return text


def _redact_within(value: Any) -> Any:
    if isinstance(value, dict):
        return {_redact_within(key): _redact_within(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_redact_within(item) for item in value]
    return redact(value) if isinstance(value, str) else value


def redacted(record: T) -> T:
    """A struct with every text in it redacted."""
    encoded = msgspec.json.encode(record) if _known else b""
    if not any(secret.encode() in encoded for secret in _known):
        return record
    return msgspec.convert(_redact_within(msgspec.to_builtins(record)), type(record))
