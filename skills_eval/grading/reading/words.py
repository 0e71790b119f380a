"""Finds the answers that are words: names, "none", yes or no, and exact strings."""

import re
from collections.abc import Mapping, Sequence

from skills_eval.grading.reading.folding import fold
from skills_eval.grading.reading.numbers import Hit
from skills_eval.grading.reading.terms import find_terms

_NONE = re.compile(
    r"\b(?:none|nothing|nobody|no one|neither|empty)\b|^no\b(?! idea)|\b(?:are|is) no\b"
    r"|\[ ?\]|\{ ?\}|∅|无(?![法论需从])|没有(?!办法|把握|足够)|都不|^空",
    re.IGNORECASE,
)
_CLAUSE_START = (
    r"(?:^|(?<=[\n,.。;:!(\"/、或])|(?<=[,.;:!] )|(?<= or | is )|(?<=或者|还是|所以|因此))"
)
_CLAUSE_END = r"的?(?=\W|$|或|还是)"
_HOLDS = "可以|可行|正确|成立|能|会|对|行|需要|符合|满足|允许|同意|是"
_YES_NO = re.compile(
    rf"(?P<yes>\b(?:yes|yeah|yep)\b|{_CLAUSE_START}(?:true|correct|{_HOLDS}|有){_CLAUSE_END}|^可以)"
    r"|\bnope\b|\bno\b(?! (?!or\b|and\b|because\b)[a-z]|-\w)|^no (?=(?:it|the\w*|s?he|we|you|i)\b)"
    rf"|{_CLAUSE_START}(?:false|incorrect|否|没有|不(?:{_HOLDS})?|错误?){_CLAUSE_END}"
    rf"|^不(?:{_HOLDS})(?!确定|判断|回答|很|太)",
    re.IGNORECASE,
)
_TOKEN = re.compile(r"[A-Za-z0-9]+(?:[-_./][A-Za-z0-9]+)*")
_OR_BEFORE, _OR_AFTER = re.compile(r"(?:\bor |或者? ?)\W?$"), re.compile(r"\W?(?: or\b| ?或)")
_OPENS = re.compile(
    r"(?:\b(?:is|be|was|or|not|gives|get|prints|becomes|returns) |[是为到或]|[^\w\s,] ?|^|\n)$"
)
_CLOSES = re.compile(
    r"$|\n| ?[^\w\s,]|,? (?:is|was|or|because|since|as|which|not)\b|,? ?(?:是|或|因为)"
)


def find_names(
    text: str, candidates: Sequence[str], aliases: Mapping[str, Sequence[str]] = {}
) -> list[Hit[str]]:
    """Returns each mention of a candidate, by its name or an alias."""
    meanings = {alias: name for name, spellings in aliases.items() for alias in spellings}
    return find_terms(text, meanings | {name: name for name in candidates})


def find_names_or_none(text: str, candidates: Sequence[str]) -> list[Hit[str]]:
    """Returns the candidates mentioned, and as "", each word for none that is not in a name."""
    hits = find_names(text, candidates)
    taken = {position for hit in hits for position in range(hit.start, hit.end)}
    nones = [m.span() for m in _NONE.finditer(text) if taken.isdisjoint(range(*m.span()))]
    return sorted(hits + [Hit(start, end, "") for start, end in nones])


def find_yes_no(text: str) -> list[Hit[bool]]:
    """Returns each yes or no in the text."""
    return [Hit(*match.span(), bool(match["yes"])) for match in _YES_NO.finditer(text)]


def find_string(text: str, string: str) -> list[Hit[str]]:
    """Returns each mention of the string, and as "", whatever looks like another try at it."""
    folded = fold(string)
    is_code = bool(_TOKEN.fullmatch(folded) and re.search(r"\d", folded))
    hits = [hit for hit in find_names(text, [string]) if _stands_alone(text, hit, is_code)]
    taken = {position for hit in hits for position in range(hit.start, hit.end)}
    for token in _TOKEN.finditer(text):
        start, end = token.span()
        offered = _OR_BEFORE.search(text[max(start - 5, 0) : start]) or _OR_AFTER.match(text, end)
        alike = is_code and len(token[0]) == len(folded) and re.search(r"\d", token[0])
        if (offered or alike) and taken.isdisjoint(range(start, end)):
            hits.append(Hit(start, end, ""))
    return sorted(hits)


def _stands_alone(text: str, hit: Hit[str], is_code: bool) -> bool:
    """Returns whether the hit is a whole answer. A code may sit anywhere in a sentence."""
    left, right = text[max(hit.start - 12, 0) : hit.start], text[hit.end : hit.end + 12]
    if re.search(r"[A-Za-z0-9][-./]\Z", left) or re.match(r"[-./][A-Za-z0-9]", right):
        return False
    return is_code or bool(_OPENS.search(left) and _CLOSES.match(right))
