"""Finds names and other terms as whole words, in English and Chinese."""

import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise

from skills_eval.grading.reading.folding import fold
from skills_eval.grading.reading.numbers import Hit, V

_LETTER = "0-9A-Za-zÀ-ÖØ-öø-ɏЀ-ӿ"  # scripts that put spaces between words
_IS_LETTER = re.compile(f"[{_LETTER}]")
_HAN_EDGE = re.compile(r"(?<=[一-鿿])(?=[!-~])|(?<=[!-~])(?=[一-鿿])")
_AFTER_A_NAME = (
    "is|was|has|had|and|or|then|to|but|because|since|as|will|would|can|could|should|must|does|did|"
    "with|for|at|in|on|if|before|after|first|only|[a-z]+(?<![su])s|[a-z]+ed"
)


def _pattern(term: str) -> str:
    if term in ("A", "I"):  # also an article and a pronoun
        word = rf"(?<![^\n.!?:] )(?<![(一-鿿]){term} (?!(?:{_AFTER_A_NAME})\b)[a-z]"
        body = rf"(?-i:(?!{word}|I'){term})|{term}(?! [a-z]|')"
    else:
        pieces = _HAN_EDGE.sub(" ", term).split()
        body = re.escape(pieces[0])
        for before, piece in pairwise(pieces):
            spaced = before[-1].isascii() and piece[0].isascii()
            body += (r"\s" if spaced else r"\s?") + re.escape(piece)
    left = rf"(?<![{_LETTER}_])" if _IS_LETTER.match(term[0]) else ""
    right = rf"(?![{_LETTER}_])" if _IS_LETTER.match(term[-1]) else ""
    if term[0].isdigit():
        left += r"(?<!\d\.)" + (r"(?<!\b\d,)(?<!\b\d\d,)" if len(term) == 3 else "")
    if term[-1].isdigit():
        right += r"(?!\.\d*[1-9])" + (r"(?!,000)" if len(term) > 2 else r"(?!,\d{3}(?!\d))")
    if len(term) == 1 and term.isalpha():
        left += r"(?<![a-z]['.])"  # not the d of "I'd", nor the m of "p.m."
        right += r"(?!\.[a-z]\.)"
    return f"{left}(?:{body}){right}"


@lru_cache(maxsize=512)
def _compiled(terms: tuple[str, ...]) -> tuple[re.Pattern[str], list[str]]:
    """Returns one pattern and its terms, longest first, so that "api-gateway" wins over "api"."""
    ordered = sorted((term for term in terms if fold(term)), key=len, reverse=True)
    pattern = "|".join(f"({_pattern(fold(term))})" for term in ordered)
    return re.compile(pattern or "(?!)", re.IGNORECASE), ordered


def find_terms(text: str, meanings: Mapping[str, V]) -> list[Hit[V]]:
    """Returns each place where the folded `text` has one of the spellings, with its meaning."""
    pattern, terms = _compiled(tuple(meanings))
    return [
        Hit(match.start(), match.end(), meanings[terms[(match.lastindex or 1) - 1]])
        for match in pattern.finditer(text)
    ]
