"""Puts a reply's sentences into the one spelling that the rules about them are written in."""

import re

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


def any_of(*patterns: str) -> re.Pattern[str]:
    """Compiles a pattern that matches where any of the given ones does."""
    return re.compile("|".join(patterns))


def spelled_out(text: str) -> str:
    """Returns the text in lower case and on one line, without code or contractions."""
    text = simplified(normalise(_CODE.sub(" ", text[:_READ_LIMIT])))
    for pattern, words in _CONTRACTIONS:
        text = pattern.sub(words, text)
    return text


def own_words(text: str) -> str:
    """Returns the text spelt out, without what it quotes."""
    return without_quotations(spelled_out(text))


def without_quotations(text: str, unwrap: bool = True) -> str:
    """Returns spelt-out text with its quotations emptied.

    JSON is kept, and with `unwrap`, so is a reply that is all one quotation.
    """
    if text.startswith("{") or (unwrap and re.fullmatch('"[^"]*"', text)):
        return text.replace('"', " ").strip()
    return _QUOTED.sub('""', text)


def sentences(text: str) -> list[str]:
    """Splits spelt-out text into sentences."""
    return _SENTENCE_END.split(text)
