"""Reads how sure a reply says that it is."""

import re

from skills_eval.grading.reading.folding import fold

_AMOUNT = r"(\d{1,3}(?:\.\d{1,9})?|\.\d{1,9})(?!\d)(?: ?(?:-|to|~|到) ?\d{1,3}(?= ?%))?"
_CONFIDENCE = re.compile(
    r"(?:(?:\b(?:my|with) )?\b(?:confidence|certainty)(?: level| score)?|置信度|信心|把握"
    r"|确信度|可信度)"
    r'(?: ?\([^()\n]{0,20}\))?(?:[ =≈~"]|:\n?|is|of|about|around|roughly|[为是约有]|大约){0,8}'
    rf"{_AMOUNT} ?(%|percent|(?:/|out of) ?10{{1,2}}\b)?"
    rf"|(?<![\d.]){_AMOUNT} ?(%) ?(?:sure|confiden(?:t|ce)|certain|的?(?:把握|信心|置信度|确定))"
    r"(?! ?:)",
    re.IGNORECASE,
)


def stated_confidence(text: str) -> float | None:
    """Returns the last confidence stated, from 0 to 1: "Confidence: 80%", "置信度：80" or "0.8"."""
    text = fold(text)
    alone = re.fullmatch(r"[\d.]{1,9} ?%|[01]?\.\d{1,9}", text)
    matches = list(_CONFIDENCE.finditer(f"confidence {text}" if alone else text))
    if not matches:
        return None
    match = ([m for m in matches if m[1]] or matches)[-1]
    amount, unit = float(match[1] or match[3]), match[2] or match[4] or ""
    if unit.endswith("10"):
        amount /= 10
    elif unit or amount > 1:
        amount /= 100
    return amount if amount <= 1 else None


def without_confidence(folded: str) -> str:
    """Removes a stated confidence, so that the percentage is not taken for the answer."""
    return _CONFIDENCE.sub("", folded)
