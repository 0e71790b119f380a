"""Measures how much two texts, in English or Chinese, have in common."""

import re
from itertools import pairwise

_COMMON = """
    a about an and any are as ask at be by can could do does for from give has have how i if in is
    it its just me much my need of on one or our please that the their them this to us use want was
    we what when where which who will with would you your
"""
_COMMON_WORDS = frozenset(_COMMON.split())
_COMMON_CHINESE = re.compile("我们|咱们|用户|使用|帮我|一下|什么|[的了是在和或给把吗呢我你请]")


def terms(text: str) -> set[str]:
    """Returns the stems of a text's English words, and its pairs of Chinese characters."""
    words = set(re.findall(r"[a-z]{2,}", text.lower())) - _COMMON_WORDS
    stems = {re.sub(r"(?<=...)(?:ing|e[ds]|s|e)$", "", word) for word in words}
    runs = re.findall(r"[一-鿿]+", _COMMON_CHINESE.sub(" ", text))
    return stems | {one + other for run in runs for one, other in pairwise(run)}


def overlap(one: str, other: str) -> int:
    return len(terms(one) & terms(other))
