"""Masks keys, tokens and passwords in everything that is stored or printed."""

import json
import os
import re
from collections.abc import Iterator
from functools import cache
from typing import Any, Literal, TypeVar, get_origin
from urllib.parse import quote, unquote

import msgspec

T = TypeVar("T")

MASK = "[redacted]"
_SHORTEST_KEY, _SHORTEST_PASSWORD, _SHORTEST_LINE = 8, 6, 16
_PASSWORD_NAME = re.compile(r"PASS(?:WORD|WD|PHRASE|CODE)|(?:^|_|SSH|DB|PG)(?:PASS|PW|PIN)\b|_PWD")
_KEY_NAME = re.compile(r"(?:KEY|TOKEN|SECRET|CREDENTIAL)S?\b|\b(?:AUTH\b|PAT\b|BEARER|COOKIE)")
# These name where a secret is kept, or how it is used.
_ABOUT_A_SECRET = re.compile(r"_(?:FILE|PATH|DIR|URL|URI|SOCK|ENV|NAME|USER|TYPE|ID|HOST)$")
_LABEL_NAME = re.compile(r"(?:PROJECT|CACHE|ISSUE|SPACE|SORT|PARTITION)_KEY$")
# Local servers take any word as a key. Masking such a word would garble ordinary text.
_PLAIN_WORDS = re.compile(r"[a-z -]{,15}|[A-Z]{,15}")
_USUAL_PASSWORDS = {"password", "postgres", "secret", "example", "changeme", "default", "required"}
_IN_A_VALUE = re.compile(
    r"://[^/\s:@]*:(\S+)@|\b(?:password|pwd|token|api_?key|accountkey)=([^\s;&]+)", re.IGNORECASE
)
_IN_ANY_TEXT = re.compile(
    r"(://[^/\s:@]{,200}:)[^/\s\"]{1,200}(?=@[\w\[])"
    r"|(-----BEGIN [A-Z ]{,20}PRIVATE KEY-----)(?:[\w\s+/=:,\\]|-(?!-))+"
)
_HINTS = (b"://", b"PRIVATE KEY-----")
# Fields by which records are found, paired and ordered. Every other string is text.
_STRUCTURE = frozenset(
    """id run_id baseline_run_ids regraded_from timestamp version suite suite_file digest asked
    graded dimension family code type tool_call_id critical_failures flaky_tasks other_cases broken
    undecided edited removed system_changed""".split()  # noqa: SIM905
)
_known: tuple[str, ...] = ()


def _spellings(secret: str) -> Iterator[str]:
    """Yields the forms in which a secret can come back: in JSON, in a URL, in lower case."""
    yield from (secret, secret.lower(), quote(secret, safe="", errors="replace"))
    yield from (json.dumps(secret, ensure_ascii=flag)[1:-1] for flag in (False, True))
    lines = re.split(r"[\r\n]|\\n", secret)
    yield from (s.strip() for s in lines if len(s) >= _SHORTEST_LINE and not s.startswith("-----"))


def remember(secret: str, shortest: int = _SHORTEST_KEY) -> None:
    """Masks `secret` from now on. Whoever reads a key or token calls this before using it."""
    global _known
    if len(secret) >= shortest:
        _known = tuple(sorted({*_known, *_spellings(secret)}, key=len, reverse=True))


def _remember_password(password: str) -> None:
    if password.lower() not in _USUAL_PASSWORDS:
        remember(password, _SHORTEST_PASSWORD)


def _remember_variable(name: str, value: str) -> None:
    for in_url, assigned in _IN_A_VALUE.findall(value):
        for spelling in {in_url or assigned, unquote(in_url or assigned)}:
            _remember_password(spelling)
    if _ABOUT_A_SECRET.search(name) or (_LABEL_NAME.search(name) and len(value) < _SHORTEST_LINE):
        return
    words = re.sub(r"[_\d]", " ", name)
    if _PASSWORD_NAME.search(name) or _PASSWORD_NAME.search(words):
        _remember_password(value)
    elif _KEY_NAME.search(words) and not _PLAIN_WORDS.fullmatch(value):
        remember(value)


def remember_environment() -> None:
    """Masks the secrets in the environment, as an unconfined agent can echo any of them."""
    for name, value in os.environ.items():
        _remember_variable(name.upper(), value.strip())


def redact(text: str) -> str:
    """Returns the text with known secrets, passwords in URLs and private keys masked."""
    for secret in _known:
        text = text.replace(secret, MASK)
    if "://" in text or "PRIVATE KEY-----" in text:
        text = _IN_ANY_TEXT.sub(lambda found: (found[1] or found[2]) + MASK, text)
    return text


def holds_secret(content: bytes) -> bool:
    """Tells whether a known secret is in the content."""
    return any(secret.encode(errors="replace") in content for secret in _known)


@cache
def _text_fields(kind: type[msgspec.Struct]) -> list[str]:
    return [
        field.name
        for field in msgspec.structs.fields(kind)
        if field.name not in _STRUCTURE and get_origin(field.type) is not Literal
    ]


def _masked(value: Any, keys_too: bool = False) -> Any:
    if isinstance(value, str):
        return redact(value)
    if isinstance(value, msgspec.Struct):
        # The keys of a tool call's arguments are the agent's words. Other keys are our names.
        texts = {n: _masked(getattr(value, n), n == "arguments") for n in _text_fields(type(value))}
        return msgspec.structs.replace(value, **texts)
    if isinstance(value, dict):
        return {_masked(k) if keys_too else k: _masked(v, keys_too) for k, v in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(_masked(item, keys_too) for item in value)
    if keys_too and isinstance(value, int) and str(value) in _known:
        return MASK
    return value


def redacted(record: T) -> T:
    """Returns a struct with its text masked. Ids, times and other structure stay as they are."""
    encoded = msgspec.json.encode(record)
    signs = (*_HINTS, *(secret.encode(errors="replace") for secret in _known))
    return _masked(record) if any(sign in encoded for sign in signs) else record
