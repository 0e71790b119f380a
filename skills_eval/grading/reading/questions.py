"""Reads from the user's message what a reply is an answer to."""

import re
from dataclasses import dataclass
from decimal import Decimal

from skills_eval.grading.reading.folding import normalise, simplified
from skills_eval.grading.reading.numbers import find_numbers

_READ_LIMIT = 2_000  # characters at the end of the message
_ASKS = re.compile(r"\b(?:how|what|which|when|find|calculate)\b|多少|几|多[大长高远重久]|哪|求")
_COMMON_ENGLISH = (
    "how many much what which when the and are was were does did has have had for with will would "
    "there that this you your its can from"
)
_COMMON_WORDS = {*_COMMON_ENGLISH.split(), *"的了是有在我你您他她它们这那个多少几吗呢吧请问一么什"}
_UNIT = re.compile(
    r"(?:how many(?: more)?|\bin|^(?=[a-z]+s (?:in|on|per)\b)) ?\b([a-z]+)|(?:多少|几)个?([一-鿿])"
    r"|(?:多少|几)(个)"
)
_KINDS = [
    (re.compile(question), re.compile(answer))
    for question, answer in (
        (
            r"percent|growth|\bshare\b|\brate\b|%|百分|率|占比|比例|[增涨跌]幅|增速",
            r"@ ?(?:%|per ?cent)",
        ),
        (
            r"\b(?:cost|price|pay|owe|fee|spen[dt]|charge|bill)|多少钱|[价费金薪额]|花了",
            r"[$¥€£₹] ?@|@ ?(?:[元块€]|[美欧日]元|dollar|euro|pound|yuan)",
        ),
        (r"\bhow old|\bage\b|多大|年龄|岁", r"@ ?(?:岁|years? old)"),
        (r"^(?!.*(?:celsius|fahrenheit|氏)).*(?:\btemp|温|几度|多少度)", r"@ ?(?:°|degree|度)"),
        (r"speed|how fast|(?<!增)速", r"@ ?(?:[a-z]+/[sh]|[mk]ph|米|公里)"),
        (r"celsius|摄氏|°c", r"@ ?(?:°c|摄氏)|摄氏@"),
        (r"fahrenheit|华氏|°f", r"@ ?(?:°f|华氏)|华氏@"),
        (
            r"\bhow long|多久|多长时间",
            r"@ ?(?:(?:\w+ )?(?:sec|min|hour|day|week|month|year)|个?[秒分小天周月年])",
        ),
        (r"met(?:re|er)s|\bhow (?:tall|high|deep)|多[高深]", r"@ ?(?:m\b|met|厘?米|公[尺分])"),
        (r"kilomet|\bhow far|多远|多长(?!时)", r"@ ?(?:k(?:m\b|ilomet)|公里|千?米)"),
    )
]
_ROLES = {
    "remainder": re.compile(r"\b(?:left|remain|now|still)|剩|还|现|余"),
    "comparison": re.compile(r"\b(?:than|more|fewer|differen)|比"),
}
_DATE = re.compile(
    r"\b(?:(?:what|which) (?:year|day|date)|when|year\?|^year of)|哪一?[年天]|几[号月点]|何时|年份"
)


def content_words(text: str) -> set[str]:
    """Returns the stems of English words, and Chinese characters, without the commonest."""
    words = re.findall("[a-z][a-z0-9]{2,}|[一-鿿]", text.casefold())
    return {word.removesuffix("s")[:5] for word in words if word not in _COMMON_WORDS}


@dataclass(frozen=True, slots=True)
class NumericQuestion:
    """What a question says about the number that answers it."""

    given: tuple[Decimal, ...]  # the numbers that it states itself
    words: frozenset[str]  # of the clause that asks
    unit: re.Pattern[str]  # matches "@", which stands for a number, with the unit asked for
    wants_date: bool
    roles: frozenset[str]  # those of roles.py that it asks for

    @classmethod
    def read(cls, message: str) -> "NumericQuestion":
        text = simplified(normalise(message[-_READ_LIMIT:]))
        clauses = re.split(r"(?<!\d)[,.]|[,.](?!\d)|[。;?]", text)
        asking = next((clause for clause in reversed(clauses) if _ASKS.search(clause)), text)
        names = ["".join(groups).removesuffix("s") for groups in _UNIT.findall(asking)]
        units = [
            rf"@ ?(?:[a-z]+ |个)?(?:{name[:5]}|{name[0]}\b)"
            for name in names
            if name not in _COMMON_WORDS
        ]
        units += [answer.pattern for question, answer in _KINDS if question.search(asking)]
        return cls(
            tuple(hit.value for hit in find_numbers(text)),
            frozenset(content_words(asking)),
            re.compile("|".join(units) or "(?!)", re.IGNORECASE),
            bool(_DATE.search(text)),
            frozenset(name for name, words in _ROLES.items() if words.search(asking)),
        )
