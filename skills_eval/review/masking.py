"""Masks the secrets in text from logs, most of which are in no variable of this process."""

import re
from typing import Any

from skills_eval.common.secrets import MASK, redact
from skills_eval.reports.blocks import abridged

_NAME = (
    r"(?:api[_-]?key|(?:access|secret|private)[_-]?key|secret|token|passw(?:or)?d|密码|密钥|口令)"
)
_SECRET_NAME = re.compile(rf"{_NAME}$|^authorization$", re.IGNORECASE)
_BY_SHAPE = re.compile(
    r"(?<![A-Za-z0-9])(?:(?:[sr]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|hf_|npm_|AIza)"
    r"(?=[\w-]{0,40}[\dA-Z])[\w-]{16,}"
    r"|(?:AKIA|ASIA|LTAI)[A-Za-z0-9]{12,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"
    r"|\d{8,10}:AA[\w-]{30,})",
    re.ASCII,
)
_BY_LABEL = re.compile(
    rf"""({_NAME}\\?["']? ?(?:[:=：]|是|为) ?\\?["']?"""
    r"""|\b(?:password is|Bearer|Authorization: Basic) )"""
    r"""(?!(?-i:[A-Z]?[a-z]{1,15})\b(?![-.!@#$%_+]\w)|\[redacted)"""
    r"""[!#-&*-+\--:<-\[^-z~]{6,}"""
    r"""|(passw(?:or)?d\\?["']?(?:=\\?["']?|: ?\\?["']))[a-z]{4,}""",
    re.IGNORECASE | re.ASCII,
)


def masked(text: str) -> str:
    """Returns the text without known secrets, keys of a known shape, or labelled passwords."""
    text = _BY_SHAPE.sub(MASK, redact(text.encode(errors="replace").decode()))
    return _BY_LABEL.sub(lambda found: (found[1] or found[2]) + MASK, text)


def excerpt(text: str, limit: int) -> str:
    """Returns the masked start and end of a text. No cut leaves a part of a key unmasked."""
    return abridged(masked(abridged(redact(text), limit + 1500)), limit)


def masked_value(value: Any) -> Any:
    """Returns a JSON value with each of its texts masked."""
    if isinstance(value, dict):
        return {
            key: MASK if isinstance(item, str) and _SECRET_NAME.search(key) else masked_value(item)
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [masked_value(item) for item in value]
    return masked(value) if isinstance(value, str) else value
