"""Says whether two instruction files apply to the same files, by their `applyTo` or `globs`."""

import re
from functools import lru_cache
from itertools import product

_PATTERN = re.compile(r"(?:\{[^{}]*\}|[^\s,\"'])+")
_LAST_CHOICE = re.compile(r"\{([^{}]*)\}(?=[^{}]*$)")
_WILDCARD = re.compile(r"[*?]+|\[[^\[\]]*\]|\{[^{}]*\}")
_MOST_PATTERNS = 100

Ends = tuple[str, str]  # a pattern's text before its first wildcard, and after its last
_ANY_FILE: Ends = ("", "")


@lru_cache(maxsize=4096)
def _ends(patterns: str) -> list[Ends]:
    found = []
    for pattern in _PATTERN.findall(patterns.lower().strip("[]")):
        head, *choice = _LAST_CHOICE.split(pattern.removeprefix("./").lstrip("/"))
        options, tail = choice or ("", "")
        for option in options.split(","):
            literals = _WILDCARD.split(head + option.strip() + tail)
            found.append((literals[0], literals[-1]))
    return found if 0 < len(found) <= _MOST_PATTERNS else [_ANY_FILE]


def _meet(one: Ends, other: Ends) -> bool:
    starts = one[0].startswith(other[0]) or other[0].startswith(one[0])
    return starts and (one[1].endswith(other[1]) or other[1].endswith(one[1]))


def could_share_a_file(ours: str, theirs: str) -> bool:
    """Returns whether one path could match both lists. An empty list matches every path."""
    return any(_meet(*pair) for pair in product(_ends(ours), _ends(theirs)))


def name_the_same_files(ours: str, theirs: str) -> bool:
    """Returns whether both single out the same kind of file or folder, as `**` does not."""
    return any(
        _meet(one, other) and any(a and b for a, b in zip(one, other, strict=True))
        for one, other in product(_ends(ours), _ends(theirs))
    )
