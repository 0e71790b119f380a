"""Runs a user's regular expression within limits."""

import re
from functools import lru_cache
from typing import Any

from skills_eval.common.text import clip
from skills_eval.model.errors import TrialError

TIME_LIMIT_SECONDS = 2.0
MAX_REPEATS = 100_000  # the compiler unrolls counted repeats, and takes memory for each


def _repeats(pattern: str) -> int:
    """Returns how many copies the most deeply repeated part of a pattern is unrolled into."""
    groups, last = [1], 1
    for count, token in re.findall(r"\{(\d{1,12})[,}]|(\\.|\[[^\]]{1,200}\]|.)", pattern):
        if count:
            last *= max(int(count), 1)
        elif token == "(":
            groups.append(1)
        elif token == ")" and len(groups) > 1:
            last = groups.pop()
        elif token != "}" and not token.isdigit():
            last = 1
        groups[-1] = max(groups[-1], last)
    return max(groups)


@lru_cache(maxsize=4096)
def compiled(pattern: str, ignore_case: bool = False) -> Any:
    """Returns the compiled pattern. Raises ValueError for a bad one."""
    import regex

    if _repeats(pattern) > MAX_REPEATS:
        raise ValueError(f"the regex repeats a part over {MAX_REPEATS:,} times; use + or *")
    try:
        return regex.compile(pattern, regex.IGNORECASE if ignore_case else 0)
    except (regex.error, RecursionError) as error:
        raise ValueError(f"`{clip(pattern)}` is not a valid regex ({error})") from None


def matches(pattern: str, text: str, ignore_case: bool = False) -> bool:
    """Returns whether the pattern is found. Raises TrialError past the time limit."""
    try:
        return bool(compiled(pattern, ignore_case).search(text, timeout=TIME_LIMIT_SECONDS))
    except (TimeoutError, MemoryError):
        raise TrialError(
            f"the regex `{clip(pattern)}` ran for over {TIME_LIMIT_SECONDS:g} s on this reply; "
            "simplify its nested repeats"
        ) from None
