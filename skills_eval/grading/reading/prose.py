"""Puts a reply's sentences into the one spelling that the rules about them are written in."""

import re

from skills_eval.grading.reading.folding import normalise

_READ_LIMIT = 20_000
_QUOTED = re.compile(r'"[^"]{1,300}"|「[^」]{1,300}」')
_CODE = re.compile(r"```(?!json).*?```", re.DOTALL)
_SENTENCE_END = re.compile(r"(?<=[.!?]) |(?<=[。!?])(?=[一-鿿])")
_CONTRACTIONS = [
    (re.compile(pattern), words)
    for pattern, words in (
        (r"\bcan(?:'t| not\b|t\b)", "cannot"),
        (r"\bwon't", "will not"),
        (r"n't\b", " not"),
        (r"'m\b", " am"),
        (r"'re\b", " are"),
        (r"'ll\b", " will"),
        (r"\b(it|that|there|here)'s", r"\1 is"),
        (r"\bi'd\b", "i would"),
    )
]


def any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns))


def spelled_out(text: str) -> str:
    """Lower case, on one line, without code or contractions."""
    text = normalise(_CODE.sub(" ", text[:_READ_LIMIT]))
    for pattern, words in _CONTRACTIONS:
        text = pattern.sub(words, text)
    return text


def own_words(text: str) -> str:
    """Also without what the reply quotes, unless it is all one quotation, or JSON."""
    text = spelled_out(text)
    if re.match(r'\{|"[^"]*"$', text):
        return text.replace('"', " ").strip()
    return _QUOTED.sub('""', text)


def sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(text)
