"""Finds times of day, in English and Chinese."""

import re
from datetime import time

from skills_eval.grading.reading.numbers import Hit
from skills_eval.grading.reading.numerals import han_number

_COUNT = r"(?:(?<!\d)\d\d?|[零〇一二两三四五六七八九十]{1,3})"
_PERIOD = r"(?:(?P<period>凌晨|早上|早晨|清晨|上午|中午|下午|傍晚|晚上|晚|夜里|夜间) ?)?"
_HALF = r" ?(?P<half>[ap])\.?m\b(?:\.(?! (?-i:[A-Z][a-z])))?"
_TIMES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_PERIOD}(?<!\d)(?<!\d:)(?<!utc[+-])(?<!gmt[+-])(?<!\+)(?P<hour>\d\d?):(?P<minute>\d\d)"
        rf"(?::\d\d)?(?!\d)(?:{_HALF}| in the (?P<part>afternoon|evening))?",
        rf"(?<![\d:])(?P<hour>\d\d?)(?:\.(?P<minute>\d\d))?{_HALF}",
        rf"{_PERIOD}(?P<hour>{_COUNT}) ?[点时](?!区|间)"
        rf"(?: ?(?P<minute>半|[一三]刻|{_COUNT})(?: ?分)?|整)?",
        r"\b(?P<hour>noon|midday|midnight)\b",
    )
]
_NAMED = {"noon": 12, "midday": 12, "midnight": 0, "半": 30, "一刻": 15, "三刻": 45}
_AFTERNOON = {"p", "afternoon", "evening", "下午", "傍晚", "晚上", "晚"}


def _count(text: str) -> int:
    text = text.casefold()
    return _NAMED[text] if text in _NAMED else int(han_number(text))


def find_times(text: str) -> list[Hit[time]]:
    """Returns the times of day in the text, in order."""
    hits: list[Hit[time]] = []
    found = (match for pattern in _TIMES for match in pattern.finditer(text))
    for match in sorted(found, key=lambda match: (match.start(), -match.end())):
        parts = match.groupdict()
        hour, minute = _count(parts["hour"]), _count(parts.get("minute") or "0")
        period = (parts.get("half") or parts.get("period") or parts.get("part") or "").lower()
        if period in ("a", "凌晨", "晚上", "夜里", "夜间") and hour == 12:
            hour = 0
        elif hour < 12 and (
            period in _AFTERNOON or (period == "中午" and hour < 3) or ("夜" in period and hour > 6)
        ):
            hour += 12
        if hour <= 24 and minute < 60 and (not hits or match.start() >= hits[-1].end):
            hits.append(Hit(*match.span(), time(hour % 24, minute)))
    return hits
