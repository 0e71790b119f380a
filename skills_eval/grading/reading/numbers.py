"""Finds numbers, however they are written: 1,234.50, 1.2 × 10^3, $2.5M, 3/4, 四十二, forty-two."""

import re
from collections.abc import Hashable
from decimal import Decimal
from functools import cache
from typing import Generic, NamedTuple, TypeVar

from skills_eval.grading.reading.folding import simplified
from skills_eval.grading.reading.numerals import (
    ENGLISH,
    FRACTION,
    SCALE,
    english_number,
    han_number,
)

V = TypeVar("V", bound=Hashable)


class Hit(NamedTuple, Generic[V]):
    """A value, and where the text has it."""

    start: int
    end: int
    value: V


_SUFFIXES = {"k": 3, "w": 4, "m": 6, "mn": 6, "mm": 6, "b": 9, "bn": 9, "t": 12, "tn": 12}
_HAN_DIGIT = "[零〇一二两三四五六七八九]"
_HAN_NEXT = "[零〇一二三四五六七八九十百万亿]|两(?=[百千万亿])|千(?![克米瓦卡])|兆(?![瓦赫帕字])"
_HAN = rf"(?:{_HAN_DIGIT}|[十廿卅])(?:{_HAN_NEXT}){{0,24}}"
_HAN_SCALE = "(?:[十百千]?[万亿]{1,2}|千(?![克米瓦卡帕升分])|百(?![分帕])|兆(?![瓦赫帕字比宽带]))"
_COMMAS = r"[1-9]\d{0,2}(?:,\d{3}){1,20}(?!\d)(?:\.\d{1,60})?"
# In a list, these would join its items.
_OTHER_GROUPS = r"""
    [1-9]\d?(?:,\d\d){1,9},\d{3}(?!\d)(?:\.\d{1,60})?
  | [1-9]\d{0,2}(?:[ '_]\d{3}){1,20}(?!\d)(?:\.\d{1,60}|(?P<comma>,)\d\d?(?!\d))?
  | (?P<european>[1-9]\d{0,2}(?:(?:\.\d{3}){1,20},\d{1,9}|(?:\.\d{3}){2,20})
      | (?<!\d,)(?:\d{1,9},\d\d?|0,\d{1,9}))(?![.,]?\d)"""


@cache
def _pattern(other_groups: bool) -> re.Pattern[str]:
    return re.compile(
        rf"""
    (?P<minus>(?<![a-z0-9)%^-])-(?=\S)|负的?|零下\ ?|(?<!\d\ )\b(?:minus|negative)\ )?
    (?(minus)(?:[a-z]{{0,2}}[$¥€£₹]\ ?)?)(?:百分之(?P<late_minus>负)?)?
    (?:
      (?:(?<![a-z0-9_^])(?<![a-z^]-)(?<!\d\.)|(?<=usd|rmb|cny|eur|gbp)|(?<=\dx))
      (?:0x(?P<hex>[0-9a-f]{{1,32}})\b | 10\^\(?(?P<power>[-+]?\d{{1,3}})\)?
      | (?P<digits>{_COMMAS} | {_OTHER_GROUPS if other_groups else "(?!)"}
          | \d{{1,60}}(?:\.\d{{1,60}})?(?:e[-+]?\d{{1,3}}(?![\da-z]))? | (?<![\w.)])\.\d{{1,60}})
        (?:\ ?(?:[×x·*]|乘以?|times)\ ?10(?:\^\(?|的)(?P<exponent>[-+负]?\d{{1,3}})(?:\)|次方)?
        | (?:(?:\ |\ and\ |又)(?P<top>[1-9]\d?))?/(?P<over>[1-9]\d{{0,8}})(?![\d/]|[.,]\d))?
        (?:\ ?(?P<han_scale>{_HAN_SCALE}(?:\d{{1,4}}[万千百]?){{0,3}})
        | (?P<scale>(?:\ and\ {FRACTION})?(?:\ {SCALE}\b){{1,2}}|\ and\ {FRACTION})
        | (?P<suffix>[kmbtw]|\ ?[mbt]n|mm)(?![a-z0-9/^]))?)
    | (?:(?<![唯统之周期万几])|(?<=[一每]周))
      (?!一[共下些样定起般直致切旦步半]|十分(?![钟之])|两者|零[件售食钱]|四舍|五入)
      (?:(?:(?P<han_whole>{_HAN})又)?(?P<han_over>{_HAN}|[千万])分之)?
      (?P<han>{_HAN}|(?<=之)百)
      (?:点(?P<tenths>{_HAN_DIGIT}{{1,9}})(?P<tenths_scale>{_HAN_SCALE})?)?
    | (?<=百分之)(?P<percent>{_HAN}|百)(?:点(?P<percent_tenths>{_HAN_DIGIT}{{1,9}}))?
    | (?P<half>一半|(?<![一-鿿])半(?=[个小天年斤杯勺碗匙]))
    | \b(?P<words>{ENGLISH})\b
    )
    (?:(?P<dozen>打(?![折算开电了]))|(?P<and_half>个半|[天年岁倍斤米]半)
    | [块元米度](?P<change>{_HAN_DIGIT}|\d)
      (?:[毛角]?(?P<cents>{_HAN_DIGIT}|\d)分?|[毛角])?(?![\w.%]))?
    (?P<below>(?:\ ?°[cf]?|\ degrees?(?:\ celsius|\ fahrenheit)?)?\ below\ zero)?""",
        re.VERBOSE | re.IGNORECASE,
    )


_FUNCTION = r"(?:√|∛|根号|(?<![a-z])(?:sqrt|ln|log_?\d*|sin|cos|tan|exp|root of)(?![a-z]))"
_IN_EXPRESSION_AFTER = re.compile(
    rf"(?:{_FUNCTION}[ ({{]{{0,2}}|(?:π|\bpi)(?:\^\d)? ?[/的] ?|± ?|[a-z] ?[<>≤≥] ?|\^\("
    r"|to the power (?:of )?)\Z"
)
_IN_EXPRESSION_BEFORE = re.compile(
    r"\)?\^|! ?[=×/]|[ie](?![a-z.])|/e\b|[xyzn]\^"
    r"|[ /倍()]{0,2}(?:π|pi\b|√|根号|(?:sqrt|ln|sin|cos|tan)\b)"
    r"| (?:squared|cubed|factorial|to the power)\b|的(?:平方|立方|阶乘|.{1,3}次[方幂])|(?<=十)几"
    r"|次[方幂]"
)
_ROUGHLY = re.compile(
    "[一二两三四五六七八九]{2}[十百千万]|十[一二三四五六七八九]{2}|^(?:两三|三四|三五|五六|七八)$"
)


def _digits(match: re.Match[str]) -> Decimal:
    parts = match.groupdict()
    text = parts["digits"]
    if parts.get("european") or parts.get("comma"):
        text = text.replace(".", "").replace(",", ".")
    value = Decimal(re.sub("[, '_]", "", text))
    if parts["exponent"]:
        value = value.scaleb(int(parts["exponent"].replace("负", "-")))
    if parts["over"]:
        over = int(parts["over"])
        value = value + Decimal(parts["top"]) / over if parts["top"] else value / over
    if parts["han_scale"]:
        return han_number(f"{value:f}{parts['han_scale']}")
    if parts["scale"]:
        return english_number(parts["scale"], value)
    return value.scaleb(_magnitude(match))


def _magnitude(match: re.Match[str]) -> int:
    """Returns the power of ten of a suffix: 5m is metres and 5W watts, but $5m is millions."""
    suffix, start = (match["suffix"] or "").strip(), match.start("digits")
    if suffix.lower() == "w":
        return 4 if suffix == "w" and re.search("[一-鿿]", match.string) else 0
    is_money = re.search("[$¥€£₹]", match.string[max(start - 2, 0) : start])
    is_scale = is_money or suffix in ("k", "K", "M", "B", "bn", "mn", "tn")
    return _SUFFIXES.get(suffix.lower(), 0) if is_scale else 0


def _han(match: re.Match[str]) -> Decimal:
    value = han_number(match["han"] or match["percent"])
    if tenths := match["tenths"] or match["percent_tenths"]:
        value += han_number(tenths).scaleb(-len(tenths))
    if match["tenths_scale"]:
        value = han_number(f"{value:f}{match['tenths_scale']}")
    if match["han_over"]:
        value /= han_number(match["han_over"]) or 10_000  # 万分之三 has no digit before 万
    return value + han_number(match["han_whole"] or "0")


def _value(match: re.Match[str]) -> Decimal:
    if match["digits"]:
        value = _digits(match)
    elif match["hex"]:
        value = Decimal(int(match["hex"], 16))
    elif match["power"]:
        value = Decimal(1).scaleb(int(match["power"]))
    elif match["words"]:
        value = english_number(match["words"])
    else:
        value = Decimal("0.5") if match["half"] else _han(match)
    if match["dozen"]:
        value *= 12
    if match["and_half"]:
        value += Decimal("0.5")
    if match["change"]:  # 三块五 is 3.5, and 一米七五 is 1.75
        value += han_number(match["change"] + (match["cents"] or "0")) / 100
    negative = match["minus"] or match["late_minus"] or match["below"]
    return value.copy_negate() if negative else value


def _hit(match: re.Match[str]) -> Hit[Decimal]:
    """Returns the number and its span, which leaves out a suffix that is a unit."""
    is_unit = match["suffix"] and not _magnitude(match)
    return Hit(match.start(), match.start("suffix") if is_unit else match.end(), _value(match))


def find_numbers(text: str) -> list[Hit[Decimal]]:
    """Returns the numbers of a text that may list several.

    Beside digits, a short word such as "one" or 一 is prose, unless the text opens with it.
    """
    matches = list(_pattern(False).finditer(simplified(text)))
    if any(match["digits"] for match in matches):
        matches = [m for m in matches if m["digits"] or m["power"] or _stands_out(m)]
    return list(map(_hit, matches))


def _stands_out(match: re.Match[str]) -> bool:
    if match.start() == 0 and not re.match(r" ?\w\w", match.string[match.end() : match.end() + 3]):
        return True
    return _value(match) > 10


def find_quantities(text: str) -> list[Hit[Decimal | str]]:
    """Returns the candidates for a single number, with every way of grouping digits.

    What has no plain value, such as the 2 of 2√3 or 七八十, is given as text.
    """
    hits: list[Hit[Decimal | str]] = []
    for match in _pattern(True).finditer(text):
        start, end, value = _hit(match)
        before = _IN_EXPRESSION_AFTER.search(text[max(start - 16, 0) : start])
        after = _IN_EXPRESSION_BEFORE.match(text, end)
        if before or after or _ROUGHLY.search(match["han"] or ""):
            written = f"{before[0] if before else ''}{match[0]}{after[0] if after else ''}"
            hits.append(Hit(start, end, f"{written}…"))
        else:
            hits.append(Hit(start, end, value))
    return hits
