"""Tells, from an agent's dying words, that its provider failed and not the agent itself."""

import re

from skills_eval.model.errors import TrialError

_STATUS = r"(?:401|402|429|5\d\d)"
_OUTAGE = re.compile(
    rf"(?:HTTP|status|status[ _]code|error code|API error)\W{{1,3}}{_STATUS}\b"
    rf"|HTTP ?(?:Status)?Error\b.{{0,30}}\b{_STATUS}\b"
    r"|rate.?limit|too many requests|overloaded|service unavailable|bad gateway"
    r"|InternalServerError|AuthenticationError|(?:invalid|incorrect|missing) (?:x-)?api.?key"
    r"|insufficient.(?:quota|balance)|quota exceeded|usage limit|credit balance"
    r"|connect(?:ion)? ?(?:error|refused|reset)|ECONN(?:REFUSED|RESET)|ENOTFOUND|余额不足|限流",
    re.IGNORECASE,
)


def raise_if_outage(last_words: str) -> None:
    if _OUTAGE.search(last_words):
        raise TrialError(last_words)
