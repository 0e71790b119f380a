"""Finds numbers, however they are written: 1,234.50, 3/4, 1.2万, 四十二, forty-two."""

import re
from collections.abc import Hashable
from decimal import Decimal
from typing import Generic, NamedTuple, TypeVar

V = TypeVar("V", bound=Hashable)


class Hit(NamedTuple, Generic[V]):
    """A value, and where the text has it."""

    start: int
    end: int
    value: V


_HAN_DIGITS = dict(
    zip("零〇一二两三四五六七八九", (0, 0, 1, 2, 2, 3, 4, 5, 6, 7, 8, 9), strict=True)
)
_HAN_UNITS = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}
_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: n for n, word in enumerate(_SMALL.split())}
_WORDS |= {word: 20 + 10 * n for n, word in enumerate(_TENS.split())}
_SCALES = {"hundred": 100, "thousand": 1000, "million": 10**6, "billion": 10**9}

_HAN_NUMERAL = "[零〇一二两三四五六七八九十][零〇一二两三四五六七八九十百千万亿]{0,24}"
_WORD, _SCALE = "|".join(_WORDS), "|".join(_SCALES)
_NOT_A_UNIT = "(?![克米瓦卡帕升分])"  # 5千克 is five kilograms
_NUMBER = re.compile(
    rf"""
    (?P<minus>(?<![a-z0-9)%-])-(?:[$¥€£]\ ?)?|负|(?<!\d\ )\b(?:minus|negative)\ )?
    (?:
      (?:(?<![a-z0-9_^])(?<![a-z]-)(?<!\d\.)|(?<=usd|rmb|cny|eur|gbp)|(?<=\dx))
      (?P<digits>[1-9]\d{{0,2}}(?:,\d{{3}}){{1,20}}(?!\d)(?:\.\d{{1,60}})?
        |\d{{1,60}}(?:\.\d{{1,60}})?(?:e[-+]?\d{{1,2}}\b)?|(?<![\w.)])\.\d{{1,60}})
      (?:/(?P<over>[1-9]\d{{0,8}})(?![\d/]|[.,]\d))?
      (?:\ ?(?P<han_scale>(?:[百千]?[万亿]|千{_NOT_A_UNIT})(?:\d{{1,4}}[万千百]?){{0,3}})
        |\ (?P<scale>{_SCALE})\b|(?P<thousands>k)\b)?
    | (?<![唯统之周期])(?:百分之)?(?!一[共下些样定起般直致切旦步]|十分(?!钟)|两者|零件)
      (?P<han>{_HAN_NUMERAL}(?<!千(?=[克米瓦卡])))(?:点(?P<tenths>[零一二三四五六七八九]{{1,9}}))?
    | (?<=百分之)(?P<percent>{_HAN_NUMERAL})
    | \b(?P<words>(?:{_WORD})
      (?:[ -](?:{_WORD}|(?:{_SCALE})(?:\ and(?=\ (?:{_WORD})))?)\b){{0,12}})\b
    )""",
    re.VERBOSE | re.IGNORECASE,
)


def han_number(text: str) -> Decimal:
    """四十二, 两万五, 二〇二七, or a mix with digits such as 3万5000."""
    if not any(unit in text for unit in _HAN_UNITS):
        return Decimal("".join(str(_HAN_DIGITS.get(char, char)) for char in text))
    total = section = digit = Decimal(0)
    parts = re.findall(r"[\d.]+|.", text)
    for part in parts:
        unit = _HAN_UNITS.get(part)
        if unit is None:
            digit = Decimal(_HAN_DIGITS.get(part, part))
        elif unit < 10**4:
            section, digit = section + (digit or 1) * unit, Decimal(0)
        else:
            amount = section + digit
            total = total + amount * unit if total > unit else (total + amount) * unit
            section = digit = Decimal(0)
    if len(parts[-1]) == 1 and parts[-2:-1] and parts[-2] in _HAN_UNITS:
        digit *= _HAN_UNITS[parts[-2]] // 10  # 两万五 is 25,000
    return total + section + digit


def _english_number(text: str) -> Decimal:
    total = section = 0
    for word in re.split("[ -]", text.casefold()):
        if word == "hundred":
            section *= 100
        elif word in _SCALES:
            total, section = total + section * _SCALES[word], 0
        else:
            section += _WORDS.get(word, 0)
    return Decimal(total + section)


def _value(match: re.Match[str]) -> Decimal:
    if match["words"]:
        return _english_number(match["words"])
    if not match["digits"]:
        whole = han_number(match["han"] or match["percent"])
        tenths = match["tenths"] or ""
        return whole + han_number(tenths).scaleb(-len(tenths)) if tenths else whole
    value = Decimal(match["digits"].replace(",", ""))
    if match["over"]:
        value /= int(match["over"])
    if match["thousands"]:
        return value * 1000
    if match["han_scale"]:
        return han_number(f"{value:f}{match['han_scale']}")
    return value * _SCALES.get(match["scale"].casefold(), 1) if match["scale"] else value


def find_numbers(text: str) -> list[Hit[Decimal]]:
    """Beside digits, a short word such as "one" or 一 is prose, unless the text opens with it."""
    matches = list(_NUMBER.finditer(text))
    if any(match["digits"] for match in matches):
        matches = [m for m in matches if m["digits"] or _stands_out(m)]
    return [
        Hit(m.start(), m.end(), _value(m).copy_negate() if m["minus"] else _value(m))
        for m in matches
    ]


def _stands_out(match: re.Match[str]) -> bool:
    if match.start() == 0 and not re.match(r" ?\w\w", match.string[match.end() : match.end() + 3]):
        return True
    return _value(match) > 10
