"""Works out which of the values in a reply it commits to, and whether it hedges."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic

from skills_eval.grading.reading.folding import fold
from skills_eval.grading.reading.markers import READ_LIMIT, marked_answer
from skills_eval.grading.reading.numbers import Hit, V
from skills_eval.grading.reading.passages import (
    AFTERTHOUGHT,
    CONCLUSION,
    EXPLANATION,
    FIRST_SLOT,
    NOUN,
    OR,
    REASON,
    SLOT,
    before,
    is_bare,
    passages,
    rule,
    with_next_steps,
    without_asides,
)

Finder = Callable[[str], Sequence[Hit[V]]]

_WORKING_FIRST = rule(
    r"(?:to|let|first,? (?:we|i|find|calc\w+)|we (?:need|first|have to))\b|首先|我们先|让我"
)
_LEAD_IN = rule(rf"{_WORKING_FIRST.pattern}|(?:we|here|sure|okay)\b|我们|好的|.*:$")
_OFFERED = rule(
    rf"(?P<unit>(?:(?!\()¬){{0,16}}?)[ ,.。(\n]*+(?:but |但)?(?:it )?(?:- )?{OR}¬{{0,20}}"
    r"(?P<next>@)(?P<next_unit> ?(?:°?[a-z]+|[%一-鿿]))?"
)
_ANOTHER_TRY = rule(rf"(?:it )?{OR}")
_PLAIN_OR = rule(r", or (?:about |roughly )?")
_OPERATOR = rule(r" ?[×÷+] ?@")
_MONEY_WORD = rule(r"dollar|buck|euro|pound|yuan|usd|eur|gbp|if|when|for|with|in|on|at|per|depend")
_LISTED = rule(
    r"(?P<unit> [a-z]+(?=,)|[一-鿿](?=[,、到至]))?[\"')%]?(?P<gap>"
    r"(?:[ ,;、/|~\n&+?-]|and|to|[和与及到至]){1,8})"
    rf"(?!(?<=@ )(?:on|at) ){NOUN}(?P<next>@)(?! ?[×+÷=])(?(unit)(?P=unit))"
)
_NEW_CLAUSE = rule(r"(?! are| both|都|均)(?: [a-z]+ [a-z]|[一-鿿]{3}| (?:is|was|has)\b)")
_AFTER_DASH = rule(r"(?: [a-z]{3}|[一-鿿]{3}| is\b)")
_SUM = rule(r"@¬{0,2}[×+÷/x^-]¬{0,3}@")
_CIRCUMSTANCE = rule(
    r"\b(?:in|for|over|after|within|across|per|on|from|by|with|out of|at|all|the) [$¥€£]?@"
    r"|[第在每] ?@"
)
_PREDICATE = rule(
    r"(?:\b(?:is|are|was|be|costs?|totals?|total of|equals?|takes?|pays?|makes?|earns?|needs?|has"
    r"|have|gets?)|[是为共需要剩有得付]|(?<!@):)(?: ?(?:about|exactly|约|[$¥€£])){0,3} ?(@)"
)
_NEXT_ITEM = rule(rf"\n|(?:, and |; ?)(?=@,? ?(?:{REASON.pattern}))")
_ITEM_NOTE = rule(r"\b(?:after|before|needs|requires|depends|once)\b|依赖|需要|—| - |:")
_WORKING = rule(r"(?:[$¥€£(]?@\)? ?[×+÷/x-] ?){0,20}[$¥€£]?@\)? ?[=:]")  # or a label: "Day 2:"
_STEP_LABEL = re.compile(r"^(?:step \d+|第\d+步) ?[:.,] ?", re.IGNORECASE | re.MULTILINE)
_BOLD = re.compile(r"\*\*([^*\n]{1,200})\*\*")


@dataclass(frozen=True, slots=True)
class Claim(Generic[V]):
    """The values that a reply gives as its answer, and whether it offers others beside them."""

    values: list[V]
    hedged: bool
    quote: str  # the words in which the reply gave its answer


class Reader(Generic[V]):
    """Reads one reply, for one value or, with `several`, for a list of them."""

    def __init__(self, find: Finder[V], several: bool = False, numeric: bool = False) -> None:
        self.find, self.several, self.numeric = find, several, numeric
        self.slots: dict[V, str] = {}
        self.bold: set[str] = set()

    def claim(self, reply: str) -> Claim[V]:
        """Returns what the reply gives as its answer."""
        marked = marked_answer(reply)
        for span in _BOLD.findall(reply[-READ_LIMIT:]):
            heading = span.endswith((":", "：")) or re.match(r"(?i)step \d+\W|第.步", span)
            if not heading and len(found := SLOT.findall(self.masked(fold(span)))) == 1:
                self.bold.update(found)
        slots, hedged = self.read(marked.text, marked.found)
        if not slots and marked.found and not marked.labelled:
            slots, hedged = self.read(marked.whole, False)
        quote = marked.text
        for alternative in marked.alternatives:
            if self.read(alternative, True)[0] not in ([], slots):
                hedged, quote = True, f"{alternative} / {marked.text}"
        values = list(self.slots)
        return Claim([values[ord(slot) - FIRST_SLOT] for slot in slots], hedged, quote)

    def masked(self, text: str) -> str:
        """Returns the text with each value replaced by its slot."""
        text = SLOT.sub("", text)
        if self.numeric and len(_STEP_LABEL.findall(text)) > 1:
            text = _STEP_LABEL.sub("", text)
        pieces, position = [], 0
        for start, end, value in self.find(text):
            slot = self.slots.setdefault(value, chr(FIRST_SLOT + len(self.slots)))
            pieces += [text[position:start], slot]
            position = end
        return "".join(pieces) + text[position:]

    def read(self, text: str, marked: bool) -> tuple[list[str], bool]:
        """Returns the slots claimed, and whether another is offered beside them."""
        found = passages(self.masked(text))
        found = with_next_steps(found) if self.several else found
        valued = [index for index, passage in enumerate(found) if SLOT.search(passage)]
        if not valued or (marked and valued[0] and not _LEAD_IN.match(found[0])):
            return [], False
        direct = marked and not valued[0] and not _WORKING_FIRST.match(found[0])
        index = 0 if direct else self._choose(found, valued)
        slot = None
        if not self.several:
            index, slot = self._answer(found, index, direct)
            if slot is None:
                return [], False
        passage = without_asides(found[index])
        earlier = found[index - 1 : index] if _ANOTHER_TRY.match(passage) else []
        own = "\n".join([*earlier, passage])
        offers = self._offers("\n".join([own, *found[index + 1 : index + 2]]), len(own))
        if slot is None:
            return self._items(passage), any(a != b for a, b in offers)
        picked_out = passage.count(slot) > 1 and slot in _PREDICATE.findall(passage)
        alternatives = offers if picked_out else offers + _listings(passage)
        return [slot], any(a != b and slot in (a, b) for a, b in alternatives)

    def _answer(self, found: list[str], index: int, direct: bool) -> tuple[int, str | None]:
        """Returns the passage that holds the one answer, and its slot. `index` is the likeliest."""
        return index, self._main(without_asides(found[index]))

    def _choose(self, found: list[str], valued: list[int]) -> int:
        """Picks a passage with no marker: a conclusion, else an opening answer, else the last."""
        valued = [i for i in valued if not AFTERTHOUGHT.match(found[i])] or valued
        first, last = valued[0], valued[-1]
        if is_bare(found[last]) or CONCLUSION.search(found[last]):
            return last
        alone = self.several or "\n" not in found[first]
        if alone and is_bare(before(EXPLANATION, without_asides(found[first]))):
            return first
        if len(self.bold) == 1 and (bold := [i for i in valued if self.bold & set(found[i])]):
            return bold[-1]
        if "=" in found[last] and self.numeric:
            return last
        if concluding := [i for i in valued[-3:] if CONCLUSION.match(found[i])]:
            return concluding[-1]
        if self.several:
            sizes = {i: len(self._items(without_asides(found[i]))) for i in valued}
            return max(sizes, key=sizes.__getitem__)
        opens = first == 0 and len(set(SLOT.findall(found[0]))) == 1 and _PREDICATE.search(found[0])
        return first if opens and not self.numeric else last

    def _main(self, passage: str) -> str:
        """Returns, of several slots in one sentence, the one that the sentence is about."""
        head = re.split("[,;—]| - ", before(EXPLANATION, passage))[0]
        if is_bare(head) and not _SUM.search(passage[: len(head) + 5]) and "=" not in head:
            return str(SLOT.findall(head)[0])
        concluded = CONCLUSION.split(passage)[-1]
        passage = concluded if SLOT.search(concluded) else passage
        passage = before(REASON if "=" in passage else EXPLANATION, passage)
        sides = [side for side in re.split("[=≈]", passage) if SLOT.search(side)]
        passage = sides[0] if _SUM.search(sides[-1]) and not _SUM.search(sides[0]) else sides[-1]
        slots: list[str] = SLOT.findall(passage)
        if len(bold := self.bold.intersection(slots)) == 1:
            return bold.pop()
        if len(sides) > 1 or is_bare(passage.partition(":")[0]):
            return slots[0]
        passage = _CIRCUMSTANCE.sub("", passage)
        return str((_PREDICATE.findall(passage)[-1:] or SLOT.findall(passage) or slots)[0])

    def _items(self, passage: str) -> list[str]:
        passage = _WORKING.sub("", passage) if self.numeric else passage
        lines = [before(EXPLANATION, line) for line in _NEXT_ITEM.split(passage)]
        if len(lines) > 1:
            lines = [before(_ITEM_NOTE, line) for line in lines]
        return SLOT.findall("".join(lines))

    def _offers(self, context: str, length: int) -> list[tuple[str, str]]:
        """Returns the slots with "or" between them. "90 minutes, or 1.5 hours" is one answer."""
        pairs = []
        for slot in SLOT.finditer(context, 0, length):
            if match := _OFFERED.match(context, slot.end()):
                unit, other = match["unit"].strip(), (match["next_unit"] or "").strip()
                converted = unit and other and unit[:3] != other[: len(unit[:3])]
                if not (self.numeric and (converted or _restates(context, slot.start(), match))):
                    pairs.append((slot[0], match["next"]))
        return pairs


def _restates(text: str, first: int, offer: re.Match[str]) -> bool:
    """Tells "$95, or 9,000 miles", "30, or 6%" and "99, or 9 × 11" from "$95, or 96"."""
    second, unit = offer.start("next"), (offer["next_unit"] or "").strip()
    is_money = text[first - 1 : first] in set("$¥€£")
    other_kind = unit == "%" or (is_money and unit and not _MONEY_WORD.match(unit))
    plain_or = _PLAIN_OR.fullmatch(text, first + 1, second)
    return bool(plain_or and (other_kind or _OPERATOR.match(text, second + 1)))


def _listings(passage: str) -> list[tuple[str, str]]:
    """Returns the slots that stand side by side. In "B, A is too slow", A begins a new clause."""
    pairs = []
    for slot in SLOT.finditer(passage) if "=" not in passage else ():
        if match := _LISTED.match(passage, slot.end()):
            clause = _NEW_CLAUSE if re.search("[,;]", match["gap"]) else None
            clause = _AFTER_DASH if " - " in match["gap"] else clause
            if not (clause and clause.match(passage, match.end("next"))):
                pairs.append((slot[0], match["next"]))
    return pairs


def claimed(
    reply: str, find: Finder[V], *, several: bool = False, numeric: bool = False
) -> Claim[V]:
    """Returns the value that a reply gives as its answer; with `several`, the values in order."""
    return Reader(find, several, numeric).claim(reply)
