"""Picks, among the numbers that a masked passage states, the one that answers the question."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from itertools import accumulate, permutations
from typing import NamedTuple

from skills_eval.grading.reading.passages import CONCLUSION, FIRST_SLOT, SLOT, is_bare, rule
from skills_eval.grading.reading.questions import NumericQuestion, content_words
from skills_eval.grading.reading.roles import DATE, NEVER_THE_ANSWER, ROLES, YEAR
from skills_eval.grading.reading.weights import tokens, weigh

_MOST_NUMBERS = 20  # at each end of the text
_CONTEXT = 160  # characters on each side of a number
_CLAUSE_END = rule(r"[,;。\n—]|\.(?: |$)| - |\b(?:and|but|while|whereas)\b")
_OPENING_END = rule(r"[,;:—(\n]| - ")
_FILLER = rule(r"^(?:about|around|roughly|approximately|exactly|just|only|大?约|大概|~) ?")
_GOES_ON = rule(rf"=|(?:{CONCLUSION.pattern}).*@")  # so this result does not end the working
_IN_PASSING = {"given", "circumstance", "label", "other date", "working", "supposed", "setting"}
_LINK = rule(r"\b(?:with|after|for|in|at|over|across|on)\b")
_HAS_UNIT = rule(r"@ ?[\w°%]")


class Candidate(NamedTuple):
    """A number that may be the answer, and the features that count for and against it."""

    position: int
    value: object  # None stands for the reading that the reply gives no answer
    features: set[str]

    @property
    def weight(self) -> float:
        return weigh("number", self.features)


def _is_derived(value: object, earlier: Sequence[object]) -> bool:
    """Returns whether one step of arithmetic on earlier numbers gives the value."""
    numbers = [number for number in earlier[-5:] if isinstance(number, Decimal) and number != 1]
    steps = ((a + b, a - b, a * b, b and a / b, a * b / 100) for a, b in permutations(numbers, 2))
    return value not in numbers and (value == sum(numbers) != 0 or any(value in s for s in steps))


def _breakdown(numbers: Sequence[object]) -> range:
    """Returns the places of the first number that the next ones add up to, and of those parts."""
    amounts = [number if isinstance(number, Decimal) else Decimal(0) for number in numbers]
    for start, whole in enumerate(amounts):
        sums = list(accumulate(amounts[start + 1 : start + 7]))
        if whole and whole in sums[1:] and whole != sums[0]:
            return range(start, start + sums.index(whole) + 2)
    return range(0)


def _clause(before: str, after: str) -> tuple[str, str]:
    """Returns a number's clause: the part before it, and the part after it."""
    return _CLAUSE_END.split(before)[-1], _CLAUSE_END.split(after)[0]


def _own_words(before: str, after: str) -> tuple[str, str]:
    """Returns the words on each side of a number, up to the clause's end or the next number."""
    left, right = _clause(before, after)
    if SLOT.search(left):  # up to a preposition, the words belong to the number before
        left = _LINK.split(SLOT.split(left)[-1], maxsplit=1)[-1]
    if SLOT.search(right):
        right = _LINK.split(SLOT.split(right)[0])[0]
    return left, right


def _sentence_signs(before: str, after: str) -> dict[str, object]:
    """Returns which parts the number plays in its sentence."""
    signs: dict[str, object] = {name: role.fits(before, after) for name, role in ROLES.items()}
    sentence = before.rpartition("\n")[2]
    return signs | {
        "concludes": CONCLUSION.search(sentence),
        "concludes directly": CONCLUSION.search(_CLAUSE_END.split(sentence)[-1]),
        "last result": signs["result"] and not _GOES_ON.search(after),
    }


def _place_signs(before: str, after: str) -> dict[str, object]:
    """Returns where the number stands in the reply, which has one sentence a line."""
    left, right = before.rpartition("\n")[2], after.partition("\n")[0]
    return {
        "first sentence": left == before,
        "last sentence": right == after,
        "first clause": not _CLAUSE_END.search(before),
        "first in sentence": not SLOT.search(left),
        "last in sentence": not SLOT.search(right),
        "whole sentence": is_bare(f"{left}{chr(FIRST_SLOT)}{right}"),
    }


def _value_signs(
    numbers: Sequence[object], index: int, given: Sequence[Decimal]
) -> dict[str, object]:
    """Returns how a number stands to the others of the reply, and to those of the question."""
    value, earlier, later = numbers[index], numbers[:index], numbers[index + 1 :]
    amounts = [number for number in numbers if isinstance(number, Decimal)]
    return {
        "derived": _is_derived(value, earlier),
        "derived from question": _is_derived(value, given),
        "derived from both": _is_derived(value, [*earlier[-2:], *given[-3:]]),
        "leads to another": any(
            _is_derived(next_one, [*given, value]) and not _is_derived(next_one, given)
            for next_one in later[:3]
        ),
        "after all given": given and all(number in earlier for number in given),
        "before a given": any(number in later for number in given),
        "repeated": value in earlier,
        "said again": value in later,
        "largest": value == max(amounts, default=None),
        "expression": isinstance(value, str),
    }


def _question_signs(
    before: str, after: str, own: tuple[str, str], value: object, question: NumericQuestion
) -> dict[str, object]:
    """Returns how the number fits the question: by its unit, its words, and being new."""
    left, right = map(content_words, own)
    shared = len(question.words & (left | right))
    is_year = isinstance(value, Decimal) and 1500 <= value <= 2100 and YEAR.fits(before, after)
    return {
        "asked word": shared,
        "two asked words": shared > 1,
        "asked word before": question.words & left,
        "asked word after": question.words & content_words(" ".join(tokens(own[1])[:1])),
        "other subject": left and not question.words & left,
        "more words before": len(left - question.words) > 1,
        "more words after": len(right - question.words) > 1,
        "asked unit": question.unit.search("@".join(own)),
        "asked year": is_year and question.wants_date,
        "other date": not question.wants_date and (is_year or DATE.fits(before, after)),
        "given": value in question.given,
        "one": value == 1 and _HAS_UNIT.match(chr(FIRST_SLOT) + after),
        **{f"asked {name}": ROLES[name].fits(before, after) for name in question.roles},
    }


def _stands_alone(text: str, question: NumericQuestion) -> bool:
    """Returns whether the text opens with a bare number, and in no other unit than was asked."""
    opening = _FILLER.sub("", _OPENING_END.split(text)[0])
    starts_list = is_bare(text.partition("\n")[2])
    if not is_bare(opening) or starts_list or "=" in text[: len(opening) + 2]:
        return False
    asked, offered = (question.unit.search(SLOT.sub("@", part)) for part in (opening, text))
    return not (offered and not asked and _HAS_UNIT.search(opening))


def _neighbours(before: str, after: str) -> set[str]:
    """Returns the words beside a number and in its clause, as features."""
    left = ["^", *tokens(SLOT.sub("0", before[-24:]).rstrip("$¥€£"))][-2:]
    right = [*tokens(SLOT.sub("0", after[:24])), "$"][0]
    earlier, later = (tokens(SLOT.sub("0", side)) for side in _clause(before, after))
    return {
        *(f"before:{left[-1]}", f"before:{' '.join(left)}", f"after:{right}"),
        *(f"left:{word}" for word in earlier[-6:]),
        *(f"right:{word}" for word in later[:4]),
    }


def _compare(found: list[Candidate], shared: list[int]) -> None:
    """Adds the signs that set a number apart from the rest. `shared` counts its asked words."""
    for candidate, count in zip(found, shared, strict=True):
        if count < max(shared):
            candidate.features.add("fewer asked words")
    for name, having in (
        ("first plain", [c for c in found if not c.features & _IN_PASSING]),
        ("first in asked unit", [c for c in found if "asked unit" in c.features]),
        ("last derived", [c for c in reversed(found) if "derived" in c.features]),
        ("first", found),
        ("last", found[::-1]),
    ):
        if having:
            having[0].features.add(name)
    for candidate in found:  # a sign means one thing among two numbers, and another in long working
        signs = [name for name in candidate.features if ":" not in name]
        candidate.features.update(f"among {min(len(found), 3)}:{name}" for name in signs)


def candidates(
    text: str,
    values: Mapping[str, object],
    bold: set[str],
    question: NumericQuestion,
    doubts: set[str],
) -> list[Candidate]:
    """Returns the numbers of the text that can be its answer. `values` gives each slot's value.

    With `doubts`, the reading that there is no answer comes last, and has them as its features.
    """
    slots = list(SLOT.finditer(text))
    if len(slots) > 2 * _MOST_NUMBERS:
        slots = slots[:_MOST_NUMBERS] + slots[-_MOST_NUMBERS:]
    numbers = [values[slot[0]] for slot in slots]
    breakdown = _breakdown(numbers)
    found: list[Candidate] = []
    shared: list[int] = []
    for index, (slot, value) in enumerate(zip(slots, numbers, strict=True)):
        before = text[max(slot.start() - _CONTEXT, 0) : slot.start()]
        after = text[slot.end() : slot.end() + _CONTEXT]
        if any(role.fits(before, after) for role in NEVER_THE_ANSWER):
            continue
        if len(slots) == 1 and not doubts:
            return [Candidate(slot.start(), value, set())]
        own = ("", "") if ROLES["whole"].fits(before, after) else _own_words(before, after)
        tests = _sentence_signs(before, after) | _place_signs(before, after)
        tests |= _value_signs(numbers, index, question.given)
        tests |= _question_signs(before, after, own, value, question)
        tests |= {
            "opens alone": index == 0 and _stands_alone(text, question),
            "sum of the rest": index in breakdown[:1],
            "part of a sum": index in breakdown[1:],
            "bold": slot[0] in bold,
        }
        signs = {name for name in tests if tests[name]}
        found.append(Candidate(slot.start(), value, signs | _neighbours(before, after)))
        shared.append(len(question.words & content_words(" ".join(own))))
    _compare(found, shared)
    return [*found, Candidate(0, None, doubts)] if doubts else found
