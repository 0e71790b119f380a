"""Picks, among the numbers that a masked passage states, the one that answers the question."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from itertools import permutations

from skills_eval.grading.reading import roles
from skills_eval.grading.reading.passages import AFTERTHOUGHT, CONCLUSION, SLOT, is_bare, rule
from skills_eval.grading.reading.questions import NumericQuestion, content_words

_MOST_NUMBERS = 20  # at each end of the text
_CONTEXT = 160  # characters on each side of a number
_CLAUSE_END = rule(r"[,;。\n—]|\.(?: |$)| - |\b(?:and|but|while|whereas)\b")
_OPENING_END = rule(r"[,;:—(\n]| - ")
_FILLER = rule(r"^(?:about|around|roughly|approximately|exactly|just|only|大?约|大概|~) ?")
_GOES_ON = rule(rf"=|(?:{CONCLUSION.pattern}).*@")  # so this result does not end the working
_HAS_UNIT = rule(r"@ ?[\w°%]")


def _is_derived(value: object, earlier: Sequence[object]) -> bool:
    """Returns whether one step of arithmetic on earlier numbers gives the value."""
    numbers = [number for number in earlier[-5:] if isinstance(number, Decimal) and number != 1]
    return value not in numbers and (
        value == sum(numbers) != 0
        or any(value in (a + b, a - b, a * b, b and a / b) for a, b in permutations(numbers, 2))
    )


def _own_words(before: str, after: str) -> tuple[str, str]:
    """Returns the words on each side of a number, up to the clause's end or the next number."""
    left, right = _CLAUSE_END.split(before)[-1], _CLAUSE_END.split(after)[0]
    return SLOT.split(left)[-1], SLOT.split(right)[0]


def _role_points(before: str, after: str) -> float:
    points = sum(role.points for role in roles.SCORED if role.fits(before, after))
    sentence = before.rpartition("\n")[2]
    if CONCLUSION.search(sentence):
        points += 3.5 if CONCLUSION.search(_CLAUSE_END.split(sentence)[-1]) else 2
    return points - 4 * bool(AFTERTHOUGHT.match(sentence))


def _question_points(before: str, after: str, value: object, question: NumericQuestion) -> float:
    """Returns how well a number fits the question: by its unit, its words, and being new."""
    own = _own_words(before, after)
    points = min(len(question.words & content_words(" ".join(own))), 3) * 2.0
    if question.unit.search("@".join(own)):
        points += 3.5
    elif roles.CONVERSION.fits(before, after):
        points += roles.CONVERSION.points
    if isinstance(value, Decimal) and 1500 <= value <= 2100 and roles.YEAR.fits(before, after):
        points += 7 if question.wants_date else roles.YEAR.points
    elif roles.DATE.fits(before, after) and not question.wants_date:
        points += roles.DATE.points
    return points - 3 * (value in question.given and not roles.RESULT.fits(before, after))


def _opening_points(text: str, question: NumericQuestion) -> float:
    """Returns the points for coming first, which are most for a number that stands alone."""
    opening = _FILLER.sub("", _OPENING_END.split(text)[0])
    starts_list = is_bare(text.partition("\n")[2])
    if not is_bare(opening) or starts_list or "=" in text[: len(opening) + 2]:
        return 1
    asked, offered = (question.unit.search(SLOT.sub("@", part)) for part in (opening, text))
    return 1 if offered and not asked and _HAS_UNIT.search(opening) else 8


def main_number(
    text: str, values: Mapping[str, object], bonus: Mapping[str, float], question: NumericQuestion
) -> int | None:
    """Returns where in the text the answer stands, or None where no number can be it.

    `values` gives each slot's value, and `bonus` the points that its typography earned.
    """
    slots = list(SLOT.finditer(text))
    if len(slots) > 2 * _MOST_NUMBERS:
        slots = slots[:_MOST_NUMBERS] + slots[-_MOST_NUMBERS:]
    ranked = []
    for index, slot in enumerate(slots):
        before = text[max(slot.start() - _CONTEXT, 0) : slot.start()]
        after = text[slot.end() : slot.end() + _CONTEXT]
        if any(role.fits(before, after) for role in roles.NEVER_THE_ANSWER):
            continue
        if len(slots) == 1:
            return slot.start()
        value = values[slot[0]]
        points = _role_points(before, after) + _question_points(before, after, value, question)
        if index == 0:
            points += _opening_points(text, question)
        elif _is_derived(value, [values[earlier[0]] for earlier in slots[:index]]):
            points += 1.5
        if roles.RESULT.fits(before, after) and not _GOES_ON.search(after):
            points += 2.5
        ranked.append((points + bonus.get(slot[0], 0), -index, slot.start()))
    return max(ranked)[2] if ranked else None
