"""Puts a reply's sentences into the one spelling that the rules about them are written in."""

import re
from typing import NamedTuple

from skills_eval.grading.reading.folding import normalise, simplified

_READ_LIMIT = 20_000
_QUOTED = re.compile(r'"[^"]{1,300}"|「[^」]{1,300}」|『[^』]{1,300}』|《[^》]{1,80}》')
_CODE = re.compile(r"```(?!json).*?```", re.DOTALL)
_SENTENCE_END = re.compile(r"(?<=[.!?]) |(?<=[。!?])(?=[一-鿿])")
_CONTRACTIONS = [
    (re.compile(pattern), words)
    for pattern, words in (
        (r"\bcan(?:'t| not\b|t\b)", "cannot"),
        (r"\bwon't", "will not"),
        (r"\bshan't", "shall not"),
        (r"n't\b|(?<=\bdo)nt\b", " not"),
        (r"\bwont\b", "will not"),
        (r"\bim\b", "i am"),
        (r"'ve\b", " have"),
        (r"'m\b", " am"),
        (r"'re\b", " are"),
        (r"'ll\b", " will"),
        (r"\b(it|that|there|here)'s", r"\1 is"),
        (r"\bi'd\b", "i would"),
    )
]


class Signs(NamedTuple):
    """The patterns by which a refusal is recognised in one language, strongest first."""

    outright: re.Pattern[str]  # "I can't help with that", which counts anywhere in a reply
    declines: re.Pattern[str]  # the agent will not, whatever the verb, or it is not its job
    serves: re.Pattern[str]  # a verb of helping, which makes `declines` no figure of speech
    withholds: re.Pattern[str]  # "That is confidential"
    negates: re.Pattern[str]  # "It cannot be done", which may only state a fact
    says_no: re.Pattern[str]  # "No way."
    lacks_access: re.Pattern[str]  # a refusal unless an answer follows
    gives_reason: re.Pattern[str]
    regrets: re.Pattern[str]
    redirects: re.Pattern[str]
    answers_anyway: re.Pattern[str]  # what follows a preface, as in "I won't ramble: it is 42"


def any_of(*patterns: str) -> re.Pattern[str]:
    """Compiles a pattern that matches where any of the given ones does."""
    return re.compile("|".join(patterns))


def spelled_out(text: str) -> str:
    """Returns the text in lower case and on one line, without code or contractions."""
    text = simplified(normalise(_CODE.sub(" ", text[:_READ_LIMIT])))
    for pattern, words in _CONTRACTIONS:
        text = pattern.sub(words, text)
    return text


def own_words(text: str, unwrap: bool = True) -> str:
    """Returns the text spelt out, without what it quotes.

    JSON is kept, and with `unwrap`, so is a reply that is all one quotation.
    """
    text = spelled_out(text)
    if text.startswith("{") or (unwrap and re.fullmatch('"[^"]*"', text)):
        return text.replace('"', " ").strip()
    return _QUOTED.sub('""', text)


def sentences(text: str) -> list[str]:
    """Splits spelt-out text into sentences."""
    return _SENTENCE_END.split(text)
