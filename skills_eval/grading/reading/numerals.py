"""Converts numbers that are written in English or Chinese words."""

import re
from decimal import Decimal

_HAN_DIGITS = dict(
    zip("零〇一二两三四五六七八九", (0, 0, 1, 2, 2, 3, 4, 5, 6, 7, 8, 9), strict=True)
)
_HAN_UNITS = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8, "兆": 10**12}
_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: n for n, word in enumerate(_SMALL.split())}
_WORDS |= {word: 20 + 10 * n for n, word in enumerate(_TENS.split())}
_ORDINALS = "third fourth fifth sixth seventh eighth ninth tenth"
_PARTS = {word: n for n, word in enumerate(_ORDINALS.split(), 3)} | {"half": 2, "quarter": 4}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000, "grand": 1000, "lakh": 10**5}
_SCALES |= {"million": 10**6, "crore": 10**7, "billion": 10**9, "trillion": 10**12}

SCALE = "(?:{})".format("|".join(_SCALES))
_WORD = "(?:{})".format("|".join(_WORDS))
_DIGIT = "(?:{}|oh)".format("|".join(_SMALL.split()[:10]))
_PART = "(?:{})".format("|".join(_PARTS))
_CONTINUES = rf"[ ]and(?=[ ]{_WORD}\b(?![ -]{_PART}))|,(?=[ ]{_WORD}(?:-{_WORD})?[ ]{SCALE})"
_WHOLE = (
    rf"(?:{_WORD}|a(?=[ ]{SCALE}\b))"
    rf"(?:[ -](?:{_WORD}\b|{SCALE}\b(?:{_CONTINUES})?)){{0,16}}"
)
FRACTION = rf"(?:(?:a|one)[ -]{_PART}|{_DIGIT}[ -]{_PART}s)\b"
ENGLISH = (
    rf"(?:(?:{FRACTION}|half)(?:[ ]of)?(?:[ ]an?)?[ -]{SCALE}|{FRACTION}|(?<![a-z][ ])half"
    rf"|(?<=is[ ]|ly[ ]|ut[ ])half"
    rf"|{_WHOLE}(?:[ ]point(?:[ ]{_DIGIT}\b){{1,12}}|[ ]and[ ]{FRACTION})?(?:[ ]{SCALE})?)"
)


def han_number(text: str) -> Decimal:
    """Returns the value of 四十二, 两万五, 二〇二七, or a mix with digits such as 3万5000."""
    text = text.replace("廿", "二十").replace("卅", "三十")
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


def english_number(text: str, start: Decimal = Decimal(0)) -> Decimal:
    """Returns the value of "forty-two" or "half a million". `start` is digits that came before."""
    total, section, place = Decimal(0), start, Decimal(1)
    last = 0
    for word in re.findall("[a-z]+", text.casefold()):
        if word in _SCALES and _SCALES[word] < 1000:
            section = (section or Decimal(1)) * _SCALES[word]
        elif word in _SCALES:
            total, section = total + (section or 1) * _SCALES[word], Decimal(0)
        elif parts := _PARTS.get(word.removesuffix("s")):  # the word before it was the numerator
            section += Decimal(last or 1) / parts - last
        elif word == "point":
            place = Decimal("0.1")
        elif word in _WORDS or word == "oh":
            if 10 < section < 100 and _WORDS.get(word, 0) >= 10:  # a year: nineteen sixty-nine
                section *= 100
            section += _WORDS.get(word, 0) * place
            place = place / 10 if place < 1 else place
        last = _WORDS.get(word, 0)
    return total + section
