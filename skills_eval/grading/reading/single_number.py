"""Reads the one number that a reply gives as its answer."""

import re
from bisect import bisect
from decimal import Decimal
from itertools import accumulate

from skills_eval.grading.reading.claims import Claim, Reader
from skills_eval.grading.reading.folding import simplified
from skills_eval.grading.reading.no_answer import no_answer_features
from skills_eval.grading.reading.numbers import Hit, find_quantities
from skills_eval.grading.reading.passages import SLOT, is_bare, rule
from skills_eval.grading.reading.questions import NumericQuestion
from skills_eval.grading.reading.ranking import Candidate, candidates
from skills_eval.grading.reading.roles import MONTH

_CALCULATION = rule(r"@[^\n]{0,40}[=≈]")
_STATED = re.compile(
    r"(?:\b(?:is|are|only|just|exactly)|[是为有剩共要需=:]) ?\Z|\A\Z", re.IGNORECASE
)
_COUNTS = re.compile(
    r"[\W\d个只条人位名天年岁次件本张台元块米倍种颗根辆页分秒小周层度斤公克笔份项道家场瓶盒箱章点成月日到至或和]"
    r"|\Z"
)
# In "fell from 100 to 80" the first number is history, not one end of a range.
_FORMER_VALUE = rule(
    r"(\b(?:drop|f[ae]ll|r[io]s|went|gr[eo]w|(?:in|de)creas|chang|reduc|rais|cut|jump|climb)\w* "
    r"(?:\w+ ){0,2})(?:from|by) [$¥€£]?@¬{0,12} to |[从由]@¬{0,4}[降涨升增减变跌]¬?[到至为成]"
)
_DAY_BEFORE_YEAR = rule(rf"{MONTH} @, (?=@)")  # or the two would be a list
_WHOLE_DATE = r"\b(?:\d\d?/\d\d?/\d{4}|\d{4}-\d\d-\d\d)\b"
# Where the question matches the first pattern, the reply's second is read as the third.
_READINGS = [
    ("(?:多少|几)[米克瓦卡]", "千(?=[米克瓦卡])", "千 "),  # 一千米 is then 1,000 metres, not 1 km
    ("", r"\b[Aa]n? (hour|day|week|month|year) and a half", r"1.5 \1s"),
    ("", r"\n *(?==)", " "),  # a calculation that goes on in the next line
    (r"\A(?!.*(?:year|when|da[yt]|[年月日号]))", _WHOLE_DATE, "that day"),
    ("", r"百分之[零一二三四五六七八九十百点\d.]+", r"\g<0>%"),
    ("dozen", r" dozen\b", " dozens"),  # the unit, not a multiplier
    ("how many|几|多少", r"\A(?:None|没有|一.[都也]没有)(?=[.,:!。，])", "0"),
    ("score|rat(?:e|ing)|[评得打]分|几分|多少分", r"(?<=\d)/(?=(?:5|10|100)\b)", " out of "),
    (
        "net|profit|loss|balance|income|利润|余额|损益",
        r"(?<![\d%] )(?<!\d)\(([$€£]\d[\d,.]*|\d+,[\d,.]+)\)",
        r"-\1",
    ),
]
_DOUBT = 3.0  # a number that is this near to the best in weight may be the answer
_MOST_CLOSE = 3


def _quantities(text: str) -> list[Hit[Decimal | str]]:
    """Returns the numbers of the text, without the small words that are only prose beside them."""
    hits = find_quantities(text)
    return [hit for hit in hits if not _is_prose(text, hit)] or hits


def _is_prose(text: str, hit: Hit[Decimal | str]) -> bool:
    """Tells "one of them", 一个办法 and 三角形 from "only one" and 三个."""
    word = text[hit.start : hit.end].casefold()
    if word in ("one", "一", "half", "a half", "一半"):
        stated = _STATED.search(text[max(hit.start - 9, 0) : hit.start])
        return not stated or not re.match(r"(?: \w+|\w{1,2})?(?:[,.。;!]|$)", text[hit.end :][:24])
    return len(word) == 1 and not word.isdigit() and not _COUNTS.match(text, hit.end)


class _NumberReader(Reader[Decimal | str]):
    def __init__(self, question: NumericQuestion) -> None:
        super().__init__(_quantities, numeric=True)
        self.question = question
        self.weighed: list[Candidate] = []

    def masked(self, text: str) -> str:
        text = _DAY_BEFORE_YEAR.sub("in ", super().masked(text))
        return _FORMER_VALUE.sub(r"\1 is ", text)

    def _answer(self, found: list[str], index: int, direct: bool) -> tuple[int, str | None]:
        valued = [at for at, passage in enumerate(found) if SLOT.search(passage)]
        sums = [at for at in valued if _CALCULATION.search(found[at])]
        works_up_to_it = len(valued) > 1 and bool(sums) and (len(valued) > 2 or index in sums)
        ends_on_it = bool(sums) and index == valued[-1] and is_bare(found[index])
        indexes = [index] if direct or works_up_to_it or ends_on_it else valued
        text = "\n".join(found[at] for at in indexes)
        values = {slot: value for value, slot in self.slots.items()}
        committed = direct or works_up_to_it or self.bold
        doubts = set() if committed else no_answer_features("\n".join(found))
        weighed = candidates(text, values, self.bold, self.question, doubts)
        if direct and weighed:
            weighed[0].features.add("follows marker")
        self.weighed = self.weighed or weighed
        best = max(weighed, key=lambda candidate: candidate.weight, default=None)
        if best is None or best.value is None:
            return index, None
        ends = accumulate(len(found[at]) + 1 for at in indexes)
        return indexes[bisect(list(ends), best.position)], text[best.position]


def weigh_numbers(reply: str, question: str) -> tuple[Claim[Decimal | str], list[Candidate]]:
    """Returns the reply's answer, and the numbers among which the question helped to pick it."""
    reply = simplified(reply)
    for asks, written, meant in _READINGS:
        if re.search(asks, simplified(question), re.IGNORECASE):
            reply = re.sub(written, meant, reply)
    reader = _NumberReader(NumericQuestion.read(question))
    return reader.claim(reply), reader.weighed


def claimed_number(reply: str, question: str = "") -> Claim[Decimal | str]:
    """Returns the reply's answer: a number, or as text, an expression that has no plain value."""
    return weigh_numbers(reply, question)[0]


def close_numbers(reply: str, question: str = "") -> list[Decimal]:
    """Returns the likeliest answers, best first, where no one of them is clearly ahead."""
    claim, weighed = weigh_numbers(reply, question)
    ranked = sorted(weighed, key=lambda candidate: -candidate.weight)
    close = dict.fromkeys(c.value for c in ranked if ranked[0].weight - c.weight < _DOUBT)
    numbers = [value for value in close if isinstance(value, Decimal)][:_MOST_CLOSE]
    return numbers if len(close) > 1 and not claim.hedged else []
