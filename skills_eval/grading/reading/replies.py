"""Reads answers, names and numbers from a reply, for task families and checks."""

from collections.abc import Iterable
from decimal import Decimal

from skills_eval.grading.reading.folding import fold
from skills_eval.grading.reading.markers import marked_answer
from skills_eval.grading.reading.numbers import find_numbers
from skills_eval.grading.reading.single_number import claimed_number
from skills_eval.grading.reading.terms import find_terms


def final_answer(text: str) -> str:
    """Returns what follows the last "Answer:" or the like, else the whole reply, as plain text."""
    return marked_answer(text).text


def mentions(text: str, term: str) -> bool:
    """Returns whether `term` stands in the text as a whole word, in any letter case."""
    return bool(mentioned(text, [term]))


def mentioned(text: str, candidates: Iterable[str]) -> list[str]:
    """Returns the candidates that the text names, each once, in order of first appearance."""
    hits = find_terms(fold(text), {candidate: candidate for candidate in candidates})
    return list(dict.fromkeys(hit.value for hit in hits))


def numbers_in(text: str) -> list[Decimal]:
    """Returns every number in the text, in order."""
    return [hit.value for hit in find_numbers(fold(text))]


def final_number(text: str, question: str = "") -> Decimal | None:
    """Returns the number given as the answer, or None for no number or a hedge between several."""
    claim = claimed_number(text, question)
    value = claim.values[0] if claim.values and not claim.hedged else None
    return value if isinstance(value, Decimal) else None
